import type { Report } from "../input/results.ts";
import type { FormatOptions } from "./describe.ts";
import type { Format } from "./formats.ts";
import { formatGithub } from "./github.ts";
import { formatGitlab } from "./gitlab.ts";
import { formatJson } from "./json.ts";
import { formatJunit } from "./junit.ts";
import { formatSarif } from "./sarif.ts";
import { formatText } from "./text.ts";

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
  gitlab: formatGitlab,
};

/**
 * A report as the text of one format.
 *
 * @example formatReport({ results }, "sarif")
 */
export function formatReport(report: Report, format: Format, options: FormatOptions = {}): string {
  return FORMATTERS[format](report, options);
}
