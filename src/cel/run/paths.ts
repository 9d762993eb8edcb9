import { canBeIndex } from "../check/constants.ts";
import { VARIABLES_TYPE_NAME } from "../check/declarations.ts";
import type { Access, Choice, Global, Local, OptionalMap, Term } from "../check/term.ts";
import { authorizerFor, requestResourceFor } from "../libraries/authorizer.ts";
import { BuiltMap, goTypeOf, isPlainMap, lookUp, NONE, Optional } from "../values/collections.ts";
import { textOf } from "../values/json.ts";
import { isDouble, magnitudeOf } from "../values/numbers.ts";
import { Box, CelError, isList, type List, NO_OVERLOAD, type Result, typeName, type Value } from "../values/value.ts";
import { type Activation, type Frame, observed, type Planner, type Run } from "./frame.ts";

// The server plans a name, a chain of selections and a conditional alike, as an "attribute": a start and then steps.
// Each step costs 1. So does the whole, except when it is a branch of a conditional, an index, or inside `has()`.

export type Path = Access | Global | Local | Choice | OptionalMap;

export const isPath = (term: Term): term is Path =>
  term.kind === "access" ||
  term.kind === "global" ||
  term.kind === "local" ||
  term.kind === "choice" ||
  term.kind === "optionalMap";

interface Step {
  readonly key: Value;
  /** Computes the key, if it is not constant. */
  readonly index: Run | undefined;
  /** The key, if it is a constant string that a plain object cannot inherit. */
  readonly field: string | undefined;
  readonly optional: boolean;
  readonly isTest: boolean;
}

/** The value of `variables`. */
class Variables extends Box {
  readonly typeName: string = VARIABLES_TYPE_NAME;

  constructor(private readonly activation: Activation) {
    super();
  }

  get(key: Value): Result | undefined {
    return typeof key === "string" ? this.activation.variable?.(key) : NO_OVERLOAD;
  }

  equals(other: Value): boolean | CelError {
    return other instanceof Variables || NO_OVERLOAD;
  }

  toString(): string {
    return "variables";
  }
}

const GLOBALS: Readonly<Record<string, Run>> = {
  object: ({ activation }) => activation.object ?? null,
  oldObject: ({ activation }) => activation.oldObject ?? null,
  params: ({ activation }) => activation.params ?? null,
  request: ({ activation }) => activation.request ?? null,
  namespaceObject: ({ activation }) => activation.namespaceObject ?? null,
  variables: ({ activation }) => new Variables(activation),
  authorizer: ({ activation }) => authorizerFor(activation.request ?? null, activation.permissions ?? []),
  "authorizer.requestResource": ({ activation }) =>
    requestResourceFor(activation.request ?? null, activation.permissions ?? []),
};

export function planPath(term: Path, planner: Planner): Run {
  let start: Term = term;
  while (start.kind === "access") start = start.operand;
  const own = start.kind === "choice" || start.kind === "optionalMap" ? 0 : 1;
  if (term.kind !== "access" || !term.isTest) return resolve(term, [], own, planner);
  const test = resolve(term, [], 0, planner);
  return (frame) => {
    const result = test(frame);
    frame.cost += own - 1;
    return result instanceof Optional ? result.value !== undefined : result;
  };
}

/** `term`, then `steps`, and then a charge of `own`. */
function resolve(term: Term, steps: readonly Step[], own: number, planner: Planner): Run {
  if (term.kind === "access") return resolve(term.operand, [stepOf(term, planner), ...steps], own, planner);
  if (term.kind === "choice") {
    const condition = planner.plan(term.condition);
    return choose(condition, branch(term.then, steps, planner), branch(term.otherwise, steps, planner));
  }
  if (term.kind === "optionalMap") return resolveOptionalMap(term, steps, planner);
  if (term.kind === "local" && !term.binder.isLazy && steps.length === 0) {
    const { slot } = term.binder;
    return (frame) => {
      frame.charge(own);
      const value = frame.locals[slot] ?? null;
      return value instanceof Optional ? reread(value) : value;
    };
  }
  return follow(startOf(term, planner), steps, own);
}

function startOf(term: Term, planner: Planner): Run {
  if (term.kind === "global") return GLOBALS[term.name] ?? (() => null);
  if (term.kind !== "local") return planner.plan(term);
  const { slot, isLazy } = term.binder;
  return isLazy ? (frame) => (frame.locals[slot] as () => Result)() : (frame) => frame.locals[slot] ?? null;
}

/** A term whose own cost of 1, if it is a path, is not charged. */
function branch(term: Term, steps: readonly Step[], planner: Planner): Run {
  const run = resolve(term, steps, 0, planner);
  return isPath(term) && steps.length === 0 ? observed(run, planner.observerOf(term.node)) : run;
}

