import { summarize } from "./summary.ts";
import type { NotChecked, ObjectResult, Report, ReportedFinding } from "../input/results.ts";

export interface FormatOptions {
  /** For the text format. */
  readonly colour?: boolean;
  /** Formats that tell errors from warnings then call every finding an error. */
  readonly warningsAsErrors?: boolean;
}

/** "Workflow default/export". */
export function describeObject({ kind, namespace, name }: ObjectResult): string {
  return `${kind} ${namespace === undefined ? "" : `${namespace}/`}${name ?? "(no name)"}`;
}

/** The file that a finding is in; absent for an object from a cluster. */
export function fileOf(result: ObjectResult, finding: ReportedFinding): string | undefined {
  return finding.file ?? result.file;
}

/** "apps/export.yaml:12:23". */
export function describePlace(result: ObjectResult, finding: ReportedFinding): string | undefined {
  const [file, { position }] = [fileOf(result, finding), finding];
  return file !== undefined && position ? `${file}:${position.line}:${position.column}` : file;
}

/** The rule, or for a policy that has no rules, the policy. */
export function ruleOf({ rule, policy }: ReportedFinding): string {
  return rule ?? policy ?? "vapsmith";
}

/** "spec.entrypoint: no template named "x"". */
export function describeFinding({ path, message }: ReportedFinding): string {
  return path === undefined ? message : `${path}: ${message}`;
}

export function isError({ severity }: ReportedFinding, { warningsAsErrors = false }: FormatOptions): boolean {
  return severity === "deny" || warningsAsErrors;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** "3 objects in 2 files: 1 denied, 0 warned, 2 allowed; 1 matched no policy". */
export function describeSummary(report: Report): string {
  const { objects, files, denied, warned, allowed, audited, unmatched, skipped, errors } = summarize(report);
  const subject = counted(objects, "object") + (files === undefined ? "" : ` in ${counted(files, "file")}`);
  return [
    `${subject}: ${denied} denied, ${warned} warned, ${allowed} allowed${audited ? ` (${audited} with findings for the audit log)` : ""}`,
    ...(unmatched > 0 ? [`${unmatched} matched no policy`] : []),
    ...(skipped > 0 ? [`${counted(skipped, "other document")} skipped`] : []),
    ...(errors > 0 ? [counted(errors, "error")] : []),
  ].join("; ");
}

export function describeNotChecked({ path, reason }: NotChecked): string {
  return `${path} was not checked: ${reason}`;
}
