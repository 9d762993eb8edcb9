import { RE2JS } from "re2js";
import type { Constant } from "./term.ts";

const patterns = new Map<string, RE2JS>();

/** Throws if the pattern is not valid RE2. */
export function compilePattern(pattern: string): RE2JS {
  const compiled = patterns.get(pattern) ?? RE2JS.compile(pattern);
  patterns.set(pattern, compiled);
  return compiled;
}

/**
 * The result of a call on constants, or undefined to leave it to the server. This covers what rules do with the zero
 * values of absent fields, which is how the compiler learns that a rule has nothing to say without a field.
 */
export function foldCall(name: string, args: readonly Constant[]): Constant | undefined {
  const [a, b] = args;
  if (typeof a === "number") return foldNumber(name, a, b);
  if (name === "in" && Array.isArray(b) && typeof a === "string") return b.includes(a);
  if (name === "==" && (typeof a !== "object" || typeof b !== "object")) return a === b;
  if (typeof a === "string") return foldText(name, a, b);
  if (name === "size" && typeof a === "object" && a !== null) return Object.keys(a).length;
  if (Array.isArray(a) && a.length === 0) return { join: "", sum: 0, indexOf: -1, lastIndexOf: -1 }[name];
  return undefined;
}

function foldNumber(name: string, a: number, b: Constant | undefined): Constant | undefined {
  if (name === "double") return a;
  if (name === "in" && Array.isArray(b)) return b.includes(a);
  if (typeof b !== "number") return undefined;
  const result = {
    "==": a === b,
    "<": a < b,
    "<=": a <= b,
    ">": a > b,
    ">=": a >= b,
    "+": a + b,
    "-": a - b,
    "*": a * b,
  }[name];
  return typeof result === "number" && Math.abs(result) > Number.MAX_SAFE_INTEGER ? undefined : result;
}

function foldText(name: string, a: string, b: Constant | undefined): Constant | undefined {
  if (name === "size") return [...a].length;
  if (a === "" && ["trim", "lowerAscii", "upperAscii", "find"].includes(name)) return "";
  if (a === "" && name === "isQuantity") return false;
  if (typeof b !== "string") return undefined;
  switch (name) {
    case "+":
      return a + b;
    case "contains":
      return a.includes(b);
    case "startsWith":
      return a.startsWith(b);
    case "endsWith":
      return a.endsWith(b);
    case "matches":
      return compilePattern(b).matcher(a).find();
    case "findAll":
      return compilePattern(b).matcher(a).find() ? undefined : [];
    case "replace":
      return a.includes(b) ? undefined : a;
    case "split":
      return b === "" || a.includes(b) ? undefined : [a];
    default:
      return undefined;
  }
}
