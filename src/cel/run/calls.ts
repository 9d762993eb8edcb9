import { isInList } from "../check/constants.ts";
import type { Invocation, Term } from "../check/term.ts";
import type { Environment } from "../environment.ts";
import type { Cost } from "../libraries/library.ts";
import { takesPattern, withConstantPattern } from "../libraries/regex.ts";
import { contentOf, listContains, Optional, unhashable } from "../values/collections.ts";
import { magnitudeOf } from "../values/numbers.ts";
import {
  Bytes,
  CelError,
  isList,
  type List,
  type Result,
  typeName,
  TypeValue,
  type Value,
  NO_OVERLOAD,
} from "../values/value.ts";
import { work } from "../values/work.ts";
import { type Apply, dispatcher } from "./dispatch.ts";
import type { Frame } from "./frame.ts";
import { asError } from "./loops.ts";
import { type Part, type Planner, read, type Run } from "./part.ts";

/** Lists at least this long are indexed when `in` searches them again. */
const LONG_LIST = 32;

export function planCall(call: Invocation, planner: Planner): Run {
  const { name, overloads } = call;
  const constant = call.args[1]?.value;
  const isIdentityTest = (name === "_==_" || name === "_!=_") && isIdentity(call.args[1], planner);
  if (isIdentityTest && constant instanceof TypeValue) {
    const subject = typeArgument(call.args[0] as Term, planner);
    if (subject) return typeTest(planner.plan(subject), constant.name, name === "_==_");
  }
  const args = call.args.map((arg) => planner.plan(arg));
  const first = args[0];
  const second = args[1];
  if (first && name === "!_") return not(first);
  const cost = costOf(call, planner.environment);

  if (takesPattern(name) && typeof constant === "string") {
    return inTurn(args, withConstantPattern(name, constant) as Apply, cost);
  }
  const apply = dispatcher(call, planner.environment);
  if (first && !second) return unary(first, apply, cost);
  const stopsEarly = overloads[0]?.stopsEarly ?? (overloads.length > 1 && !overloads[0]?.checksItself);
  if (!first || !second || args.length > 2 || stopsEarly) return inTurn(args, apply, cost);

  if (name === "or" || name === "orValue")
    return fallback(first, second, name === "orValue", planner.environment.minor);
  if (isInList(call) && isList(constant) && constant.every(isSetMember)) return inConstantSet(first, constant);
  if (name === "@in") return membership(first, second, apply, cost);
  if (isIdentityTest) return identity(first, constant ?? null, name === "_==_", apply, cost);
  return binary(first, second, apply, cost);
}

/** Undefined for the usual cost of 1. */
function costOf({ name, overloads }: Invocation, { strictCosts, minor }: Environment): Cost | undefined {
  const chosen = overloads.length === 1 ? overloads[0] : undefined;
  const strict = strictCosts && (chosen?.strictCost ?? strictCosts.get(name));
  const cost = chosen?.cost;
  if (strict || !cost || minor < 33 || name.startsWith("sets.")) return strict ?? cost;
  return (a, b, result) => cost(contentOf(a), contentOf(b), result);
}

function unary(operand: Part, apply: Apply, cost: Cost | undefined): Run {
  return (frame) => {
    const value = read(frame, operand);
    const result = value instanceof CelError ? value : apply(value);
    frame.charge(cost ? cost(value, null, result) : 1);
    return result;
  };
}

function not(operand: Part): Run {
  return (frame) => {
    const value = read(frame, operand);
    frame.charge(1);
    return typeof value === "boolean" ? !value : value instanceof CelError ? value : NO_OVERLOAD;
  };
}

/** Both sides are evaluated and the call is charged, even if one fails. */
function binary(left: Part, right: Part, apply: Apply, cost: Cost | undefined): Run {
  return (frame) => {
    const a = read(frame, left);
    const b = read(frame, right);
    if (typeof a === "string") work(a.length >> 6);
    const result = a instanceof CelError ? a : b instanceof CelError ? b : apply(a, b);
    frame.charge(cost ? cost(a, b, result) : 1);
    return result;
  };
}

