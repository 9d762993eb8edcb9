import { type Command, Option } from "commander";
import { InputError } from "../errors.ts";
import { FORMATS } from "../report/formats.ts";
import type { CheckFlags } from "../commands/check/command.ts";
import { collect } from "./repeated.ts";

export function registerCheck(program: Command): void {
  program
    .command("check")
    .description("Run admission on files, without a cluster")
    .argument("<paths...>", "files, folders, kustomizations, charts, or - for standard input")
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
    .addOption(
      new Option("--since <ref>", "report only the faults that were added after this Git ref").conflicts("old"),
    )
    .addOption(
      new Option(
        "--operation <operation>",
        "what is done with each object (default: UPDATE if --old has it, else CREATE)",
      )
        .choices(["CREATE", "UPDATE", "DELETE"])
        .conflicts("since"),
    )
    .option("--as <user>", "the user who sends the objects, as for kubectl")
    .option("--as-group <group>", "a group of that user, as for kubectl; may be repeated", collect)
    .option("--crds <path>", "CRDs whose schemas are to be applied; may be repeated", collect)
    .option("--exclude <pattern>", "files and folders to leave out, as in .gitignore; may be repeated", collect)
    .option("--values <file>", "for every chart, as for helm; may be repeated", collect)
    .option("--set <key=value>", "for every chart, as for helm; may be repeated", collect)
    .option("--fetch-remote", "let Kustomize fetch remote bases and charts")
    .addOption(
      new Option("--load-restrictor <mode>", "as for kustomize").choices([
        "LoadRestrictionsRootOnly",
        "LoadRestrictionsNone",
      ]),
    )
    .option("--kubernetes <version>", "the minor version to answer as (default: the newest known)")
    .option("-n, --namespace <name>", "for objects that name none")
    .addOption(new Option("--format <format>", "of the output").choices(FORMATS).default("text"))
    .option("--warnings-as-errors", "exit with status 1 on a warning too")
    .option("--no-limits", "deny nothing for exceeding the server's cost limits")
    .option("--no-shape-warnings", "leave out unknown fields and wrong types that no policy reports")
    .option("--dry-run-pods", "also send each pod template to a cluster as a dry-run Pod")
    .option("--kubeconfig <file>", "for --dry-run-pods, as for kubectl")
    .option("--context <name>", "for --dry-run-pods, as for kubectl")
    .action(check);
}

async function check(paths: string[], flags: CheckFlags): Promise<void> {
  if ([paths, flags.policies, flags.old, flags.crds].filter((list) => list?.includes("-")).length > 1) {
    throw new InputError("-", "standard input can be read only once", "Save the other input to a file.");
  }
  const { checkCommand } = await import("../commands/check/command.ts");
  process.exitCode = await checkCommand(paths, flags);
}
