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
interface Amount {
  digits: bigint;
  scale: number;
  readonly isBig: boolean;
}

const small = (digits: bigint, scale: number): Amount => ({ digits, scale, isBig: false });
const big = (digits: bigint, scale: number): Amount => ({ digits, scale, isBig: true });
const scaled = ({ digits, scale }: Amount, to: number): bigint => (digits === 0n ? 0n : digits * tenTo(scale - to));

function asBig(amount: Amount): Amount {
  const scale = Math.min(amount.scale, 0);
  return amount.isBig ? amount : big(scaled(amount, scale), scale);
}

function compare(a: Amount, b: Amount): number {
  const scale = Math.min(a.scale, b.scale);
  return Math.sign(Number(scaled(a, scale) - scaled(b, scale)));
}

function smallSum(a: Amount, b: Amount, sign: bigint): Amount | undefined {
  if (a.isBig || b.isBig) return undefined;
  if (b.digits === 0n) return a;
  if (a.digits === 0n) return small(sign * b.digits, b.scale);
  const scale = Math.min(a.scale, b.scale);
  const [left, right] = [scaled(a, scale), sign * scaled(b, scale)];
  return [left, right, left + right].every(fits) ? small(left + right, scale) : undefined;
}

/** Before 1.37 the server adds to a big decimal in place, so that `q.add(1)` changes `q` when it is, say, 1.5Gi. */
function bigSum(a: Amount, b: Amount, sign: bigint): Amount {
  const scale = Math.min(a.scale, b.scale);
  return Object.assign(a, { digits: scaled(a, scale) + sign * scaled(b, scale), scale });
}

class Quantity extends Box {
  readonly typeName: string = QUANTITY.name;

  constructor(
    public amount: Amount,
    /** A sum is held by pointer, which the server's `==` does not recognise on its right. */
    readonly isSum: boolean = false,
  ) {
    super();
  }

  equals(other: Value): boolean | CelError {
    return other instanceof Quantity && !other.isSum ? compare(this.amount, other.amount) === 0 : NO_OVERLOAD;
  }

  toString(): string {
    const { digits, scale } = this.amount;
    return scale === 0 ? String(digits) : `${digits}e${scale}`;
  }

  override reread(): Result {
    return new CelError(`unsupported conversion to ref.Val: (*resource.Quantity)${this.toString()}`);
  }

  /** Being compared with a big decimal makes it one. */
  compareTo(other: Quantity): number {
    if (other.amount.isBig) this.amount = asBig(this.amount);
    return compare(this.amount, other.amount);
  }

  plus(other: Amount, sign: bigint, minor: number): Quantity {
    const own = minor >= 37 ? { ...this.amount } : this.amount;
    return new Quantity(smallSum(own, other, sign) ?? bigSum(asBig(own), asBig(other), sign), true);
  }

  asInteger(): Result {
    const { digits, scale, isBig } = this.amount;
    const isInteger = !isBig && scale >= 0 && (digits === 0n || (scale < 19 && fits(scaled(this.amount, 0))));
    return isInteger ? int(scaled(this.amount, 0)) : new CelError("cannot convert value to integer");
  }

  asFloat(): number {
    const { digits, scale } = this.amount;
    // Go's math.Pow10 multiplies two table entries.
    const power = Math.abs(scale);
    const [high, low] = [power - (power % 32), Number(`1e${power % 32}`)];
    return Number(digits) * (scale < 0 ? Number(`1e-${high}`) / low : Number(`1e${high}`) * low);
  }
}

export function parseQuantity(text: string): Quantity | CelError {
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
  if (isShort && scale >= -9 && fits(magnitude)) return new Quantity(small(signed(magnitude), scale));

  if (written + fraction === "") return new CelError("unable to parse numeric part of quantity");
  if (magnitude === 0n) return new Quantity(big(0n, scale));
  const nanos = scale >= -9 ? magnitude * tenTo(scale + 9) : (magnitude - 1n) / tenTo(-9 - scale) + 1n;
  if (bits !== undefined && nanos > LARGEST * tenTo(9)) return new Quantity(big(signed(LARGEST), 0));
  return new Quantity(big(signed(nanos), -9));
}

export const isQuantity = (text: string): boolean => parseQuantity(text) instanceof Quantity;

export const quantity: Library = {
  since: 29,
  overloads: (minor) => [
    global("quantity", [STRING], QUANTITY, parseQuantity),
    global("isQuantity", [STRING], BOOL, isQuantity),
    global("sign", [QUANTITY], INT, ({ amount }: Quantity) => Math.sign(Number(amount.digits))),
    method("isGreaterThan", [QUANTITY, QUANTITY], BOOL, (a: Quantity, b: Quantity) => a.compareTo(b) > 0),
    method("isLessThan", [QUANTITY, QUANTITY], BOOL, (a: Quantity, b: Quantity) => a.compareTo(b) < 0),
    method("compareTo", [QUANTITY, QUANTITY], INT, (a: Quantity, b: Quantity) => a.compareTo(b)),
    method("asApproximateFloat", [QUANTITY], DOUBLE, (a: Quantity) => double(a.asFloat())),
    method("asInteger", [QUANTITY], INT, (a: Quantity) => a.asInteger()),
    method("isInteger", [QUANTITY], BOOL, (a: Quantity) => !(a.asInteger() instanceof CelError)),
    ...Object.entries({ add: 1n, sub: -1n }).flatMap(([name, sign]) => [
      method(name, [QUANTITY, QUANTITY], QUANTITY, (a: Quantity, b: Quantity) => a.plus(b.amount, sign, minor)),
      method(name, [QUANTITY, INT], QUANTITY, (a: Quantity, b: Int) => a.plus(small(BigInt(b), 0), sign, minor)),
    ]),
  ],
  strictCosts: { quantity: scanFirst, isQuantity: scanFirst },
};
