import { exitStatusOf } from "./summary.ts";
import type { Report } from "../input/results.ts";
import type { FormatOptions } from "./describe.ts";
import type { Format } from "./formats.ts";
import { formatGithub } from "./github.ts";
import { formatJson } from "./json.ts";
import { formatJunit } from "./junit.ts";
import { formatSarif } from "./sarif.ts";
import { formatError, formatText, wantsColour } from "./text.ts";

export type { FormatOptions } from "./describe.ts";
export { type Format, FORMATS } from "./formats.ts";
export { resultAsJson } from "./json.ts";
export { junitXml, type TestCase } from "./junit.ts";
export { oneLine, printable } from "./printable.ts";
export { progressLine } from "./progress.ts";
export { formatError, formatResult, wantsColour } from "./text.ts";

const FORMATTERS: Record<Format, (report: Report, options: FormatOptions) => string> = {
  text: formatText,
  json: formatJson,
  sarif: formatSarif,
  junit: formatJunit,
  github: formatGithub,
};

/**
 * A report as the text of one format.
 *
 * @example formatReport({ results }, "sarif")
 */
export function formatReport(report: Report, format: Format, options: FormatOptions = {}): string {
  return FORMATTERS[format](report, options);
}

/** Writes the errors to standard error and the report to standard output, and gives the exit status. */
export function printReport(report: Report, format: Format, { warningsAsErrors = false } = {}): number {
  for (const error of report.errors ?? [])
    process.stderr.write(formatError(error, { colour: wantsColour(process.stderr) }));
  // A reader such as `head` may leave early, which is no fault.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  process.stdout.write(formatReport(report, format, { colour: wantsColour(process.stdout), warningsAsErrors }));
  return exitStatusOf(report, { warningsAsErrors });
}
