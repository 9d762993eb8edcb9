import { comprehensions } from "../libraries/comprehensions.ts";
import { listExtensions, SORT_BY_KEYS } from "../libraries/list-extensions.ts";
import type { Call, Node } from "../tree.ts";
import { BOOL, DYN, ERROR, INT, listOf, mapOf, parameterOf, type Type } from "../types.ts";
import type { Context } from "./context.ts";
import type { Binder, Loop, Term } from "./term.ts";

// The server rewrites each macro as a fold, and checks that. The same calls are resolved here in the same order, so
// that types and complaints agree, but the macro stays whole for the planner.

type Check = (node: Node, context: Context) => Term;

interface Form {
  readonly makes: Loop["makes"];
  readonly variables: 1 | 2;
  readonly since: number;
}

const oneVariable = (makes: Form["makes"]): Form => ({ makes, variables: 1, since: 0 });
const twoVariables = (makes: Form["makes"]): Form => ({ makes, variables: 2, since: comprehensions.since });

/** By name and number of arguments. */
const FORMS = new Map<string, Readonly<Record<number, Form>>>([
  ["all", { 2: oneVariable("all"), 3: twoVariables("all") }],
  ["exists", { 2: oneVariable("exists"), 3: twoVariables("exists") }],
  ["exists_one", { 2: oneVariable("one"), 3: twoVariables("one") }],
  ["existsOne", { 3: twoVariables("one") }],
  ["filter", { 2: oneVariable("list") }],
  ["map", { 2: oneVariable("list"), 3: oneVariable("list") }],
  ["transformList", { 3: twoVariables("list"), 4: twoVariables("list") }],
  ["transformMap", { 3: twoVariables("map"), 4: twoVariables("map") }],
  ["transformMapEntry", { 3: twoVariables("entries"), 4: twoVariables("entries") }],
]);

/** Undefined if the call is no macro. */
export function checkMacro(node: Call, context: Context, check: Check): Term | undefined {
  const { target, name, args } = node;
  const first = args[0];
  const second = args[1];
  if (!target || !first || !second) return undefined;
  if ((name === "optMap" || name === "optFlatMap") && args.length === 2) {
    return checkOptionalMap(node, checkOptionalTarget(target, context, check), first, second, context, check);
  }
  if (name === "sortBy" && args.length === 2 && listExtensions.since <= context.environment.minor) {
    return checkSortBy(node, target, context, check);
  }
  const form = FORMS.get(name)?.[args.length];
  return form && form.since <= context.environment.minor
    ? checkLoop(node, form, check(target, context), context, check)
    : undefined;
}

function variableName(macro: string, node: Node, context: Context): string {
  if (node.kind === "identifier") return node.name;
  let problem = "argument must be a simple name";
  if (macro === "map" || macro === "filter") problem = "argument is not an identifier";
  if (macro.startsWith("opt")) problem = `${macro}() variable name must be a simple identifier`;
  context.report("macros", node, problem);
  return "";
}

function variableTypes(range: Term, count: number, context: Context): Type[] {
  const type = context.inference.current(range.type);
  if (type.kind === "list") return count === 1 ? [parameterOf(type)] : [INT, parameterOf(type)];
  if (type.kind === "map") return [...type.parameters];
  if (type.kind === "parameter") context.inference.isAssignable(DYN, type);
  if (type.kind === "parameter" || type.kind === "dyn" || type.kind === "error") return [DYN, DYN];
  const problem = "cannot be range of a comprehension (must be list, map, or dynamic)";
  context.report("types", range.node, `expression of type '${context.describe(type)}' ${problem}`);
  return [ERROR, ERROR];
}

function checkLoop(node: Call, { makes, variables }: Form, range: Term, context: Context, check: Check): Term {
  const types = variableTypes(range, variables, context);
  const binders = node.args.slice(0, variables).map((arg, index): Binder => {
    const name = variableName(node.name, arg, context);
    if (name === "__result__") {
      context.report("macros", arg, "iteration variable overwrites accumulator variable");
    }
    return { name, type: types[index] ?? DYN, slot: context.slots++, isLazy: false };
  });
  const [first, second] = binders;
  if (second && second.name === first?.name) {
    context.report("macros", node.args[1] ?? node, `duplicate variable name: ${second.name}`);
  }

  const { scope } = context;
  for (const binder of binders) context.bind(binder);
  const isQuantifier = makes === "all" || makes === "exists";
  // `filter(x, test)` is `map(x, test, x)`.
  const nodes = node.name === "filter" ? node.args.toReversed() : node.args.slice(variables);
  const parts = nodes.map((part, index) =>
    isQuantifier || index < nodes.length - 1 ? context.condition(part, check) : check(part, context),
  );
  context.scope = scope;
  const body = parts.pop() ?? range;
  const loop = { kind: "loop" as const, node, type: DYN, makes, range, binders, filter: parts[0], body };
  loop.type = resultType(loop, context);
  return loop;
}

