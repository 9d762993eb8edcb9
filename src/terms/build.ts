import { foldCall } from "./fold.ts";
import {
  arg,
  term,
  type CallStyle,
  type Constant,
  type JsonType,
  type Mark,
  type RootName,
  type Term,
} from "./term.ts";

// Each constructor simplifies what it can, so that rewriting a term also tells what is left of it.

export const constant = (value: Constant): Term =>
  term(
    typeof value === "number" && !Number.isInteger(value)
      ? { op: "constant", value, isDouble: true }
      : { op: "constant", value },
  );
export const double = (value: number): Term => term({ op: "constant", value, isDouble: true });
export const root = (name: RootName): Term => term({ op: "root", name });

export const TRUE = constant(true);
export const FALSE = constant(false);
export const NULL = constant(null);
export const EMPTY_TEXT = constant("");
export const EMPTY_LIST = constant([]);

export const ZERO: Readonly<Record<JsonType | "any", Term>> = {
  string: EMPTY_TEXT,
  int: constant(0),
  double: double(0),
  bool: FALSE,
  list: EMPTY_LIST,
  map: constant({}),
  any: NULL,
};

/** A value of any type stands for the location that it was read from. */
const placeOf = (value: Term): Term => (value.op === "read" && value.type === "any" ? arg(value, 0) : value);

export function field(parent: Term, key: Term | string): Term {
  if (parent.op === "constant" && (parent === NULL || parent === ZERO.map)) return NULL;
  return term({ op: "field" }, [placeOf(parent), typeof key === "string" ? constant(key) : key]);
}

export function is(location: Term, type: JsonType | "any"): Term {
  if (location.op === "constant")
    return constant(type === "any" ? location !== NULL : typeOfConstant(location) === type);
  if (location.op === "read" && location.type === type && type !== "any") return TRUE;
  return term({ op: "is", type }, [placeOf(location)]);
}

export function read(location: Term, type: JsonType | "any"): Term {
  if (location.op === "constant") return is(location, type) === TRUE ? location : ZERO[type];
  return type === "any" && location.op !== "field" ? location : term({ op: "read", type }, [placeOf(location)]);
}

function typeOfConstant({ value, isDouble }: Term & { op: "constant" }): JsonType | "null" {
  if (value === null) return "null";
  if (typeof value === "object") return Array.isArray(value) ? "list" : "map";
  if (typeof value === "number") return isDouble ? "double" : "int";
  return typeof value === "string" ? "string" : "bool";
}

export function not(operand: Term): Term {
  if (operand.op === "constant") return constant(operand !== TRUE);
  if (operand.op === "not") return arg(operand, 0);
  if (operand.op === "and") return or(...operand.args.map(not));
  if (operand.op === "or") return and(...operand.args.map(not));
  return term({ op: "not" }, [operand]);
}

export const and = (...operands: readonly Term[]): Term => junction("and", operands, TRUE, FALSE);
export const or = (...operands: readonly Term[]): Term => junction("or", operands, FALSE, TRUE);

function junction(op: "and" | "or", operands: readonly Term[], neutral: Term, decisive: Term): Term {
  const flat = new Set(operands.flatMap((operand) => (operand.op === op ? operand.args : [operand])));
  flat.delete(neutral);
  if (flat.has(decisive)) return decisive;
  const [first = neutral] = flat;
  return flat.size <= 1 ? first : term({ op }, [...flat]);
}

export function choose(condition: Term, then: Term, otherwise: Term, purpose?: "guard" | "bound"): Term {
  if (condition === TRUE || then === otherwise) return then;
  if (condition === FALSE) return otherwise;
  if (purpose === undefined) {
    if (otherwise === FALSE) return and(condition, then);
    if (otherwise === TRUE) return or(not(condition), then);
    if (then === TRUE) return or(condition, otherwise);
    if (then === FALSE) return and(not(condition), otherwise);
  }
  return term({ op: "choose", purpose }, [condition, then, otherwise]);
}

export function list(items: readonly Term[]): Term {
  const values = items.flatMap((item) =>
    item.op === "constant" && typeof item.value === "string" ? [item.value] : [],
  );
  return values.length === items.length ? constant(values) : term({ op: "list" }, items);
}

