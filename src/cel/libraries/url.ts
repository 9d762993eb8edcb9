import { BOOL, listOf, mapOf, STRING, struct } from "../types.ts";
import { BuiltMap } from "../values/collections.ts";
import { goQuote } from "../values/text.ts";
import { Box, CelError, NO_OVERLOAD, type Result, type Value } from "../values/value.ts";
import { parseAddress } from "./ip.ts";
import { global, type Library, method, scanFirst } from "./library.ts";

// Go's net/url accepts and normalises quite differently from the WHATWG URL that Node.js has.

const URL_TYPE = struct("kubernetes.URL");
const BAD_ESCAPE = /%(?![\da-f]{2}).{0,2}/is;

/** Thrown within this module only. */
class Malformed extends Error {}

class Url extends Box {
  readonly typeName: string = URL_TYPE.name;
  scheme = "";
  host = "";
  path = "";
  query = "";

  constructor(private readonly text: string) {
    super();
  }

  equals(other: Value): boolean | CelError {
    return other instanceof Url ? other.toString() === this.toString() : NO_OVERLOAD;
  }

  toString(): string {
    const rest = this.text.slice(this.scheme.length).replace(/^([^#]*)#$/, "$1");
    return this.scheme + rest.replace(this.path, () => escapedPath(this));
  }

  override reread(): Result {
    return new CelError(`unsupported conversion to ref.Val: (*url.URL)${this.toString()}`);
  }
}

function cut(text: string, separator: string): [before: string, after: string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}

/** The bytes that percent-encoded text stands for, as Latin-1. */
function unescapeBytes(text: string): string {
  const bad = BAD_ESCAPE.exec(text);
  if (bad) throw new Malformed(`invalid URL escape ${goQuote(bad[0])}`);
  const bytes = Buffer.from(text).toString("latin1");
  return bytes.replace(/%../g, (escape) => String.fromCharCode(parseInt(escape.slice(1), 16)));
}

const unescape = (text: string): string => Buffer.from(unescapeBytes(text), "latin1").toString();

function readHost(host: string, scheme: string, minor: number): string {
  const isBracketed = host.startsWith("[");
  const opening = host.lastIndexOf("[");
  if (minor >= 35 && opening > 0) throw new Malformed("invalid IP-literal");
  if (minor === 34 && opening > 0) return readHost(host.slice(opening), scheme, minor);
  if (isBracketed && !host.includes("]")) throw new Malformed("missing ']' in host");
  const allowsOneColon = minor >= 36 && (scheme === "http" || scheme === "https");
  const colon = allowsOneColon ? host.indexOf(":") : host.lastIndexOf(":");
  const portAt = isBracketed ? host.lastIndexOf("]") + 1 : colon;
  const port = portAt < 0 ? "" : host.slice(portAt);
  if (!/^(?::\d*)?$/.test(port)) throw new Malformed(`invalid port ${goQuote(port)} after host`);
  const bad = /%(?!25|[89a-f][\da-f]).{0,2}|[ #/?@\\^`{|}]/is.exec(host)?.[0];
  if (bad?.startsWith("%")) throw new Malformed(`invalid URL escape ${goQuote(bad)}`);
  if (bad !== undefined) throw new Malformed(`invalid character ${goQuote(bad)} in host name`);
  if (isBracketed && minor >= 34) {
    const address = parseAddress(unescape(host.slice(1, portAt - 1)));
    if (typeof address === "string") throw new Malformed(`invalid host: ${address}`);
    if (address.width === 32) throw new Malformed("invalid IP-literal");
  }
  return unescape(host);
}

function readAuthority(authority: string, scheme: string, minor: number): string {
  const at = authority.lastIndexOf("@");
  const host = readHost(authority.slice(at + 1), scheme, minor);
  const user = authority.slice(0, at + 1);
  if (/[^\w\-.:~!$&'()*+,;=%@]/.test(user)) throw new Malformed("net/url: invalid userinfo");
  cut(user.slice(0, -1), ":").forEach(unescape);
  return host;
}

function read(url: Url, text: string, isRequest: boolean, minor: number): void {
  // eslint-disable-next-line no-control-regex -- they are what is looked for
  if (/[\0-\x1f\x7f]/.test(text)) throw new Malformed("net/url: invalid control character in URL");
  if (text === "") throw new Malformed("empty url");
  if (text.startsWith(":")) throw new Malformed("missing protocol scheme");
  url.scheme = /^[a-z][a-z\d+.-]*(?=:)/i.exec(text)?.[0].toLowerCase() ?? "";
  [url.path, url.query] = cut(url.scheme === "" ? text : text.slice(url.scheme.length + 1), "?");
  if (!url.path.startsWith("/") && text !== "*") {
    if (url.scheme === "") throw new Malformed("invalid URI for request");
    url.path = "";
  }
  if (url.path.startsWith("//") && (url.scheme !== "" || (!isRequest && !url.path.startsWith("///")))) {
    const [authority] = cut(url.path.slice(2), "/");
    url.host = readAuthority(authority, url.scheme, minor);
    url.path = url.path.slice(2 + authority.length);
  }
  unescapeBytes(url.path);
}

function attempt(text: string, step: () => void): string | undefined {
  try {
    step();
    return undefined;
  } catch (error) {
    if (error instanceof Malformed) return `parse ${goQuote(text)}: ${error.message}`;
    throw error;
  }
}

/** Why Go's `ParseRequestURI` refuses the text, if it does. */
export function requestUriProblem(text: string, minor: number): string | undefined {
  return attempt(text, () => read(new Url(text), text, true, minor));
}

function toUrl(text: string, minor: number): Result {
  const url = new Url(text);
  const [main, fragment] = cut(text, "#");
  const problem =
    requestUriProblem(text, minor) ??
    attempt(main, () => read(url, main, false, minor)) ??
    attempt(text, () => unescapeBytes(fragment));
  return problem === undefined ? url : new CelError(`URL parse error during conversion from string: ${problem}`);
}

function escapedPath({ path }: Url): string {
  if (!/[^\w\-.~!$&'()*+,;=:@[\]%/]/.test(path)) return path;
  const escape = (byte: string): string => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  return unescapeBytes(path).replace(/[^\w\-.~$&+,/:;=@]/g, escape);
}

function queryOf({ query }: Url): BuiltMap {
  const map = new BuiltMap();
  for (const pair of query.split("&")) {
    if (pair === "" || pair.includes(";") || BAD_ESCAPE.test(pair)) continue;
    const [key = "", value = ""] = cut(pair.replaceAll("+", " "), "=").map(unescape);
    const values = (map.get(key) ?? []) as string[];
    values.push(value);
    map.set(key, values);
  }
  return map;
}

export const url: Library = {
  since: 0,
  overloads: (minor) => [
    global("url", [STRING], URL_TYPE, (text: string) => toUrl(text, minor)),
    global("isURL", [STRING], BOOL, (text: string) => requestUriProblem(text, minor) === undefined),
    method("getScheme", [URL_TYPE], STRING, ({ scheme }: Url) => scheme),
    method("getHost", [URL_TYPE], STRING, ({ host }: Url) => host),
    method("getHostname", [URL_TYPE], STRING, ({ host }: Url) =>
      host.replace(/:\d*$/, "").replace(/^\[(.*)\]$/s, "$1"),
    ),
    method("getPort", [URL_TYPE], STRING, ({ host }: Url) => /:(\d*)$/.exec(host)?.[1] ?? ""),
    method("getEscapedPath", [URL_TYPE], STRING, escapedPath),
    method("getQuery", [URL_TYPE], mapOf(STRING, listOf(STRING)), queryOf),
  ],
  strictCosts: { url: scanFirst },
};
