import { isJsonObject, type JsonObject } from "../json.ts";
import { KNOWN } from "./finding.ts";

/** A generated policy that skips no rule for an object's size. It needs the cost limits to be off. */
export function withoutSizeLimit(policy: JsonObject): JsonObject {
  const { spec } = policy;
  if (!isJsonObject(spec) || !Array.isArray(spec.variables)) return policy;
  const variables = spec.variables.map((variable) =>
    isJsonObject(variable) && variable.name === KNOWN.fitsAllRules ? { ...variable, expression: "true" } : variable,
  );
  return { ...policy, spec: { ...spec, variables } };
}
