import { call, choose, constant, double, equal, formatted, operator } from "../terms/build.ts";
import { type Term } from "../terms/term.ts";
import { atom, conditionTerm, type Bool, type Condition } from "./bool.ts";
import { describe, firstPath, termOf } from "./expr.ts";
import { make } from "./makers.ts";
import { Ordered, type Relation } from "./ordered.ts";
import type { Str } from "./str.ts";
import { refuse } from "./trace.ts";

type Numeric = Int | Num | number;

abstract class Comparable extends Ordered<Numeric> {
  asText(): Str {
    return make.text({ term: formatted(termOf(this)), path: firstPath(this) });
  }

  protected compare(other: Numeric, relation: Relation): Term {
    const convert = this instanceof Int && isWhole(other) ? intTerm : doubleTerm;
    return relation(convert(this), convert(other));
  }
}

/** A whole number. An absent field reads as 0. */
export class Int extends Comparable {
  in(values: readonly number[]): Bool {
    return atom(operator(termOf(this), "in", constant(values)), firstPath(this));
  }

  plus(other: Int | number): Int {
    return this.compute("+", other, 2 ** 52);
  }

  minus(other: Int | number): Int {
    return this.compute("-", other, 2 ** 52);
  }

  times(other: Int | number): Int {
    return this.compute("*", other, 2 ** 31);
  }

  /** The remainder, which has the sign of this number. By 0 it is the number itself. */
  mod(divisor: Int | number): Int {
    const [a, b] = [termOf(this), intTerm(divisor)];
    // CEL fails on a divisor of 0, and on -1 for the least integer.
    const safe = choose(operator(b, "in", constant([0, -1])), constant(1), b);
    return new Int({ term: choose(equal(b, constant(0)), a, operator(a, "%", safe)), path: firstPath(this, divisor) });
  }

  /** The larger of the two. */
  max(other: Int | number): Int {
    const [a, b] = [termOf(this), intTerm(other)];
    return new Int({ term: choose(operator(a, ">", b), a, b), path: firstPath(this, other) });
  }

  toNum(): Num {
    return new Num({ term: doubleTerm(this), path: firstPath(this) });
  }

  // An overflow is an evaluation error, so operands that could cause one are held to `limit` first.
  private compute(sign: "+" | "-" | "*", other: Int | number, limit: number): Int {
    const [a, b] = [termOf(this), intTerm(other)];
    const exact = operator(a, sign, b);
    const term = magnitudeOf(exact) < 2 ** 62 ? exact : operator(clamped(a, limit), sign, clamped(b, limit));
    return new Int({ term, path: firstPath(this, other) });
  }
}

/** A number that may have a fraction. An absent field reads as 0. */
export class Num extends Comparable {
  plus(other: Numeric): Num {
    return this.compute("+", other);
  }

  minus(other: Numeric): Num {
    return this.compute("-", other);
  }

  times(other: Numeric): Num {
    return this.compute("*", other);
  }

  private compute(sign: "+" | "-" | "*", other: Numeric): Num {
    return new Num({ term: operator(termOf(this), sign, doubleTerm(other)), path: firstPath(this, other) });
  }
}

/** How many of the conditions hold. @example countOf(has(spec.canary), has(spec.blueGreen)).eq(1) */
export function countOf(...conditions: readonly Condition[]): Int {
  const ones = conditions.map((condition) => choose(conditionTerm(condition), constant(1), constant(0)));
  const [first = constant(0), ...rest] = ones;
  return new Int({ term: rest.reduce((sum, one) => operator(sum, "+", one), first), path: firstPath(...conditions) });
}

const isWhole = (value: unknown): boolean => value instanceof Int || Number.isSafeInteger(value);

export function intTerm(value: unknown): Term {
  if (!isWhole(value))
    return refuse(`expected a whole number, got ${describe(value)}`, "Convert it first, as with .toInt().");
  return typeof value === "number" ? constant(value) : termOf(value);
}

function doubleTerm(value: unknown): Term {
  if (typeof value === "number" && Number.isFinite(value)) return double(value);
  if (value instanceof Int) return call("double", termOf(value));
  if (value instanceof Num) return termOf(value);
  return refuse(`expected a number, got ${describe(value)}`, "Convert it first, as with .toInt().");
}

const limits = new WeakMap<Term, number>();

export function clamped(value: Term, limit: number): Term {
  if (magnitudeOf(value) <= limit) return value;
  const [high, low] = [constant(limit), constant(-limit)];
  const held = choose(operator(value, ">", high), high, choose(operator(value, "<", low), low, value));
  limits.set(held, limit);
  return held;
}

function magnitudeOf(value: Term): number {
  const limit = limits.get(value);
  if (limit !== undefined) return limit;
  if (value.op === "constant") return Math.abs(Number(value.value));
  if (value.op === "choose") return Math.max(magnitudeOf(value.ifTrue), magnitudeOf(value.ifFalse));
  if (value.op !== "call") return 2 ** 63;
  if (value.name === "size" || value.name === "indexOf") return 2 ** 26;
  if (value.name !== "+" && value.name !== "-" && value.name !== "*") return 2 ** 63;
  return value.args.map(magnitudeOf).reduce((a, b) => (value.name === "*" ? a * b : a + b));
}
