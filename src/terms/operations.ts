import { RE2JS } from "re2js";
import { isQuantity } from "../cel/libraries/quantity.ts";
import type { Constant } from "./term.ts";

type Fold = (...args: readonly Constant[]) => Constant | undefined;

/** An operator or function of CEL that terms can call. */
interface Operation {
  /** An `option` is a lookup in the pack's site lists. A `format` has its values in a list after the pattern. */
  readonly written: "operator" | "function" | "method" | "index" | "option" | "format";
  /**
   * Its result for constant arguments, or undefined to leave it to the server. It should cover the zero values of absent
   * fields: that is how the compiler learns that a rule has nothing to say without a field.
   */
  readonly fold?: Fold;
  readonly isCondition?: true;
  /** It fails on some arguments, so it has to stand under a guard. */
  readonly isPartial?: true;
  /** It goes through a whole string or list. */
  readonly scans?: true;
  /** What to call its result, if not after the first argument. */
  readonly result?: string;
}

const patterns = new Map<string, RE2JS>();

/** Throws if the pattern is not valid RE2. */
export function compilePattern(pattern: string): RE2JS {
  const compiled = patterns.get(pattern) ?? RE2JS.compile(pattern);
  patterns.set(pattern, compiled);
  return compiled;
}

const ofNumbers =
  (compute: (a: number, b: number) => number | boolean): Fold =>
  (a, b) => {
    const result = typeof a === "number" && typeof b === "number" ? compute(a, b) : undefined;
    return typeof result === "number" && Math.abs(result) > Number.MAX_SAFE_INTEGER ? undefined : result;
  };
const ofTexts =
  (compute: (a: string, b: string) => Constant | undefined): Fold =>
  (a, b) =>
    typeof a === "string" && typeof b === "string" ? compute(a, b) : undefined;
const ofEmpty =
  (result: Constant): Fold =>
  (a) =>
    a === "" || (Array.isArray(a) && a.length === 0) ? result : undefined;

const sum = ofNumbers((a, b) => a + b);
const joined = ofTexts((a, b) => a + b);
const finds = (text: string, pattern: string): boolean => compilePattern(pattern).matcher(text).find();

const comparison = (fold: Fold): Operation => ({ written: "operator", isCondition: true, fold });
const test = (fold: Fold): Operation => ({ written: "method", isCondition: true, fold });
const scan = (fold?: Fold, result?: string): Operation => ({ written: "method", scans: true, fold, result });
const CONVERSION: Operation = { written: "function", isPartial: true };

const OPERATIONS = {
  "==": comparison((a, b) => (typeof a !== "object" || typeof b !== "object" ? a === b : undefined)),
  "<": comparison(ofNumbers((a, b) => a < b)),
  "<=": comparison(ofNumbers((a, b) => a <= b)),
  ">": comparison(ofNumbers((a, b) => a > b)),
  ">=": comparison(ofNumbers((a, b) => a >= b)),
  in: comparison((a, b) => (Array.isArray(b) && typeof a !== "object" ? b.includes(a) : undefined)),
  "+": { written: "operator", fold: (a = null, b = null) => sum(a, b) ?? joined(a, b) },
  "-": { written: "operator", fold: ofNumbers((a, b) => a - b) },
  "*": { written: "operator", fold: ofNumbers((a, b) => a * b) },
  /** By neither 0 nor -1. */
  "%": { written: "operator", fold: ofNumbers((a, b) => a % b) },
  "[]": { written: "index", fold: (a, b) => (Array.isArray(a) ? (a as Constant[])[b as number] : undefined) },
  option: { written: "option" },

  size: {
    written: "function",
    fold: (a) =>
      typeof a === "string" ? [...a].length : a && typeof a === "object" ? Object.keys(a).length : undefined,
  },
  dyn: { written: "function" },
  string: { written: "function", fold: (a) => (typeof a === "string" ? a : undefined) },
  /** Of a number. */
  double: { written: "function", fold: (a) => (typeof a === "number" ? a : undefined) },
  int: CONVERSION,
  duration: CONVERSION,
  quantity: CONVERSION,
  timestamp: CONVERSION,

  contains: { ...test(ofTexts((a, b) => a.includes(b))), scans: true },
  matches: { ...test(ofTexts(finds)), scans: true },
  startsWith: test(ofTexts((a, b) => a.startsWith(b))),
  endsWith: test(ofTexts((a, b) => a.endsWith(b))),
  find: scan(ofEmpty("")),
  findAll: scan(
    ofTexts((a, b) => (finds(a, b) ? undefined : [])),
    "matches",
  ),
  split: scan(
    ofTexts((a, b) => (b === "" || a.includes(b) ? undefined : [a])),
    "parts",
  ),
  replace: scan(ofTexts((a, b) => (a.includes(b) ? undefined : a))),
  format: { written: "format", scans: true, result: "text" },
  trim: { written: "method", fold: ofEmpty("") },
  lowerAscii: { written: "method", fold: ofEmpty("") },
  substring: { written: "method", isPartial: true },

  join: scan(ofEmpty("")),
  sum: scan(ofEmpty(0)),
  indexOf: scan(ofEmpty(-1)),
  lastIndexOf: scan(ofEmpty(-1)),

  isQuantity: {
    written: "function",
    isCondition: true,
    fold: (a) => (typeof a === "string" ? isQuantity(a) : undefined),
  },
  compareTo: { written: "method" },
  asApproximateFloat: { written: "method" },
} as const satisfies Record<string, Operation>;

export type OperationName = keyof typeof OPERATIONS;

export const operationOf = (name: OperationName): Operation => OPERATIONS[name];
