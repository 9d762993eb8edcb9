import { expect, test } from "vitest";
import { InputError } from "../../../src/errors.ts";
import { readYaml } from "../../../src/input/read-yaml.ts";
import { formatHtml } from "../../../src/report/html.ts";
import { formatPolicyReport } from "../../../src/report/policy-report.ts";

const finding = (rule: string, severity = "deny", message = "bad") => ({
  policy: "p",
  rule,
  severity,
  path: "spec.a",
  message,
});
const result = (namespace: string | undefined, name: string, ...findings: any[]): any => ({
  apiVersion: "example.com/v1",
  kind: "Widget",
  namespace,
  name,
  uid: `uid-${name}`,
  matched: true,
  verdict: findings[0]?.severity ?? "allow",
  findings,
});
const results = [
  result("web", "one", finding("zeta"), finding("alpha", "warn")),
  result("web", "two", finding("zeta")),
  result("web", "fine"),
  result("on", "0755", finding("beta")),
  result(undefined, "shared", finding("beta")),
];

test("the page starts with the rules, the gravest and commonest first, and folds their findings", () => {
  const page = formatHtml({ results: [...results, result("web", "three", finding("zeta"), finding("zeta"))] });
  const rows = [...page.matchAll(/<a href="#rule-\d"><code>(.*?)<.*?"Objects">(\d+).*?"Namespaces">(\d+)/gs)];
  expect(rows.map((row) => row.slice(1).join(" "))).toEqual(["zeta 3 1", "beta 2 1", "alpha 1 1"]);
  expect(page.match(/<details.*?>/g)).toEqual(Array(6).fill("<details>"));
});

test("users' text stays text, and the page loads nothing", () => {
  const text = '<img src="x">{{server}}';
  const page = formatHtml({
    results: [result(text, text, finding(text, "deny", text))],
    errors: [new InputError(text, text)],
    notes: [text],
    explanations: new Map([[text, `${text} \`${text}\``]]),
    missingLists: [{ pack: text, lacking: [text], cause: text, lists: { a: [text] } }],
  });
  expect(page).toContain("&lt;img src&#x3D;&quot;x&quot;&gt;{{server}}");
  expect(page).toContain("This audit is incomplete");
  expect(page).not.toMatch(/<img|<script|<link|url\(/);
});

test("each namespace gets a PolicyReport that kubectl reads back unchanged", () => {
  const [cluster, on, web]: any[] = readYaml(formatPolicyReport({ results }, "policy-report"), "reports");
  expect([cluster.kind, cluster.metadata.namespace, on.kind, on.metadata.namespace]).toEqual([
    "ClusterPolicyReport",
    undefined,
    "PolicyReport",
    "on",
  ]);
  expect(on.results).toEqual([
    {
      source: "vapsmith",
      policy: "p",
      rule: "beta",
      result: "fail",
      message: "spec.a: bad",
      resources: [{ apiVersion: "example.com/v1", kind: "Widget", namespace: "on", name: "0755", uid: "uid-0755" }],
    },
  ]);
  expect(web.summary).toEqual({ pass: 1, fail: 2, warn: 1, error: 0, skip: 0 });
});

test("OpenReports has the same reports under its own names", () => {
  const read = (api: any): any[] => readYaml(formatPolicyReport({ results }, api), "reports");
  const kinds = ["ClusterReport", "Report", "Report"];
  expect(read("openreports")).toEqual(
    read("policy-report").map((report, at) => ({ ...report, apiVersion: "openreports.io/v1alpha1", kind: kinds[at] })),
  );
});

test("a report too large to apply is split, and loses nothing", () => {
  const many = Array.from({ length: 400 }, (_, at) => result("web", `w${at}`, finding("a", "deny", "x".repeat(500))));
  const reports: any[] = readYaml(formatPolicyReport({ results: many }, "policy-report"), "reports");
  expect(reports.map(({ metadata }) => metadata.name)).toEqual(["vapsmith", "vapsmith-2"]);
  expect(reports.flatMap((report) => report.results)).toHaveLength(400);
});
