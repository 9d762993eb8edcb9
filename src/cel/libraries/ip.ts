import { BOOL, INT, makeType, STRING, type Type } from "../types.ts";
import { goQuote } from "../values/text.ts";
import { Box, CelError, NO_OVERLOAD, type Result, type Value } from "../values/value.ts";
import { global, type Library, method, scanFirst, scanFirstTwice } from "./library.ts";

export const IP: Type = makeType("opaque", "net.IP");

export class Address extends Box {
  readonly typeName: string = IP.name;

  constructor(
    readonly value: bigint,
    readonly width: 32 | 128,
    readonly hasZone: boolean = false,
  ) {
    super();
  }

  override get size(): number {
    return this.width / 8;
  }

  get isMapped(): boolean {
    return this.width === 128 && this.top(96) === 0xffffn;
  }

  /** Its first `bits` bits. */
  top(bits: number): bigint {
    return this.value >> BigInt(this.width - bits);
  }

  equals(other: Value): boolean | CelError {
    return other instanceof Address ? other.value === this.value && other.width === this.width : NO_OVERLOAD;
  }

  toString(): string {
    const fields = (count: number, bits: number): bigint[] =>
      Array.from({ length: count }, (_, index) => BigInt.asUintN(bits, this.top((index + 1) * bits)));
    if (this.width === 32) return fields(4, 8).join(".");
    const text = fields(8, 16)
      .map((field) => field.toString(16))
      .join(":");
    const runs = text.match(/\b0(?::0)+\b/g) ?? [];
    const longest = runs.reduce((best, run) => (run.length > best.length ? run : best), "");
    return longest === "" ? text : text.replace(new RegExp(`:?\\b${longest}\\b:?`), "::");
  }

  override reread(): Result {
    return new CelError(`unsupported conversion to ref.Val: (netip.Addr)${this.toString()}`);
  }
}

/** What is wrong with an address, and from where. */
type Fault = [problem: string, rest?: string];

const combine = (fields: readonly number[], bits: bigint): bigint =>
  fields.reduce((value, field) => (value << bits) | BigInt(field), 0n);

function readVersion4(text: string): bigint | Fault {
  const fields: number[] = [];
  for (let rest = text; ; rest = rest.slice(1)) {
    const digits = /^\d*/.exec(rest)?.[0] ?? "";
    if (/^0\d/.test(digits)) return ["IPv4 field has octet with leading zero"];
    if (Number(digits) > 255) return ["IPv4 field has value >255"];
    fields.push(Number(digits));
    rest = rest.slice(digits.length);
    if (rest === "") return fields.length < 4 ? ["IPv4 address too short"] : combine(fields, 8n);
    if (!rest.startsWith(".")) return ["unexpected character", rest];
    if (digits === "" || rest === ".") return ["IPv4 field must have at least one digit", rest];
    if (fields.length === 4) return ["IPv4 address too long"];
  }
}

function readVersion6(text: string): bigint | Fault {
  const fields: number[] = [];
  let gap = text.startsWith("::") ? 0 : undefined;
  let rest = gap === 0 ? text.slice(2) : text;
  while (fields.length < 8 && !(rest === "" && gap === fields.length)) {
    const digits = /^[\da-f]*/i.exec(rest)?.[0] ?? "";
    if (digits.length > 4) return ["each group must have 4 or less digits", rest];
    if (digits === "") return ["each colon-separated field must have at least one digit", rest];
    if (rest[digits.length] === ".") {
      if (gap === undefined && fields.length !== 6) {
        return ["embedded IPv4 address must replace the final 2 fields of the address", rest];
      }
      if (fields.length > 6) return ["too many hex fields to fit an embedded IPv4 at the end of the address", rest];
      const tail = readVersion4(rest);
      if (typeof tail !== "bigint") return tail;
      fields.push(Number(tail >> 16n), Number(tail & 0xffffn));
      rest = "";
      break;
    }
    fields.push(parseInt(digits, 16));
    rest = rest.slice(digits.length);
    if (rest === "") break;
    if (!rest.startsWith(":")) return ["unexpected character, want colon", rest];
    if (rest === ":") return ["colon must be followed by more characters", rest];
    rest = rest.slice(1);
    if (rest.startsWith(":")) {
      if (gap !== undefined) return ["multiple :: in address", rest];
      gap = fields.length;
      rest = rest.slice(1);
    }
  }
  if (rest !== "") return ["trailing garbage after address", rest];
  if (gap === undefined) return fields.length < 8 ? ["address string too short"] : combine(fields, 16n);
  if (fields.length === 8) return ["the :: must expand to at least one field of zeros"];
  return combine(fields.toSpliced(gap, 0, ...Array<number>(8 - fields.length).fill(0)), 16n);
}

