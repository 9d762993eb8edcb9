import { FAILURE_ANNOTATION } from "../../admission/dispatch.ts";
import { objectOf, objectsIn, textOf } from "../../admission/metadata.ts";
import { SEVERITIES, type Severity, severityOf } from "../../severity.ts";
import { type Finding, parseFindings } from "../../compile/finding.ts";
import { jsonIn, type JsonObject } from "../../json.ts";

/** From its start, since other errors quote what the client sent. */
const DENIAL =
  /^\S+ (?:"(?:[^"\\]|\\.)*" )?is forbidden: ValidatingAdmissionPolicy '([^']+)' (?:with binding '[^']+' )?denied request: (.*)$/s;

/** A log has no more than its name to tell a generated policy by. Kustomize may have put a prefix before it. */
const isGenerated = (policy: string): boolean => policy.includes("vapsmith-");

/** What policies found in the request of one audit event: a finding for each rule, the gravest first. */
export function findingsIn({ annotations, responseStatus }: JsonObject): Finding[] {
  const [, policy, message = ""] = DENIAL.exec(textOf(objectOf(responseStatus).message)) ?? [];
  const findings = [
    ...(policy === undefined ? [] : findingsOf(policy, "deny", message)),
    ...objectsIn(jsonIn(textOf(objectOf(annotations)[FAILURE_ANNOTATION]))).flatMap((failure) =>
      findingsOf(
        textOf(failure.policy),
        severityOf(Array.isArray(failure.validationActions) ? failure.validationActions : []),
        textOf(failure.message),
      ),
    ),
    // A rule of severity `audit` has an annotation of its own, which no other failure crowds out.
    ...Object.entries(objectOf(annotations)).flatMap(([key, value]): Finding[] => {
      const [policy = "", rule] = key.split("/");
      return isGenerated(policy) && rule ? [{ policy, rule, severity: "audit", message: textOf(value) }] : [];
    }),
  ].sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const seen = new Set<string>();
  return findings.filter(({ rule, policy }) => seen.size < seen.add(rule ?? policy).size);
}

function findingsOf(policy: string, severity: Severity, message: string): Finding[] {
  const findings = isGenerated(policy) ? parseFindings(policy, severity, message) : [];
  return findings.length > 0 ? findings : [{ policy, severity, message }];
}
