import { isJsonObject, type JsonObject } from "../json.ts";
import { NEW_FAULTS_VARIABLE } from "./finding.ts";
import { FIRST_FAULTS_VARIABLE, MOST_LINES_VARIABLE } from "./verdict.ts";

/** The variable that lets every rule run without a closer look at the cost.  */
export const SMALL_VARIABLE = "isSmall";
/** In the notice, true if the other policies skip nothing. */
export const COMPLETE_VARIABLE = "isComplete";

/** A generated policy that checks objects of any size and lists all their findings. It needs cost limits to be off. */
export function liftSizeGuards(policy: JsonObject): JsonObject {
  const { spec } = policy;
  if (!isJsonObject(spec) || !Array.isArray(spec.variables)) return policy;
  const variables = spec.variables.map((variable) => {
    if (!isJsonObject(variable) || typeof variable.name !== "string") return variable;
    if (variable.name === MOST_LINES_VARIABLE) return { ...variable, expression: "-1" };
    if (variable.name === FIRST_FAULTS_VARIABLE) return { ...variable, expression: `variables.${NEW_FAULTS_VARIABLE}` };
    return [SMALL_VARIABLE, COMPLETE_VARIABLE].includes(variable.name) ? { ...variable, expression: "true" } : variable;
  });
  return { ...policy, spec: { ...spec, variables } };
}
