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

test("the page groups by namespace, and then by rule with denials first", () => {
  const outline = [...formatHtml({ results }).matchAll(/<h2>(.*?)<|<\/b> <code>(.*?)<\/code>.*?· (\d+)/g)];
  expect(outline.map(([, title, rule, count]) => title ?? `${rule} ${count}`)).toEqual([
    "Findings by namespace",
    "Cluster-scoped",
    "beta 1",
    "on",
    "beta 1",
    "web",
    "zeta 2",
    "alpha 1",
  ]);
});

test("users' text stays text, and the page loads nothing", () => {
  const text = '<img src="x">{{server}}';
  const page = formatHtml({
    results: [result(text, text, finding(text, "deny", text))],
    errors: [new InputError(text, text)],
    notes: [text],
  });
  expect(page).toContain("&lt;img src&#x3D;&quot;x&quot;&gt;{{server}}");
  expect(page).toContain("This audit is incomplete");
  expect(page).not.toMatch(/<img|<script|<link|url\(/);
});

test("each namespace gets a PolicyReport that kubectl reads back unchanged", () => {
  const [cluster, on, web]: any[] = readYaml(formatPolicyReport({ results }), "reports");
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

test("a report too large to apply is split, and loses nothing", () => {
  const many = Array.from({ length: 400 }, (_, at) => result("web", `w${at}`, finding("a", "deny", "x".repeat(500))));
  const reports: any[] = readYaml(formatPolicyReport({ results: many }), "reports");
  expect(reports.map(({ metadata }) => metadata.name)).toEqual(["vapsmith", "vapsmith-2"]);
  expect(reports.flatMap((report) => report.results)).toHaveLength(400);
});
