import { notOptionalEntry, notOptionalItem } from "../check/constants.ts";
import type { ListTerm, Logic, MapTerm, Term } from "../check/term.ts";
import type { Environment } from "../environment.ts";
import type { Node } from "../tree.ts";
import { BuiltMap, Optional } from "../values/collections.ts";
import { CelError, type Result, type Value } from "../values/value.ts";
import { work } from "../values/work.ts";
import { planCall } from "./calls.ts";
import { observed, type Observer, type Planner, type Run } from "./frame.ts";
import { asError, planLoop } from "./loops.ts";
import { planPath } from "./paths.ts";

const LIST_COST = 10;
const MAP_COST = 30;

/** Turns a checked expression into closures. No text becomes code. */
export function plan(root: Term, environment: Environment, observe?: (node: Node) => Observer | undefined): Run {
  const observers = new Map<Node, Observer | undefined>();
  const planner: Planner = {
    environment,
    isLazy: !observe,
    plan: (term) => observed(planTerm(term, planner), planner.observerOf(term.node)),
    observerOf(node) {
      if (!observe) return undefined;
      if (!observers.has(node)) observers.set(node, observe(node));
      return observers.get(node);
    },
  };
  return planner.plan(root);
}

function planTerm(term: Term, planner: Planner): Run {
  const { value } = term;
  if (value !== undefined || term.kind === "constant") return () => value ?? null;
  switch (term.kind) {
    case "invocation":
      return planCall(term, planner);
    case "logic":
      return planLogic(term, planner);
    case "list":
      return charged(planList(term, planner), LIST_COST, term.items.length);
    case "map":
      return charged(planMap(term, planner), MAP_COST, term.entries.length * 4);
    case "loop":
      return planLoop(term, planner);
    default:
      return planPath(term, planner);
  }
}

function charged(run: Run, cost: number, steps: number): Run {
  return (frame) => {
    work(steps);
    const result = run(frame);
    frame.charge(cost);
    return result;
  };
}

/** The decisive value wins over an error on either side of it. Otherwise the first error stands. */
function planLogic({ operands, links, decisive }: Logic, planner: Planner): Run {
  const runs = operands.map((operand) => planner.plan(operand));
  const observers = links.slice(0, -1).map((link) => planner.observerOf(link));
  if (observers.every((observer) => !observer)) return chain(runs, decisive);
  return (frame) => {
    let result: Result = !decisive;
    for (const [index, run] of runs.entries()) {
      if (result !== decisive) {
        const value = run(frame);
        if (value === decisive || result === !decisive) result = typeof value === "boolean" ? value : asError(value);
      }
      result = observers[index - 1]?.(result) ?? result;
    }
    return result;
  };
}

function chain(runs: readonly Run[], decisive: boolean): Run {
  const neutral = !decisive;
  return (frame) => {
    let result: Result = neutral;
    if (runs.length > 8) work(runs.length >> 1);
    for (const run of runs) {
      const value = run(frame);
      if (value === decisive) return decisive;
      if (value !== neutral && result === neutral) result = asError(value);
    }
    return result;
  };
}

function planList({ items }: ListTerm, planner: Planner): Run {
  const parts = items.map(({ term, optional }) => ({ run: planner.plan(term), optional }));
  return (frame) => {
    const list: Value[] = [];
    for (const { run, optional } of parts) {
      const value = run(frame);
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
    keyRun: planner.plan(key),
    run: planner.plan(term),
    optional,
  }));
  return (frame) => {
    const map = new BuiltMap();
    for (const { keyRun, run, optional } of parts) {
      const key = keyRun(frame);
      if (key instanceof CelError) return key;
      const value = run(frame);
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
