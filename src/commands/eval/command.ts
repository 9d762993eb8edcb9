import { jsonLine } from "../../report/evaluation.ts";
import { printable } from "../../report/printable.ts";
import { evaluateExpression, type ExpressionInputs } from "./evaluate-expression.ts";

export interface EvalFlags extends ExpressionInputs {
  readonly format: "text" | "json";
}

/** Prints what an expression gives, and returns the exit status: 1 if it failed or was refused. */
export async function evalCommand(expression: string, flags: EvalFlags): Promise<number> {
  const outcome = await evaluateExpression(expression, flags);
  if (flags.format === "json") {
    console.log(jsonLine(outcome));
  } else if ("value" in outcome) {
    console.log(jsonLine(outcome.value));
    console.error(`${outcome.type}, cost ${outcome.cost}`);
  } else {
    const lines = "error" in outcome ? [`evaluation failed: ${outcome.error}`] : outcome.compile.split("\n");
    console.error(lines.map(printable).join("\n"));
  }
  return "value" in outcome ? 0 : 1;
}
