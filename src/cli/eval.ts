import { type Command, Option } from "commander";

interface EvalFlags {
  readonly object?: string;
  readonly old?: string;
  readonly params?: string;
  readonly kubernetes?: string;
  readonly format: "text" | "json";
}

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
      const { evaluateExpression } = await import("../commands/eval/evaluate-expression.ts");
      const { printEvaluation } = await import("../report/evaluation.ts");
      process.exitCode = printEvaluation(await evaluateExpression(expression, flags), flags.format);
    });
}
