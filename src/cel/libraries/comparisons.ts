import {
  A,
  B,
  BOOL,
  BYTES,
  DOUBLE,
  DURATION,
  INT,
  listOf,
  mapOf,
  STRING,
  TIMESTAMP,
  type Type,
  UINT,
} from "../types.ts";
import { contentOf, equals, isMap, listContains, lookUp, Optional, sizeOf } from "../values/collections.ts";
import { compareNumbers, magnitudeOf } from "../values/numbers.ts";
import { compareText } from "../values/text.ts";
import { Duration, Timestamp } from "../values/time.ts";
import { Box, Bytes, CelError, isList, NO_OVERLOAD, type Result, type Value } from "../values/value.ts";
import { type Cost, global, type Library, type Overload, scan } from "./library.ts";

const UNORDERED = new CelError("NaN values cannot be ordered");

export const ORDERED_TYPES: readonly Type[] = [INT, UINT, DOUBLE, BOOL, DURATION, TIMESTAMP, STRING, BYTES];

export const isOrdered = (value: Value): boolean =>
  typeof value === "string" ||
  typeof value === "boolean" ||
  magnitudeOf(value) !== undefined ||
  value instanceof Bytes ||
  value instanceof Duration ||
  value instanceof Timestamp;

/** -1, 0 or 1. */
export function compare(a: Value, b: Value): number | CelError {
  if (typeof a === "string" && typeof b === "string") return compareText(a, b);
  if (typeof a === "boolean" && typeof b === "boolean") return Number(a) - Number(b);
  if (a instanceof Bytes && b instanceof Bytes) return Buffer.compare(a.data, b.data);
  if ((a instanceof Duration && b instanceof Duration) || (a instanceof Timestamp && b instanceof Timestamp)) {
    return Math.sign(Number(a.nanoseconds - b.nanoseconds));
  }
  const order = compareNumbers(a, b);
  return Number.isNaN(a) || Number.isNaN(order) ? UNORDERED : (order ?? NO_OVERLOAD);
}

function ordered(name: string, a: Value, b: Value, holds: (order: number) => boolean): Result {
  if (!isOrdered(a)) return new CelError(`no such overload: ${name}`);
  const order = compare(a, b);
  return order instanceof CelError ? order : holds(order);
}

const isPlain = (value: Value): value is number => typeof value === "number" && !Number.isNaN(value);

const ORDERINGS: Readonly<Record<string, (a: Value, b: Value) => Result>> = {
  "_<_": (a, b) => (isPlain(a) && isPlain(b) ? a < b : ordered("_<_", a, b, (order) => order < 0)),
  "_<=_": (a, b) => (isPlain(a) && isPlain(b) ? a <= b : ordered("_<=_", a, b, (order) => order <= 0)),
  "_>_": (a, b) => (isPlain(a) && isPlain(b) ? a > b : ordered("_>_", a, b, (order) => order > 0)),
  "_>=_": (a, b) => (isPlain(a) && isPlain(b) ? a >= b : ordered("_>=_", a, b, (order) => order >= 0)),
};

function isIn(item: Value, container: Value): Result {
  if (isList(container)) return listContains(container, item);
  return isMap(container) ? lookUp(container, item) !== undefined : NO_OVERLOAD;
}

/** Reading the shorter of two values. */
function cost(a: Result, b: Result): number {
  if (typeof a === "string" && typeof b === "string" && (a.length <= 10 || b.length <= 10)) {
    return a.length === 0 || b.length === 0 ? 0 : 1;
  }
  return scan(Math.min(sizeOf(a), sizeOf(b)));
}

function overloads(minor: number): Overload[] {
  const numbers = [INT, UINT, DOUBLE];
  const pairs = [
    [BOOL, BOOL],
    ...numbers.flatMap((left) => [left, ...numbers.filter((right) => right !== left)].map((right) => [left, right])),
    ...[STRING, BYTES, TIMESTAMP, DURATION].map((type) => [type, type]),
  ];
  const strictCost: Cost = (a, b) => {
    if (a instanceof Box && a.typeName.startsWith("net.")) return 1;
    return minor >= 33 && (a instanceof Optional || b instanceof Optional)
      ? cost(contentOf(a), contentOf(b))
      : cost(a, b);
  };
  const not = (value: Value): Result => (typeof value === "boolean" ? !value : NO_OVERLOAD);
  return [
    global("!_", [BOOL], BOOL, not, { checksItself: true }),
    global("_==_", [A, A], BOOL, equals, { checksItself: true, cost, strictCost }),
    global("_!=_", [A, A], BOOL, (a: Value, b: Value) => equals(a, b) !== true, { checksItself: true, cost }),
    ...Object.entries(ORDERINGS).flatMap(([name, run]) =>
      pairs.map((pair) => {
        const isText = pair[0] === STRING || pair[0] === BYTES;
        return global(name, pair, BOOL, run, { checksItself: true, cost: isText ? cost : undefined });
      }),
    ),
    global("@in", [A, listOf(A)], BOOL, isIn, { checksItself: true, cost: (_item, list) => sizeOf(list) }),
    global("@in", [A, mapOf(A, B)], BOOL, isIn, { checksItself: true }),
  ];
}

export const comparisons: Library = { since: 0, overloads };
