import type { Loop, Term } from "../check/term.ts";
import { BuiltMap, goTypeOf, isMap, keysOf, lookUp } from "../values/collections.ts";
import { textOf } from "../values/json.ts";
import { CelError, isList, type List, NO_OVERLOAD, type Result, typeName, type Value } from "../values/value.ts";
import { work } from "../values/work.ts";
import type { Frame } from "./frame.ts";
import { type Part, type Planner, read, type Run } from "./part.ts";

// The charges are those of the fold that the server makes of each macro: reading the accumulator costs 1, as does
// each call on it, and a one-item list costs 10.

/** Runs the turns of a loop. With two variables, `seconds` has the values of the second. */
type Turns = (frame: Frame, firsts: List, seconds: List | undefined) => Result;

export const LIST_COST = 10;

export function planLoop(loop: Loop, planner: Planner): Run {
  const slot = loop.binders[0]?.slot ?? 0;
  const isPair = loop.binders.length === 2;
  const only = loop.makes === "all" && !isPair ? onlyItem(loop.range, planner) : undefined;
  if (only) return binding(planner.plan(only), slot, planner.plan(loop.body));
  const range = planner.plan(loop.range);
  const turns = planTurns(loop, slot, planner);
  return (frame) => {
    const value = read(frame, range);
    if (isList(value)) return isPair ? turns(frame, [...value.keys()], value) : turns(frame, value, undefined);
    if (value instanceof CelError) return value;
    if (isMap(value)) {
      const keys = keysOf(value);
      return turns(frame, keys, isPair ? keys.map((key) => lookUp(value, key) ?? null) : undefined);
    }
    const type = goTypeOf(value);
    return new CelError(
      isPair ? `unsupported comprehension range type: ${type}` : `got '${type}', expected iterable type`,
    );
  };
}

/** The `x` of `[x]`, unless the list has to have a result of its own. */
function onlyItem(range: Term, planner: Planner): Term | undefined {
  if (range.kind !== "list" || range.value !== undefined || planner.observerOf(range.node)) return undefined;
  const item = range.items[0];
  return range.items.length === 1 && !item?.optional ? item?.term : undefined;
}

/** `[x].all(name, body)`, which is how an expression names a value. */
function binding(item: Part, slot: number, body: Part): Run {
  return (frame) => {
    work(1);
    const value = read(frame, item);
    frame.charge(LIST_COST);
    if (value instanceof CelError) return value;
    frame.charge(2);
    frame.charge(1);
    frame.locals[slot] = value;
    const result = read(frame, body);
    frame.charge(1);
    return typeof result === "boolean" ? result : asError(result);
  };
}

function planTurns(loop: Loop, slot: number, planner: Planner): Turns {
  const { filter: condition } = loop;
  const filter = condition && planner.later(() => planner.plan(condition));
  const body = planner.later(() => planner.plan(loop.body));
  switch (loop.makes) {
    case "all":
    case "exists":
      return quantify(slot, body, loop.makes === "exists");
    case "one":
      return countOne(slot, body);
    case "list":
      return collectList(slot, filter, body, loop.body.value === undefined ? LIST_COST + 1 : 1);
    case "map":
    case "entries":
      return collectMap(slot, filter, body, loop.makes === "entries");
  }
}

function bind(frame: Frame, slot: number, index: number, firsts: List, seconds: List | undefined): void {
  frame.locals[slot] = firsts[index] ?? null;
  if (seconds) frame.locals[slot + 1] = seconds[index] ?? null;
}

export const asError = (value: Result): CelError => (value instanceof CelError ? value : NO_OVERLOAD);

function quantify(slot: number, body: Part, decisive: boolean): Turns {
  const conditionCost = decisive ? 3 : 2;
  return (frame, firsts, seconds) => {
    let result: Result = !decisive;
    for (let index = 0; index < firsts.length; index++) {
      frame.charge(conditionCost);
      if (result === decisive) break;
      frame.charge(1);
      bind(frame, slot, index, firsts, seconds);
      const value = read(frame, body);
      if (value === decisive) result = decisive;
      else if (value !== !decisive && result === !decisive) result = asError(value);
    }
    frame.charge(1);
    return result;
  };
}

function countOne(slot: number, body: Part): Turns {
  return (frame, firsts, seconds) => {
    let count = 0;
    let error: CelError | undefined;
    work(firsts.length);
    for (let index = 0; index < firsts.length; index++) {
      bind(frame, slot, index, firsts, seconds);
      const value = read(frame, body);
      if (value === true) {
        count++;
        frame.charge(2);
      } else if (value !== false) {
        error = asError(value);
      }
    }
    frame.charge(2);
    return error ?? count === 1;
  };
}

/** An error does not end the loop. One from the filter replaces an earlier one; one from the body does not. */
function collectList(slot: number, filter: Part | undefined, body: Part, appendCost: number): Turns {
  return (frame, firsts, seconds) => {
    const list: Value[] = [];
    let error: CelError | undefined;
    work(firsts.length);
    for (let index = 0; index < firsts.length; index++) {
      bind(frame, slot, index, firsts, seconds);
      const isKept = filter ? read(frame, filter) : true;
      if (isKept !== true) {
        if (isKept !== false) error = asError(isKept);
        continue;
      }
      frame.charge(1);
      const value = read(frame, body);
      frame.charge(appendCost);
      if (value instanceof CelError) error ??= value;
      else list.push(value);
    }
    frame.charge(1);
    return error ?? list;
  };
}

function collectMap(slot: number, filter: Part | undefined, body: Part, mergesEntries: boolean): Turns {
  return (frame, firsts, seconds) => {
    const map = new BuiltMap();
    let error: CelError | undefined;
    work(firsts.length);
    for (let index = 0; index < firsts.length; index++) {
      bind(frame, slot, index, firsts, seconds);
      const isKept = filter ? read(frame, filter) : true;
      if (isKept !== true) {
        if (isKept !== false) error = asError(isKept);
        continue;
      }
      frame.charge(1);
      if (error && !mergesEntries) continue;
      if (!mergesEntries) frame.charge(1);
      const value = read(frame, body);
      frame.charge(1);
      if (value instanceof CelError) error ??= value;
      else error ??= mergesEntries ? merge(map, value) : insert(map, firsts[index] ?? null, value);
    }
    frame.charge(1);
    return error ?? map;
  };
}

function insert(map: BuiltMap, key: Value, value: Value): CelError | undefined {
  if (map.get(key) !== undefined) return new CelError(`insert failed: key ${textOf(key)} already exists`);
  work(8);
  map.set(key, value);
  return undefined;
}

function merge(map: BuiltMap, entries: Value): CelError | undefined {
  if (!isMap(entries)) return new CelError(`no such overload: cel.@mapInsert(map, ${typeName(entries)})`);
  for (const key of keysOf(entries)) {
    const error = insert(map, key, lookUp(entries, key) ?? null);
    if (error) return error;
  }
  return undefined;
}
