import type { Literal } from "../tree.ts";

const ESCAPED: Readonly<Record<string, string>> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const ESCAPES = /\\(?:[0-3][0-7]{2}|[xX]..|u.{4}|U.{8}|.)/g;

/** The literal that a number token stands for, or the server's complaint about it. */
export function numberLiteral(token: string, negative: boolean, offset: number): Literal | string {
  if (/[uU]$/.test(token)) {
    const value = BigInt(token.slice(0, -1));
    return value < 2n ** 64n ? { kind: "literal", type: "uint", value, offset } : "invalid uint literal";
  }
  if (token.startsWith("0x") || !/[.eE]/.test(token)) {
    const value = negative ? -BigInt(token) : BigInt(token);
    return BigInt.asIntN(64, value) === value ? { kind: "literal", type: "int", value, offset } : "invalid int literal";
  }
  const value = negative ? -Number(token) : Number(token);
  return Number.isFinite(value) ? { kind: "literal", type: "double", value, offset } : "invalid double literal";
}

/** The literal that a string or bytes token stands for, or the server's complaint about it. */
export function stringLiteral(token: string, offset: number, minor: number): Literal | string {
  const isBytes = token[0] === "b" || token[0] === "B";
  const marker = token[isBytes ? 1 : 0];
  const isRaw = marker === "r" || marker === "R";
  const opening = Number(isBytes) + Number(isRaw);
  const quotes = token.length - opening >= 6 && token[opening] === token[opening + 1] ? 3 : 1;
  let body = token.slice(opening + quotes, -quotes);
  if (quotes === 3) body = body.replace(/\r\n?/g, "\n");
  // Bytes are unescaped as Latin-1 text, one character a byte.
  if (isBytes) body = Buffer.from(body).toString("latin1");
  let problem: string | undefined;
  if (!isRaw && body.includes("\\")) {
    body = body.replace(ESCAPES, (escape) => {
      const letter = escape.charAt(1);
      if (escape.length === 2) return ESCAPED[letter] ?? letter;
      const code = letter <= "3" ? parseInt(escape.slice(1), 8) : parseInt(escape.slice(2), 16);
      if (isBytes && escape.length > 4) problem ??= "unable to unescape string";
      else if (code < 0xd800 || (code > 0xdfff && code <= 0x10ffff)) return String.fromCodePoint(code);
      else if (minor >= 33) problem ??= "invalid unicode code point";
      else if (code > 0x10ffff) problem ??= "unable to unescape string";
      return "\ufffd";
    });
  }
  if (problem !== undefined) return problem;
  return isBytes
    ? { kind: "literal", type: "bytes", value: new Uint8Array(Buffer.from(body, "latin1")), offset }
    : { kind: "literal", type: "string", value: body, offset };
}
