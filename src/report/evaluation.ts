import { isJsonObject, type Json } from "../json.ts";
import { printableJson } from "./printable.ts";

export type ExpressionOutcome =
  | { readonly value: Json; readonly type: string; readonly cost: number }
  | { readonly error: string }
  | { readonly compile: string };

/** One line of JSON in which ints keep all 64 bits. */
export function jsonLine(value: Json | undefined): string {
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map(jsonLine).join(", ")}]`;
  if (!isJsonObject(value)) return printableJson(value ?? null).trimEnd();
  const entries = Object.entries(value).map(([key, item]) => `${jsonLine(key)}: ${jsonLine(item)}`);
  return entries.length === 0 ? "{}" : `{ ${entries.join(", ")} }`;
}
