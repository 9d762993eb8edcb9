import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SourceError } from "../../../src/input/read-yaml.ts";
import { formatError, formatReport, FORMATS, progressLine, wantsColour } from "../../../src/report/index.ts";

const position = { line: 14, column: 15, source: "    template: uplaod" };
const denial = {
  policy: "p",
  rule: "defined",
  severity: "deny",
  path: "spec.template",
  message: 'no "uplaod"',
  position,
};
const tab = new SourceError("c.yaml", { line: 2, column: 1, source: "\ta: 1" }, "a tab", "Use spaces.");
const report: any = {
  results: [
    {
      file: "my app/a.yaml",
      kind: "Workflow",
      namespace: "default",
      name: "export",
      verdict: "deny",
      matched: true,
      findings: [denial],
    },
    {
      kind: "Globe",
      name: "g",
      verdict: "warn",
      matched: true,
      findings: [{ policy: "q", severity: "warn", message: "100%\n  full" }],
    },
    { file: "b.yaml", kind: "Pod", verdict: "allow", matched: false, findings: [] },
  ],
  errors: [tab],
  explanations: new Map([["defined", "It is defined."]]),
  files: 3,
  skipped: 2,
};
const summary =
  "3 objects in 3 files: 1 denied, 1 warned, 0 allowed; 1 matched no policy; 2 other documents skipped; 1 error";

describe("text", () => {
  test("shows the place, the line and a caret", () => {
    expect(formatReport(report, "text").split("\n")).toEqual([
      'my app/a.yaml:14:15: deny: no "uplaod" [defined]',
      "  Workflow default/export: spec.template",
      "   14 |     template: uplaod",
      "      |               ^",
      "",
      "Globe g: warn: 100% full [q]",
      "",
      summary,
      "",
    ]);
    expect(formatError(tab)).toBe("error: c.yaml:2:1: a tab\n    2 |  a: 1\n      | ^\n  Use spaces.\n");
  });

  test("the caret allows for wide characters, and a long line is cut around it", () => {
    const shown = (source, column) =>
      formatError(new SourceError("a", { line: 1, column, source }, "x"))
        .split("\n")
        .slice(1, 3);
    expect(shown("名前: x", 5)).toEqual(["    1 | 名前: x", "      |       ^"]);
    const [line, caret] = shown(`${"a".repeat(5000)}X${"b".repeat(5000)}`, 5001);
    expect([line.length, line[caret.indexOf("^")]]).toEqual([170, "X"]);
  });

  test("has colour on a terminal, unless NO_COLOR is set", () => {
    expect(formatReport(report, "text", { colour: true })).toContain("\x1b[1;31mdeny\x1b[0m");
    const terminal = { isTTY: true };
    expect([wantsColour(terminal, {}), wantsColour(terminal, { NO_COLOR: "1" }), wantsColour({}, {})]).toEqual([
      true,
      false,
      false,
    ]);
  });
});

test("JSON leaves out the fields that do not apply", () => {
  const { results, errors, summary } = JSON.parse(formatReport(report, "json"));
  expect(results[0].findings).toEqual([{ ...denial, position: undefined, line: 14, column: 15 }]);
  expect(results[2]).toStrictEqual({ file: "b.yaml", kind: "Pod", verdict: "allow", matched: false, findings: [] });
  expect(errors).toEqual([{ file: "c.yaml", line: 2, column: 1, message: "a tab", remedy: "Use spaces." }]);
  expect(summary).toEqual({
    objects: 3,
    denied: 1,
    warned: 1,
    allowed: 0,
    unmatched: 1,
    files: 3,
    skipped: 2,
    errors: 1,
  });
});

test("SARIF", () => {
  const { version, runs } = JSON.parse(formatReport(report, "sarif"));
  expect(version).toBe("2.1.0");
  expect(runs[0].tool.driver.rules).toMatchObject([
    {
      id: "defined",
      shortDescription: { text: "It is defined." },
      help: { text: "It is defined. Run `vapsmith explain defined` for examples." },
    },
    { id: "q", fullDescription: { text: "An object must pass the policy q." } },
  ]);
  expect(runs[0].invocations[0].executionSuccessful).toBe(false);
  expect(runs[0].results).toMatchObject([
    {
      ruleId: "defined",
      level: "error",
      message: { text: 'spec.template: no "uplaod"' },
      locations: [
        {
          physicalLocation: {
            artifactLocation: { uri: "my%20app/a.yaml" },
            region: { startLine: 14, startColumn: 15 },
          },
        },
      ],
    },
    { ruleIndex: 1, level: "warning" },
  ]);
});

test("SARIF doubles braces, and has a relative reference for standard input", () => {
  const piped = { ...report.results[0], file: "<stdin>", findings: [{ ...denial, message: "{{inputs.a}} {0}" }] };
  const [{ message, locations }] = JSON.parse(formatReport({ results: [piped] }, "sarif")).runs[0].results;
  expect(message.text).toBe("spec.template: {{{{inputs.a}}}} {{0}}");
  expect(locations[0].physicalLocation.artifactLocation).toEqual({ uri: "stdin" });
});

