import * as terms from "../terms/build.ts";
import { compilePattern } from "../terms/operations.ts";
import type { Term } from "../terms/term.ts";
import { cut } from "../terms/text.ts";
import { atom, type Bool } from "./bool.ts";
import { DURATION, secondsOf } from "./duration.ts";
import { Expr, describe, firstPath, lazyRecord, termOf } from "./expr.ts";
import { imageParts, isImage, type Image } from "./image.ts";
import type { List } from "./list.ts";
import { make } from "./makers.ts";
import { isCidr, isIp, liesIn, overlaps } from "./network.ts";
import { Int, Num } from "./numbers.ts";
import { Quantity } from "./quantity.ts";
import { Timestamp, isTimestamp } from "./timestamp.ts";
import { refuse } from "./trace.ts";
import { isUrl, urlParts, type Url } from "./url.ts";
import { SEMANTIC_VERSION, Version } from "./version.ts";

const { constant, method, operator } = terms;

export type Text = Str | string;
/** RE2 syntax, unanchored. A RegExp saves doubling backslashes; only its flags `i`, `m` and `s` count. */
export type Pattern = string | RegExp;

const INTEGER = constant("^[-+]?[0-9]+$");
const INTEGER_IN_RANGE = constant("^[-+]?0*[0-9]{1,18}$");

/** A string. An absent field reads as "". Sizes and positions count code points. */
export class Str extends Expr {
  eq(other: Text): Bool {
    return this.test(terms.equal(termOf(this), textTerm(other)), other);
  }

  neq(other: Text): Bool {
    return this.test(terms.not(terms.equal(termOf(this), textTerm(other))), other);
  }

  in(values: List<Str> | readonly string[]): Bool {
    if (make.sequenceOf(values)) return (values as List<Str>).contains(this);
    if (!Array.isArray(values)) return refuse(`expected a list, got ${describe(values)}`, "Pass a list of strings.");
    return this.test(operator(termOf(this), "in", terms.list(values.map(textTerm))));
  }

  isEmpty(): Bool {
    return this.eq("");
  }

  size(): Int {
    return new Int({ term: terms.size(termOf(this)), path: firstPath(this) });
  }

  contains(part: Text): Bool {
    return this.test(method(termOf(this), "contains", textTerm(part)), part);
  }

  startsWith(prefix: Text): Bool {
    return this.test(method(termOf(this), "startsWith", textTerm(prefix)), prefix);
  }

  endsWith(suffix: Text): Bool {
    return this.test(method(termOf(this), "endsWith", textTerm(suffix)), suffix);
  }

  matches(pattern: Pattern): Bool {
    return this.test(method(termOf(this), "matches", patternTerm(pattern)));
  }

  /** The first match, or "". */
  find(pattern: Pattern): Str {
    return this.derive(method(termOf(this), "find", patternTerm(pattern)));
  }

  findAll(pattern: Pattern): List<Str> {
    return this.pieces(method(termOf(this), "findAll", patternTerm(pattern)));
  }

  /** As in JavaScript, "" splits into one empty piece. */
  split(separator: string): List<Str> {
    return this.pieces(method(termOf(this), "split", textTerm(separator)));
  }

  /** What precedes the first `separator`; everything if there is none. */
  before(separator: string): Str {
    return this.derive(cut(termOf(this), textTerm(separator))[0]);
  }

  /** What follows the first `separator`; "" if there is none. */
  after(separator: string): Str {
    return this.derive(cut(termOf(this), textTerm(separator))[1]);
  }

  /** The first `count` code points. */
  take(count: number): Str {
    const text = termOf(this);
    const head = method(text, "substring", constant(0), constant(count));
    return this.derive(terms.guard(operator(terms.size(text), ">", constant(count)), head, text));
  }

  /** Replaces every occurrence. */
  replace(part: Text, replacement: Text): Str {
    return this.derive(method(termOf(this), "replace", textTerm(part), textTerm(replacement)));
  }

  trim(): Str {
    return this.derive(method(termOf(this), "trim"));
  }

  /** Changes ASCII letters only. */
  lower(): Str {
    return this.derive(method(termOf(this), "lowerAscii"));
  }

  plus(...others: readonly Text[]): Str {
    const term = others.reduce((joined: Term, other) => operator(joined, "+", textTerm(other)), termOf(this));
    return new Str({ term, path: firstPath(this, ...others) });
  }

  /** `fallback` in place of "". */
  orElse(fallback: Text): Str {
    return this.derive(terms.choose(terms.equal(termOf(this), terms.EMPTY_TEXT), textTerm(fallback), termOf(this)));
  }

  /** Decimal digits, with an optional sign. */
  isInteger(): Bool {
    return this.test(method(termOf(this), "matches", INTEGER));
  }

