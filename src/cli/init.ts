import type { Command } from "commander";

export function registerInit(program: Command): void {
  program
    .command("init")
    .description("Start a project with one rule and its fixtures; no file is overwritten")
    .argument("[folder]", "where", ".")
    .action(async (folder: string) => {
      const { initCommand } = await import("../commands/init.ts");
      initCommand(folder);
    });
}
