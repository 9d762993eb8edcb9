import type { Type } from "../types.ts";
import { sizeOf } from "../values/collections.ts";
import { Duration, Timestamp } from "../values/time.ts";
import { CelError, NO_OVERLOAD, type Result, type Value } from "../values/value.ts";

/** Prices a call from its first two arguments and its result, any of which may be an error. */
export type Cost = (first: Result, second: Result, result: Result) => number;

export interface Overload {
  readonly name: string;
  /** Written `a.name(b)`; the receiver is the first parameter. */
  readonly isMethod: boolean;
  readonly parameters: readonly Type[];
  readonly result: Type;
  /** Gets arguments of the declared types, unless `checksItself`. */
  readonly run: (...args: never[]) => Result;
  /** `run` serves every overload of this name, and takes arguments of any type. */
  readonly checksItself?: boolean;
  /** The server stops at the first argument that fails. It always does for three or more arguments. */
  readonly stopsEarly?: boolean;
  /** Applies only if the checker could tell that this overload is the one. Otherwise a call costs 1. */
  readonly cost?: Cost;
  /** Like `cost`, but only where the server enforces strict costs, and before the library's. */
  readonly strictCost?: Cost;
}

export interface Library {
  /** The first minor version that lets a new policy use it: one after the version that brought it. */
  readonly since: number;
  readonly overloads: (minor: number) => readonly Overload[];
  /** By function name, whatever the overload. The server charges these from 1.32. */
  readonly strictCosts?: Readonly<Record<string, Cost>>;
  /** Types that an expression can name. */
  readonly types?: readonly Type[];
}

type Traits = Pick<Overload, "checksItself" | "stopsEarly" | "cost" | "strictCost">;
type Declare = (name: string, parameters: Type[], result: Type, run: Overload["run"], traits?: Traits) => Overload;

export const global: Declare = (name, parameters, result, run, traits) => ({
  name,
  isMethod: false,
  parameters,
  result,
  run,
  ...traits,
});

export const method: Declare = (...declaration) => ({ ...global(...declaration), isMethod: true });

/** For an operand whose type lacks the operation altogether. The server names it, unless the type has methods. */
export function unsupported(name: string, operand: Value): CelError {
  const hasMethods = typeof operand === "string" || operand instanceof Duration || operand instanceof Timestamp;
  return hasMethods ? NO_OVERLOAD : new CelError(`no such overload: ${name}`);
}

/** The price of reading `size` characters. The product is a float, and rounds as the server's does. */
export const scan = (size: number): number => Math.ceil(size * 0.1);

export function scanFirst(first: Result): number {
  if (typeof first === "string" && first.length <= 10) return first.length === 0 ? 0 : 1;
  return scan(sizeOf(first));
}

export const scanFirstTwice: Cost = (first) => scan(sizeOf(first) * 2);

export const matchCost = (textSize: number, patternSize: number): number =>
  scan(1 + textSize) * Math.ceil(patternSize * 0.25);
