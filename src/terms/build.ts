import { operationOf, type OperationName } from "./operations.ts";
import { term, type Constant, type JsonType, type RootName, type Term, type TermOf } from "./term.ts";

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
const placeOf = (value: Term): Term => (value.op === "read" && value.type === "any" ? value.location : value);

export function field(parent: Term, key: Term | string): Term {
  if (parent.op === "constant" && (parent === NULL || parent === ZERO.map)) return NULL;
  return term({ op: "field" }, [placeOf(parent), typeof key === "string" ? constant(key) : key]);
}

export function is(location: Term, type: JsonType | "any"): Term {
  if (location.op === "constant")
    return constant(type === "any" ? location !== NULL : typeOfConstant(location) === type);
  if (location.op === "typed") return constant(type === "any" || type === location.type);
  if (location.op === "read" && location.type === type && type !== "any") return TRUE;
  return term({ op: "is", type }, [placeOf(location)]);
}

export function read(location: Term, type: JsonType | "any"): Term {
  if (location.op === "constant" || location.op === "typed") return is(location, type) === TRUE ? location : ZERO[type];
  return type === "any" && location.op !== "field" ? location : term({ op: "read", type }, [placeOf(location)]);
}

export const typed = (value: Term, type: JsonType): Term =>
  value.op === "constant" || value.op === "typed" ? value : term({ op: "typed", type }, [value]);

export const flat = (lists: Term, depth: number): Term =>
  depth === 1 || lists === EMPTY_LIST ? lists : term({ op: "flat", depth }, [lists]);

function typeOfConstant({ value, isDouble }: TermOf<"constant">): JsonType | "null" {
  if (value === null) return "null";
  if (typeof value === "object") return Array.isArray(value) ? "list" : "map";
  if (typeof value === "number") return isDouble ? "double" : "int";
  return typeof value === "string" ? "string" : "bool";
}

export function not(operand: Term): Term {
  if (operand.op === "constant") return constant(operand !== TRUE);
  if (operand.op === "not") return operand.operand;
  if (operand.op === "and") return or(...operand.args.map(not));
  if (operand.op === "or") return and(...operand.args.map(not));
  return term({ op: "not" }, [operand]);
}

export const and = (...operands: readonly Term[]): Term => junction("and", operands, TRUE, FALSE);
export const or = (...operands: readonly Term[]): Term => junction("or", operands, FALSE, TRUE);

function junction(op: "and" | "or", operands: readonly Term[], neutral: Term, decisive: Term): Term {
  const parts = new Set(operands.flatMap((operand) => (operand.op === op ? operand.args : [operand])));
  parts.delete(neutral);
  if (parts.has(decisive)) return decisive;
  const [first = neutral] = parts;
  return parts.size <= 1 ? first : term({ op }, [...parts]);
}

export function choose(condition: Term, ifTrue: Term, ifFalse: Term): Term {
  if (condition === TRUE || ifTrue === ifFalse) return ifTrue;
  if (condition === FALSE) return ifFalse;
  if (ifFalse === FALSE) return and(condition, ifTrue);
  if (ifFalse === TRUE) return or(not(condition), ifTrue);
  if (ifTrue === TRUE) return or(condition, ifFalse);
  if (ifTrue === FALSE) return and(not(condition), ifFalse);
  return term({ op: "choose" }, [condition, ifTrue, ifFalse]);
}

/** As `choose`, where `partial` would fail unless the condition holds. */
export function guard(condition: Term, partial: Term, otherwise: Term): Term {
  if (condition === TRUE || partial === otherwise) return partial;
  return condition === FALSE ? otherwise : term({ op: "choose", isGuard: true }, [condition, partial, otherwise]);
}

export const finding = (rule: Term, path: Term, message: Term, plain: Term): Term =>
  term({ op: "finding" }, [rule, path, message, plain === NULL ? EMPTY_TEXT : plain]);

