import { CompileError } from "../compile-error.ts";
import { MAX_DEPTH } from "../syntax/parse.ts";
import type { Binary, Call, Identifier, Index, ListNode, Literal, MapNode, Node, Select } from "../tree.ts";
import * as types from "../types.ts";
import { BOOL, DYN, ERROR, isOptionalType, optionalOf, parameterOf, type Type } from "../types.ts";
import { double, int, Uint } from "../values/numbers.ts";
import { Bytes, type Result, TypeValue, type Value } from "../values/value.ts";
import { checkConstantIndex, foldCall, foldList, foldMap } from "./constants.ts";
import type { Context } from "./context.ts";
import { asVariableType, globalType, VARIABLES_TYPE_NAME } from "./declarations.ts";
import { mostGeneral } from "./inference.ts";
import { checkMacro } from "./macros.ts";
import type { Binder, Element, Term } from "./term.ts";
import { validateCall, validateElements } from "./validate.ts";

const LITERAL_TYPES: Readonly<Record<Literal["type"], Type>> = {
  null: types.NULL,
  bool: BOOL,
  int: types.INT,
  uint: types.UINT,
  double: types.DOUBLE,
  string: types.STRING,
  bytes: types.BYTES,
};

const FUNCTION_NAMES = {
  ...{ "==": "_==_", "!=": "_!=_", "<": "_<_", "<=": "_<=_", ">": "_>_", ">=": "_>=_", in: "@in" },
  ...{ "+": "_+_", "-": "_-_", "*": "_*_", "/": "_/_", "%": "_%_" },
};

/** Types a tree. Faults are reported to the context, and checking goes on. */
export function check(node: Node, context: Context): Term {
  const { depth, mayMix } = context;
  if (countsAsDepth(node) && ++context.depth > MAX_DEPTH) throw new CompileError("max recursion depth exceeded");
  // On 1.30 the licence of `format` to mix types passes through literals only.
  if (context.environment.minor < 31 && node.kind !== "list" && node.kind !== "map") context.mayMix = false;
  const term = checkNode(node, context);
  if (term.type.isOpen) context.untyped.push(term);
  context.depth = depth;
  context.mayMix = mayMix;
  return term;
}

function countsAsDepth(node: Node): boolean {
  if (node.kind === "binary") return node.operator !== "&&" && node.operator !== "||";
  if (node.kind === "call") return node.target !== undefined || node.name === "has";
  return node.kind === "select" || node.kind === "index" || node.kind === "conditional";
}

function checkNode(node: Node, context: Context): Term {
  switch (node.kind) {
    case "literal":
      return { kind: "constant", node, type: LITERAL_TYPES[node.type], value: valueOf(node) };
    case "identifier":
      return checkIdentifier(node, context);
    case "select":
      return checkQualifiedName(node, context) ?? checkSelect(node, node, context);
    case "index":
      return checkIndex(node, context);
    case "call":
      return checkCall(node, context);
    case "unary":
      return invoke(node, node.operator === "!" ? "!_" : "-_", [check(node.operand, context)], false, context);
    case "binary": {
      if (node.operator === "&&" || node.operator === "||") return checkLogic(node, context);
      const args = [check(node.left, context), check(node.right, context)];
      return invoke(node, FUNCTION_NAMES[node.operator], args, false, context);
    }
    case "conditional": {
      const condition = context.condition(node.condition, check);
      const then = check(node.then, context);
      const otherwise = check(node.otherwise, context);
      const { type } = context.resolve(node, "_?_:_", [condition.type, then.type, otherwise.type]);
      return { kind: "choice", node, type, condition, then, otherwise };
    }
    case "list":
      return checkList(node, context);
    case "map":
      return checkMap(node, context);
  }
}

function valueOf(literal: Literal): Value {
  if (literal.type === "int") return int(literal.value);
  if (literal.type === "uint") return new Uint(literal.value);
  if (literal.type === "double") return double(literal.value);
  return literal.type === "bytes" ? new Bytes(Buffer.from(literal.value)) : literal.value;
}

/** From 1.37, a leading dot reaches past the variables of macros. */
function binderOf({ name, hasDot }: Identifier, context: Context): Binder | undefined {
  return hasDot && context.environment.minor >= 37 ? undefined : context.binderOf(name);
}

function checkIdentifier(node: Identifier, context: Context): Term {
  const binder = binderOf(node, context);
  if (!binder) return checkName(node, node.name, context) ?? context.undeclared(node, node.name);
  if (context.inference.current(binder.type).kind !== "type") return { kind: "local", node, type: binder.type, binder };
  // The server takes any name whose value is a type for the name of a type.
  if (!context.environment.types.has(node.name))
    context.report("loading", node, `reference to undefined type: ${node.name}`);
  return { kind: "constant", node, type: binder.type, value: TypeValue.named(node.name) };
}

function checkName(node: Node, name: string, context: Context): Term | undefined {
  const type = globalType(name, context.declarations);
  if (type) return { kind: "global", node, type, name };
  const named = context.environment.types.get(name);
  return named && { kind: "constant", node, type: types.typeOfType(named), value: TypeValue.named(name) };
}

/** The first parts of declared names that have dots, such as `authorizer.requestResource` and `net.IP`. */
const NAMESPACES = new Set(["authorizer", "google", "net"]);

function dottedName(node: Node, context: Context, parts: number = 3): string | undefined {
  if (node.kind === "identifier") {
    // From 1.37, a macro's variable hides the names that start with its own.
    const isDeclared = NAMESPACES.has(node.name) && (context.environment.minor < 37 || !binderOf(node, context));
    return isDeclared ? node.name : undefined;
  }
  if (node.kind !== "select" || node.optional || parts === 1) return undefined;
  const prefix = dottedName(node.operand, context, parts - 1);
  return prefix === undefined ? undefined : `${prefix}.${node.field}`;
}