  /** 0 unless it is an integer of up to 18 digits. */
  toInt(): Int {
    const text = termOf(this);
    const parsed = terms.call("int", text);
    const term = terms.guard(method(text, "matches", INTEGER_IN_RANGE), parsed, constant(0));
    return new Int({ term, path: firstPath(this) });
  }

  /** A Go duration such as "1h30m", "1.5s", "-2m" or "0". There is no unit for days. */
  isDuration(): Bool {
    return this.test(method(termOf(this), "matches", DURATION));
  }

  /** The length of a Go duration; 0 for anything else. */
  toSeconds(): Num {
    return new Num({ term: secondsOf(termOf(this)), path: firstPath(this) });
  }

  /** `major.minor.patch`, with an optional `-label` and `+build`. */
  isVersion(): Bool {
    return this.matches(SEMANTIC_VERSION);
  }

  toVersion(): Version {
    return new Version({ term: termOf(this), path: firstPath(this) });
  }

  toQuantity(): Quantity {
    return new Quantity({ term: termOf(this), path: firstPath(this) });
  }

  /** A date and time as in RFC 3339, such as "2030-01-31T12:00:00Z". */
  isTimestamp(): Bool {
    return this.test(isTimestamp(termOf(this)));
  }

  toTimestamp(): Timestamp {
    return new Timestamp({ term: termOf(this), path: firstPath(this) });
  }

  /** A reference that a container runtime can pull. */
  isImage(): Bool {
    return this.test(isImage(termOf(this)));
  }

  /** @example container.image.toImage().registry.in(["ghcr.io", "registry.k8s.io"]) */
  toImage(): Image {
    return this.parts(imageParts(termOf(this)));
  }

  /** An absolute URL with a host. */
  isUrl(): Bool {
    return this.test(isUrl(termOf(this)));
  }

  /** Every part is "" unless it is a URL. @example spec.endpoint.toUrl().host.endsWith(".example.com") */
  toUrl(): Url {
    return this.parts(urlParts(termOf(this)));
  }

  /** An IPv4 or IPv6 address, without a zone or surplus zeros. */
  isIp(): Bool {
    return this.test(isIp(termOf(this)));
  }

  /** An address and a prefix length, such as "10.0.0.0/8". */
  isCidr(): Bool {
    return this.test(isCidr(termOf(this)));
  }

  /** This address, or all of this network, lies in one of the networks. @example ip.inCidr("10.0.0.0/8", "fd00::/8") */
  inCidr(...networks: readonly Text[]): Bool {
    return this.test(terms.or(...networks.map((network) => liesIn(termOf(this), keyOf(network)))));
  }

  /** This address, or some of this network, lies in one of the networks. */
  overlapsCidr(...networks: readonly Text[]): Bool {
    return this.test(terms.or(...networks.map((network) => overlaps(termOf(this), keyOf(network)))));
  }

  private parts<Key extends string>(parts: Record<Key, Term>): Record<Key, Str> {
    return lazyRecord(Object.keys(parts), (key) => this.derive(parts[key as Key])) as Record<Key, Str>;
  }

  private pieces(term: Term): List<Str> {
    return make.texts(term, firstPath(this));
  }

  private derive(term: Term): Str {
    return new Str({ term, path: firstPath(this) });
  }

  private test(condition: Term, other?: Text): Bool {
    return atom(condition, firstPath(this, other));
  }
}

/** A string made of literal text and values. @example text`${template.name}/${parameter.name}` */
export function text(parts: TemplateStringsArray, ...values: readonly Text[]): Str {
  return new Str({ term: constant(parts[0] ?? "") }).plus(
    ...values.flatMap((value, index) => [value, parts[index + 1] ?? ""]),
  );
}

/** A literal as it is, as a step of a path takes it. */
export const keyOf = (key: Text): Term | string => (typeof key === "string" ? key : textTerm(key));

export function textTerm(value: unknown): Term {
  if (typeof value === "string") return constant(value);
  if (value instanceof Str) return termOf(value);
  return refuse(`expected a string, got ${describe(value)}`, "Convert it first, as with .asText().");
}

function patternTerm(pattern: unknown): Term {
  if (typeof pattern !== "string" && !(pattern instanceof RegExp)) {
    return refuse(
      `expected a pattern, got ${describe(pattern)}`,
      "A pattern is a string or RegExp that is known at build time.",
    );
  }
  const flags = typeof pattern === "string" ? "" : pattern.flags.replace(/[^ims]/g, "");
  const source = typeof pattern === "string" ? pattern : (flags && `(?${flags})`) + pattern.source;
  try {
    compilePattern(source);
  } catch (error) {
    refuse(
      `${JSON.stringify(source)} is no RE2 pattern: ${(error as Error).message}`,
      "RE2 has no lookaround or backreferences, and repeats at most 1000 times.",
    );
  }
  return constant(source);
}
