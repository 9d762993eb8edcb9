import { isJsonObject, type JsonObject } from "../json.ts";
import { KNOWN } from "./variable-names.ts";

/** A generated policy that checks objects of any size and lists all their findings. It needs cost limits to be off. */
export function liftSizeGuards(policy: JsonObject): JsonObject {
  const { spec } = policy;
  if (!isJsonObject(spec) || !Array.isArray(spec.variables)) return policy;
  const variables = spec.variables.map((variable) => {
    if (!isJsonObject(variable) || typeof variable.name !== "string") return variable;
    if (variable.name === KNOWN.mostLines) return { ...variable, expression: "-1" };
    if (variable.name === KNOWN.firstFaults) return { ...variable, expression: `variables.${KNOWN.newFaults}` };
    return variable.name === KNOWN.isSmall || variable.name === KNOWN.isComplete
      ? { ...variable, expression: "true" }
      : variable;
  });
  return { ...policy, spec: { ...spec, variables } };
}
