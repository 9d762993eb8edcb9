import type { Command } from "commander";

export function registerExplain(program: Command): void {
  program
    .command("explain")
    .description("Show a rule's reason, examples, CEL and cost")
    .argument("<rule>", "its id, or pack/id")
    .option("--config <file>", "the config (default: the nearest vapsmith.config.ts, or else the bundled packs)")
    .action(async (rule: string, flags: { config?: string }) => {
      const { explainCommand } = await import("../commands/explain/command.ts");
      process.exitCode = await explainCommand(rule, flags);
    });
}
