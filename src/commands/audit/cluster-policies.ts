import { isPolicy, type KnownKind, nameOf, validatePolicies } from "../../admission/index.ts";
import type { Client } from "../../cluster/client.ts";
import { listInstalled } from "../../cluster/installed.ts";
import { listParams } from "../../cluster/params.ts";
import { InputError } from "../../errors.ts";
import { boundNames, isGenerated } from "../../input/policy-set.ts";
import type { JsonObject } from "../../json.ts";
import { listed } from "../../listed.ts";
import type { Voice } from "./voice.ts";

/** Policies and bindings with the params that the cluster holds for them. */
export interface ClusterPolicies {
  readonly resources: readonly JsonObject[];
  readonly paramKinds: readonly KnownKind[];
}

type Options = Voice & { readonly namespace?: string; readonly kubernetes?: string };

/** The cluster's bound policies. One that cannot be evaluated here is an error, and is left out. */
export async function installedPolicies(client: Client, options: Options): Promise<ClusterPolicies> {
  const { policies, bindings } = await listInstalled(client);
  const names = boundNames({ resources: bindings });
  const bound = policies.filter((policy) => names.has(nameOf(policy)));
  // Ours are large, and known to compile.
  const others = bound.filter((policy) => !isGenerated(policy));
  const faults = validatePolicies([...others, ...bindings], { kubernetes: options.kubernetes });
  for (const { place, problem } of faults) {
    options.onError?.(new InputError(place, `left out, as vapsmith cannot evaluate it: ${problem}`));
  }
  const usable = [...bound, ...bindings].filter((each) => !faults.some(({ resource }) => resource === each));
  const personal = usable.filter(
    (each) => isPolicy(each) && /\b(userInfo|authorizer)\b/.test(JSON.stringify(each.spec)),
  );
  if (personal.length > 0) {
    options.onNote?.(
      `these ask who writes an object, and are told of a user with no rights: ${listed(personal.map(nameOf))}`,
    );
  }
  return withParams(client, usable, options);
}

/** A param among the resources takes the place of the cluster's, as it would once applied. */
export async function withParams(
  client: Client,
  resources: readonly JsonObject[],
  options: Options,
): Promise<ClusterPolicies> {
  const { objects, kinds, refused } = await listParams(client, resources, options.namespace);
  for (const error of refused.values()) options.onError?.(error);
  return { resources: [...objects, ...resources.filter((each) => !refused.has(each))], paramKinds: kinds };
}
