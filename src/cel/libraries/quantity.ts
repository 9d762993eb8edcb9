import { BOOL, DOUBLE, INT, STRING, struct } from "../types.ts";
import { double, int } from "../values/numbers.ts";
import { Box, CelError, type Int, NO_OVERLOAD, type Result, type Value } from "../values/value.ts";
import { work } from "../values/work.ts";
import { global, type Library, method, scanFirst } from "./library.ts";

const QUANTITY = struct("kubernetes.Quantity");
const LARGEST = 2n ** 63n - 1n;
const DECIMAL = new Map(Object.entries({ n: -9, u: -6, m: -3, "": 0, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 }));
const BINARY = new Map(Object.entries({ Ki: 10, Mi: 20, Gi: 30, Ti: 40, Pi: 50, Ei: 60 }));

const fits = (value: bigint): boolean => BigInt.asIntN(64, value) === value;

function tenTo(power: number): bigint {
  work((power * power) / 1000);
  return 10n ** BigInt(power);
}

/** `digits` × 10^`scale`. The server keeps either an int64 or a big decimal, and only the first can be an integer. */
class Quantity extends Box {
  readonly typeName: string = QUANTITY.name;

  constructor(
    readonly digits: bigint,
    readonly scale: number,
    readonly isBig: boolean,
    /** A sum is held by pointer, which the server's `==` does not recognise on its right. */
    readonly isSum: boolean = false,
  ) {
    super();
  }

  equals(other: Value): boolean | CelError {
    return other instanceof Quantity && !other.isSum ? this.compareTo(other) === 0 : NO_OVERLOAD;
  }

  toString(): string {
    return this.scale === 0 ? String(this.digits) : `${this.digits}e${this.scale}`;
  }

  override reread(): Result {
    return new CelError(`unsupported conversion to ref.Val: (*resource.Quantity)${this.toString()}`);
  }

  compareTo(other: Quantity): number {
    const scale = Math.min(this.scale, other.scale);
    return Math.sign(Number(this.at(scale) - other.at(scale)));
  }

  plus(other: Quantity, sign: bigint): Quantity {
    const isSmall = !this.isBig && !other.isBig;
    if (isSmall && other.digits === 0n) return new Quantity(this.digits, this.scale, false, true);
    if (isSmall && this.digits === 0n) return new Quantity(sign * other.digits, other.scale, false, true);
    const scale = Math.min(this.scale, other.scale);
    const [left, right] = [this.at(scale), sign * other.at(scale)];
    if (isSmall && [left, right, left + right].every(fits)) return new Quantity(left + right, scale, false, true);
    // A small quantity becomes a big decimal with no positive scale.
    const bigScale = this.isBig && other.isBig ? scale : Math.min(scale, 0);
    return new Quantity((left + right) * tenTo(scale - bigScale), bigScale, true, true);
  }

  asInteger(): Result {
    const isInteger = !this.isBig && this.scale >= 0 && (this.digits === 0n || (this.scale < 19 && fits(this.at(0))));
    return isInteger ? int(this.at(0)) : new CelError("cannot convert value to integer");
  }

  asFloat(): number {
    // Go's math.Pow10 multiplies two table entries.
    const power = Math.abs(this.scale);
    const [high, low] = [power - (power % 32), Number(`1e${power % 32}`)];
    return Number(this.digits) * (this.scale < 0 ? Number(`1e-${high}`) / low : Number(`1e${high}`) * low);
  }

  private at(scale: number): bigint {
    return this.digits === 0n ? 0n : this.digits * tenTo(this.scale - scale);
  }
}

function parseQuantity(text: string): Quantity | CelError {
  const match = /^([-+]?)(\d*)(?:\.(\d*))?([eEinumkKMGTP]*(?:[-+]\d*|(?<![\d.])\d*)?)$/.exec(text);
  if (!match || text === "") {
    return new CelError("quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'");
  }
  const [, sign, written = "", fraction = "", suffix = ""] = match;
  const bits = BINARY.get(suffix);
  const exponent = /^[eE][-+]?\d{1,18}$/.test(suffix) ? Number(BigInt.asIntN(32, BigInt(suffix.slice(1)))) : undefined;
  const power = bits === undefined ? (DECIMAL.get(suffix) ?? exponent) : 0;
  if (power === undefined) return new CelError("unable to parse quantity's suffix");

  const whole = written.replace(/^0+/, "") || "0";
  const magnitude = BigInt(whole + fraction) << BigInt(bits ?? 0);
  const signed = (value: bigint): bigint => (sign === "-" ? -value : value);
  const scale = power - fraction.length;
  const isShort =
    bits === undefined ? whole.length + fraction.length <= 18 : fraction === "" && whole.length + (bits * 3) / 10 <= 14;
  if (isShort && scale >= -9 && fits(magnitude)) return new Quantity(signed(magnitude), scale, false);

  if (written + fraction === "") return new CelError("unable to parse numeric part of quantity");
  if (magnitude === 0n) return new Quantity(0n, scale, true);
  const nanos = scale >= -9 ? magnitude * tenTo(scale + 9) : (magnitude - 1n) / tenTo(-9 - scale) + 1n;
  if (bits !== undefined && nanos > LARGEST * tenTo(9)) return new Quantity(signed(LARGEST), 0, true);
  return new Quantity(signed(nanos), -9, true);
}

export const quantity: Library = {
  since: 29,
  overloads: () => [
    global("quantity", [STRING], QUANTITY, parseQuantity),
    global("isQuantity", [STRING], BOOL, (text: string) => parseQuantity(text) instanceof Quantity),
    global("sign", [QUANTITY], INT, ({ digits }: Quantity) => Math.sign(Number(digits))),
    method("isGreaterThan", [QUANTITY, QUANTITY], BOOL, (a: Quantity, b: Quantity) => a.compareTo(b) > 0),
    method("isLessThan", [QUANTITY, QUANTITY], BOOL, (a: Quantity, b: Quantity) => a.compareTo(b) < 0),
    method("compareTo", [QUANTITY, QUANTITY], INT, (a: Quantity, b: Quantity) => a.compareTo(b)),
    method("asApproximateFloat", [QUANTITY], DOUBLE, (a: Quantity) => double(a.asFloat())),
    method("asInteger", [QUANTITY], INT, (a: Quantity) => a.asInteger()),
    method("isInteger", [QUANTITY], BOOL, (a: Quantity) => !(a.asInteger() instanceof CelError)),
    ...Object.entries({ add: 1n, sub: -1n }).flatMap(([name, sign]) => [
      method(name, [QUANTITY, QUANTITY], QUANTITY, (a: Quantity, b: Quantity) => a.plus(b, sign)),
      method(name, [QUANTITY, INT], QUANTITY, (a: Quantity, b: Int) => a.plus(new Quantity(BigInt(b), 0, false), sign)),
    ]),
  ],
  strictCosts: { quantity: scanFirst, isQuantity: scanFirst },
};
