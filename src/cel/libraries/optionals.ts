import { A, B, BOOL, INT, listOf, mapOf, optionalOf } from "../types.ts";
import { isMap, NONE, Optional, sizeOf } from "../values/collections.ts";
import { textOf } from "../values/json.ts";
import { compareNumbers } from "../values/numbers.ts";
import { Duration, Timestamp } from "../values/time.ts";
import { Bytes, CelError, isList, type List, type Result, type Value } from "../values/value.ts";
import { global, type Library, method, type Overload } from "./library.ts";
import { planned } from "./standard.ts";

function isZero(value: Value): boolean {
  if (value instanceof Duration) return value.nanoseconds === 0n;
  if (value instanceof Timestamp) return value.seconds === -62135596800 && value.fraction === 0n;
  if (isList(value) || isMap(value) || value instanceof Bytes) return sizeOf(value) === 0;
  return value === null || value === false || value === "" || compareNumbers(value, 0) === 0;
}

function unwrap(list: List): Result {
  const values: Value[] = [];
  for (const item of list) {
    if (!(item instanceof Optional)) return new CelError(`value ${textOf(item)} is not optional`);
    if (item.value !== undefined) values.push(item.value);
  }
  return values;
}

const MAYBE = optionalOf(A);

const SINCE_33: readonly Overload[] = [
  method("first", [listOf(A)], MAYBE, (list: List) => new Optional(list[0])),
  method("last", [listOf(A)], MAYBE, (list: List) => new Optional(list.at(-1))),
  global("optional.unwrap", [listOf(MAYBE)], listOf(A), unwrap),
  method("unwrapOpt", [listOf(MAYBE)], listOf(A), unwrap),
];

export const optionals: Library = {
  since: 29,
  overloads: (minor) => [
    global("optional.of", [A], MAYBE, (value: Value) => new Optional(value)),
    global("optional.ofNonZeroValue", [A], MAYBE, (value: Value) => (isZero(value) ? NONE : new Optional(value))),
    global("optional.none", [], MAYBE, () => NONE),
    method("value", [MAYBE], A, ({ value }: Optional) =>
      value === undefined ? new CelError("optional.none() dereference") : value,
    ),
    method("hasValue", [MAYBE], BOOL, ({ value }: Optional) => value !== undefined),
    method("or", [MAYBE, MAYBE], MAYBE, planned),
    method("orValue", [MAYBE, A], A, planned),
    global("_[?_]", [listOf(A), INT], MAYBE, planned),
    global("_[?_]", [optionalOf(listOf(A)), INT], MAYBE, planned),
    global("_[?_]", [mapOf(B, A), B], MAYBE, planned),
    global("_[?_]", [optionalOf(mapOf(B, A)), B], MAYBE, planned),
    global("_[_]", [optionalOf(listOf(A)), INT], MAYBE, planned),
    global("_[_]", [optionalOf(mapOf(B, A)), B], MAYBE, planned),
    ...(minor >= 33 ? SINCE_33 : []),
  ],
};
