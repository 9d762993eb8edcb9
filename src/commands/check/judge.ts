import { type AdmissionRequest, kindOf, nameOf } from "../../admission/index.ts";
import { SEVERITIES } from "../../severity.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import type { PolicySet } from "../../input/policy-set.ts";
import { admitAtAnySize, type LimitOptions } from "./at-any-size.ts";
import { ShapeChecker } from "./shape-findings.ts";
import { verdictOf } from "./verdict.ts";
import type { ObjectResult, ReportedFinding } from "../../input/results.ts";

export interface JudgeOptions extends LimitOptions {
  /** False leaves out the unknown fields and wrong types that no policy reports. */
  readonly shapeWarnings?: boolean;
}

/** For a DELETE, `object` is the stored one. */
export type Judge = (request: AdmissionRequest & { readonly object: JsonObject }) => ObjectResult;

/**
 * Judges objects by admission and by their known shapes. Both this and the judge may throw a `PolicyError`.
 *
 * @example createJudge(await loadPolicies())({ object }).verdict // "deny"
 */
export function createJudge(policies: PolicySet, options: JudgeOptions = {}): Judge {
  const { shapeWarnings = true } = options;
  const admit = admitAtAnySize(policies, options);
  const shapes = shapeWarnings ? new ShapeChecker(policies) : undefined;
  return (request) => {
    const { object, oldObject } = request;
    const isDelete = request.operation === "DELETE";
    const asked = isDelete ? { ...request, object: undefined, oldObject: object } : request;
    const { findings: found, matched, namespace } = admit(asked);
    const raised = distinct(found);
    const findings = [...raised, ...(shapes && !isDelete ? shapes.findings(object, oldObject, raised) : [])];
    return {
      kind: kindOf(object).kind,
      namespace,
      name: displayName(object),
      verdict: verdictOf(findings),
      matched,
      findings,
    };
  };
}

function displayName(object: JsonObject): string | undefined {
  const prefix = isJsonObject(object.metadata) ? object.metadata.generateName : undefined;
  return nameOf(object) || (typeof prefix === "string" ? prefix : undefined);
}

/** Several bindings or params can raise one finding. It is kept once, at its highest severity. */
function distinct(findings: readonly ReportedFinding[]): ReportedFinding[] {
  const kept = new Map<string, ReportedFinding>();
  for (const finding of findings) {
    const key = JSON.stringify([finding.policy, finding.rule, finding.path, finding.message]);
    const { severity = "audit" } = kept.get(key) ?? {};
    if (SEVERITIES.indexOf(finding.severity) <= SEVERITIES.indexOf(severity)) kept.set(key, finding);
  }
  return [...kept.values()];
}
