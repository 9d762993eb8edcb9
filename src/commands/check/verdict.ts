import type { ObjectResult, ReportedFinding, Verdict } from "../../input/results.ts";

export function verdictOf(findings: readonly ReportedFinding[]): Verdict {
  return (
    (["deny", "warn"] as const).find((verdict) => findings.some(({ severity }) => severity === verdict)) ?? "allow"
  );
}

/** A result with more findings, and the verdict that follows from all of them. */
export function withFindings(result: ObjectResult, more: readonly ReportedFinding[]): ObjectResult {
  const findings = [...result.findings, ...more];
  return { ...result, findings, verdict: verdictOf(findings) };
}
