import { A, B, BOOL, BYTES, INT, listOf, mapOf, STRING } from "../types.ts";
import { isMap, sizeOf } from "../values/collections.ts";
import { Bytes, isList, NO_OVERLOAD, type Result, type Value } from "../values/value.ts";
import { type Cost, global, type Library, method, type Overload, scanFirst, unsupported } from "./library.ts";

function size(value: Value): Result {
  const hasSize = typeof value === "string" || isList(value) || isMap(value) || value instanceof Bytes;
  return hasSize ? sizeOf(value) : unsupported("size", value);
}

const contains = (text: Value, part: Value): Result =>
  typeof text === "string" && typeof part === "string" ? text.includes(part) : NO_OVERLOAD;
const startsWith = (text: Value, part: Value): Result =>
  typeof text === "string" && typeof part === "string" ? text.startsWith(part) : NO_OVERLOAD;
const endsWith = (text: Value, part: Value): Result =>
  typeof text === "string" && typeof part === "string" ? text.endsWith(part) : NO_OVERLOAD;

const affixCost = (minor: number): Cost => (minor >= 37 ? (_text, part) => scanFirst(part) : scanFirst);

/** For forms that are typed like calls, but that the planner evaluates itself. */
export const planned: Overload["run"] = () => NO_OVERLOAD;

export const standard: Library = {
  since: 0,
  overloads: (minor) => [
    global("_?_:_", [BOOL, A, A], A, planned),
    global("_[_]", [listOf(A), INT], A, planned),
    global("_[_]", [mapOf(A, B), A], B, planned),
    ...[BYTES, listOf(A), mapOf(A, B), STRING].flatMap((type) =>
      [global, method].map((declare) => declare("size", [type], INT, size, { checksItself: true })),
    ),
    method("contains", [STRING, STRING], BOOL, contains, {
      checksItself: true,
      cost: (text, part) => scanFirst(text) * scanFirst(part),
    }),
    method("startsWith", [STRING, STRING], BOOL, startsWith, { checksItself: true, cost: affixCost(minor) }),
    method("endsWith", [STRING, STRING], BOOL, endsWith, { checksItself: true, cost: affixCost(minor) }),
  ],
};
