import * as terms from "../terms/build.ts";
import { compilePattern } from "../terms/operations.ts";
import type { Term } from "../terms/term.ts";
import { atom, type Bool } from "./bool.ts";
import { DURATION, secondsOf } from "./duration.ts";
import { Expr, describe, firstPath, termOf } from "./expr.ts";
import type { List } from "./list.ts";
import { make } from "./makers.ts";
import { Int, Num } from "./numbers.ts";
import { refuse } from "./trace.ts";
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
    return this.derive(terms.item(this.halves(separator), constant(0), terms.EMPTY_TEXT));
  }

  /** What follows the first `separator`; "" if there is none. */
  after(separator: string): Str {
    return this.derive(terms.item(this.halves(separator), constant(1), terms.EMPTY_TEXT));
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

  private halves(separator: string): Term {
    return method(termOf(this), "split", textTerm(separator), constant(2));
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

/** A key as a step of a path takes it. */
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
