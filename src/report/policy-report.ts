import { stringify } from "yaml";
import { groupBy } from "../group-by.ts";
import type { AuditReport } from "./audit-report.ts";
import type { StoredResult } from "../cluster/stored-object.ts";
import { describeFinding, type FormatOptions, isError } from "./describe.ts";
import { oneLine } from "./printable.ts";

/** Keeps each report well below the 256 KiB that client-side apply allows. */
const BYTES_PER_REPORT = 150_000;

/** OpenReports continues the reports of the Kubernetes Policy Working Group, under other names. */
const APIS = {
  "policy-report": { apiVersion: "wgpolicyk8s.io/v1alpha2", kind: "PolicyReport" },
  openreports: { apiVersion: "openreports.io/v1alpha1", kind: "Report" },
};
type Api = keyof typeof APIS;

/**
 * A report for each namespace, and a cluster-scoped one for objects in none.
 * An object without findings only counts as a pass.
 */
export function formatPolicyReport({ results }: AuditReport, api: Api, options: FormatOptions = {}): string {
  return [...groupBy(results, ({ namespace }) => namespace)]
    .sort(([a = ""], [b = ""]) => (a < b ? -1 : 1))
    .flatMap(([namespace, members]) => reportsOf(api, namespace, members, options))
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

function reportsOf(
  api: Api,
  namespace: string | undefined,
  members: readonly StoredResult[],
  options: FormatOptions,
): object[] {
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
      apiVersion: APIS[api].apiVersion,
      kind: (namespace === undefined ? "Cluster" : "") + APIS[api].kind,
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
