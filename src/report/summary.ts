import type { Report, Verdict } from "../input/results.ts";

export interface Summary {
  readonly objects: number;
  readonly denied: number;
  readonly warned: number;
  readonly allowed: number;
  /** Those of the allowed that have findings, which only the audit log gets. Absent if there are none. */
  readonly audited?: number;
  /** Objects without a finding that no policy covers. They do not count as allowed. */
  readonly unmatched: number;
  readonly files?: number;
  readonly skipped: number;
  readonly errors: number;
}

export function summarize({ results, errors = [], files, skipped = 0 }: Report): Summary {
  const count = (verdict: Verdict): number => results.filter((result) => result.verdict === verdict).length;
  const unmatched = results.filter(({ matched, verdict }) => !matched && verdict === "allow").length;
  return {
    objects: results.length,
    denied: count("deny"),
    warned: count("warn"),
    allowed: count("allow") - unmatched,
    audited: results.filter(({ verdict, findings }) => verdict === "allow" && findings.length > 0).length || undefined,
    unmatched,
    files,
    skipped,
    errors: errors.length,
  };
}
