import { constant, method, not } from "../terms/build.ts";
import { suggestName } from "../terms/names.ts";
import type { Term } from "../terms/term.ts";
import { cut, find, isEmpty } from "../terms/text.ts";
import type { Str } from "./str.ts";

/** The parts of a URL. Nothing in them is unescaped. */
export interface Url {
  /** In lower case. */
  readonly scheme: Str;
  /** In lower case, without the user, the port or the brackets of an IPv6 address. */
  readonly host: Str;
  /** "" if the URL names none. */
  readonly port: Str;
  readonly path: Str;
  /** What is between `?` and `#`. */
  readonly query: Str;
}

// CEL's url() fails on some text that its isURL() accepts, and both differ by version, so patterns take their place.
// Characters on which parsers disagree about the host, such as a backslash, make it no URL.
const USER = String.raw`[\w.~!$&'()*+,;=:%@-]*@`;
const HOST = String.raw`([\w.-]|[^[:ascii:]])+|\[[0-9A-Fa-f:.]+\]`;
const URL = `^[A-Za-z][A-Za-z0-9+.-]*://(${USER})?(${HOST})(:[0-9]*)?([/?#][^[:cntrl:]]*)?$`;

export const isUrl = (text: Term): Term => not(isEmpty(find(text, URL)));

export function urlParts(text: Term): Record<keyof Url, Term> {
  const [scheme, rest] = cut(suggestName(find(text, URL), "address"), "://");
  const hostAndPort = suggestName(find(find(rest, "^[^/?#]*"), "[^@]*$"), "host");
  const host = method(find(hostAndPort, String.raw`^(\[[^\]]*|[^:]*)`), "replace", constant("["), constant(""));
  return {
    scheme: method(scheme, "lowerAscii"),
    host: method(host, "lowerAscii"),
    port: find(find(hostAndPort, ":[0-9]*$"), "[0-9]+"),
    path: find(find(rest, "^[^?#]*"), "/.*"),
    query: cut(cut(rest, "#")[0], "?")[1],
  };
}
