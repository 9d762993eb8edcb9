import { notOptionalEntry, notOptionalItem } from "../check/constants.ts";
import type { Binding, ListTerm, Logic, MapTerm, Term } from "../check/term.ts";
import type { Environment } from "../environment.ts";
import type { Node } from "../tree.ts";
import { BuiltMap, Optional } from "../values/collections.ts";
import { CelError, type Result, type Value } from "../values/value.ts";
import { work } from "../values/work.ts";
import { planCall } from "./calls.ts";
import type { Observer } from "./frame.ts";
import { asError, LIST_COST, planLoop } from "./loops.ts";
import { computed, constant, observed, type Part, pending, type Planner, read, type Run } from "./part.ts";
import { planPath } from "./paths.ts";

const MAP_COST = 30;

/** Turns a checked expression into closures. No text becomes code. */
export function plan(root: Term, environment: Environment, observe?: (node: Node) => Observer | undefined): Part {
  const observers = new Map<Node, Observer | undefined>();
  const planner: Planner = {
    environment,
    plan: (term) => observed(planTerm(term, planner), planner.observerOf(term.node)),
    later: observe ? (now) => now() : pending,
    observerOf(node) {
      if (!observe) return undefined;
      if (!observers.has(node)) observers.set(node, observe(node));
      return observers.get(node);
    },
  };
  return planner.plan(root);
}

function planTerm(term: Term, planner: Planner): Part {
  const { value } = term;
  if (value !== undefined || term.kind === "constant") return constant(value ?? null);
  switch (term.kind) {
    case "invocation":
      return computed(planCall(term, planner));
    case "logic":
      return computed(planLogic(term, planner));
    case "list":
      return charged(planList(term, planner), LIST_COST, term.items.length);
    case "map":
      return charged(planMap(term, planner), MAP_COST, term.entries.length * 4);
    case "loop":
      return computed(planLoop(term, planner));
    case "binding":
      return computed(planBinding(term, planner));
    case "deferred":
      return planTerm(term.check(), planner);
    default:
      return planPath(term, planner);
  }
}

function charged(run: Run, cost: number, steps: number): Part {
  return computed((frame) => {
    work(steps);
    const result = run(frame);
    frame.charge(cost);
    return result;
  });
}

function planBinding({ binder, bound, body }: Binding, planner: Planner): Run {
  const [value, result] = [planner.plan(bound), planner.plan(body)];
  return (frame) => {
    frame.locals[binder.slot] = read(frame, value);
    return read(frame, result);
  };
}

/** The decisive value wins over an error on either side of it. Otherwise the first error stands. */
function planLogic({ operands, links, decisive }: Logic, planner: Planner): Run {
  const parts = operands.map((operand, index) =>
    index === 0 ? planner.plan(operand) : planner.later(() => planner.plan(operand)),
  );
  const observers = links.slice(0, -1).map((link) => planner.observerOf(link));
  if (observers.every((observer) => !observer)) return chain(parts, decisive);
  return (frame) => {
    let result: Result = !decisive;
    for (const [index, part] of parts.entries()) {
      if (result !== decisive) {
        const value = read(frame, part);
        if (value === decisive || result === !decisive) result = typeof value === "boolean" ? value : asError(value);
      }
      result = observers[index - 1]?.(result) ?? result;
    }
    return result;
  };
}

function chain(parts: readonly Part[], decisive: boolean): Run {
  return (frame) => {
    let error: CelError | undefined;
    if (parts.length > 8) work(parts.length >> 1);
    for (let index = 0; index < parts.length; index++) {
      const value = read(frame, parts[index] as Part);
      if (typeof value !== "boolean") error ??= asError(value);
      else if (value === decisive) return decisive;
    }
    return error ?? !decisive;
  };
}

function planList({ items }: ListTerm, planner: Planner): Run {
  const parts = items.map(({ term, optional }) => ({ part: planner.plan(term), optional }));
  return (frame) => {
    const list: Value[] = [];
    for (const { part, optional } of parts) {
      const value = read(frame, part);
      if (value instanceof CelError) return value;
      if (!optional) list.push(value);
      else if (!(value instanceof Optional)) {
        return notOptionalItem(value);
      } else if (value.value instanceof CelError) return value.value;
      else if (value.value !== undefined) list.push(value.value);
    }
    return list;
  };
}

function planMap({ entries }: MapTerm, planner: Planner): Run {
  const parts = entries.map(({ key, term, optional }) => ({
    keyPart: planner.plan(key),
    part: planner.plan(term),
    optional,
  }));
  return (frame) => {
    const map = new BuiltMap();
    for (const { keyPart, part, optional } of parts) {
      const key = read(frame, keyPart);
      if (key instanceof CelError) return key;
      const value = read(frame, part);
      if (value instanceof CelError) return value;
      if (!optional) map.set(key, value);
      else if (!(value instanceof Optional)) {
        return notOptionalEntry(key, value);
      } else if (value.value === undefined) map.delete(key);
      else map.set(key, value.value);
    }
    return map;
  };
}
