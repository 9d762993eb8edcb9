import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import Handlebars from "handlebars";
import { SEVERITIES } from "../severity.ts";
import { groupBy } from "../group-by.ts";
import { type AuditReport, describeMissingLists } from "./audit-report.ts";
import { counted, ruleOf } from "./describe.ts";
import { oneLine, printable } from "./printable.ts";
import { summarize } from "./summary.ts";

/** One page that needs no script and no other file: a table by rule, and the findings folded below it. */
export function formatHtml(report: AuditReport, now = new Date()): string {
  const root = dirname(createRequire(import.meta.url).resolve("vapsmith/package.json"));
  const template = Handlebars.compile(readFileSync(join(root, "templates", "audit-report.html.hbs"), "utf8"), {
    strict: true,
  });
  return template({
    server: report.server ?? "",
    subject: report.subject ?? "",
    time: `${now.toISOString().slice(0, 16).replace("T", " ")} UTC`,
    summary: summarize(report),
    errors: (report.errors ?? []).map(({ message }) => oneLine(message)),
    notes: (report.notes ?? []).map(oneLine),
    missingLists: (report.missingLists ?? [])
      .map(describeMissingLists)
      .map(({ advice, paste }) => ({ advice: printable(advice), paste: printable(paste) })),
    rules: byRule(report),
    namespaces: byNamespace(report),
  });
}

/** The gravest first, and of those the rule with most objects. */
function byRule({ results, explanations }: AuditReport): object[] {
  const found = results.flatMap((result) => result.findings.map((finding) => ({ result, finding })));
  const rules = [...groupBy(found, ({ finding }) => `${finding.severity} ${ruleOf(finding)}`).values()].map(
    (members) => {
      const [{ finding: first }] = members;
      return {
        rule: ruleOf(first),
        severity: first.severity,
        description: withCode(explanations?.get(first.rule ?? "") ?? ""),
        example: oneLine(first.message),
        objects: new Set(members.map(({ result }) => result)).size,
        namespaces: new Set(members.flatMap(({ result }) => result.namespace ?? [])).size,
        count: counted(members.length, "finding"),
        findings: members.map(({ result: { kind, namespace, name = "" }, finding: { path = "", message } }) => ({
          kind,
          name: printable(namespace === undefined ? name : `${namespace}/${name}`),
          path: oneLine(path),
          message: oneLine(message),
        })),
      };
    },
  );
  return rules.sort(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      b.objects - a.objects ||
      (a.rule < b.rule ? -1 : 1),
  );
}

function byNamespace({ results }: AuditReport): object[] {
  const faulty = results.filter(({ findings }) => findings.length > 0);
  return [...groupBy(faulty, ({ namespace = "" }) => namespace)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([namespace, members]) => ({
      title: namespace || "Cluster-scoped",
      count: counted(members.length, "object"),
      objects: members.map(({ kind, name = "", findings }) => ({
        kind,
        name: printable(name),
        rules: [...groupBy(findings, ruleOf)].map(([rule, [{ severity }]]) => ({ rule, severity })),
      })),
    }));
}

/** A description marks code with backticks. */
function withCode(description: string): { text: string; isCode: boolean }[] {
  return description === "" ? [] : description.split("`").map((text, index) => ({ text, isCode: index % 2 === 1 }));
}
