import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import Handlebars from "handlebars";
import { summarize } from "./summary.ts";
import type { AuditReport } from "./audit-report.ts";
import { counted, ruleOf } from "./describe.ts";
import { oneLine } from "./printable.ts";

interface Row {
  readonly namespace: string;
  readonly rule: string;
  readonly severity: string;
  readonly kind: string;
  readonly name: string;
  readonly path: string;
  readonly message: string;
}

/** A rule with more findings than this starts folded, so that it does not bury the others. */
const MOST_UNFOLDED = 20;

/** One page that needs no script and no other file, with the findings grouped by namespace and rule. */
export function formatHtml(report: AuditReport, now = new Date()): string {
  const rows = report.results.flatMap(({ namespace = "", kind, name = "", findings }) =>
    findings.map((finding): Row => {
      const { severity, path = "", message } = finding;
      return { namespace, kind, name, rule: ruleOf(finding), severity, path: oneLine(path), message: oneLine(message) };
    }),
  );
  const namespaces = grouped(rows, ({ namespace }) => namespace).map(([name, members], index) => ({
    id: `namespace-${index + 1}`,
    title: name === "" ? "Cluster-scoped" : name,
    denials: members.filter(({ severity }) => severity === "deny").length,
    warnings: members.filter(({ severity }) => severity === "warn").length,
    // "deny" sorts before "warn".
    rules: grouped(members, ({ severity, rule }) => `${severity} ${rule}`).map(([, findings]) => ({
      rule: findings[0]?.rule,
      severity: findings[0]?.severity,
      count: counted(findings.length, "finding"),
      isOpen: findings.length <= MOST_UNFOLDED,
      findings,
    })),
  }));

  const root = dirname(createRequire(import.meta.url).resolve("vapsmith/package.json"));
  const template = Handlebars.compile(readFileSync(join(root, "templates", "audit-report.html.hbs"), "utf8"), {
    strict: true,
  });
  return template({
    server: report.server ?? "",
    time: `${now.toISOString().slice(0, 16).replace("T", " ")} UTC`,
    summary: summarize(report),
    errors: (report.errors ?? []).map(({ message }) => oneLine(message)),
    notes: (report.notes ?? []).map(oneLine),
    namespaces,
  });
}

function grouped(rows: readonly Row[], keyOf: (row: Row) => string): [string, Row[]][] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    if (!groups.has(keyOf(row))) groups.set(keyOf(row), []);
    groups.get(keyOf(row))?.push(row);
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1));
}
