import type { Term } from "../check/term.ts";
import type { Environment } from "../environment.ts";
import type { Node } from "../tree.ts";
import { isPlainMap, NONE, Optional } from "../values/collections.ts";
import { Box, CelError, isList, type Result, type Value } from "../values/value.ts";
import { child, missing } from "./children.ts";
import type { Frame, Observer } from "./frame.ts";

export type Run = (frame: Frame) => Result;

/**
 * A planned term. Calling a closure takes longer than most of them work, so the commonest terms are plain data: a
 * constant, and a macro's variable with the steps after it.
 */
export interface Part {
  run: Run | undefined;
  /** Of the variable, or -1 for a constant. */
  slot: number;
  value: Result;
  steps: readonly Step[];
  /** Charged after the steps. */
  cost: number;
}

/** A field, an index or `has()`. */
export interface Step {
  readonly key: Value;
  /** Computes the key, if it is not constant. */
  readonly index: Part | undefined;
  /** The key, if it is a constant string. */
  readonly field: string | undefined;
  readonly optional: boolean;
  readonly isTest: boolean;
}

export interface Planner {
  readonly environment: Environment;
  plan(term: Term): Part;
  /** For a part that an evaluation may never reach. It is planned when one does, unless there are observers. */
  later(plan: () => Part): Part;
  observerOf(node: Node): Observer | undefined;
}

export const NO_STEPS: readonly Step[] = [];

export const computed = (run: Run): Part => ({ run, slot: -1, value: null, steps: NO_STEPS, cost: 0 });
export const constant = (value: Result): Part => ({ run: undefined, slot: -1, value, steps: NO_STEPS, cost: 0 });
export const local = (slot: number, steps: readonly Step[], cost: number): Part => ({
  run: undefined,
  slot,
  value: null,
  steps,
  cost,
});

/** A part that turns into the planned one when it is first read. */
export function pending(plan: () => Part): Part {
  const part: Part = computed((frame) => {
    ({ run: part.run, slot: part.slot, value: part.value, steps: part.steps, cost: part.cost } = plan());
    return read(frame, part);
  });
  return part;
}

export function observed(part: Part, observer: Observer | undefined): Part {
  if (!observer) return part;
  return computed((frame) => {
    const value = read(frame, part);
    const replacement = observer(value);
    return replacement === undefined ? value : replacement;
  });
}

export function read(frame: Frame, part: Part): Result {
  const { run } = part;
  return run !== undefined ? run(frame) : part.slot < 0 ? part.value : readLocal(frame, part);
}

function readLocal(frame: Frame, { slot, steps, cost }: Part): Result {
  let value = frame.locals[slot] ?? null;
  if (steps.length > 0) value = walk(frame, value, steps);
  else if (value instanceof Optional && value.value instanceof Box && frame.isNative)
    value = new Optional(value.value.reread());
  frame.charge(cost);
  return value;
}

/** After an optional start or step, a missing key gives none and its step is free. */
export function walk(frame: Frame, from: Result, steps: readonly Step[]): Result {
  let value = from;
  let isOptional = false;
  if (value instanceof CelError) return value;
  if (value instanceof Optional) {
    if (value.value === undefined) return value;
    value = frame.isNative ? value.reread() : value.value;
    isOptional = true;
    if (value instanceof CelError) return steps.length === 0 ? new Optional(value) : value;
  }
  for (let at = 0; at < steps.length; at++) {
    const step = steps[at] as Step;
    const { field } = step;
    let key = step.key;
    let found: Result | undefined;
    if (field !== undefined && isPlainMap(value)) {
      found = Object.hasOwn(value, field) ? value[field] : undefined;
    } else {
      if (step.index) key = read(frame, step.index);
      if (typeof key === "number" && (key | 0) === key && isList(value)) found = value[key];
      else found = key instanceof CelError ? key : child(value, key, frame.isNative);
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
