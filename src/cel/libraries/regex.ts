import { compileRegex } from "../regex/regex.ts";
import { BOOL, INT, listOf, STRING } from "../types.ts";
import { sizeOf } from "../values/collections.ts";
import { Duration, Timestamp } from "../values/time.ts";
import { CelError, type Int, isInt, NO_OVERLOAD, type Result, type Value } from "../values/value.ts";
import { type Cost, global, type Library, matchCost, method } from "./library.ts";

function matches(text: Value, pattern: Value): Result {
  if (typeof text !== "string") {
    const hasMethods = text instanceof Duration || text instanceof Timestamp;
    return hasMethods ? NO_OVERLOAD : new CelError("no such overload: matches");
  }
  if (typeof pattern !== "string") return NO_OVERLOAD;
  const regex = compileRegex(pattern);
  return regex instanceof CelError ? regex : regex.test(text);
}

function findAll(text: string, pattern: string, limit: Int = -1): string[] | CelError {
  const regex = compileRegex(pattern);
  return regex instanceof CelError
    ? new CelError(`Illegal regex: ${regex.message}`)
    : regex.findAll(text, Number(limit));
}

function find(text: string, pattern: string): Result {
  const found = findAll(text, pattern, 1);
  return found instanceof CelError ? found : (found[0] ?? "");
}

export const takesPattern = (name: string): boolean => name === "matches" || name === "find" || name === "findAll";

/** The server compiles a constant pattern when it loads the policy, and calls it without the usual type checks. */
export function withConstantPattern(name: string, pattern: string): ((...args: Value[]) => Result) | CelError {
  const regex = compileRegex(pattern);
  if (regex instanceof CelError) return regex;
  if (name === "matches") return (text) => (typeof text === "string" ? regex.test(text) : NO_OVERLOAD);
  if (name === "find") return (text) => (typeof text === "string" ? (regex.findAll(text, 1)[0] ?? "") : NO_OVERLOAD);
  return (text, _pattern, limit = -1) =>
    typeof text === "string" && isInt(limit) ? regex.findAll(text, Number(limit)) : NO_OVERLOAD;
}

const cost: Cost = (text, pattern) => matchCost(sizeOf(text), sizeOf(pattern));

export const regex: Library = {
  since: 0,
  overloads: () => [
    global("matches", [STRING, STRING], BOOL, matches, { checksItself: true }),
    method("matches", [STRING, STRING], BOOL, matches, { checksItself: true, cost }),
    method("find", [STRING, STRING], STRING, find),
    method("findAll", [STRING, STRING], listOf(STRING), findAll),
    method("findAll", [STRING, STRING, INT], listOf(STRING), findAll),
  ],
  strictCosts: { find: cost, findAll: cost },
};
