import type { ObjectResult, ReportedFinding, Verdict } from "../../input/results.ts";

export function verdictOf(findings: readonly ReportedFinding[]): Verdict {
  return findings.some(({ severity }) => severity === "deny") ? "deny" : findings.length > 0 ? "warn" : "allow";
}

/** A result with more findings, and the verdict that follows from all of them. */
export function withFindings(result: ObjectResult, more: readonly ReportedFinding[]): ObjectResult {
  const findings = [...result.findings, ...more];
  return { ...result, findings, verdict: verdictOf(findings) };
}
