import type { Report } from "../input/results.ts";
import { type Format, formatError, formatReport, wantsColour } from "../report/index.ts";
import { summarize, type Summary } from "../report/summary.ts";

/** Writes the errors to standard error and the report to standard output, and gives the exit status. */
export function printReport(report: Report, format: Format, { warningsAsErrors = false } = {}): number {
  for (const error of report.errors ?? [])
    process.stderr.write(formatError(error, { colour: wantsColour(process.stderr) }));
  const text = formatReport(report, format, { colour: wantsColour(process.stdout), warningsAsErrors });
  // Node.js takes a write that a full disk cuts short for a success. Only the next one fails.
  for (const part of [text.slice(0, -1), text.slice(-1)]) process.stdout.write(part);
  return exitStatusOf(report, { warningsAsErrors });
}

export function exitStatusOf(report: Report, options: { readonly warningsAsErrors?: boolean } = {}): 0 | 1 | 2 {
  return exitStatusFor(summarize(report), options);
}

/** 2 if some input could not be read, 1 for a denial, or else 0. */
export function exitStatusFor(
  { errors, denied, warned, audited = 0 }: Pick<Summary, "errors" | "denied" | "warned" | "audited">,
  { warningsAsErrors = false } = {},
): 0 | 1 | 2 {
  return errors > 0 ? 2 : denied > 0 || (warningsAsErrors && warned + audited > 0) ? 1 : 0;
}
