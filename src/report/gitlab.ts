import { createHash } from "node:crypto";
import type { Report } from "../input/results.ts";
import { SourceError } from "../input/read-yaml.ts";
import { describeFinding, describeObject, fileOf, type FormatOptions, isError, ruleOf } from "./describe.ts";
import { repositoryPath } from "./paths.ts";
import { oneLine, printableJson } from "./printable.ts";

/** GitLab's Code Quality report. */
export function formatGitlab({ results, errors = [] }: Report, options: FormatOptions = {}): string {
  const seen = new Map<string, number>();
  const issue = (rule: string, severity: string, text: string, file: string, line = 1): object => {
    const path = repositoryPath(file);
    // GitLab compares branches by fingerprint and shows each once, so it has no line in it, but a count.
    const identity = JSON.stringify([rule, path, text]);
    const count = (seen.get(identity) ?? 0) + 1;
    seen.set(identity, count);
    const fingerprint = createHash("sha256").update(`${identity}${count}`).digest("hex");
    return {
      description: oneLine(text),
      check_name: rule,
      fingerprint,
      severity,
      location: { path, lines: { begin: line } },
    };
  };
  return printableJson([
    ...results.flatMap((result) =>
      result.findings.map((finding) =>
        issue(
          ruleOf(finding),
          isError(finding, options) ? "major" : "minor",
          `${describeObject(result)}: ${describeFinding(finding)}`,
          fileOf(result, finding) ?? describeObject(result),
          finding.position?.line,
        ),
      ),
    ),
    ...errors.map((error) =>
      error instanceof SourceError
        ? issue("vapsmith", "critical", error.problem, error.file, error.position.line)
        : issue("vapsmith", "critical", error.problem, error.place),
    ),
  ]);
}
