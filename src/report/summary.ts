import type { ObjectResult, Report, ReportedFinding, Verdict } from "../input/results.ts";

export interface Summary {
  readonly objects: number;
  readonly denied: number;
  readonly warned: number;
  readonly allowed: number;
  /** Objects that no policy covers. They count among the others too. */
  readonly unmatched: number;
  readonly files?: number;
  readonly skipped: number;
  readonly errors: number;
}

export function verdictOf(findings: readonly ReportedFinding[]): Verdict {
  return findings.some(({ severity }) => severity === "deny") ? "deny" : findings.length > 0 ? "warn" : "allow";
}

/** A result with more findings, and the verdict that follows from all of them. */
export function withFindings(result: ObjectResult, more: readonly ReportedFinding[]): ObjectResult {
  const findings = [...result.findings, ...more];
  return { ...result, findings, verdict: verdictOf(findings) };
}

export function summarize({ results, errors = [], files, skipped = 0 }: Report): Summary {
  const count = (verdict: Verdict): number => results.filter((result) => result.verdict === verdict).length;
  return {
    objects: results.length,
    denied: count("deny"),
    warned: count("warn"),
    allowed: count("allow"),
    unmatched: results.filter(({ matched }) => !matched).length,
    files,
    skipped,
    errors: errors.length,
  };
}

/** 2 if some input could not be read, 1 for a denial, or else 0. */
export function exitStatusOf(report: Report, { warningsAsErrors = false } = {}): 0 | 1 | 2 {
  const { errors, denied, warned } = summarize(report);
  return errors > 0 ? 2 : denied > 0 || (warningsAsErrors && warned > 0) ? 1 : 0;
}