function resultType({ node, makes, binders, filter, body }: Loop, context: Context): Type {
  const { inference } = context;
  if (makes === "all" || makes === "exists") {
    if (!inference.isAssignable(body.type, BOOL)) context.mismatch("types", body.node, BOOL, body.type);
    return BOOL;
  }
  if (makes === "one") {
    context.resolve(node, "_?_:_", [body.type, INT, INT]);
    return BOOL;
  }
  // The usual case needs no inference. Before 1.32 it matters that the server does infer.
  if (
    makes === "list" &&
    body.type.key !== undefined &&
    (!filter || filter.type === BOOL) &&
    context.environment.minor >= 32
  ) {
    return listOf(body.type);
  }
  const collected = makes === "list" ? listOf(inference.unknown()) : mapOf(inference.unknown(), inference.unknown());
  context.untyped.push({ node, type: collected });
  const inserted = makes === "map" ? [binders[0]?.type ?? DYN, body.type] : [body.type];
  let { type: step } =
    makes === "list"
      ? context.resolve(node, "_+_", [collected, listOf(body.type)])
      : context.resolve(node, "cel.@mapInsert", [collected, ...inserted]);
  if (filter) step = context.resolve(node, "_?_:_", [filter.type, step, collected]).type;
  inference.isAssignable(collected, step);
  return inference.current(collected);
}

/** `list.sortBy(x, key)` names the list, and sorts it by `list.map(x, key)`. */
function checkSortBy(node: Call, target: Node, context: Context, check: Check): Term {
  if (target.kind === "literal" || target.kind === "map") {
    const problem = "sortBy can only be applied to a list, identifier, comprehension, call or select expression";
    context.report("macros", target, problem);
  }
  const bound = check(target, context);
  const binder = { name: "@sorted", type: bound.type, slot: context.slots++, isLazy: false };
  const list: Node = { kind: "identifier", name: binder.name, offset: node.offset };
  const keys: Node = { ...node, name: "map", target: list };
  const { scope } = context;
  context.bind(binder);
  const body = check({ ...node, name: SORT_BY_KEYS, target: list, args: [keys] }, context);
  context.scope = scope;
  return { kind: "binding", node, type: body.type, binder, bound, body };
}

/** Before 1.32 the server checks the target twice, and refuses it if it has to invent a type anywhere in it. */
function checkOptionalTarget(node: Node, context: Context, check: Check): Term {
  const known = context.untyped.length;
  const isNew = context.inference.since();
  const target = check(node, context);
  for (const part of context.environment.minor < 32 ? context.untyped.slice(known) : []) {
    if (!isNew(part.type)) continue;
    const why =
      "before 1.32, optMap and optFlatMap cannot follow anything whose type is inferred, such as [], map or optMap";
    context.report("types", part.node, `incompatible type already exists for expression: ${why}`);
  }
  return target;
}

function checkOptionalMap(
  node: Call,
  target: Term,
  variable: Node,
  bodyNode: Node,
  context: Context,
  check: Check,
): Term {
  context.untyped.push({ node, type: context.inference.unknown() });
  const isFlat = node.name === "optFlatMap";
  const condition = context.resolve(node, "hasValue", [target.type], true).type;
  const content = context.resolve(node, "value", [target.type], true).type;
  const binder = {
    name: variableName(node.name, variable, context),
    type: content,
    slot: context.slots++,
    isLazy: true,
  };
  const { scope } = context;
  context.bind(binder);
  const body = check(bodyNode, context);
  context.scope = scope;
  const mapped = context.inference.current(body.type);
  const present = isFlat ? mapped : context.resolve(node, "optional.of", [mapped]).type;
  const absent = context.resolve(node, "optional.none", []).type;
  const { type } = context.resolve(node, "_?_:_", [condition, present, absent]);
  return { kind: "optionalMap", node, type, isFlat, target, binder, body };
}