export function list(items: readonly Term[]): Term {
  const values = items.flatMap((item) =>
    item.op === "constant" && typeof item.value === "string" ? [item.value] : [],
  );
  return values.length === items.length ? constant(values) : term({ op: "list" }, items);
}

export function call(name: OperationName, ...args: readonly Term[]): Term {
  const [first, second] = args;
  if (name === "[]" && first?.op === "list" && second?.op === "constant")
    return first.args[second.value as number] ?? NULL;
  if (name === "in" && second === EMPTY_LIST) return FALSE;
  if (name === "startsWith" && second === EMPTY_TEXT) return TRUE;
  if (name === "==" && first === second) return TRUE;
  if (name === "+" && first !== undefined && second !== undefined) {
    if (first === EMPTY_TEXT || first === EMPTY_LIST) return second;
    if (second === EMPTY_TEXT || second === EMPTY_LIST) return first;
  }
  const values = args.flatMap((operand) => (operand.op === "constant" ? [operand.value] : []));
  const folded = values.length === args.length ? operationOf(name).fold?.(...values) : undefined;
  if (folded === undefined) return term({ op: "call", name }, args);
  const isDouble = name === "double" || args.some((operand) => operand.op === "constant" && operand.isDouble);
  return isDouble && typeof folded === "number" ? double(folded) : constant(folded);
}

export const operator = (left: Term, name: OperationName, right: Term): Term => call(name, left, right);
export const method = (target: Term, name: OperationName, ...args: readonly Term[]): Term =>
  call(name, target, ...args);
export const component = (tuple: Term, index: number): Term => call("[]", tuple, constant(index));
export const size = (value: Term): Term => call("size", value);
export const equal = (left: Term, right: Term): Term => operator(left, "==", right);

/** The text that CEL's `format` gives a value: a string as it is, lists and maps like JSON. */
export const formatted = (value: Term): Term => (value === EMPTY_TEXT ? value : call("format", constant("%s"), value));

export function item(source: Term, index: Term, fallback: Term): Term {
  // A string splits into at least one piece, unless the separator is empty.
  const isSplit = source.op === "call" && source.name === "split" && source.args[1] !== EMPTY_TEXT;
  if (isSplit && index === ZERO.int) return component(source, 0);
  return source === EMPTY_LIST ? fallback : term({ op: "item" }, [source, index, fallback]);
}

export const fieldOr = (location: Term, fallback: Term): Term =>
  location === NULL ? fallback : term({ op: "fieldOr" }, [location, fallback]);

export function loop(macro: "all" | "exists" | "map", source: Term, variable: Term, condition: Term, body: Term): Term {
  const empty = macro === "map" ? EMPTY_LIST : constant(macro === "all");
  if (source === EMPTY_LIST || source === ZERO.map || condition === FALSE) return empty;
  if (macro === "map") return term({ op: "loop", macro }, [source, variable, condition, body]);
  const whole = macro === "all" ? or(not(condition), body) : and(condition, body);
  return whole === empty ? empty : term({ op: "loop", macro }, [source, variable, TRUE, whole]);
}

export const mark = (value: Term, number: number): Term => term({ op: "mark", mark: number }, [value]);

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
    case "typed":
      return typed(a, original.type);
    case "flat":
      return flat(a, original.depth);
    case "finding":
      return finding(a, b, c, d);
    case "not":
      return not(a);
    case "and":
      return and(...args);
    case "or":
      return or(...args);
    case "list":
      return term({ op: "list" }, args);
    case "choose":
      return (original.isGuard ? guard : choose)(a, b, c);
    case "call":
      return call(original.name, ...args);
    case "item":
      return item(a, b, c);
    case "fieldOr":
      return fieldOr(a, b);
    case "loop":
      return loop(original.macro, a, b, c, d);
    case "cel":
      return term({ op: "cel", text: original.text, tree: original.tree, isTotal: original.isTotal }, args);
    case "mark":
      return mark(a, original.mark);
    case "constant":
    case "root":
    case "variable":
      return original;
  }
}