function stepOf({ key, optional, isTest }: Access, planner: Planner): Step {
  const constant = typeof key === "string" ? key : key.value;
  const field = typeof constant === "string" && !(constant in Object.prototype) ? constant : undefined;
  let index: Run | undefined;
  if (typeof key !== "string" && constant === undefined) index = branch(key, [], planner);
  return { key: constant ?? null, index, field, optional, isTest };
}

function choose(condition: Run, then: Run, otherwise: Run): Run {
  return (frame) => {
    const value = condition(frame);
    if (value === true) return then(frame);
    if (value === false) return otherwise(frame);
    return value instanceof CelError ? value : NO_OVERLOAD;
  };
}

/** `target.hasValue() ? optional.of(body) : optional.none()`, where the variable evaluates `target` once more. */
function resolveOptionalMap(
  { target, binder, body, isFlat }: OptionalMap,
  steps: readonly Step[],
  planner: Planner,
): Run {
  const source = planner.plan(target);
  const mapped = planner.plan(body);
  const isEager = planner.environment.minor < 32;
  const call = (frame: Frame, name: string, apply: (optional: Optional) => Result): Result => {
    const value = source(frame);
    frame.charge(1);
    if (value instanceof Optional) return apply(value);
    return value instanceof CelError ? value : new CelError(`no such overload: ${name}(${typeName(value)})`);
  };
  const present: Run = (frame) => {
    let content: Result | undefined;
    const read = (): Result =>
      content === undefined ? (content = call(frame, "value", ({ value }) => value ?? null)) : content;
    if (isEager) read();
    frame.locals[binder.slot] = read;
    const result = mapped(frame);
    if (isFlat) return result;
    frame.charge(1);
    return result instanceof CelError ? result : new Optional(result);
  };
  const absent: Run = (frame) => {
    frame.charge(1);
    return NONE;
  };
  const hasValue: Run = (frame) => call(frame, "hasValue", ({ value }) => value !== undefined);
  return choose(hasValue, follow(present, steps, 0), absent);
}

function reread(optional: Optional): Optional {
  return optional.value instanceof Box ? new Optional(optional.value.reread()) : optional;
}

function follow(start: Run, steps: readonly Step[], own: number): Run {
  return (frame) => {
    const result = walk(frame, start(frame), steps);
    frame.charge(own);
    return result;
  };
}

/** After an optional start or step, a missing key gives none and its step is free. */
function walk(frame: Frame, from: Result, steps: readonly Step[]): Result {
  let value = from;
  let isOptional = false;
  if (value instanceof CelError) return value;
  if (value instanceof Optional) {
    if (value.value === undefined) return value;
    value = value.reread();
    isOptional = true;
    if (value instanceof CelError) return steps.length === 0 ? new Optional(value) : value;
  }
  for (const step of steps) {
    const { field } = step;
    let key = step.key;
    let found: Result | undefined;
    if (field !== undefined && isPlainMap(value)) {
      found = value[field];
    } else {
      if (step.index) key = step.index(frame);
      found = key instanceof CelError ? key : child(value, key);
      if (found instanceof CelError) {
        frame.charge(isOptional || step.optional ? 0 : 1);
        return found;
      }
    }
    isOptional ||= step.optional;
    if (isOptional && found === undefined) return NONE;
    frame.charge(1);
    if (step.isTest && !isOptional) value = found !== undefined;
    else if (found === undefined) return missing(value, key);
    else value = found;
  }
  return isOptional ? new Optional(value) : value;
}

function child(parent: Value, key: Value): Result | undefined {
  if (!canBeIndex(key)) return new CelError(`invalid qualifier type: ${keyTypeOf(key)}`);
  if (isList(parent)) return item(parent, key);
  if (parent instanceof Variables) return parent.get(key);
  return parent instanceof BuiltMap || isPlainMap(parent) ? lookUp(parent, key) : undefined;
}

/** Objects reach the server's error messages as Go's own types. A list is taken to be part of an object. */
function keyTypeOf(key: Value): string {
  if (key === null) return "<nil>";
  return isList(key) ? "[]interface {}" : isPlainMap(key) ? "map[string]interface {}" : goTypeOf(key);
}

function item(list: List, key: Value): Result | undefined {
  const index = magnitudeOf(key);
  if (index === undefined) return new CelError(`unsupported index type '${typeName(key)}' in list`);
  const isWhole = isDouble(key) ? Number.isInteger(index) && Math.abs(Number(index)) < 2 ** 63 : index < 2 ** 63;
  return isWhole ? list[Number(index)] : new CelError(`unsupported index value ${textOf(key)} in list`);
}

function missing(parent: Value, key: Value): CelError {
  return new CelError(`${isList(parent) ? "index out of bounds" : "no such key"}: ${textOf(key)}`);
}
