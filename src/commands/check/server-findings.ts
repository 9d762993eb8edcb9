import { type AdmissionRequest, isCrd } from "../../admission/index.ts";
import { type Refusal, Refusals } from "../../admission/refusals/index.ts";
import type { PolicySet } from "../../input/policy-set.ts";
import type { ObjectResult, ReportedFinding } from "../../input/results.ts";
import { hasPlaceholder } from "../../input/templates.ts";
import type { JsonObject } from "../../json.ts";
import { pathOf } from "../../schema/faults.ts";
import { valueAt } from "../../schema/value-at.ts";
import { createJudge, type JudgeOptions } from "./judge.ts";
import { segmentsOf } from "./resolve-path.ts";
import { withFindings } from "./verdict.ts";

export interface Apply extends AdmissionRequest {
  readonly object: JsonObject;
  /** It was found in a folder, so it may be no object for a cluster at all. */
  readonly isFound: boolean;
}

export type ApplyJudge = (apply: Apply) => ObjectResult;

/** Judges as an apply is judged: by the server's own checks too, which a stored object has already passed. */
export function createApplyJudge(policies: PolicySet, options: JudgeOptions): ApplyJudge {
  const judge = createJudge(policies, options);
  const refusals = new Refusals(policies.resources.filter(isCrd), policies.kinds, options.kubernetes);
  return (apply) => {
    const { object, oldObject, isFound } = apply;
    const result = judge(apply);
    if (apply.operation === "DELETE") return result;
    const isMeant = !isFound || result.matched || refusals.isForCluster(object);
    const refused = refusals
      .of(object, oldObject, result.namespace)
      .filter(({ rule }) => rule !== "unknown-field" || options.shapeWarnings !== false)
      .map((refusal) => findingOf(refusal, object, isMeant));
    if (refused.length === 0) return result;

    // One fault is told once: by a policy that denies it, else by the server, else by a warning.
    const placeOf = (finding: ReportedFinding): string => JSON.stringify(segmentsOf(object, finding));
    const denied = new Set(result.findings.filter(({ severity }) => severity === "deny").map(placeOf));
    const places = new Set(refused.map(placeOf));
    const kept = result.findings.filter((finding) => finding.policy !== undefined || !places.has(placeOf(finding)));
    const added = refused.filter((finding) => finding.path === undefined || !denied.has(placeOf(finding)));
    return withFindings({ ...result, findings: kept }, added);
  };
}

function findingOf(
  { rule, segments, message, isUnsure }: Refusal,
  object: JsonObject,
  isMeant: boolean,
): ReportedFinding {
  const value = valueAt(object, segments);
  const isUnfilled = rule !== "unknown-field" && typeof value === "string" && hasPlaceholder(value);
  return {
    rule,
    severity: isUnsure || isUnfilled || (!isMeant && rule !== "unknown-kind") ? "warn" : "deny",
    path: pathOf(object, segments) || undefined,
    segments,
    message: isUnfilled ? `${message} (unless a tool fills it in first)` : message,
  };
}
