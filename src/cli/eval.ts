import { type Command, Option } from "commander";
import type { EvalFlags } from "../commands/eval/command.ts";

export function registerEval(program: Command): void {
  program
    .command("eval")
    .description("Evaluate one CEL expression as the API server would")
    .argument("<expression>", "or - to read it from standard input; write -- before one that starts with a dash")
    .option("--object <file>", "YAML or JSON for `object`, or - for standard input")
    .option("--old <file>", "the same for `oldObject`")
    .option("--params <file>", "the same for `params`")
    .option("--kubernetes <version>", "the minor version to answer as (default: the newest known)")
    .addOption(new Option("--format <format>", "of the output").choices(["text", "json"]).default("text"))
    .action(async (expression: string, flags: EvalFlags) => {
      const { evalCommand } = await import("../commands/eval/command.ts");
      process.exitCode = await evalCommand(expression, flags);
    });
}