/** Stops at the first argument that fails. The call is charged only if every argument was reached. */
function inTurn(args: readonly Part[], apply: Apply, cost: Cost | undefined): Run {
  return (frame) => {
    const values: Result[] = [];
    let result: Result | undefined;
    for (const arg of args) {
      if (result !== undefined) return result;
      const value = read(frame, arg);
      values.push(value);
      if (value instanceof CelError) result = value;
    }
    result ??= apply(...values);
    frame.charge(cost ? cost(values[0] ?? null, values[1] ?? null, result) : 1);
    return result;
  };
}

/** `or` and `orValue` are lazy and free. Before 1.37 they pass on whatever is not an optional. */
function fallback(preferred: Part, alternative: Part, unwraps: boolean, minor: number): Run {
  return (frame) => {
    const optional = read(frame, preferred);
    if (!(optional instanceof Optional)) return minor >= 37 ? asError(optional) : optional;
    if (optional.value === undefined) return read(frame, alternative);
    return unwraps ? optional.value : optional;
  };
}

/** Whether it is a constant of size 1 to 10 that a string, bool or type equals only by being the same. */
function isIdentity(term: Term | undefined, planner: Planner): boolean {
  if (!term || planner.observerOf(term.node)) return false;
  const { value } = term;
  if (typeof value === "string") return value.length > 0 && value.length <= 10;
  return value === null || typeof value === "boolean" || value instanceof TypeValue;
}

/** A short cut for the commonest comparisons, such as `name == ''`. */
function identity(left: Part, constant: Value, whenSame: boolean, apply: Apply, cost: Cost | undefined): Run {
  return (frame) => {
    const value = read(frame, left);
    if (typeof value !== "object" || value === null || value instanceof TypeValue) {
      frame.charge(value === "" ? 0 : 1);
      return (value === constant) === whenSame;
    }
    const result = value instanceof CelError ? value : apply(value, constant);
    frame.charge(cost ? cost(value, constant, result) : 1);
    return result;
  };
}

/** The `x` of `type(x)`, unless the call has to have a result of its own. */
function typeArgument(term: Term, planner: Planner): Term | undefined {
  const isCall = term.kind === "invocation" && term.name === "type" && term.value === undefined;
  return isCall && !planner.observerOf(term.node) ? term.args[0] : undefined;
}

/** `type(x) == map`, which is two calls. */
function typeTest(subject: Part, type: string, whenSame: boolean): Run {
  return (frame) => {
    const value = read(frame, subject);
    frame.charge(1);
    frame.charge(1);
    return value instanceof CelError ? value : (typeName(value) === type) === whenSame;
  };
}

const isSetMember = (item: Value): boolean =>
  typeof item === "string" || typeof item === "boolean" || magnitudeOf(item) !== undefined;

/** The server makes a constant list of scalars a set, and searching it is free. */
function inConstantSet(operand: Part, list: List): Run {
  const members = new Set(list);
  return (frame) => {
    const value = read(frame, operand);
    if (typeof value === "string") return members.has(value);
    if (value instanceof Bytes) throw unhashable();
    return value instanceof CelError ? value : listContains(list, value);
  };
}

function membership(left: Part, right: Part, apply: Apply, cost: Cost | undefined): Run {
  return (frame) => {
    const item = read(frame, left);
    const container = read(frame, right);
    let result: Result;
    if (item instanceof CelError) result = item;
    else if (container instanceof CelError) result = container;
    else if (typeof item === "string" && isList(container)) result = hasString(frame, container, item);
    else result = apply(item, container);
    frame.charge(cost ? cost(item, container, result) : 1);
    return result;
  };
}

function hasString(frame: Frame, list: List, wanted: string): boolean {
  if (list.length < LONG_LIST) return list.includes(wanted);
  const searched = (frame.searched ??= new Map<List, Set<Value> | null>());
  let index = searched.get(list);
  if (index) return index.has(wanted);
  if (searched.size >= 100) searched.clear();
  index = index === null ? new Set(list) : null;
  searched.set(list, index);
  return listContains(list, wanted);
}
