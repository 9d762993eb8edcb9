import type { Report } from "../input/results.ts";
import { STANDARD_INPUT } from "../input/objects.ts";
import { type Position, SourceError } from "../input/read-yaml.ts";
import { describeFinding, describeObject, describeSummary, type FormatOptions, isError, ruleOf } from "./describe.ts";
import { oneLine } from "./printable.ts";

interface Annotation {
  readonly level: "error" | "warning";
  readonly title: string;
  readonly message: string;
  readonly file?: string;
  readonly position?: Position;
}

const escapeData = (text: string): string => oneLine(text).replaceAll("%", "%25");
const escapeProperty = (text: string): string => escapeData(text).replaceAll(":", "%3A").replaceAll(",", "%2C");

function command({ level, title, message, file, position }: Annotation): string {
  const place =
    file === undefined || file === STANDARD_INPUT
      ? ""
      : `file=${escapeProperty(file)},${position ? `line=${position.line},col=${position.column},` : ""}`;
  return `::${level} ${place}title=${escapeProperty(title)}::${escapeData(message)}\n`;
}

/** Workflow commands, which GitHub Actions shows as annotations, and then the summary. */
export function formatGithub(report: Report, options: FormatOptions = {}): string {
  const findings = report.results.flatMap((result) =>
    result.findings.map((finding) =>
      command({
        level: isError(finding, options) ? "error" : "warning",
        title: ruleOf(finding),
        message: `${describeObject(result)}: ${describeFinding(finding)}`,
        file: result.file,
        position: finding.position,
      }),
    ),
  );
  const errors = (report.errors ?? []).map((error) => {
    const place = error instanceof SourceError ? { file: error.file, position: error.position } : {};
    return command({ level: "error", title: "vapsmith", message: error.message, ...place });
  });
  return `${findings.join("")}${errors.join("")}${describeSummary(report)}\n`;
}