function readAddress(text: string): Address | Fault {
  const first = /[.:%]/.exec(text)?.[0];
  if (first === undefined) return ["unable to parse IP"];
  if (first === "%") return ["missing IPv6 address"];
  const zone = text.indexOf("%");
  if (first === ":" && zone === text.length - 1) return ["zone must be a non-empty string"];
  const value = first === "." ? readVersion4(text) : readVersion6(zone < 0 ? text : text.slice(0, zone));
  return typeof value === "bigint" ? new Address(value, first === "." ? 32 : 128, zone >= 0) : value;
}

/** Go's `netip.ParseAddr`: the address, or the text of its error. */
export function parseAddress(text: string): Address | string {
  const result = readAddress(text);
  if (result instanceof Address) return result;
  const [problem, rest] = result;
  return `ParseAddr(${goQuote(text)}): ${problem}${rest ? ` (at ${goQuote(rest)})` : ""}`;
}

export const mappedError = (text: string): string => `IPv4-mapped IPv6 address ${goQuote(text)} is not allowed`;

export function toIp(text: string): Address | CelError {
  const address = parseAddress(text);
  if (typeof address === "string") {
    return new CelError(`IP Address ${goQuote(text)} parse error during conversion from string: ${address}`);
  }
  if (address.hasZone) return new CelError(`IP address ${goQuote(text)} with zone value is not allowed`);
  return address.isMapped ? new CelError(mappedError(text)) : address;
}

function isCanonical(text: string): Result {
  const address = toIp(text);
  return address instanceof CelError ? address : address.toString() === text;
}

const isLoopback = (ip: Address): boolean => (ip.width === 32 ? ip.top(8) === 127n : ip.value === 1n);
const isMulticast = (ip: Address): boolean => (ip.width === 32 ? ip.top(4) === 0xen : ip.top(8) === 0xffn);
const isLinkLocal = (ip: Address): boolean => (ip.width === 32 ? ip.top(16) === 0xa9fen : ip.top(10) === 0x3fan);
const isBroadcast = (ip: Address): boolean => ip.width === 32 && ip.value === 0xffffffffn;

export const ip: Library = {
  since: 31,
  types: [IP],
  overloads: () => [
    global("ip", [STRING], IP, toIp),
    global("isIP", [STRING], BOOL, (text: string) => toIp(text) instanceof Address),
    global("ip.isCanonical", [STRING], BOOL, isCanonical),
    global("string", [IP], STRING, String),
    method("family", [IP], INT, ({ width }: Address) => (width === 32 ? 4 : 6)),
    method("isUnspecified", [IP], BOOL, ({ value }: Address) => value === 0n),
    method("isLoopback", [IP], BOOL, isLoopback),
    method("isLinkLocalUnicast", [IP], BOOL, isLinkLocal),
    method("isLinkLocalMulticast", [IP], BOOL, (address: Address) =>
      address.width === 32 ? address.top(24) === 0xe00000n : (address.top(16) & 0xff0fn) === 0xff02n,
    ),
    method(
      "isGlobalUnicast",
      [IP],
      BOOL,
      (address: Address) =>
        address.value !== 0n && ![isLoopback, isMulticast, isLinkLocal, isBroadcast].some((is) => is(address)),
    ),
  ],
  strictCosts: { ip: scanFirst, isIP: scanFirst, "ip.isCanonical": scanFirstTwice },
};
