import { type Command, Option } from "commander";
import type { Report } from "../check/types.ts";
import { InputError } from "../errors.ts";
import { type Format, FORMATS } from "../report/formats.ts";

interface CheckFlags {
  readonly policies?: string[];
  readonly old?: string[];
  readonly kubernetes?: string;
  readonly namespace?: string;
  readonly format: Format;
  readonly warningsAsErrors?: boolean;
  readonly limits: boolean;
  readonly shapeWarnings: boolean;
  readonly dryRunPods?: boolean;
  readonly kubeconfig?: string;
  readonly context?: string;
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function registerCheck(program: Command): void {
  program
    .command("check")
    .description("Run admission on files, without a cluster")
    .argument("<paths...>", "files, folders, or - for standard input")
    .option(
      "--policies <path>",
      "policies, bindings, params, Namespaces and CRDs; may be repeated (default: dist-manifests, or else the bundled packs)",
      collect,
    )
    .option(
      "--old <path>",
      "stored objects, so that their new versions are checked as updates; may be repeated",
      collect,
    )
    .option("--kubernetes <version>", "the minor version to answer as (default: the newest known)")
    .option("-n, --namespace <name>", "for objects that name none")
    .addOption(new Option("--format <format>", "of the output").choices(FORMATS).default("text"))
    .option("--warnings-as-errors", "exit with status 1 on a warning too")
    .option("--no-limits", "check objects of any size in full, without the server's cost limits")
    .option("--no-shape-warnings", "leave out unknown fields and wrong types that no policy reports")
    .option("--dry-run-pods", "also send each pod template to a cluster as a dry-run Pod")
    .option("--kubeconfig <file>", "for --dry-run-pods, as for kubectl")
    .option("--context <name>", "for --dry-run-pods, as for kubectl")
    .action(check);
}

async function check(paths: string[], flags: CheckFlags): Promise<void> {
  if ([paths, flags.policies, flags.old].filter((list) => list?.includes("-")).length > 1) {
    throw new InputError("-", "standard input can be read only once", "Save the other input to a file.");
  }
  const { checkFiles, loadPolicies, notesOn } = await import("../check/index.ts");
  const { printable, printReport, progressLine } = await import("../report/index.ts");
  const progress = progressLine(process.stderr);
  let report: Report;
  try {
    const policies = await loadPolicies(flags.policies);
    const note = (text: string): void => console.error(`note: ${printable(text)}`);
    notesOn(policies).forEach(note);
    report = await checkFiles(paths, policies, {
      ...flags,
      ...(flags.dryRunPods &&
        (await (await import("../cluster/dry-run-pods.ts")).podChecks(policies.pods, flags, note))),
      onProgress: ({ objects, file, files }) =>
        progress.update(() => `Checked ${objects} objects; file ${file} of ${files}`),
    });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    report = { results: [], errors: [error] };
  } finally {
    progress.clear();
  }
  process.exitCode = printReport(report, flags.format, flags);
}
