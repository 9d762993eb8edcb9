import { isAbsolute, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { Report } from "../input/results.ts";
import { type Position, SourceError } from "../input/read-yaml.ts";
import {
  describeFinding,
  describeNotChecked,
  describeObject,
  type FormatOptions,
  isError,
  ruleOf,
} from "./describe.ts";
import { oneLine, printableJson } from "./printable.ts";

/** SARIF 2.1.0, as code scanning takes it. */
export function formatSarif({ results, errors = [] }: Report, options: FormatOptions = {}): string {
  const rules = [...new Set(results.flatMap(({ findings }) => findings.map(ruleOf)))].sort();
  const failures = errors.map((error) => ({
    level: "error",
    message: messageOf(error.message),
    locations: error instanceof SourceError ? [{ physicalLocation: physical(error.file, error.position) }] : undefined,
  }));
  const notes = results.flatMap((result) =>
    (result.notChecked ?? []).map((each) => ({
      level: "note",
      message: messageOf(`${describeObject(result)}: ${describeNotChecked(each)}`),
      locations: result.file === undefined ? undefined : [{ physicalLocation: physical(result.file, undefined) }],
    })),
  );
  const run = {
    tool: { driver: { name: "vapsmith", rules: rules.map((id) => ({ id })) } },
    columnKind: "utf16CodeUnits",
    invocations: [
      {
        executionSuccessful: errors.length === 0,
        toolExecutionNotifications: [...failures, ...notes],
      },
    ],
    results: results.flatMap((result) =>
      result.findings.map((finding) => ({
        ruleId: ruleOf(finding),
        ruleIndex: rules.indexOf(ruleOf(finding)),
        level: isError(finding, options) ? "error" : "warning",
        message: messageOf(describeFinding(finding)),
        locations: [
          {
            physicalLocation: result.file === undefined ? undefined : physical(result.file, finding.position),
            logicalLocations: [{ fullyQualifiedName: describeObject(result), kind: "resource" }],
          },
        ],
      })),
    ),
  };
  return printableJson({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] });
}

/** A viewer makes a link of `[text](target)`, even in a plain message. */
function messageOf(text: string): { text: string } {
  return { text: oneLine(text).replaceAll("](", "] (") };
}

function physical(file: string, position: Position | undefined): object {
  const encode = (part: string): string => encodeURIComponent(part.replace(/\p{Cs}/gu, "\uFFFD"));
  const uri = isAbsolute(file) ? pathToFileURL(file).href : file.split(sep).map(encode).join("/");
  return { artifactLocation: { uri }, region: position && { startLine: position.line, startColumn: position.column } };
}
