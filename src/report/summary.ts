import type { Report, Verdict } from "../input/results.ts";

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
