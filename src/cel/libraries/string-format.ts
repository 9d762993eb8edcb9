import { DYN, listOf, STRING } from "../types.ts";
import { type AnyMap, isMap, isPlainMap, keysOf, lookUp, type PlainMap } from "../values/collections.ts";
import { textOf } from "../values/json.ts";
import { type Double, formatDouble, formatFixed, isDouble, magnitudeOf, unboxDouble } from "../values/numbers.ts";
import { remembering } from "../values/remember.ts";
import { compareText, goQuote } from "../values/text.ts";
import { Duration, Timestamp } from "../values/time.ts";
import { Bytes, CelError, isList, type List, type Result, typeName, type Value } from "../values/value.ts";
import { allowText, work } from "../values/work.ts";
import { bytesToString } from "./conversions.ts";
import { type Library, method, scanFirst } from "./library.ts";

export interface Clause {
  /** The names of the types it takes. */
  readonly takes: readonly string[];
  readonly complaint: string;
  readonly write: (value: Value, precision: number, minor: number) => string;
}

/** Thrown within this module only. */
class Unformattable extends Error {}

const WHOLE = ["int", "uint"];
const inBase = (base: number, value: Value): string => BigInt(magnitudeOf(value) ?? Number(value)).toString(base);

function hexadecimal(value: Value): string {
  if (typeof value === "string") return Buffer.from(value).toString("hex");
  return value instanceof Bytes ? value.data.toString("hex") : inBase(16, value);
}

const HEX = {
  takes: [...WHOLE, "string", "bytes"],
  complaint: "only integers, byte buffers, and strings can be formatted as hex",
};

const CLAUSES: Readonly<Record<string, Clause>> = {
  s: {
    takes: [...WHOLE, "double", "bool", "string", "bytes", "list", "map", "type", "null_type"].concat(
      "google.protobuf.Duration",
      "google.protobuf.Timestamp",
    ),
    complaint:
      "string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, durations, and timestamps",
    write: (value) => (isList(value) || isMap(value) ? outermost(value) : plain(value)),
  },
  d: { takes: WHOLE, complaint: "decimal clause can only be used on integers", write: textOf },
  f: { takes: ["double", "string"], complaint: "fixed-point clause can only be used on doubles", write: fixed },
  e: { takes: ["double", "string"], complaint: "scientific clause can only be used on doubles", write: scientific },
  b: {
    takes: [...WHOLE, "bool"],
    complaint: "only integers and bools can be formatted as binary",
    write: (value) => inBase(2, value),
  },
  o: { takes: WHOLE, complaint: "octal clause can only be used on integers", write: (value) => inBase(8, value) },
  x: { ...HEX, write: hexadecimal },
  X: { ...HEX, write: (value) => hexadecimal(value).toUpperCase() },
};

function plain(value: Value): string {
  const text = value instanceof Bytes ? bytesToString(value) : textOf(value);
  if (text instanceof CelError)
    throw new Unformattable(`could not convert argument ${goQuote(text.message)} to string`);
  return text;
}

const wholeMap = remembering<PlainMap, string>(nested);

/** As `nested`. The maps within a map are not remembered, which would take memory at every level. */
function outermost(value: Value): string {
  if (isList(value)) return listed(value, outermost);
  return isPlainMap(value) ? wholeMap(value) : nested(value);
}

function listed(list: List, write: (item: Value) => string): string {
  work(20);
  return sized(`[${list.map(write).join(", ")}]`);
}

/** A value inside a list or map is written as a CEL literal. */
function nested(value: Value): string {
  if (isList(value)) return listed(value, nested);
  work(20);
  if (typeof value === "string") return sized(goQuote(value));
  if (isMap(value)) return sized(`{${entries(value).join(", ")}}`);
  if (isDouble(value)) {
    const number = unboxDouble(value);
    return Number.isFinite(number) ? formatFixed(number, 6) : goQuote(formatDouble(number));
  }
  if (value instanceof Bytes) return `b${goQuote(plain(value))}`;
  if (value instanceof Duration) return `duration("${value.toString()}")`;
  if (value instanceof Timestamp) return `timestamp("${value.toString()}")`;
  if (!CLAUSES.s?.takes.includes(typeName(value)))
    throw new Unformattable(`no formatting function for ${typeName(value)}`);
  return textOf(value);
}

function sized(text: string): string {
  allowText(text.length);
  return text;
}

