import { InputError } from "../../errors.ts";
import { bundledPolicies, loadPolicies, type PolicySet } from "../../input/policy-set.ts";

/**
 * The packs at hand, for the descriptions and pod sources that a cluster's policies do not carry. Their own policies
 * are not parsed, and a project that is not built is no obstacle.
 */
export function packsAtHand(): Promise<PolicySet> {
  return loadPolicies([], { forKinds: [] }).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    return loadPolicies([bundledPolicies()], { forKinds: [] });
  });
}
