import { Option, type Command } from "commander";
import type { ImportFlags } from "../commands/import.ts";

const names = (value: string, earlier: string[] = []): string[] => [...earlier, ...value.split(",")];

export function registerImport(program: Command): void {
  program
    .command("import")
    .description("write the types and shapes of kinds, from CRDs, a JSON Schema or a cluster")
    .argument("<source...>", "a file, a folder, - or cluster:GROUP/VERSION; RELEASE=SOURCE names its release")
    .option("-o, --output <file>", "the file to write, such as shapes.generated.ts (default: standard output)")
    .addOption(
      new Option("--update <file>", "import the kinds and types of this file again, and say what changed").conflicts(
        "output",
      ),
    )
    .option("--kind <names>", "the kinds to import (default: all)", names)
    .option("--type <names>", "named types to import, such as PodTemplateSpec", names)
    .option("--api-version <version>", "which of a CRD's versions (default: the stored one)")
    .option("--minimal-crd <file>", "also write each kind's CRD without its schema")
    .option("--no-defaults", "leave out the CRDs' defaults")
    .option("--kubeconfig <file>", "as for kubectl")
    .option("--context <name>", "as for kubectl")
    .action(async (sources: string[], flags: ImportFlags) => {
      const { importCommand } = await import("../commands/import.ts");
      await importCommand(sources, flags);
    });
}
