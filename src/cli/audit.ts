import { type Command, InvalidArgumentError, Option } from "commander";
import { InputError } from "../errors.ts";
import { FORMATS } from "../report/formats.ts";
import type { AuditFlags } from "../commands/audit/command.ts";
import { collect } from "./repeated.ts";

function records(value: string, earlier: string[] = []): string[] {
  const names = value.split(",").map((name) => name.trim());
  if (names.every((name) => name === "events" || name === "conditions")) return [...new Set([...earlier, ...names])];
  throw new InvalidArgumentError("Give events, conditions or events,conditions.");
}

function count(value: string): number {
  if (/^[1-9]\d{0,5}$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Give a whole number from 1 to 999999.");
}

function configMaps(value: string, earlier: string[] = []): string[] {
  if (/^[a-z0-9-]+\/[a-z0-9.-]+$/.test(value)) return [...earlier, value];
  throw new InvalidArgumentError("Give NAMESPACE/NAME, such as argo/workflow-controller-configmap.");
}

/** All that say how stored objects are read or judged. */
const NOT_FOR_LOGS = [
  "policies",
  "installed",
  "newOnly",
  "record",
  "watch",
  "dryRunPods",
  "includeFinished",
  "argoConfig",
  "kubernetes",
  "limits",
  "shapeWarnings",
  "chunkSize",
  "kubeconfig",
  "context",
];

export function registerAudit(program: Command): void {
  program
    .command("audit")
    .description("Judge the objects stored in a cluster, as if they were new, or sum up its audit log")
    .option("--policies <path>", "as for check (default: dist-manifests, or else the bundled packs)", collect)
    .addOption(
      new Option("--installed", "judge by the cluster's own policies, site lists and params").conflicts("policies"),
    )
    .addOption(
      new Option("--new-only", "list only what the cluster's own policies do not find").conflicts([
        "installed",
        "record",
        "watch",
        "dryRunPods",
      ]),
    )
    .addOption(
      new Option("--log <file>", "sum up an API server's audit log instead; may be repeated, gzipped or -")
        .argParser(collect)
        .conflicts(NOT_FOR_LOGS),
    )
    .option("-n, --namespace <name>", "the namespace to audit (default: that of the context)")
    .option("-A, --all-namespaces", "audit all namespaces, and cluster-scoped objects")
    .option("--include-finished", "also judge the Argo Workflows that have finished")
    .option(
      "--argo-config <namespace/name>",
      "the ConfigMap with Argo's workflowDefaults (default: found by name)",
      configMaps,
    )
    .option("--record <what>", "write InvalidSpec as events, conditions or events,conditions", records)
    .option("--watch", "go on, and judge every change")
    .option("--dry-run-pods", "also send each pod template to the server as a dry-run Pod")
    .addOption(
      new Option("--format <format>", "of the output")
        .choices([...FORMATS, "policy-report", "openreports", "html"])
        .default("text"),
    )
    .option("--warnings-as-errors", "exit with status 1 on a warning too")
    .option("--kubernetes <version>", "the minor version to answer as (default: the server's, if it is known)")
    .option("--no-limits", "deny nothing for exceeding the server's cost limits")
    .option("--no-shape-warnings", "leave out unknown fields and wrong types that no policy reports")
    .option("--chunk-size <objects>", "how many objects to list at a time (default: 100)", count)
    .option("--kubeconfig <file>", "as for kubectl")
    .option("--context <name>", "as for kubectl")
    .action(async (flags: AuditFlags & { readonly log?: string[] }) => {
      if (flags.log) {
        const { logCommand } = await import("../commands/audit/log-command.ts");
        process.exitCode = await logCommand(flags.log, flags);
        return;
      }
      if (flags.watch && flags.format !== "text" && flags.format !== "json") {
        throw new InputError(
          "--watch",
          `a watch has no end, and so no ${flags.format} report`,
          "Use --format text or json.",
        );
      }
      const { auditCommand } = await import("../commands/audit/command.ts");
      process.exitCode = await auditCommand(flags);
    });
}