test("GitLab's fingerprints differ between findings, and survive a move to another line", () => {
  const issuesAt = (line): any[] => {
    const findings = [line, line + 1].map((line) => ({ ...denial, position: { ...position, line } }));
    return JSON.parse(
      formatReport({ results: [{ ...report.results[0], file: "./a.yaml", findings }], errors: [tab] }, "gitlab"),
    );
  };
  const issues = issuesAt(14);
  expect(issues[0]).toEqual({
    description: 'Workflow default/export: spec.template: no "uplaod"',
    check_name: "defined",
    fingerprint: expect.any(String),
    severity: "major",
    location: { path: "a.yaml", lines: { begin: 14 } },
  });
  expect(issues[2]).toMatchObject({ severity: "critical", location: { path: "c.yaml", lines: { begin: 2 } } });
  const fingerprints = issues.map(({ fingerprint }) => fingerprint);
  expect(new Set(fingerprints).size).toBe(3);
  expect(issuesAt(40).map(({ fingerprint }) => fingerprint)).toEqual(fingerprints);
});

test.each(FORMATS)("%s names a finding's own file", (format) => {
  const patched = { ...report.results[0], findings: [{ ...denial, file: "prod/patch.yaml" }] };
  expect(formatReport({ results: [patched] }, format)).toContain("prod/patch.yaml");
});

test("JUnit fails a warning only when asked", () => {
  const xml = formatReport(report, "junit");
  expect(xml).toContain('<testsuites name="vapsmith" tests="4" failures="1" errors="1">');
  expect(xml).toContain('<failure message="my app/a.yaml:14:15: deny: spec.template: no &#34;uplaod&#34; [defined]">');
  expect(xml).toContain("<system-out>warn: 100% full [q]</system-out>");
  expect(formatReport(report, "junit", { warningsAsErrors: true })).toContain('tests="4" failures="2"');
});

test("GitHub annotations", () => {
  expect(formatReport(report, "github").split("\n")).toEqual([
    '::error file=my app/a.yaml,line=14,col=15,title=defined::my app/a.yaml:14:15: Workflow default/export: spec.template: no "uplaod"',
    "::warning title=q::Globe g: 100%25 full",
    "::error file=c.yaml,line=2,col=1,title=vapsmith::c.yaml:2:1: a tab Use spaces.",
    summary,
    "",
  ]);
});

test("users' text stays text in every format", () => {
  const pieces = [
    "\x1b[2J",
    "\x9b",
    "\r",
    "\n",
    "\0",
    "\u202e",
    "\u2028",
    "\ud800",
    "::",
    "::error::",
    "##[",
    "#",
    "<b>",
    "]]>",
    "&",
    '"',
    ",",
    " ",
    "a",
  ];
  const reportOf = (text): any => {
    const position = { line: 1, column: 1, source: text };
    const findings = [{ policy: text, severity: "deny", path: text, message: text, position }];
    return {
      results: [{ file: text, kind: text, namespace: text, name: text, verdict: "deny", findings }],
      errors: [new SourceError(text, position, text, text)],
    };
  };
  const print = (report, format) =>
    formatReport(report, format) + (format === "text" ? formatError(report.errors[0]) : "");
  const structure = (output, format) => [
    output.split("\n").length,
    output.match(/^\s*::/gm)?.length,
    format === "junit" && output.match(/[<>"]/g),
  ];
  fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom(...pieces), minLength: 1 }),
      fc.constantFrom(...FORMATS),
      (text, format) => {
        const output = print(reportOf(text), format);
        expect(output.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cs}\u202e\u2028]|##\[/u);
        expect(structure(output, format)).toEqual(structure(print(reportOf("a"), format), format));
        if (format === "json") expect(JSON.parse(output).results[0].name).toBe(text);
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test("progress appears on a terminal, after a second, and is wiped", () => {
  const writtenTo = (isTTY) => {
    const written = [];
    let time = 0;
    const line = progressLine({ isTTY, write: (text) => written.push(text) }, () => time);
    for (time of [500, 1000, 1050, 1100]) line.update(() => `at ${time}`);
    line.clear();
    return written;
  };
  expect(writtenTo(true)).toEqual(["\rat 1000\x1b[K", "\rat 1100\x1b[K", "\r\x1b[K"]);
  expect(writtenTo(false)).toEqual([]);
});

test("a part that was not checked is told, and fails nothing", () => {
  const notChecked = [{ path: "spec.template", reason: "quota <exceeded>" }];
  const partial: any = { results: [{ ...report.results[2], notChecked }] };
  expect(JSON.parse(formatReport(partial, "json")).results[0]).toMatchObject({ verdict: "allow", notChecked });
  expect(JSON.parse(formatReport(partial, "sarif")).runs[0]).toMatchObject({
    results: [],
    invocations: [
      {
        executionSuccessful: true,
        toolExecutionNotifications: [
          {
            level: "note",
            message: { text: expect.stringMatching(/^Pod.*: spec.template was not checked: quota <exceeded>$/) },
          },
        ],
      },
    ],
  });
  const junit = formatReport(partial, "junit");
  expect(junit).toContain("<system-out>note: spec.template was not checked: quota &#60;exceeded&#62;</system-out>");
  expect(junit).toContain('failures="0" errors="0"');
});
