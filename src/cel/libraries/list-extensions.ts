import { A, DYN, INT, listOf } from "../types.ts";
import { goTypeOf, listContains, sizeOf } from "../values/collections.ts";
import {
  Abort,
  Bytes,
  CelError,
  type Int,
  isInt,
  isList,
  type List,
  type Result,
  typeName,
  type Value,
} from "../values/value.ts";
import { allowList, work } from "../values/work.ts";
import { compare, isOrdered, ORDERED_TYPES } from "./comparisons.ts";
import { type Cost, global, type Library, method, unsupported } from "./library.ts";

/** The function that the macro `sortBy` calls, with the list and its keys. */
export const SORT_BY_KEYS = "@sortByAssociatedKeys";

const LONGEST_RANGE = 1_000_000;

function slice(list: List, start: Int, end: Int): Result {
  const refuse = (why: string): CelError => new CelError(`cannot slice(${start}, ${end}), ${why}`);
  if (start < 0 || end < 0) return refuse("negative indexes not supported");
  if (start > end) return refuse("start index must be less than or equal to end index");
  return end > list.length ? refuse(`list is length ${list.length}`) : list.slice(Number(start), Number(end));
}

function flatten(...args: Value[]): Result {
  const [list, depth = 1] = args;
  if (!isList(list) || !isInt(depth)) {
    const [target, ...rest] = args.map(typeName);
    return new CelError(`no such overload: ${target}.flatten(${rest.join()})`);
  }
  if (depth < 0) return new CelError("level must be non-negative");
  const flat: Value[] = [];
  const add = (items: List, levels: number): void => {
    work(items.length + 1);
    for (const item of items) {
      if (levels > 0 && isList(item)) add(item, levels - 1);
      else if (flat.push(item) % 65_536 === 0) allowList(flat.length);
    }
  };
  add(list, Number(depth));
  return flat;
}

function sortByKeys(name: string, list: Value, keys: Value): Result {
  if (!isList(list) || !isList(keys)) return unsupported(name, list);
  const [first] = keys;
  if (first === undefined) return list;
  if (!isOrdered(first)) return new CelError("list elements must be comparable");
  if (keys.some((key) => typeName(key) !== typeName(first))) {
    return new CelError("list elements must have the same type");
  }
  work(list.length * 16);
  // The server only asks whether one key is less than another, and takes a comparison that fails for a no.
  const order = (a: number, b: number): number => (compare(keys[a] ?? null, keys[b] ?? null) === -1 ? -1 : 1);
  return [...list.keys()].sort(order).map((index) => list[index] ?? null);
}

function distinct(list: List): List {
  const kept: Value[] = [];
  for (const item of list) if (!listContains(kept, item)) kept.push(item);
  return kept;
}

function range(size: Int, minor: number): Result {
  if (minor >= 37 && size < 0) return new CelError(`lists.range: size must be non-negative, got ${size}`);
  if (minor >= 37 && size > LONGEST_RANGE) {
    return new CelError(`lists.range: size ${size} exceeds maximum allowed (${LONGEST_RANGE})`);
  }
  allowList(Math.max(Number(size), 0));
  return Array.from({ length: Number(size) }, (_, index) => index);
}

/** Each call costs 1, and 10 for the list that it makes. */
const making = (items: number): number => Math.trunc(items) + 11;
const byResult: Cost = (_first, _second, result) => making(sizeOf(result));

/** The server prices a call without looking at what it got, and panics. No `||` absorbs that. */
const mispriced = (problem: string): Abort => new Abort(`internal error: interface conversion: ${problem}`);
const goType = (value: Result): string => (value instanceof CelError ? "*types.Err" : goTypeOf(value));

/** Comparing each item with each. */
function byPairs(list: Result): number {
  if (!isList(list)) throw mispriced(`${goType(list)} is not traits.Lister: missing method Add`);
  return making(list.length ** 2 * (typeof list[0] === "string" || list[0] instanceof Bytes ? 2.1 : 2));
}

function byDepth(list: Result, depth: Result, minor: number): number {
  if (!isInt(depth)) throw mispriced(`ref.Val is ${goType(depth)}, not types.Int`);
  return making(sizeOf(list) * (minor >= 37 && depth < 0 ? 1 : Number(depth)));
}

export const listExtensions: Library = {
  since: 35,
  overloads: (minor) => [
    method("slice", [listOf(A), INT, INT], listOf(A), slice, { strictCost: byResult }),
    method("flatten", [listOf(listOf(A))], listOf(A), flatten, {
      checksItself: true,
      strictCost: (list) => making(sizeOf(list)),
    }),
    method("flatten", [listOf(DYN), INT], listOf(DYN), flatten, {
      checksItself: true,
      strictCost: (list, depth) => byDepth(list, depth, minor),
    }),
    ...ORDERED_TYPES.flatMap((type) => [
      method("sort", [listOf(type)], listOf(type), (list: Value) => sortByKeys("sort", list, list), {
        checksItself: true,
        strictCost: byPairs,
      }),
      method(
        SORT_BY_KEYS,
        [listOf(A), listOf(type)],
        listOf(A),
        (list: Value, keys: Value) => sortByKeys(SORT_BY_KEYS, list, keys),
        { checksItself: true, strictCost: (_list, keys) => byPairs(keys) },
      ),
    ]),
    global("lists.range", [INT], listOf(INT), (size: Int) => range(size, minor), { strictCost: byResult }),
    method("reverse", [listOf(A)], listOf(A), (list: List) => list.toReversed(), { strictCost: byResult }),
    method("distinct", [listOf(A)], listOf(A), distinct, { strictCost: byPairs }),
  ],
};
