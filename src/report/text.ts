import type { ObjectResult, Report, ReportedFinding } from "../input/results.ts";
import type { InputError } from "../errors.ts";
import { type Position, SourceError } from "../input/read-yaml.ts";
import { describeObject, describePlace, describeSummary, type FormatOptions, ruleOf } from "./describe.ts";
import { oneLine, printable } from "./printable.ts";

const STYLES = { deny: "1;31", warn: "1;33", audit: "1", bold: "1", dim: "2" } as const;
type Style = keyof typeof STYLES;
type Paint = (style: Style, text: string) => string;

/** How much of a long line is shown on either side of the caret. */
const CONTEXT = 80;
const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Emoji_Presentation}]/gu;

/** Colour on a terminal, unless `NO_COLOR` is set; `FORCE_COLOR` turns it on elsewhere. */
export function wantsColour(stream: { readonly isTTY?: boolean }, environment = process.env): boolean {
  if (environment.NO_COLOR) return false;
  if (environment.FORCE_COLOR) return environment.FORCE_COLOR !== "0";
  return stream.isTTY === true && environment.TERM !== "dumb";
}

function painter({ colour = false }: FormatOptions): Paint {
  return (style, text) => (colour ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text);
}

/** Every finding, and then the summary. Errors belong on standard error: see `formatError`. */
export function formatText(report: Report, options: FormatOptions = {}): string {
  const neverBegan = report.files === undefined && report.results.length === 0 && Boolean(report.errors?.length);
  if (neverBegan) return "";
  const findings = report.results.map((result) => formatResult(result, options)).join("");
  return `${findings}${painter(options)("bold", describeSummary(report))}\n`;
}

/** The findings of one object; empty if there are none. */
export function formatResult(result: ObjectResult, options: FormatOptions = {}): string {
  return result.findings.map((finding) => formatFinding(result, finding, painter(options))).join("");
}

function formatFinding(result: ObjectResult, finding: ReportedFinding, paint: Paint): string {
  const { severity, message, path, position } = finding;
  const object = describeObject(result);
  const place = describePlace(result, finding) ?? object;
  const rendered = result.renderedFrom === undefined ? object : `${object} in ${result.renderedFrom}`;
  const context = [result.file === undefined ? undefined : rendered, path]
    .filter((part) => part !== undefined)
    .join(": ");
  const rule = paint("dim", `[${printable(ruleOf(finding))}]`);
  return [
    `${paint("bold", printable(place))}: ${paint(severity, severity)}: ${oneLine(message)} ${rule}`,
    ...(context === "" ? [] : [`  ${printable(context)}`]),
    ...(position ? excerpt(position, severity, paint) : []),
    "\n",
  ].join("\n");
}

/** An error with its source line, where it has one. */
export function formatError(error: InputError, options: FormatOptions = {}): string {
  const paint = painter(options);
  return [
    `${paint("deny", "error")}: ${paint("bold", printable(error.place))}: ${oneLine(error.problem)}`,
    ...(error instanceof SourceError ? excerpt(error.position, "deny", paint) : []),
    ...(error.remedy === undefined ? [] : [`  ${oneLine(error.remedy)}`]),
    "",
  ].join("\n");
}

function excerpt({ line, column, source }: Position, style: Style, paint: Paint): string[] {
  const [at, shown] = [column - 1, (text: string): string => printable(text.replaceAll("\t", " "))];
  const start = Math.max(0, at - CONTEXT);
  const before = (start > 0 ? "…" : "") + source.slice(start, at);
  const after = source.slice(at, at + CONTEXT) + (source.length > at + CONTEXT ? "…" : "");
  const width = [
    ...shown(before)
      .replace(WIDE, "  ")
      .replace(/\p{Mark}/gu, ""),
  ].length;
  const gutter = String(line).padStart(5);
  return [
    `${paint("dim", `${gutter} |`)} ${shown(before + after)}`,
    `${paint("dim", `${" ".repeat(gutter.length)} |`)} ${" ".repeat(width)}${paint(style, "^")}`,
  ];
}
