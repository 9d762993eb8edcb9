import { createHash } from "node:crypto";
import { labelsOf, nameOf, objectOf } from "../admission/metadata.ts";
import type { Json, JsonObject } from "../json.ts";
import { withOptionsExpression } from "./options.ts";

/** On a policy. It changes with that policy alone, as the server compiles a policy again after any write to it. */
export const POLICY_VERSION_LABEL = "vapsmith/policy-version";
/** On a binding. */
export const PACK_VERSION_LABEL = "vapsmith/pack-version";

export const digestOf = (value: Json | undefined): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 12);

/** Site lists do not count: they are settings, which Helm and Kustomize may change. */
export const policyVersionOf = (policy: JsonObject): string => digestOf(withOptionsExpression(policy, "").spec);

/** Made of the versions of the policies that are bound, so that `status` can tell whether a cluster has them all. */
export function packVersionOf(policies: readonly JsonObject[], bindings: readonly JsonObject[]): string {
  const versions = new Map(policies.map((policy) => [nameOf(policy), labelsOf(policy)[POLICY_VERSION_LABEL]]));
  return digestOf(bindings.map((binding) => versions.get(policyNameOf(binding)) ?? "").sort());
}

export const policyNameOf = (binding: JsonObject): string => objectOf(binding.spec).policyName as string;

export function withPackVersion(binding: JsonObject, version: string): JsonObject {
  const labels = { ...labelsOf(binding), [PACK_VERSION_LABEL]: version };
  return { ...binding, metadata: { ...objectOf(binding.metadata), labels } };
}
