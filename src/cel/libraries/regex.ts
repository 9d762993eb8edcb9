import { compileRegex } from "../regex/regex.ts";
import { BOOL, INT, listOf, STRING } from "../types.ts";
import { sizeOf } from "../values/collections.ts";
import { Box, CelError, type Int, isInt, NO_OVERLOAD, type Result, type Value } from "../values/value.ts";
import { type Cost, global, type Library, matchCost, method, unsupported } from "./library.ts";

function matches(text: Value, pattern: Value): Result {
  if (typeof text !== "string") return unsupported("matches", text);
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
  const onText =
    (run: (text: string, limit: Int) => Result) =>
    (subject: Value, _pattern: Value, limit: Value = -1) => {
      // It sees through an optional, and takes a type for its name.
      const text = subject instanceof Box ? subject.reread() : subject;
      return typeof text === "string" && isInt(limit) ? run(text, limit) : NO_OVERLOAD;
    };
  if (name === "matches") return onText((text) => regex.test(text));
  if (name === "find") return onText((text) => regex.findAll(text, 1)[0] ?? "");
  return onText((text, limit) => regex.findAll(text, Number(limit)));
}

const cost: Cost = (text, pattern) => matchCost(sizeOf(text), sizeOf(pattern));

export const regex: Library = {
  since: 0,
  overloads: (minor) => [
    global("matches", [STRING, STRING], BOOL, matches, { checksItself: true, cost: minor >= 37 ? cost : undefined }),
    method("matches", [STRING, STRING], BOOL, matches, { checksItself: true, cost }),
    method("find", [STRING, STRING], STRING, find),
    method("findAll", [STRING, STRING], listOf(STRING), findAll),
    method("findAll", [STRING, STRING, INT], listOf(STRING), findAll),
  ],
  strictCosts: { find: cost, findAll: cost },
};
