import { CONVERSIONS } from "../libraries/conversions.ts";
import { takesPattern } from "../libraries/regex.ts";
import { compileRegex } from "../regex/regex.ts";
import { dispatcher } from "../run/dispatch.ts";
import { BuiltMap, goTypeOf } from "../values/collections.ts";
import { textOf } from "../values/json.ts";
import { magnitudeOf } from "../values/numbers.ts";
import { Bytes, CelError, isList, type Result, type Value } from "../values/value.ts";
import type { Context } from "./context.ts";
import type { Element, Invocation, MapTerm, Term } from "./term.ts";

// What the server's optimiser works out when it loads a policy: conversions and literals of constants, and no more.
// `1 + 1` is not folded. Each function gives undefined for a term that is not constant.

export function foldCall(call: Invocation, context: Context): Result | undefined {
  const first = call.args[0];
  const second = call.args[1];
  if (takesPattern(call.name) && typeof second?.value === "string") {
    const regex = compileRegex(second.value);
    if (regex instanceof CelError) context.report("loading", second.node, regex.message);
  }
  if (isInList(call) && isList(second?.value) && second.value.length === 0) return false;
  if (!CONVERSIONS.has(call.name) || first?.value === undefined) return undefined;
  const value = first.value instanceof CelError ? first.value : dispatcher(call, context.environment)(first.value);
  if (value instanceof CelError) context.report("loading", call.node, value.message);
  return value;
}

/** `in`, where the right side is known to be a list. */
export const isInList = ({ name, overloads }: Invocation): boolean =>
  name === "@in" && overloads.length === 1 && overloads[0]?.parameters[1]?.kind === "list";

// No optional is constant, so a constant after `?` makes the literal a constant error.
export function foldList(items: readonly Element[]): Result | undefined {
  if (items.some(({ term }) => term.value === undefined)) return undefined;
  const values: Value[] = [];
  for (const {
    term: { value = null },
    optional,
  } of items) {
    if (value instanceof CelError) return value;
    if (optional) return notOptionalItem(value);
    values.push(value);
  }
  return values;
}

export function foldMap(entries: MapTerm["entries"], context: Context): Result | undefined {
  if (entries.some(({ key, term }) => key.value === undefined || term.value === undefined)) return undefined;
  const map = new BuiltMap();
  for (const {
    key: { node, value: key = null },
    term: { value = null },
    optional,
  } of entries) {
    if (key instanceof CelError) return key;
    if (value instanceof CelError) return value;
    if (optional) return notOptionalEntry(key, value);
    if (key instanceof Bytes) context.fail(node, "hash of unhashable type types.Bytes");
    map.set(key, value);
  }
  return map;
}

export const notOptionalItem = (value: Value): CelError =>
  new CelError(`cannot initialize optional list element from non-optional value ${textOf(value)}`);
export const notOptionalEntry = (key: Value, value: Value): CelError =>
  new CelError(`cannot initialize optional entry '${textOf(key)}' from non-optional value ${textOf(value)}`);

export const canBeIndex = (key: Value): boolean =>
  typeof key === "string" || typeof key === "boolean" || magnitudeOf(key) !== undefined;

export function checkConstantIndex({ node, value }: Term, context: Context): void {
  if (value === undefined || value instanceof CelError || canBeIndex(value)) return;
  context.report("loading", node, `invalid qualifier type: ${goTypeOf(value)}`);
}
