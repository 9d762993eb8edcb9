import { A, BYTES, DOUBLE, DURATION, INT, listOf, STRING, TIMESTAMP, type Type, UINT } from "../types.ts";
import { sizeOf } from "../values/collections.ts";
import { double, int, isDouble, Uint, uint, unboxDouble } from "../values/numbers.ts";
import { Duration, duration, Timestamp, timestamp } from "../values/time.ts";
import { Bytes, CelError, isInt, isList, NO_OVERLOAD, type Result, typeName, type Value } from "../values/value.ts";
import { allowList, allowText } from "../values/work.ts";
import { type Cost, global, type Library, type Overload, scan, unsupported } from "./library.ts";

const isSafe = (value: Value): value is number => Number.isSafeInteger(value);

function mismatch(name: string, left: Value): CelError {
  const type = typeName(left);
  const isKnown = SIGNATURES[name]?.some(([first]) => first?.name === type);
  return isKnown ? NO_OVERLOAD : unsupported(name, left);
}

function onNumbers(
  name: string,
  a: Value,
  b: Value,
  whole: (a: bigint, b: bigint) => bigint | CelError,
  fractional?: (a: number, b: number) => number,
): Result {
  if (isInt(a) && isInt(b)) {
    const result = whole(BigInt(a), BigInt(b));
    return result instanceof CelError ? result : int(result);
  }
  if (a instanceof Uint && b instanceof Uint) {
    const result = whole(a.value, b.value);
    return result instanceof CelError ? result : uint(result);
  }
  if (fractional && isDouble(a) && isDouble(b)) return double(fractional(unboxDouble(a), unboxDouble(b)));
  return mismatch(name, a);
}

export function add(a: Value, b: Value): Result {
  if (typeof a === "string" && typeof b === "string") {
    allowText(a.length + b.length);
    return a + b;
  }
  if (isSafe(a) && isSafe(b) && isSafe(a + b)) return a + b;
  if (isList(a) && isList(b)) {
    if (a.length === 0 || b.length === 0) return a.length === 0 ? b : a;
    allowList(a.length + b.length);
    return a.concat(b);
  }
  if (a instanceof Bytes && b instanceof Bytes) {
    allowText(a.size + b.size);
    return new Bytes(Buffer.concat([a.data, b.data]));
  }
  if (a instanceof Duration && b instanceof Duration) return duration(a.nanoseconds + b.nanoseconds);
  if (a instanceof Duration && b instanceof Timestamp) return add(b, a);
  if (a instanceof Timestamp && b instanceof Duration) return timestamp(a.nanoseconds + b.nanoseconds, a.offset);
  return onNumbers(
    "_+_",
    a,
    b,
    (x, y) => x + y,
    (x, y) => x + y,
  );
}

function subtract(a: Value, b: Value): Result {
  if (isSafe(a) && isSafe(b) && isSafe(a - b)) return a - b;
  if (a instanceof Duration && b instanceof Duration) return duration(a.nanoseconds - b.nanoseconds);
  if (a instanceof Timestamp && b instanceof Timestamp) return duration(a.nanoseconds - b.nanoseconds);
  if (a instanceof Timestamp && b instanceof Duration) return timestamp(a.nanoseconds - b.nanoseconds, a.offset);
  return onNumbers(
    "_-_",
    a,
    b,
    (x, y) => x - y,
    (x, y) => x - y,
  );
}

// Adding 0 turns JavaScript's -0 into 0.
function multiply(a: Value, b: Value): Result {
  if (isSafe(a) && isSafe(b) && isSafe(a * b)) return a * b + 0;
  return onNumbers(
    "_*_",
    a,
    b,
    (x, y) => x * y,
    (x, y) => x * y,
  );
}

function divide(a: Value, b: Value): Result {
  if (isSafe(a) && isSafe(b) && b !== 0) return (a - (a % b)) / b + 0;
  return onNumbers(
    "_/_",
    a,
    b,
    (x, y) => (y === 0n ? new CelError("division by zero") : x / y),
    (x, y) => x / y,
  );
}

function modulo(a: Value, b: Value): Result {
  if (isSafe(a) && isSafe(b) && b !== 0) return (a % b) + 0;
  return onNumbers("_%_", a, b, (x, y) => {
    if (y === 0n) return new CelError("modulus by zero");
    return y === -1n && x === -(2n ** 63n) ? -x : x % y;
  });
}

function negate(value: Value): Result {
  if (isInt(value)) return subtract(0, value);
  if (isDouble(value)) return double(-unboxDouble(value));
  if (value instanceof Duration) return duration(-value.nanoseconds);
  return typeof value === "boolean" ? NO_OVERLOAD : unsupported("-_", value);
}

const closed = (type: Type): Type[] => [type, type, type];

/** Left, right and result, in the order in which the server tries them. */
const SIGNATURES: Readonly<Record<string, readonly Type[][]>> = {
  "_+_": [
    ...[BYTES, DOUBLE, DURATION].map(closed),
    [DURATION, TIMESTAMP, TIMESTAMP],
    [TIMESTAMP, DURATION, TIMESTAMP],
    ...[INT, listOf(A), STRING, UINT].map(closed),
  ],
  "_-_": [
    ...[DOUBLE, DURATION, INT].map(closed),
    [TIMESTAMP, DURATION, TIMESTAMP],
    [TIMESTAMP, TIMESTAMP, DURATION],
    closed(UINT),
  ],
  "_*_": [DOUBLE, INT, UINT].map(closed),
  "_/_": [DOUBLE, INT, UINT].map(closed),
  "_%_": [INT, UINT].map(closed),
};

const joinCost: Cost = (a, b) => scan(sizeOf(a) + sizeOf(b));

function operator(name: string, run: Overload["run"]): Overload[] {
  return (SIGNATURES[name] ?? []).map(([left = A, right = A, result = A]) => {
    const cost = left === STRING || left === BYTES ? joinCost : undefined;
    return global(name, [left, right], result, run, { checksItself: true, cost });
  });
}

export const arithmetic: Library = {
  since: 0,
  overloads: () => [
    ...operator("_+_", add),
    ...operator("_-_", subtract),
    ...operator("_*_", multiply),
    ...operator("_/_", divide),
    ...operator("_%_", modulo),
    ...[DOUBLE, INT].map((type) => global("-_", [type], type, negate, { checksItself: true })),
  ],
};
