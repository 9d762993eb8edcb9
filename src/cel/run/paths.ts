import type { Access, Choice, Global, Local, OptionalMap, Term } from "../check/term.ts";
import { authorizerFor, requestResourceFor } from "../libraries/authorizer.ts";
import { NONE, Optional } from "../values/collections.ts";
import { CelError, NO_OVERLOAD, type Result, typeName } from "../values/value.ts";
import { Variables } from "./children.ts";
import type { Frame } from "./frame.ts";
import {
  computed,
  local,
  NO_STEPS,
  observed,
  type Part,
  type Planner,
  read,
  type Run,
  type Step,
  walk,
} from "./part.ts";

// The server plans a name, a chain of selections and a conditional alike, as an "attribute": a start and then steps.
// Each step costs 1. So does the whole, except when it is a branch of a conditional, an index, or inside `has()`.

export type Path = Access | Global | Local | Choice | OptionalMap;

export const isPath = (term: Term): term is Path =>
  term.kind === "access" ||
  term.kind === "global" ||
  term.kind === "local" ||
  term.kind === "choice" ||
  term.kind === "optionalMap";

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

export function planPath(term: Path, planner: Planner): Part {
  let start: Term = term;
  while (start.kind === "access") start = start.operand;
  const own = start.kind === "choice" || start.kind === "optionalMap" ? 0 : 1;
  if (term.kind !== "access" || !term.isTest) return resolve(term, NO_STEPS, own, planner);
  const test = resolve(term, NO_STEPS, 0, planner);
  return computed((frame) => {
    const result = read(frame, test);
    frame.cost += own - 1;
    return result instanceof Optional ? result.value !== undefined : result;
  });
}

/** `term`, then `steps`, and then a charge of `own`. */
function resolve(term: Term, steps: readonly Step[], own: number, planner: Planner): Part {
  if (term.kind === "access") return resolve(term.operand, [stepOf(term, planner), ...steps], own, planner);
  if (term.kind === "choice") {
    return choose(
      planner.plan(term.condition),
      planner.later(() => branch(term.then, steps, planner)),
      planner.later(() => branch(term.otherwise, steps, planner)),
    );
  }
  if (term.kind === "optionalMap") return resolveOptionalMap(term, steps, planner);
  if (term.kind === "global") return follow(GLOBALS[term.name] ?? (() => null), steps, own);
  if (term.kind === "local") {
    const { slot, isLazy } = term.binder;
    return isLazy ? follow((frame) => (frame.locals[slot] as () => Result)(), steps, own) : local(slot, steps, own);
  }
  const start = planner.plan(term);
  return computed((frame) => {
    const result = walk(frame, read(frame, start), steps);
    frame.charge(own);
    return result;
  });
}

/** A term whose own cost of 1, if it is a path, is not charged. */
function branch(term: Term, steps: readonly Step[], planner: Planner): Part {
  // No constant is an optional, which alone a walk without steps would change.
  if (steps.length === 0 && term.value !== undefined && !planner.observerOf(term.node)) return planner.plan(term);
  const part = resolve(term, steps, 0, planner);
  return isPath(term) && steps.length === 0 ? observed(part, planner.observerOf(term.node)) : part;
}

function stepOf({ key, optional, isTest }: Access, planner: Planner): Step {
  const constant = typeof key === "string" ? key : key.value;
  const field = typeof constant === "string" ? constant : undefined;
  const index = typeof key !== "string" && constant === undefined ? branch(key, NO_STEPS, planner) : undefined;
  return { key: constant ?? null, index, field, optional, isTest };
}

function choose(condition: Part, then: Part, otherwise: Part): Part {
  return computed((frame) => {
    const value = read(frame, condition);
    if (typeof value === "boolean") return read(frame, value ? then : otherwise);
    return value instanceof CelError ? value : NO_OVERLOAD;
  });
}

/** `target.hasValue() ? optional.of(body) : optional.none()`, where the variable evaluates `target` once more. */
function resolveOptionalMap(
  { target, binder, body, isFlat }: OptionalMap,
  steps: readonly Step[],
  planner: Planner,
): Part {
  const source = planner.plan(target);
  const mapped = planner.plan(body);
  const isEager = planner.environment.minor < 32;
  const call = (frame: Frame, name: string, apply: (optional: Optional) => Result): Result => {
    const value = read(frame, source);
    frame.charge(1);
    if (value instanceof Optional) return apply(value);
    return value instanceof CelError ? value : new CelError(`no such overload: ${name}(${typeName(value)})`);
  };
  const present: Run = (frame) => {
    let content: Result | undefined;
    const variable = (): Result =>
      content === undefined ? (content = call(frame, "value", ({ value }) => value ?? null)) : content;
    if (isEager) variable();
    frame.locals[binder.slot] = variable;
    const result = read(frame, mapped);
    if (isFlat) return result;
    frame.charge(1);
    return result instanceof CelError ? result : new Optional(result);
  };
  const absent: Run = (frame) => {
    frame.charge(1);
    return NONE;
  };
  const hasValue: Run = (frame) => call(frame, "hasValue", ({ value }) => value !== undefined);
  return choose(computed(hasValue), follow(present, steps, 0), computed(absent));
}

function follow(start: Run, steps: readonly Step[], own: number): Part {
  return computed((frame) => {
    const result = walk(frame, start(frame), steps);
    frame.charge(own);
    return result;
  });
}
