import type { ExpressionOutcome } from "../commands/eval/evaluate-expression.ts";
import { isJsonObject, type Json } from "../json.ts";
import { printable, printableJson } from "./printable.ts";

/** One line of JSON in which ints keep all 64 bits. */
function jsonLine(value: Json | undefined): string {
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map(jsonLine).join(", ")}]`;
  if (!isJsonObject(value)) return printableJson(value ?? null).trimEnd();
  const entries = Object.entries(value).map(([key, item]) => `${jsonLine(key)}: ${jsonLine(item)}`);
  return entries.length === 0 ? "{}" : `{ ${entries.join(", ")} }`;
}

/** Prints what `vapsmith eval` found, and returns the exit status: 1 if the expression failed or was refused. */
export function printEvaluation(outcome: ExpressionOutcome, format: "text" | "json"): number {
  if (format === "json") {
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