export function call(style: CallStyle, name: string, args: readonly Term[], isPartial?: true): Term {
  const [first, second] = args;
  if (style === "index" && first?.op === "list" && second?.op === "constant") return arg(first, second.value as number);
  if (name === "in" && second === EMPTY_LIST) return FALSE;
  if (name === "==" && first === second) return TRUE;
  if (name === "+" && args.length > 2) return concat(args);
  if (name === "+" && first !== undefined && second !== undefined) {
    if (first === EMPTY_TEXT || first === EMPTY_LIST) return second;
    if (second === EMPTY_TEXT || second === EMPTY_LIST) return first;
  }
  const values = args.flatMap((operand) => (operand.op === "constant" ? [operand.value] : []));
  const folded = values.length === args.length ? foldCall(name, values) : undefined;
  if (folded === undefined) return term({ op: "call", style, name, isPartial }, args);
  const isDouble = name === "double" || args.some((operand) => operand.op === "constant" && operand.isDouble);
  return isDouble && typeof folded === "number" ? double(folded) : constant(folded);
}

export const operator = (left: Term, name: string, right: Term): Term => call("operator", name, [left, right]);
export const method = (target: Term, name: string, ...args: readonly Term[]): Term =>
  call("method", name, [target, ...args]);
export const apply = (name: string, ...args: readonly Term[]): Term => call("function", name, args);
export const component = (tuple: Term, index: number): Term => call("index", "[]", [tuple, constant(index)]);
export const size = (value: Term): Term => apply("size", value);
export const equal = (left: Term, right: Term): Term => operator(left, "==", right);

/** The text that CEL's `format` gives a value: a string as it is, lists and maps like JSON. */
export const formatted = (value: Term): Term =>
  value === EMPTY_TEXT ? value : method(constant("%s"), "format", term({ op: "list" }, [value]));

export function item(source: Term, index: Term, fallback: Term): Term {
  return source === EMPTY_LIST ? fallback : term({ op: "item" }, [source, index, fallback]);
}

export const fieldOr = (location: Term, fallback: Term): Term =>
  location === NULL ? fallback : term({ op: "fieldOr" }, [location, fallback]);

/** Strings, one after the other. */
export function concat(texts: readonly Term[]): Term {
  const filled = texts.filter((text) => text !== EMPTY_TEXT);
  return filled.length > 1 ? term({ op: "call", style: "operator", name: "+" }, filled) : (filled[0] ?? EMPTY_TEXT);
}

export function loop(macro: "all" | "exists" | "map", source: Term, variable: Term, condition: Term, body: Term): Term {
  const empty = macro === "map" ? EMPTY_LIST : constant(macro === "all");
  if (source === EMPTY_LIST || source === ZERO.map || condition === FALSE) return empty;
  if (macro === "map") return term({ op: "loop", macro }, [source, variable, condition, body]);
  const whole = macro === "all" ? or(not(condition), body) : and(condition, body);
  return whole === empty ? empty : term({ op: "loop", macro }, [source, variable, TRUE, whole]);
}

export function mark(value: Term, kind: Mark): Term {
  const isPlain = value.op === "constant" || (kind === "path" && value.op === "call" && value.name === "[]");
  return isPlain && typeof kind === "string" ? value : term({ op: "mark", mark: kind }, [value]);
}

/** A term of the same form with other arguments. */
export function rebuild(original: Term, args: readonly Term[]): Term {
  if (args.length === original.args.length && args.every((inner, index) => inner === original.args[index]))
    return original;
  const [a = NULL, b = NULL, c = NULL, d = NULL] = args;
  switch (original.op) {
    case "field":
      return field(a, b);
    case "is":
      return is(a, original.type);
    case "read":
      return read(a, original.type);
    case "not":
      return not(a);
    case "and":
      return and(...args);
    case "or":
      return or(...args);
    case "list":
      return term({ op: "list" }, args);
    case "choose":
      return choose(a, b, c, original.purpose);
    case "call":
      return call(original.style, original.name, args, original.isPartial);
    case "item":
      return item(a, b, c);
    case "fieldOr":
      return fieldOr(a, b);
    case "loop":
      return loop(original.macro, a, b, c, d);
    case "cel":
      return term({ op: "cel", text: original.text, tree: original.tree }, args);
    case "mark":
      return mark(a, original.mark);
    case "constant":
    case "root":
    case "variable":
      return original;
  }
}
