import type { Json } from "../json.ts";

const WORDS = new Map<string, Json>([
  ...["", "~", "null", "Null", "NULL"].map((word) => [word, null] as const),
  ..."y Y yes Yes YES true True TRUE on On ON".split(" ").map((word) => [word, true] as const),
  ..."n N no No NO false False FALSE off Off OFF".split(" ").map((word) => [word, false] as const),
  ...[".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"].map((word) => [word, Infinity] as const),
  ...["-.inf", "-.Inf", "-.INF"].map((word) => [word, -Infinity] as const),
  ...[".nan", ".NaN", ".NAN"].map((word) => [word, NaN] as const),
]);

const SMALL_INTEGER = /^[1-9][0-9]{0,14}$/;
/** Room for 64 binary digits. BigInt is slow on far longer text, which is no int anyway. */
const LONGEST_INTEGER = 100;
const INTEGER = /^[-+]?(0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|0[0-7]*|[1-9][0-9]*)$/;
const FLOAT = /^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$/;
/** After a leading dot Go parses the text as it is, so an underscore may only stand between digits. */
const MISPLACED_UNDERSCORE = /^\._|_$|__|_[eE]|[eE][-+]?_/;

/**
 * What kubectl makes of an unquoted scalar: YAML 1.1 without dates and base 60, and with Go's number syntax.
 *
 * @example readScalar("no") // false
 * @example readScalar("0755") // 493
 */
export function readScalar(text: string): Json {
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  if (!/^[-+.0-9]/.test(text) || (text.startsWith(".") && MISPLACED_UNDERSCORE.test(text))) return text;
  if (SMALL_INTEGER.test(text)) return Number(text);
  const digits = text.replaceAll("_", "");
  if (digits.length <= LONGEST_INTEGER && INTEGER.test(digits)) {
    const size = BigInt(digits.replace(/^[-+]/, "").replace(/^0(?=[0-7])/, "0o"));
    const value = digits.startsWith("-") ? -size : size;
    if (value >= -(2n ** 63n) && value < 2n ** 63n) return Number.isSafeInteger(Number(value)) ? Number(value) : value;
    if (value > 0n && value < 2n ** 64n && !digits.startsWith("+")) return Number(value);
  }
  // Adding 0 turns -0 into 0, as the trip through JSON does.
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) + 0 : text;
}
