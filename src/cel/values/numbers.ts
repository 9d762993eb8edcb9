import { Box, CelError, type Int, isWhole, type Value } from "./value.ts";

export const INT_OVERFLOW: CelError = new CelError("integer overflow");
export const UINT_OVERFLOW: CelError = new CelError("unsigned integer overflow");

export class Uint extends Box {
  readonly typeName: string = "uint";

  constructor(readonly value: bigint) {
    super();
  }

  equals(other: Value): boolean {
    return compareNumbers(this, other) === 0;
  }

  toString(): string {
    return this.value.toString();
  }
}

/** A double such as 1.0, which as a bare number would be an int. */
export class WholeDouble extends Box {
  readonly typeName: string = "double";

  constructor(readonly value: number) {
    super();
  }

  equals(other: Value): boolean {
    return compareNumbers(this, other) === 0;
  }

  toString(): string {
    return formatDouble(this.value);
  }
}

export type Double = number | WholeDouble;

export const double = (value: number): Double => (isWhole(value) ? new WholeDouble(value) : value);
export const unboxDouble = (value: Double): number => (typeof value === "number" ? value : value.value);
export const isDouble = (value: unknown): value is Double =>
  typeof value === "number" ? !isWhole(value) : value instanceof WholeDouble;

export function int(value: bigint): Int | CelError {
  const small = Number(value);
  if (Number.isSafeInteger(small)) return small;
  return BigInt.asIntN(64, value) === value ? value : INT_OVERFLOW;
}

export function uint(value: bigint): Uint | CelError {
  return BigInt.asUintN(64, value) === value ? new Uint(value) : UINT_OVERFLOW;
}

/** The magnitude of an int, uint or double; undefined for anything else. */
export function magnitudeOf(value: Value): number | bigint | undefined {
  if (typeof value === "number" || typeof value === "bigint") return value;
  return value instanceof WholeDouble || value instanceof Uint ? value.value : undefined;
}

/** -1, 0 or 1; NaN if either is NaN; undefined if either is no number. Beside a double, an integer is rounded. */
export function compareNumbers(a: Value, b: Value): number | undefined {
  let left = magnitudeOf(a);
  let right = magnitudeOf(b);
  if (left === undefined || right === undefined) return undefined;
  if (isDouble(a) || isDouble(b)) [left, right] = [Number(left), Number(right)];
  if (left < right) return -1;
  if (left > right) return 1;
  return left >= right ? 0 : NaN;
}

/** Go's `%g`: the shortest digits that read back, with an exponent from a million up. */
export function formatDouble(value: number): string {
  if (Number.isNaN(value)) return "NaN";
  if (!Number.isFinite(value)) return value > 0 ? "+Inf" : "-Inf";
  if (Object.is(value, -0)) return "-0";
  const [digits = "", power = ""] = value.toExponential().split("e");
  const exponent = Number(power);
  if (exponent >= -4 && exponent < 6) return String(value);
  return `${digits}e${power.charAt(0)}${power.slice(1).padStart(2, "0")}`;
}

/** Go's `%.Nf` of a finite number: exact, with ties to even, where `toFixed` rounds them up. */
export function formatFixed(value: number, places: number): string {
  let numerator = Math.abs(value);
  let shift = 0n;
  for (; !Number.isInteger(numerator); shift++) numerator *= 2;
  const scaled = BigInt(numerator) * 10n ** BigInt(places);
  let units = scaled >> shift;
  const excess = (scaled - (units << shift)) * 2n - (1n << shift);
  if (excess > 0n || (excess === 0n && units % 2n === 1n)) units++;
  const digits = units.toString().padStart(places + 1, "0");
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  return places === 0 ? sign + digits : `${sign}${digits.slice(0, -places)}.${digits.slice(-places)}`;
}
