import { exitStatusOf, printReport } from "../print-report.ts";
import { explanationsOf } from "../../input/explanations.ts";
import { loadPolicies, notesOn, type PolicySet } from "../../input/policy-set.ts";
import { auditCluster } from "./audit-cluster.ts";
import type { AuditOptions } from "./auditor.ts";
import { Client } from "../../cluster/client.ts";
import type { ClusterOptions } from "../../cluster/kubeconfig.ts";
import { packsAtHand } from "./packs-at-hand.ts";
import { watchCluster } from "./watch.ts";
import { InputError } from "../../errors.ts";
import { type AuditReport, describeMissingLists, type MissingLists } from "../../report/audit-report.ts";
import { describeObject } from "../../report/describe.ts";
import type { Format } from "../../report/formats.ts";
import { formatError, formatResult, printable, progressLine, resultAsJson, wantsColour } from "../../report/index.ts";
import { printableJson } from "../../report/printable.ts";

export interface AuditFlags extends AuditOptions, ClusterOptions {
  readonly policies?: readonly string[];
  readonly allNamespaces?: boolean;
  readonly watch?: boolean;
  readonly format: Format | "html" | "policy-report" | "openreports";
  readonly warningsAsErrors?: boolean;
}

/** `vapsmith audit`: runs it, prints it, and gives the exit status. SIGTERM and SIGINT end it in good order. */
export async function auditCommand(flags: AuditFlags): Promise<number> {
  const stop = new AbortController();
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => stop.abort());
  const progress = progressLine(process.stderr);
  const onNote = (note: string): void => {
    progress.clear();
    console.error(`note: ${printable(note)}`);
  };

  let client: Client | undefined;
  try {
    const policies = await (flags.installed ? packsAtHand() : loadPolicies(flags.policies));
    if (!flags.installed) notesOn(policies).forEach(onNote);
    client = await Client.connect({ ...flags, signal: stop.signal });
    const namespace = flags.allNamespaces ? undefined : (flags.namespace ?? client.namespace);
    if (flags.watch)
      return await watch(client, policies, { ...flags, namespace, onNote, onMissingLists: printMissingLists });
    const onProgress = (kind: string, objects: number): void =>
      progress.update(() => `Audited ${objects} objects; at ${kind}`);
    const report = await auditCluster(client, policies, { ...flags, namespace, onNote, onProgress });
    progress.clear();
    return await print({ ...report, subject: subjectOf(flags), explanations: explanationsOf(policies) }, flags);
  } catch (error) {
    if (!(error instanceof InputError) || flags.watch) throw error;
    return await print({ results: [], errors: [error] }, flags);
  } finally {
    stop.abort();
    client?.close();
  }
}

async function print(report: AuditReport, { format, warningsAsErrors }: AuditFlags): Promise<number> {
  const { notes = [], missingLists = [] } = report;
  let status: number;
  if (format === "html" || format === "policy-report" || format === "openreports") {
    report.errors?.forEach(printError);
    process.stdout.write(
      format === "html"
        ? (await import("../../report/html.ts")).formatHtml(report)
        : (await import("../../report/policy-report.ts")).formatPolicyReport(report, format, { warningsAsErrors }),
    );
    status = exitStatusOf(report, { warningsAsErrors });
  } else {
    const more = missingLists.map(describeMissingLists).map(({ advice, paste }) => `${advice} ${paste}`);
    status = printReport({ ...report, notes: [...notes, ...more] }, format, { warningsAsErrors });
  }
  // Last, so that no list of findings scrolls it away.
  missingLists.forEach(printMissingLists);
  return status;
}

function subjectOf({ installed, newOnly }: AuditFlags): string | undefined {
  if (newOnly) return "only what the installed policies do not find";
  return installed ? "by the installed policies" : undefined;
}

function printMissingLists(missing: MissingLists): void {
  const { advice, paste } = describeMissingLists(missing);
  console.error(`note: ${printable(advice)}\n${printable(paste)}`);
}

async function watch(client: Client, policies: PolicySet, flags: AuditFlags): Promise<number> {
  let status = 0;
  const colour = wantsColour(process.stdout);
  // The reader has left.
  process.stdout.on("error", () => process.kill(process.pid, "SIGTERM"));
  await watchCluster(client, policies, {
    ...flags,
    onError(error) {
      status = 2;
      printError(error);
    },
    onChange(result) {
      const mended = `${printable(describeObject(result))}: no findings any more\n`;
      const line = (): string => `${printableJson(resultAsJson(result)).replace(/\n */g, "")}\n`;
      process.stdout.write(flags.format === "json" ? line() : formatResult(result, { colour }) || mended);
    },
  });
  return status;
}

function printError(error: InputError): void {
  process.stderr.write(formatError(error, { colour: wantsColour(process.stderr) }));
}