function checkQualifiedName(node: Select, context: Context): Term | undefined {
  const name = dottedName(node, context);
  return name === undefined ? undefined : checkName(node, name, context);
}

/** `node` is the selection itself, or the `has()` around it. */
function checkSelect(node: Node, select: Select, context: Context): Term {
  const operand = check(select.operand, context);
  const outer = context.inference.current(operand.type);
  const optional = select.optional ?? false;
  const field = fieldType(node, isOptionalType(outer) ? parameterOf(outer) : outer, select.field, context);
  const isTest = node !== select;
  const type = isTest ? BOOL : optional || isOptionalType(outer) ? optionalOf(field) : field;
  return { kind: "access", node, type, operand, key: select.field, optional, isTest };
}

function fieldType(node: Node, owner: Type, field: string, context: Context): Type {
  if (owner.kind === "map") return parameterOf(owner, 1);
  if (owner.kind === "struct") {
    const type = owner.fields?.get(field);
    if (type) return owner.name === VARIABLES_TYPE_NAME ? asVariableType(type) : type;
    context.report(
      "types",
      node,
      owner.fields ? `undefined field '${field}'` : `unexpected failed resolution of '${owner.name}'`,
    );
    return ERROR;
  }
  if (owner.kind === "parameter") context.inference.isAssignable(DYN, owner);
  else if (owner.kind !== "dyn" && owner.kind !== "error") {
    context.report("types", node, `type '${context.describe(owner)}' does not support field selection`);
  }
  return DYN;
}

function checkIndex(node: Index, context: Context): Term {
  const operand = check(node.operand, context);
  const key = check(node.index, context);
  const optional = node.optional ?? false;
  const { type } = context.resolve(node, optional ? "_[?_]" : "_[_]", [operand.type, key.type]);
  checkConstantIndex(key, context);
  return { kind: "access", node, type, operand, key, optional, isTest: false };
}

function checkCall(node: Call, context: Context): Term {
  const first = node.args[0];
  if (node.name === "has" && !node.target && first && node.args.length === 1) {
    if (first.kind === "select" && !first.optional) return checkSelect(node, first, context);
    context.report("macros", first, "invalid argument to has() macro");
  }
  const macro = checkMacro(node, context, check);
  if (macro) return macro;

  if (node.name === "format") context.mayMix = true;
  const { functions } = context.environment;
  const args = node.args.map((arg) => check(arg, context));
  if (node.target?.kind === "identifier") {
    const qualified = `${node.target.name}.${node.name}`;
    if (functions.has(qualified)) return invoke(node, qualified, args, false, context);
  }
  if (node.target) args.unshift(check(node.target, context));
  if (!functions.has(node.name)) return context.undeclared(node, node.name);
  return invoke(node, node.name, args, node.target !== undefined, context);
}

function invoke(node: Node, name: string, args: Term[], isMethod: boolean, context: Context): Term {
  const { type, overloads } = context.resolve(
    node,
    name,
    args.map((arg) => arg.type),
    isMethod,
  );
  if (overloads.length === 0) return { kind: "constant", node, type };
  const call = {
    kind: "invocation" as const,
    node,
    type,
    name,
    args,
    overloads,
    value: undefined as Result | undefined,
  };
  call.value = foldCall(call, context);
  if (node.kind === "call") validateCall(call, call.value, context);
  return call;
}

/** A chain can be thousands of operands long, so it is walked without recursion. */
function checkLogic(node: Binary, context: Context): Term {
  const links: Binary[] = [];
  let first: Node = node;
  for (; first.kind === "binary" && first.operator === node.operator; first = first.left) links.push(first);
  links.reverse();
  let type = BOOL;
  const operands = [first, ...links.map((link) => link.right)].map((part) => {
    const operand = part === first ? check(part, context) : context.condition(part, check);
    if (!context.inference.isAssignable(operand.type, BOOL)) {
      context.mismatch("types", part, BOOL, operand.type);
      type = ERROR;
    }
    return operand;
  });
  return { kind: "logic", node, type, decisive: node.operator === "||", operands, links };
}

function checkElement(node: Node, optional: boolean, context: Context): Element {
  const term = check(node, context);
  if (optional && !isOptionalType(term.type) && term.type.kind !== "dyn") {
    context.mismatch("types", node, optionalOf(term.type), term.type);
  }
  return { term, optional };
}

/** The type of the items, keys or values of a literal. */
function commonType(elements: readonly Element[], context: Context): Type {
  let common: Type | undefined;
  for (const { term, optional } of elements) {
    const type = optional && isOptionalType(term.type) ? parameterOf(term.type) : term.type;
    common = !common ? type : context.inference.isAssignable(common, type) ? mostGeneral(common, type) : DYN;
  }
  if (!context.mayMix) validateElements(elements, context);
  return common ?? context.inference.unknown();
}

function checkList(node: ListNode, context: Context): Term {
  const optionalItems = node.optionalItems && new Set(node.optionalItems);
  const items = node.items.map((item, index) => checkElement(item, optionalItems?.has(index) ?? false, context));
  return { kind: "list", node, type: types.listOf(commonType(items, context)), items, value: foldList(items) };
}

function checkMap(node: MapNode, context: Context): Term {
  const entries = node.entries.map(({ key, value, optional = false }) => ({
    key: check(key, context),
    term: checkElement(value, optional, context).term,
    optional,
  }));
  const keyType = commonType(
    entries.map(({ key }) => ({ term: key, optional: false })),
    context,
  );
  const type = types.mapOf(keyType, commonType(entries, context));
  return { kind: "map", node, type, entries, value: foldMap(entries, context) };
}
