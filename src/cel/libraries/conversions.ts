import { isUtf8 } from "node:buffer";
import {
  A,
  BOOL,
  BYTES,
  DOUBLE,
  DURATION,
  DYN,
  INT,
  runtimeName,
  STRING,
  TIMESTAMP,
  typeOfType,
  UINT,
} from "../types.ts";
import { textOf } from "../values/json.ts";
import {
  type Double,
  double,
  int,
  INT_OVERFLOW,
  type Uint,
  uint,
  UINT_OVERFLOW,
  unboxDouble,
} from "../values/numbers.ts";
import { type Duration, parseDuration, parseTimestamp, SECOND, type Timestamp, timestamp } from "../values/time.ts";
import { Bytes, CelError, type Int, type Result, typeName, TypeValue, type Value } from "../values/value.ts";
import { global, type Library, scanFirst } from "./library.ts";

/** The server works these out when it loads a policy, if the argument is constant. */
export const CONVERSIONS: ReadonlySet<string> = new Set(
  "bool bytes double duration dyn int string timestamp type uint".split(" "),
);

const same = (value: Value): Value => value;
const cannot = (from: string, to: string): CelError => new CelError(`type conversion error from '${from}' to '${to}'`);

const [MAP_TYPE, LIST_TYPE, STRING_TYPE] = [TypeValue.named("map"), TypeValue.named("list"), TypeValue.named("string")];

function typeOf(value: Value, minor: number): TypeValue {
  const name = typeName(value);
  if (name === "map") return MAP_TYPE;
  if (name === "string") return STRING_TYPE;
  if (name === "list") return LIST_TYPE;
  return TypeValue.named(name === "optional_type" ? runtimeName(name, minor) : name);
}

function parseWhole(text: string, form: RegExp, make: (value: bigint) => Result, type: string): Result {
  const value = form.test(text) ? make(BigInt(text)) : undefined;
  return value === undefined || value instanceof CelError ? cannot("string", type) : value;
}

/** Go's `strconv.ParseFloat`, which also reads hexadecimal, underscores between digits, infinities and NaN. */
function parseDouble(written: string): Result {
  const text = written.replace(/^[-+]?0x/i.test(written) ? /(?<=[\da-fx])_(?=[\da-f])/gi : /(?<=\d)_(?=\d)/g, "");
  if (/^[-+]?inf(?:inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return NaN;
  let value = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(text) ? Number(text) : NaN;
  const [, sign, whole = "", fraction = "", power] =
    /^([-+]?)0x([\da-f]*)(?:\.([\da-f]*))?p([-+]?\d+)$/i.exec(text) ?? [];
  if (power !== undefined) {
    value = (sign === "-" ? -1 : 1) * parseInt(whole + fraction, 16) * 2 ** (Number(power) - 4 * fraction.length);
  }
  return Number.isFinite(value) ? double(value) : cannot("string", "double");
}

function parseBool(text: string): Result {
  if (/^(?:1|t|T|true|TRUE|True)$/.test(text)) return true;
  return /^(?:0|f|F|false|FALSE|False)$/.test(text) ? false : cannot("string", "bool");
}

function doubleToInt(boxed: Double): Result {
  const value = unboxDouble(boxed);
  return Math.abs(value) < 2 ** 63 ? int(BigInt(Math.trunc(value))) : INT_OVERFLOW;
}

function doubleToUint(boxed: Double): Result {
  const value = unboxDouble(boxed);
  return value >= 0 && value < 2 ** 64 ? uint(BigInt(Math.trunc(value))) : UINT_OVERFLOW;
}

export function bytesToString({ data }: Bytes): string | CelError {
  return isUtf8(data) ? data.toString() : new CelError("invalid UTF-8 in bytes, cannot convert to string");
}

export const conversions: Library = {
  since: 0,
  overloads: (minor) => [
    global("type", [A], typeOfType(A), (value: Value) => typeOf(value, minor), { checksItself: true }),
    global("dyn", [A], DYN, same, { checksItself: true }),

    global("bool", [BOOL], BOOL, same),
    global("bool", [STRING], BOOL, parseBool),

    global("bytes", [BYTES], BYTES, same),
    global("bytes", [STRING], BYTES, (text: string) => new Bytes(Buffer.from(text)), { cost: scanFirst }),

    global("double", [DOUBLE], DOUBLE, same),
    global("double", [INT], DOUBLE, (value: Int) => double(Number(value))),
    global("double", [STRING], DOUBLE, parseDouble),
    global("double", [UINT], DOUBLE, ({ value }: Uint) => double(Number(value))),

    global("duration", [DURATION], DURATION, same),
    // Declared, though the server has no such conversion.
    ...(minor < 37 ? [global("duration", [INT], DURATION, () => cannot("int", DURATION.name))] : []),
    global("duration", [STRING], DURATION, (text: string) => parseDuration(text) ?? cannot("string", DURATION.name)),

    global("int", [INT], INT, same),
    global("int", [DOUBLE], INT, doubleToInt),
    global("int", [DURATION], INT, ({ nanoseconds }: Duration) => int(nanoseconds)),
    global("int", [STRING], INT, (text: string) => parseWhole(text, /^[-+]?0*\d{1,19}$/, int, "int")),
    global("int", [TIMESTAMP], INT, ({ seconds }: Timestamp) => seconds),
    global("int", [UINT], INT, ({ value }: Uint) => int(value)),

    global("string", [STRING], STRING, same),
    global("string", [BYTES], STRING, bytesToString, { cost: scanFirst }),
    ...[INT, BOOL, DOUBLE, DURATION, TIMESTAMP, UINT].map((type) => global("string", [type], STRING, textOf)),

    global("timestamp", [TIMESTAMP], TIMESTAMP, same),
    global("timestamp", [INT], TIMESTAMP, (seconds: Int) => timestamp(BigInt(seconds) * SECOND, 0)),
    global(
      "timestamp",
      [STRING],
      TIMESTAMP,
      (text: string) => parseTimestamp(text) ?? cannot("string", TIMESTAMP.name),
    ),

    global("uint", [UINT], UINT, same),
    global("uint", [DOUBLE], UINT, doubleToUint),
    global("uint", [INT], UINT, (value: Int) => uint(BigInt(value))),
    global("uint", [STRING], UINT, (text: string) => parseWhole(text, /^0*\d{1,20}$/, uint, "uint")),
  ],
};
