import type { InputError } from "../errors.ts";
import type { ObjectResult, Report } from "../input/results.ts";
import {
  describeFinding,
  describeNotChecked,
  describeObject,
  describePlace,
  type FormatOptions,
  ruleOf,
} from "./describe.ts";
import { oneLine } from "./printable.ts";

export interface TestCase {
  readonly suite: string;
  readonly name: string;
  readonly outcome: "passed" | "failure" | "error";
  /** The first is the headline of a failure. For a case that passed they are its output. */
  readonly lines: readonly string[];
}

function escaped(text: string): string {
  return oneLine(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function tally(cases: readonly TestCase[]): string {
  const count = (outcome: TestCase["outcome"]): number => cases.filter((each) => each.outcome === outcome).length;
  return `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}"`;
}

function caseXml({ suite, name, outcome, lines }: TestCase): string {
  const start = `    <testcase classname="${escaped(suite)}" name="${escaped(name)}"`;
  if (outcome === "passed" && lines.length === 0) return `${start}/>`;
  const [tag, attributes] =
    outcome === "passed" ? ["system-out", ""] : [outcome, ` message="${escaped(lines[0] ?? "")}"`];
  return `${start}>\n      <${tag}${attributes}>${lines.map(escaped).join("\n")}</${tag}>\n    </testcase>`;
}

/** JUnit XML, with one suite for each value of `suite`. */
export function junitXml(name: string, cases: readonly TestCase[]): string {
  const suites = new Map<string, TestCase[]>();
  for (const each of cases) {
    if (!suites.has(each.suite)) suites.set(each.suite, []);
    suites.get(each.suite)?.push(each);
  }
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="${escaped(name)}" ${tally(cases)}>`,
    ...[...suites].flatMap(([suite, members]) => [
      `  <testsuite name="${escaped(suite)}" ${tally(members)}>`,
      ...members.map(caseXml),
      "  </testsuite>",
    ]),
    "</testsuites>\n",
  ].join("\n");
}

export function errorCases(suite: string, errors: readonly InputError[]): TestCase[] {
  return errors.map(({ place, message }) => ({ suite, name: place, outcome: "error", lines: [message] }));
}

function caseOf(result: ObjectResult, options: FormatOptions): TestCase {
  const gravestFirst = result.findings.toSorted(
    (a, b) => Number(b.severity === "deny") - Number(a.severity === "deny"),
  );
  const findings = gravestFirst.map((finding) => {
    const place = result.file === undefined ? "" : `${describePlace(result, finding)}: `;
    return `${place}${finding.severity}: ${describeFinding(finding)} [${ruleOf(finding)}]`;
  });
  if (result.repeated) findings.push("it has a fault of its base, which an earlier case shows");
  const fails =
    result.verdict === "deny" || ((result.verdict === "warn" || findings.length > 0) && options.warningsAsErrors);
  return {
    suite: result.renderedFrom ?? result.file ?? result.kind,
    name: describeObject(result),
    outcome: fails ? "failure" : "passed",
    lines: [...findings, ...(result.notChecked ?? []).map((each) => `note: ${describeNotChecked(each)}`)],
  };
}

/** One test case for each object, and one for each error. */
export function formatJunit({ results, errors = [] }: Report, options: FormatOptions = {}): string {
  return junitXml("vapsmith", [...results.map((result) => caseOf(result, options)), ...errorCases("input", errors)]);
}
