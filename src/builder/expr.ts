import type { Shape } from "../schema/shape.ts";
import type { Term } from "../terms/term.ts";
import { OPERAND, refuseOperator } from "./operators.ts";
import type { Path } from "./path.ts";
import { refuse, trace } from "./trace.ts";

/** A piece of the object, as opposed to a computed value. */
export interface Location {
  readonly term: Term;
  readonly shape: Shape;
}

export interface Inner {
  /** The value; the zero of its type where it is absent. */
  readonly term: Term;
  readonly location?: Location;
  /** Where a finding about the value is placed: its own path, or that of the first field it was computed from. */
  readonly path?: Path;
}

/** A symbol, so that no field of any object collides with it. */
export const INNER: unique symbol = Symbol("inner");

export function refusePrimitive(): never {
  return refuse(
    "an expression is used as a JavaScript value",
    "Its value is only known at admission: use its methods, such as .eq() and .plus(), text`…` for strings and msg`…` for messages.",
  );
}

/** A value that is known only at admission. */
export abstract class Expr {
  /** @internal */
  readonly [INNER]: Inner;

  /** @internal */
  constructor(inner: Inner) {
    this[INNER] = inner;
  }

  /** @internal */
  get [OPERAND](): typeof refuseOperator {
    return refuseOperator;
  }

  [Symbol.toPrimitive](): never {
    return refusePrimitive();
  }
}

export function isValue(value: unknown): value is { readonly [INNER]: Inner } {
  return typeof value === "object" && value !== null && INNER in value;
}

/** Looks inside a value, which counts as using it. */
export function innerOf(value: unknown): Inner {
  if (!isValue(value))
    return refuse(`expected an expression, got ${describe(value)}`, "Pass a field, or a value computed from one.");
  const inner = value[INNER];
  trace().used.add(inner.term);
  return inner;
}

export const termOf = (value: unknown): Term => innerOf(value).term;

/** The path of the first of these values that has one. */
export function firstPath(...values: readonly unknown[]): Path | undefined {
  return values.map((value) => (isValue(value) ? value[INNER].path : undefined)).find((path) => path !== undefined);
}

/** Its fields are made when they are read, so that those a rule does without do not count as unused. */
export function lazyRecord(keys: readonly string[], valueOf: (key: string) => unknown): Record<string, unknown> {
  return Object.defineProperties(
    Object.defineProperty({}, OPERAND, { value: refuseOperator }),
    Object.fromEntries(keys.map((key) => [key, { enumerable: true, get: () => valueOf(key) }])),
  );
}

export function describe(value: unknown): string {
  if (value instanceof Expr) return `an expression of the type ${value.constructor.name}`;
  if (isValue(value)) return "an object";
  if (typeof value === "function") return "a function";
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "an array" : "a JavaScript object";
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}