function entries(map: AnyMap): string[] {
  const pairs = keysOf(map).map((key) => {
    if (typeof key !== "string" && typeof key !== "boolean" && !WHOLE.includes(typeName(key))) {
      throw new Unformattable(`no formatting function for map key of type ${typeName(key)}`);
    }
    return { key: nested(key), value: nested(lookUp(map, key) ?? null) };
  });
  return pairs.sort((a, b) => compareText(a.key, b.key)).map(({ key, value }) => `${key}:${value}`);
}

// `%f` and `%e` are written for readers of US English: with commas, ∞ and a raised exponent.
function localized(value: Value, finite: (magnitude: number) => string): string {
  const number = typeof value === "string" ? Number(value) : unboxDouble(value as Double);
  if (Number.isNaN(number)) return "NaN";
  return (number < 0 ? "-" : "") + (Number.isFinite(number) ? finite(Math.abs(number)) : "∞");
}

function fixed(value: Value, precision: number): string {
  return localized(value, (magnitude) =>
    formatFixed(magnitude, precision % 256).replace(/^\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, ",")),
  );
}

/** The server passes the precision on as a width. */
function scientific(value: Value, width: number, minor: number): string {
  const times = minor >= 33 ? "×" : "\u202f×\u202f";
  return localized(value, (magnitude) => {
    // Go rounds a tie to even, and JavaScript upwards.
    const tieBelowOdd = /^(\d\.\d{5}[02468])50*(e.*)/.exec(magnitude.toExponential(100));
    const [digits = "", power = ""] = (tieBelowOdd?.slice(1).join("") ?? magnitude.toExponential(6)).split("e");
    const raised = power
      .slice(1)
      .padStart(2, "0")
      .replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹".charAt(Number(digit)));
    return `${digits}${times}10${power.startsWith("-") ? "⁻" : ""}${raised}`;
  }).padStart(width % 65536);
}

/**
 * Walks a format string for `count` arguments, with `fill` giving the text of each clause. The checker shares this
 * walk, so that it finds the same faults in the same order.
 */
export function interpolate(
  template: string,
  count: number,
  fill: (clause: Clause, index: number, precision: number) => string | CelError,
): string | CelError {
  const unparsable = (why: string): CelError => new CelError(`could not parse formatting clause: ${why}`);
  let text = "";
  let at = 0;
  for (let index = 0, mark; (mark = template.indexOf("%", at)) >= 0; at++) {
    text += template.slice(at, mark);
    at = mark + 1;
    if (template[at] === "%") {
      text += "%";
      continue;
    }
    if (index >= count) return new CelError(`index ${index} out of range`);
    if (at === template.length) return new CelError("unexpected end of string");
    let precision = 6;
    if (template[at] === ".") {
      const start = ++at;
      while (/\d/.test(template.charAt(at))) at++;
      if (at === template.length)
        return unparsable("error while parsing precision: could not find end of precision specifier");
      if (at === start) {
        const why = 'error while converting precision to integer: strconv.Atoi: parsing "": invalid syntax';
        return unparsable(`error while parsing precision: ${why}`);
      }
      precision = Math.min(Number(template.slice(start, at)), 1e6);
    }
    const clause = CLAUSES[template.charAt(at)];
    if (!clause) {
      const firstByte = Buffer.from(template.slice(at, at + 2)).toString("latin1", 0, 1);
      return unparsable(`unrecognized formatting clause "${firstByte}"`);
    }
    const piece = fill(clause, index++, precision);
    if (piece instanceof CelError) return new CelError(`error during formatting: ${piece.message}`);
    text = sized(text + piece);
  }
  return text + template.slice(at);
}

export const refusal = (clause: Clause, type: string): CelError =>
  new CelError(`${clause.complaint}, was given ${type}`);

function format(template: string, args: List, minor: number): Result {
  return interpolate(template, args.length, (clause, index, precision) => {
    const value = args[index] ?? null;
    const isNumeric = clause === CLAUSES.f || clause === CLAUSES.e;
    const isBadText = isNumeric && typeof value === "string" && !/^(?:NaN|-?Infinity)$/.test(value);
    if (isBadText || !clause.takes.includes(typeName(value))) return refusal(clause, typeName(value));
    try {
      return clause.write(value, precision, minor);
    } catch (error) {
      if (error instanceof Unformattable) return new CelError(error.message);
      throw error;
    }
  });
}

export const isStringClause = (clause: Clause): boolean => clause === CLAUSES.s;

export const stringFormat: Library = {
  since: 30,
  overloads: (minor) => [
    method("format", [STRING, listOf(DYN)], STRING, (template: string, args: List) => format(template, args, minor), {
      stopsEarly: true,
      cost: scanFirst,
    }),
  ],
};
