import { A, BOOL, DOUBLE, DURATION, INT, listOf, type Type, UINT } from "../types.ts";
import { equals, isMap, keysOf, lookUp } from "../values/collections.ts";
import { Uint, WholeDouble } from "../values/numbers.ts";
import { remembering } from "../values/remember.ts";
import { Duration } from "../values/time.ts";
import { Bytes, CelError, isList, type List, NO_OVERLOAD, type Result, type Value } from "../values/value.ts";
import { work } from "../values/work.ts";
import { add } from "./arithmetic.ts";
import { compare, isOrdered, ORDERED_TYPES } from "./comparisons.ts";
import { type Library, method } from "./library.ts";

const ZEROS: readonly [Type, Value][] = [
  [INT, 0],
  [UINT, new Uint(0n)],
  [DOUBLE, new WholeDouble(0)],
  [DURATION, new Duration(0n)],
];

// The server ignores a comparison that fails, as between a string and a number.
function isSorted(list: List): Result {
  for (const [index, item] of list.entries()) {
    if (!isOrdered(item)) return NO_OVERLOAD;
    if (index > 0 && compare(list[index - 1] ?? null, item) === 1) return false;
  }
  return true;
}

function extreme(name: string, list: List, replacedIf: number): Result {
  if (list.length === 0) return new CelError(`${name} called on empty list`);
  if (!list.every(isOrdered)) return NO_OVERLOAD;
  return list.reduce((best, item) => (compare(best, item) === replacedIf ? item : best));
}

function sum(list: List, zero: Value): Result {
  return list.reduce((total, item) => (total instanceof CelError ? total : add(total, item)), zero);
}

function indexOf(list: List, wanted: Value): number {
  return typeof wanted === "string" ? list.indexOf(wanted) : list.findIndex((item) => equals(item, wanted) === true);
}

function lastIndexOf(list: List, wanted: Value): number {
  if (typeof wanted === "string") return list.lastIndexOf(wanted);
  return list.findLastIndex((item) => equals(item, wanted) === true);
}

const LONG_LIST = 32;
const itemsCost = (list: List): number => list.reduce<number>((total, item) => total + traversalCost(item), 0);
/** A loop often searches one list at every turn, and pricing the search takes far longer than making it. */
const longListCost = remembering(itemsCost);

/** Strings count by their bytes and round down, so short ones are free. */
function traversalCost(value: Result): number {
  if (typeof value === "string") return value.length < 4 ? 0 : Math.trunc(Buffer.byteLength(value) * 0.1);
  if (value instanceof Bytes) return Math.trunc(value.size * 0.1);
  if (isList(value)) {
    work(value.length);
    return value.length < LONG_LIST ? itemsCost(value) : longListCost(value);
  }
  if (value instanceof CelError || !isMap(value)) return 1;
  return traversalCost(keysOf(value).flatMap((key) => [key, lookUp(value, key) ?? null]));
}

export const lists: Library = {
  since: 0,
  overloads: () => [
    ...ORDERED_TYPES.flatMap((type) => [
      method("isSorted", [listOf(type)], BOOL, isSorted),
      method("min", [listOf(type)], type, (list: List) => extreme("min", list, 1)),
      method("max", [listOf(type)], type, (list: List) => extreme("max", list, -1)),
    ]),
    ...ZEROS.map(([type, zero]) => method("sum", [listOf(type)], type, (list: List) => sum(list, zero))),
    method("indexOf", [listOf(A), A], INT, indexOf),
    method("lastIndexOf", [listOf(A), A], INT, lastIndexOf),
  ],
  // These also price the string methods of the same names.
  strictCosts: Object.fromEntries(
    ["isSorted", "min", "max", "sum", "indexOf", "lastIndexOf"].map((name) => [name, traversalCost]),
  ),
};
