import { summarize } from "./summary.ts";
import type { ObjectResult, Report } from "../input/results.ts";
import { SourceError } from "../input/read-yaml.ts";
import { printableJson } from "./printable.ts";

const FORMAT = 1;

/** One entry of `results`. Fields that are undefined are left out when it is printed. */
export function resultAsJson(result: ObjectResult): object {
  const { file, renderedFrom, kind, namespace, name, verdict, matched, findings, repeated, notChecked } = result;
  return {
    file,
    renderedFrom,
    kind,
    namespace,
    name,
    verdict,
    matched: matched ? undefined : false,
    findings: findings.map(({ policy, rule, severity, path, message, file, position }) => ({
      policy,
      rule,
      severity,
      path,
      message,
      file,
      line: position?.line,
      column: position?.column,
    })),
    repeated,
    notChecked,
  };
}

export function formatJson(report: Report): string {
  const errors = report.errors?.map((error) => ({
    ...(error instanceof SourceError
      ? { file: error.file, line: error.position.line, column: error.position.column }
      : { file: error.place }),
    message: error.problem,
    remedy: error.remedy,
  }));
  return printableJson({
    format: FORMAT,
    results: report.results.map(resultAsJson),
    errors: errors?.length ? errors : undefined,
    notes: report.notes?.length ? report.notes : undefined,
    summary: summarize(report),
  });
}
