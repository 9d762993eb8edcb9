import { isJsonObject, type JsonObject } from "../json.ts";
import { NEW_FAULTS_VARIABLE } from "./finding.ts";
import { FIRST_FAULTS_VARIABLE } from "./verdict.ts";

/** The variable that lets every rule run without a closer look at the cost.  */
export const SMALL_VARIABLE = "isSmall";

/** A generated policy that checks objects of any size and lists all their findings. It needs cost limits to be off. */
export function liftSizeGuards(policy: JsonObject): JsonObject {
  const { spec } = policy;
  if (!isJsonObject(spec) || !Array.isArray(spec.variables)) return policy;
  const variables = spec.variables.map((variable) => {
    if (!isJsonObject(variable) || typeof variable.name !== "string") return variable;
    if (variable.name === FIRST_FAULTS_VARIABLE) return { ...variable, expression: `variables.${NEW_FAULTS_VARIABLE}` };
    return variable.name === SMALL_VARIABLE ? { ...variable, expression: "true" } : variable;
  });
  return { ...policy, spec: { ...spec, variables } };
}
