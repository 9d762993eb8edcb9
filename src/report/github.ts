import type { Report } from "../input/results.ts";
import { STANDARD_INPUT } from "../input/objects.ts";
import { type Position, SourceError } from "../input/read-yaml.ts";
import {
  describeFinding,
  describeObject,
  describePlace,
  describeSummary,
  fileOf,
  type FormatOptions,
  isError,
  ruleOf,
} from "./describe.ts";
import { repositoryPath } from "./paths.ts";
import { oneLine } from "./printable.ts";

interface Annotation {
  readonly level: "error" | "warning" | "notice";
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
      : `file=${escapeProperty(repositoryPath(file))},${position ? `line=${position.line},col=${position.column},` : ""}`;
  return `::${level} ${place}title=${escapeProperty(title)}::${escapeData(message)}\n`;
}

/** Workflow commands, which GitHub Actions shows as annotations, and then the summary. */
export function formatGithub(report: Report, options: FormatOptions = {}): string {
  const findings = report.results.flatMap((result) =>
    result.findings.map((finding) =>
      command({
        level: isError(finding, options) ? "error" : "warning",
        title: ruleOf(finding),
        // GitHub shows only ten annotations of a level. The rest are read in the log, which shows the message alone.
        message: [describePlace(result, finding) ?? [], describeObject(result), describeFinding(finding)]
          .flat()
          .join(": "),
        file: fileOf(result, finding),
        position: finding.position,
      }),
    ),
  );
  const errors = (report.errors ?? []).map((error) => {
    const place = error instanceof SourceError ? { file: error.file, position: error.position } : {};
    return command({ level: "error", title: "vapsmith", message: error.message, ...place });
  });
  const notes = (report.notes ?? []).map((message) => command({ level: "notice", title: "vapsmith", message }));
  return `${[...findings, ...errors, ...notes].join("")}${describeSummary(report)}\n`;
}
