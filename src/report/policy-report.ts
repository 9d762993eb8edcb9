import { stringify } from "yaml";
import type { AuditReport } from "./audit-report.ts";
import type { StoredResult } from "../cluster/stored-object.ts";
import { describeFinding, type FormatOptions, isError } from "./describe.ts";
import { oneLine } from "./printable.ts";

/** Keeps each report well below the 256 KiB that client-side apply allows. */
const BYTES_PER_REPORT = 150_000;

/**
 * The Kubernetes Policy Working Group's reports: a PolicyReport for each namespace, and a ClusterPolicyReport for
 * objects in none. An object without findings only counts as a pass.
 */
export function formatPolicyReport({ results }: AuditReport, options: FormatOptions = {}): string {
  const byNamespace = new Map<string | undefined, StoredResult[]>();
  for (const result of results) {
    if (!byNamespace.has(result.namespace)) byNamespace.set(result.namespace, []);
    byNamespace.get(result.namespace)?.push(result);
  }
  return [...byNamespace]
    .sort(([a = ""], [b = ""]) => (a < b ? -1 : 1))
    .flatMap(([namespace, members]) => reportsOf(namespace, members, options))
    .map((report) =>
      stringify(report, {
        defaultStringType: "QUOTE_DOUBLE",
        defaultKeyType: "PLAIN",
        lineWidth: 0,
        aliasDuplicateObjects: false,
      }),
    )
    .join("---\n");
}

function reportsOf(namespace: string | undefined, members: readonly StoredResult[], options: FormatOptions): object[] {
  const entries = members.flatMap(({ apiVersion, kind, name, uid, findings }) =>
    findings.map((finding) => ({
      source: "vapsmith",
      policy: finding.policy ?? "vapsmith",
      rule: finding.rule,
      result: isError(finding, options) ? "fail" : "warn",
      message: oneLine(describeFinding(finding)),
      resources: [{ apiVersion, kind, namespace, name, uid }],
    })),
  );
  const parts: (typeof entries)[] = [[]];
  let bytes = 0;
  for (const entry of entries) {
    const size = Buffer.byteLength(JSON.stringify(entry));
    if (bytes > 0 && bytes + size > BYTES_PER_REPORT) {
      parts.push([]);
      bytes = 0;
    }
    parts.at(-1)?.push(entry);
    bytes += size;
  }

  const clean = members.filter(({ findings }) => findings.length === 0);
  const skip = clean.filter(({ matched }) => !matched).length;
  return parts.map((part, index) => {
    const fail = part.filter(({ result }) => result === "fail").length;
    return {
      apiVersion: "wgpolicyk8s.io/v1alpha2",
      kind: namespace === undefined ? "ClusterPolicyReport" : "PolicyReport",
      metadata: {
        name: index === 0 ? "vapsmith" : `vapsmith-${index + 1}`,
        namespace,
        labels: { "app.kubernetes.io/managed-by": "vapsmith-audit" },
      },
      summary: {
        pass: index === 0 ? clean.length - skip : 0,
        fail,
        warn: part.length - fail,
        error: 0,
        skip: index === 0 ? skip : 0,
      },
      results: part,
    };
  });
}
