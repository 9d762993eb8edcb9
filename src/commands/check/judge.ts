import { type AdmissionRequest, createAdmission, kindOf, nameOf } from "../../admission/index.ts";
import { findingsOf } from "../../compile/finding.ts";
import { liftSizeGuards } from "../../compile/size-guard.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { isGenerated, type PolicySet } from "../../input/policy-set.ts";
import { ShapeChecker } from "./shape-findings.ts";
import { verdictOf } from "./verdict.ts";
import type { ObjectResult, ReportedFinding } from "../../input/results.ts";

export interface JudgeOptions {
  /** A minor version such as "1.30". By default the newest that is known. */
  readonly kubernetes?: string;
  /** False evaluates without the server's cost limits, and lifts the size guards of generated policies. */
  readonly limits?: boolean;
  /** False leaves out the unknown fields and wrong types that no policy reports. */
  readonly shapeWarnings?: boolean;
}

export type Judge = (request: AdmissionRequest & { readonly object: JsonObject }) => ObjectResult;

/**
 * Judges objects by admission and by their known shapes. Both this and the judge may throw a `PolicyError`.
 *
 * @example createJudge(await loadPolicies())({ object }).verdict // "deny"
 */
export function createJudge(policies: PolicySet, options: JudgeOptions = {}): Judge {
  const { kubernetes, limits = true, shapeWarnings = true } = options;
  const resources = limits
    ? policies.resources
    : policies.resources.map((each) => (isGenerated(each) ? liftSizeGuards(each) : each));
  const admission = createAdmission(resources, {
    kubernetes,
    unlimited: !limits,
    kinds: policies.kinds,
    isSound: isGenerated,
  });
  const shapes = shapeWarnings ? new ShapeChecker(policies) : undefined;
  return (request) => {
    const { object, oldObject } = request;
    const { failures, matched, namespace } = admission.admit(request);
    const raised = distinct(failures.flatMap(findingsOf));
    const findings = [...raised, ...(shapes?.findings(object, oldObject, raised) ?? [])];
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
    if (kept.get(key)?.severity !== "deny") kept.set(key, finding);
  }
  return [...kept.values()];
}
