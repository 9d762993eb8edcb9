import { type Command, Option } from "commander";
import type { TestFlags } from "../commands/test/command.ts";

const names = (value: string, earlier: string[] = []): string[] => [...earlier, ...value.split(",")];

export function registerTest(program: Command): void {
  program
    .command("test")
    .description("Run the fixtures on the compiled policies")
    .option("--pack <names>", "only these packs", names)
    .option("--rule <ids>", "only these rules", names)
    .option("--no-coverage", "leave out the conditions that no fixture drives both ways")
    .option("--mutate", "change each condition, and list the changes that no fixture notices")
    .option("--cluster", "also replay the fixtures on throwaway API servers, and compare")
    .addOption(new Option("--format <format>", "of the output").choices(["text", "junit"]).default("text"))
    .option("--config <file>", "the config (default: the nearest vapsmith.config.ts)")
    .action(async (flags: TestFlags) => {
      const { testCommand } = await import("../commands/test/command.ts");
      process.exitCode = await testCommand(flags);
    });
}
