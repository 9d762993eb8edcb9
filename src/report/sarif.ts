import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import { groupBy } from "../group-by.ts";
import type { Report, ReportedFinding } from "../input/results.ts";
import { type Position, SourceError } from "../input/read-yaml.ts";
import {
  describeFinding,
  describeNotChecked,
  describeObject,
  fileOf,
  type FormatOptions,
  isError,
  ruleOf,
} from "./describe.ts";
import { repositoryPath } from "./paths.ts";
import { oneLine, printableJson } from "./printable.ts";

/** SARIF 2.1.0, as code scanning takes it. */
export function formatSarif(
  { results, errors = [], notes = [], explanations }: Report,
  options: FormatOptions = {},
): string {
  const byRule = groupBy(
    results.flatMap(({ findings }) => findings),
    ruleOf,
  );
  const rules = [...byRule].sort(([a], [b]) => (a < b ? -1 : 1));
  const ids = rules.map(([id]) => id);
  const failures = errors.map((error) => ({
    level: "error",
    message: messageOf(error.message),
    locations: error instanceof SourceError ? [{ physicalLocation: physical(error.file, error.position) }] : undefined,
  }));
  const unchecked = results.flatMap((result) =>
    (result.notChecked ?? []).map((each) => ({
      level: "note",
      message: messageOf(`${describeObject(result)}: ${describeNotChecked(each)}`),
      locations: result.file === undefined ? undefined : [{ physicalLocation: physical(result.file, undefined) }],
    })),
  );
  const run = {
    tool: { driver: { name: "vapsmith", rules: rules.map(([id, [first]]) => ruleFor(first, explanations?.get(id))) } },
    columnKind: "utf16CodeUnits",
    invocations: [
      {
        executionSuccessful: errors.length === 0,
        toolExecutionNotifications: [
          ...failures,
          ...unchecked,
          ...notes.map((note) => ({ level: "note", message: messageOf(note) })),
        ],
      },
    ],
    results: results.flatMap((result) =>
      result.findings.map((finding) => {
        const file = fileOf(result, finding);
        return {
          ruleId: ruleOf(finding),
          ruleIndex: ids.indexOf(ruleOf(finding)),
          level: isError(finding, options) ? "error" : "warning",
          message: messageOf(describeFinding(finding)),
          locations: [
            {
              physicalLocation: file === undefined ? undefined : physical(file, finding.position),
              logicalLocations: [{ fullyQualifiedName: describeObject(result), kind: "resource" }],
            },
          ],
        };
      }),
    ),
  };
  return printableJson({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] });
}

function ruleFor(finding: ReportedFinding, explanation: string | undefined): object {
  const { rule, policy } = finding;
  const id = ruleOf(finding);
  const description = explanation ?? `An object must pass the ${rule === undefined ? "policy" : "rule"} ${id}.`;
  let help = "This is checked apart from the policies.";
  if (policy !== undefined) {
    help =
      rule === undefined
        ? `The ValidatingAdmissionPolicy ${policy} has the expressions.`
        : `Run \`vapsmith explain ${rule}\` for examples.`;
  }
  return {
    id,
    shortDescription: messageOf(description),
    fullDescription: messageOf(description),
    help: messageOf(`${description} ${help}`),
  };
}

/** Braces mark placeholders (section 3.11.5), and a viewer makes a link of `[text](target)` even in a plain message. */
function messageOf(text: string): { text: string } {
  return { text: oneLine(text).replace(/[{}]/g, "$&$&").replaceAll("](", "] (") };
}

/** Code scanning wants a line, also where only the file is known. */
function physical(file: string, position: Position | undefined): object {
  const encode = (part: string): string => encodeURIComponent(part.replace(/\p{Cs}/gu, "\uFFFD"));
  const path = repositoryPath(file);
  const uri = isAbsolute(path) ? pathToFileURL(path).href : path.split("/").map(encode).join("/");
  return { artifactLocation: { uri }, region: { startLine: position?.line ?? 1, startColumn: position?.column } };
}
