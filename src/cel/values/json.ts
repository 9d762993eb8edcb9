import type { Json } from "../../json.ts";
import { isMap, keysOf, lookUp, Optional } from "./collections.ts";
import { formatDouble, int, Uint, WholeDouble } from "./numbers.ts";
import { Box, Bytes, CelError, isInt, isList, type Value } from "./value.ts";
import { resetWork, work } from "./work.ts";

/** Free: nothing is copied. */
export function fromJson(json: Json | undefined): Value {
  return json ?? null;
}

/**
 * A copy as JSON. Bytes become base64, an empty optional null, and other values that JSON lacks their text.
 * Throws on a value that repeats its parts so often that it cannot be written out.
 * @example toJson(compile("[duration('1m')]").evaluate({}).value) // ["60s"]
 */
export function toJson(value: Value): Json {
  const before = resetWork();
  try {
    return convert(value);
  } finally {
    resetWork(before);
  }
}

function convert(value: Value): Json {
  work(25);
  if (typeof value === "number") return Number.isFinite(value) ? value : formatDouble(value);
  if (typeof value !== "object" || value === null) return value;
  if (isList(value)) return value.map(convert);
  if (value instanceof CelError) return value.message;
  if (value instanceof WholeDouble) return value.value;
  if (value instanceof Uint) return Number.isSafeInteger(Number(value.value)) ? Number(value.value) : value.value;
  if (value instanceof Bytes) return value.data.toString("base64");
  if (value instanceof Optional) return convert(value.value ?? null);
  if (!isMap(value)) return textOf(value);
  return Object.fromEntries(keysOf(value).map((key) => [textOf(key), convert(lookUp(value, key) ?? null)]));
}

/** A key or other single value, as an error message shows it. */
export function textOf(value: Value): string {
  if (typeof value === "number") return isInt(value) ? BigInt(value).toString() : formatDouble(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (isList(value))
    return `[${value
      .slice(0, 20)
      .map((item) => (isList(item) ? "[…]" : textOf(item)))
      .join(", ")}]`;
  return value instanceof Box ? value.toString() : "map";
}

/**
 * Reads JSON text as the server does: `1.0` and `1e3` are doubles, and ints keep all 64 bits.
 * @example typeName(parseJsonValue("1.0")) // "double"
 */
export function parseJsonValue(text: string): Value {
  // Numbers pass through JSON.parse as strings, told from real ones by a first character that each string is given.
  const marked = text.replace(/"(?:[^"\\]+|\\.)*"(\s*:)?|-?\d[\d.eE+-]*/g, (token, isKey?: string) => {
    if (isKey !== undefined) return token;
    return token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token}"`;
  });
  return JSON.parse(marked, (_key, value: Value): Value => {
    if (typeof value !== "string") return value;
    const body = value.slice(1);
    if (value.startsWith("s")) return body;
    const whole = /^-?\d+$/.test(body) ? int(BigInt(body)) : undefined;
    if (isInt(whole)) return whole;
    return isInt(Number(body)) ? new WholeDouble(Number(body)) : Number(body);
  }) as Value;
}
