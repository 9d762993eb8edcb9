import type { Command } from "commander";
import type { BuildFlags } from "../commands/build/command.ts";

export function registerBuild(program: Command): void {
  program
    .command("build")
    .description("Compile the rules, run their fixtures and write the manifests")
    .option("--check", "write nothing, and exit with status 1 if the manifests are stale")
    .option("--config <file>", "the config (default: the nearest vapsmith.config.ts)")
    .action(async (flags: BuildFlags) => {
      const { buildCommand } = await import("../commands/build/command.ts");
      process.exitCode = await buildCommand(flags);
    });
}
