import { CelError } from "../../cel/index.ts";
import { parseQuantity } from "../../cel/libraries/quantity.ts";
import type { Json } from "../../json.ts";

/** Longer texts and exponents are of no use, and would take long to work out. */
const FORM = /^[-+]?0*(\d{0,40})\.?(\d{0,40})(?:([KMGTPE]i)|[numkMGTPE]|([eE][-+]?\d{1,2}))?$/;
const DECIMAL = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const MILLI = -3;

/** A quantity as the server writes it. One in a list of resources is rounded up to thousandths. Anything else stays. */
export function canonicalQuantity(value: Json, { isResource = false } = {}): Json {
  if (typeof value === "object" || typeof value === "boolean") return value;
  const text = String(value).trim();
  const [match, whole = "", fraction = "", binary, exponent] = FORM.exec(text) ?? [];
  const parsed = match === undefined ? undefined : parseQuantity(text);
  if (parsed === undefined || parsed instanceof CelError) return value;

  const { digits, scale, isBig } = parsed.amount;
  const isRounded = isResource && scale < MILLI;
  // The server keeps a text that it takes for canonical at a glance, as it does 1.500 and +1.
  const written = (whole || "0") + fraction;
  if (!isBig && !isRounded && (binary ? BigInt(written) % 8n !== 0n : scale % 3 === 0 && !/^0|000$/.test(written)))
    return text;
  if (digits === 0n) return "0";

  const size = digits < 0n ? -digits : digits;
  const amount = isRounded
    ? withoutZeros((size - 1n) / 10n ** BigInt(MILLI - scale) + 1n, MILLI)
    : withoutZeros(size, scale);
  return (digits < 0n ? "-" : "") + ((binary && inBinary(...amount)) ?? inDecimal(...amount, exponent !== undefined));
}

function withoutZeros(digits: bigint, scale: number): [digits: bigint, scale: number] {
  return digits % 10n === 0n ? withoutZeros(digits / 10n, scale + 1) : [digits, scale];
}

/** Undefined for a fraction or a small amount, which are written in decimal. */
function inBinary(digits: bigint, scale: number): string | undefined {
  let [rest, step] = [scale < 0 ? 0n : digits * 10n ** BigInt(scale), 0];
  if (rest < 1024n) return undefined;
  for (; rest % 1024n === 0n; step++) rest /= 1024n;
  return `${rest}${BINARY[step] ?? ""}`;
}

function inDecimal(digits: bigint, scale: number, hasExponent: boolean): string {
  const power = Math.floor(scale / 3) * 3;
  const suffix = hasExponent && power !== 0 ? `e${power}` : (DECIMAL[power / 3 + 3] ?? "");
  return `${digits}${"0".repeat(scale - power)}${suffix}`;
}

/** The amount in a form that is equal for equal amounts; undefined for zero and for what is no quantity. */
export function amountKey(value: Json | undefined): string | undefined {
  const parsed = typeof value === "string" && FORM.test(value) ? parseQuantity(value) : undefined;
  if (parsed === undefined || parsed instanceof CelError || parsed.amount.digits === 0n) return undefined;
  return withoutZeros(parsed.amount.digits, parsed.amount.scale).join("e");
}
