import { binary, callOn, chain, data, identifier, listOf, negate, splice } from "../../cel/snippet.ts";
import type { BinaryOperator, Node } from "../../cel/tree.ts";
import { TRUE, ZERO, is, read } from "../../terms/build.ts";
import { nameOf } from "../../terms/names.ts";
import { arg, type Term } from "../../terms/term.ts";
import { Access } from "./access.ts";
import { fewFields } from "./few-fields.ts";
import type { Scope } from "./scope.ts";
import { baseOf, localNaming, sharedTerms, type Shared } from "./share.ts";

export interface LoweringOptions {
  /** Prefer short text to the last bit of speed. */
  readonly isTerse?: boolean;
  /** For code that only counts. */
  readonly withoutPaths?: boolean;
}

/** Turns terms into CEL, and remembers which term a call, loop or mark came from. */
export class Lowering {
  readonly origins = new Map<Node, Term>();
  /** The terms that were read by name. */
  readonly named = new Set<Term>();

  constructor(private readonly options: LoweringOptions = {}) {}

  lower(subject: Term, scope: Scope): Node {
    const named = scope.nodeOf(subject);
    if (named !== undefined) return (this.named.add(subject), named);
    if (subject.op === "and" || subject.op === "or")
      return this.lowerJunction(subject, [...subject.args.keys()], this.sharedIn(subject, scope), scope);
    const names =
      subject.op === "read" || subject.op === "is"
        ? repeatedBase(subject, scope)
        : this.sharedIn(subject, scope).map((shared) => shared.subject);
    return this.naming(names, scope, isCondition(subject), (inner) => this.lowerForm(subject, inner));
  }

  private sharedIn(subject: Term, scope: Scope): Shared[] {
    const isApart = subject.args.length < 2 || subject.op === "fieldOr" || subject.op === "field";
    return isApart ? [] : sharedTerms(subject, scope, localNaming(this.options.isTerse ? "size" : "speed"));
  }

  // CEL has no `let`, but a macro over a list of one value does the same.
  private naming(
    [first, ...rest]: readonly Term[],
    outer: Scope,
    isBoolean: boolean,
    body: (scope: Scope) => Node,
  ): Node {
    if (first === undefined) return body(outer);
    const node = this.lower(first, outer);
    if (node.kind === "literal" || node.kind === "identifier") return this.naming(rest, outer, isBoolean, body);
    const value = listOf([node]);
    const { name, scope } = outer.name(first, lastWord(nameOf(first)));
    const inner = this.naming(rest, scope, isBoolean, body);
    return isBoolean
      ? callOn(value, "all", name, inner)
      : { kind: "index", operand: callOn(value, "map", name, inner), index: data(0) };
  }

  private lowerForm(subject: Term, scope: Scope): Node {
    const inner = (index: number, within = scope): Node => this.lower(arg(subject, index), within);
    const access = this.accessIn(scope);
    switch (subject.op) {
      case "constant":
        return constantNode(subject);
      case "root":
        // The server's type checker warns of fields that a CRD's schema lacks, but does not look behind dyn().
        return subject.name === "request" || subject.name === "namespaceObject"
          ? dyn(identifier(subject.name))
          : identifier(subject.name);
      case "field":
        return access.direct(subject);
      case "variable":
        throw new RangeError(`${nameOf(subject)} is used outside the loop that it belongs to`);
      case "is":
        return access.is(arg(subject, 0), subject.type);
      case "read":
        return access.read(arg(subject, 0), subject.type, this.lower(ZERO[subject.type], scope));
      case "fieldOr":
        return access.readOr(arg(subject, 0), inner(1));
      case "not":
        return this.negated(inner(0));
      case "and":
      case "or":
        return this.lower(subject, scope);
      case "choose": {
        const test = arg(subject, 0);
        const [condition, then, otherwise] = [
          inner(0),
          inner(1, scope.given(test, true)),
          inner(2, scope.given(test, false)),
        ];
        if (condition.kind === "literal") return condition.value ? then : otherwise;
        return this.from(subject, { kind: "conditional", condition, then, otherwise });
      }
      case "list": {
        const items = subject.args.map((_, index) => inner(index));
        return listOf(items.length > 1 ? items.map(asDyn) : items);
      }
      case "item":
        return callOn(
          { kind: "index", operand: asDyn(inner(0)), index: inner(1), optional: true },
          "orValue",
          arg(subject, 2) === ZERO.any ? dyn(inner(2)) : inner(2),
        );
      case "call":
        return this.from(subject, this.lowerCall(subject, scope));
      case "loop":
        return this.lowerLoop(subject, scope);
      case "cel":
        return this.from(
          subject,
          splice(
            subject.tree,
            subject.args.map((_, index) => inner(index)),
          ),
        );
      case "mark":
        if (subject.mark === "path" && this.options.withoutPaths) return data("");
        return this.from(subject, { ...inner(0) });
    }
  }

  private accessIn(scope: Scope): Access {
    return new Access(scope, (part) => this.lower(part, scope), this.options.isTerse ?? false);
  }

  private from(subject: Term, node: Node): Node {
    this.origins.set(node, subject);
    return node;
  }

  private negated(node: Node): Node {
    const origin = this.origins.get(node);
    if (origin?.op === "mark") return { kind: "unary", operator: "!", operand: node };
    const opposite = negate(node);
    return origin !== undefined && opposite.kind === "binary" ? this.from(origin, opposite) : opposite;
  }

  /** A value is named just for the operands that need it, as those before may settle the matter. */
  private lowerJunction(subject: Term, positions: readonly number[], shared: readonly Shared[], outer: Scope): Node {
    const isAnd = subject.op === "and";
    const operands: Node[] = [];
    let [scope, rest] = [outer, positions];
    for (let first = rest[0]; first !== undefined; first = rest[0]) {
      const now = shared.filter((use) => use.first === first);
      const last = endOfUses(shared, first);
      const run = rest.filter((position) => position <= last);
      const later = shared.filter((use) => !now.includes(use));
      const node =
        now.length === 0
          ? this.lower(arg(subject, first), scope)
          : this.naming(
              now.map((use) => use.subject),
              scope,
              true,
              (inner) => this.lowerJunction(subject, run, later, inner),
            );
      if (node.kind !== "literal" || this.origins.has(node)) operands.push(node);
      else if (node.value !== isAnd) return node;
      for (const position of run) scope = scope.given(arg(subject, position), isAnd);
      rest = rest.slice(run.length);
    }
    return chain(isAnd ? "&&" : "||", operands);
  }

  private lowerCall(subject: Term & { op: "call" }, scope: Scope): Node {
    const { name, style } = subject;
    const [left, right] = [arg(subject, 0), subject.args[1]];
    const lowered = (part: Term): Node => this.lower(part, scope);
    if (name === "format" && right?.op === "list") {
      // The arguments of format() are the one list that may mix types.
      return callOn(lowered(left), name, listOf(right.args.map(lowered)));
    }
    if (
      name === "==" &&
      left.op === "read" &&
      right?.op === "constant" &&
      right !== ZERO[left.type] &&
      !scope.nodeOf(left)
    ) {
      // Values of different types are just not equal, so this needs no test of the type.
      return binary(lowered(read(arg(left, 0), "any")), "==", lowered(right));
    }
    const [first = data(null), ...rest] = subject.args.map(lowered);
    const [second = data(null)] = rest;
    if (name === "option")
      return callOn({ kind: "index", operand: first, index: second, optional: true }, "orValue", data([]));
    if (style === "index") return { kind: "index", operand: first, index: second };
    if (style === "function") return callOn(undefined, name, first, ...rest);
    if (style === "method")
      return callOn(first.kind === "list" && first.items.length === 0 ? dyn(first) : first, name, ...rest);
    if (name === "+") return chain("+", [first, ...rest]);
    // The server charges for a search of a typed list by its length, and of an untyped one as for one step.
    return binary(first, name as BinaryOperator, name === "in" && right?.op !== "constant" ? asDyn(second) : second);
  }

  private lowerLoop(subject: Term & { op: "loop" }, outer: Scope): Node {
    const [source, variable, condition, body] = [arg(subject, 0), arg(subject, 1), arg(subject, 2), arg(subject, 3)];
    if (
      subject.macro !== "map" &&
      source.op === "read" &&
      !outer.nodeOf(source) &&
      outer.typeAt(arg(source, 0)) === undefined &&
      arg(source, 0).op === "field"
    ) {
      // Testing for the list takes fewer steps than a loop over none.
      const isThere = is(arg(source, 0), source.type);
      const [test, loop] = [this.lower(isThere, outer), this.lowerLoop(subject, outer.given(isThere, true))];
      return subject.macro === "all" ? binary(negate(test), "||", loop) : binary(test, "&&", loop);
    }
    const fields =
      subject.macro === "all"
        ? fewFields(
            subject,
            outer,
            (part, scope) => this.lower(part, scope),
            (scope) => this.accessIn(scope),
          )
        : undefined;
    const range = fields ?? this.lower(source, outer);
    // There is an item, so the source is there.
    const { name, scope } = (
      source.op === "read" && source.type !== "any" ? outer.knowing(arg(source, 0), source.type) : outer
    ).name(variable, lastWord(nameOf(variable)));
    const tests = condition === TRUE ? [] : [this.lower(condition, scope)];
    const value = this.lower(body, scope.given(condition, true));
    const isFilter = subject.macro === "map" && value === name && tests.length > 0;
    return this.from(
      subject,
      isFilter ? callOn(range, "filter", name, ...tests) : callOn(range, subject.macro, name, ...tests, value),
    );
  }
}

/** The last operand that needs a value which is named at `first`, or within the reach of such a name. */
function endOfUses(shared: readonly Shared[], first: number, last = first): number {
  const end = Math.max(last, ...shared.filter((use) => use.first >= first && use.first <= last).map((use) => use.last));
  return end === last ? end : endOfUses(shared, first, end);
}

/** A guarded read mentions its starting point several times, so one that is computed gets a name. */
function repeatedBase(subject: Term, scope: Scope): Term[] {
  const base = baseOf(arg(subject, 0));
  const isComputed =
    base.op === "choose" ||
    (base.op === "read" && scope.typeAt(arg(base, 0)) !== base.type) ||
    base.op === "item" ||
    (base.op === "call" && baseOf(arg(base, 0)).op === "item");
  const isRepeated = base !== arg(subject, 0) || subject.op === "read";
  return isComputed && isRepeated && !base.needsGuard && !scope.nodeOf(base) ? [base] : [];
}

/** A local name is written often, and its loop says the rest. */
const lastWord = (name: string): string =>
  name.length <= 10 ? name : (/[A-Z][a-z]{2,}$/.exec(name)?.[0].toLowerCase() ?? name);

const dyn = (node: Node): Node => callOn(undefined, "dyn", node);

/** Wraps a node in dyn() unless it plainly has that type. */
function asDyn(node: Node): Node {
  const isField = (inner: Node): boolean =>
    inner.kind === "select"
      ? inner.operand.kind !== "identifier" || inner.operand.name !== "variables"
      : inner.kind === "conditional" && isField(inner.then);
  return isField(node) || (node.kind === "call" && node.name === "dyn") ? node : dyn(node);
}

function constantNode({ value, isDouble }: Term & { op: "constant" }): Node {
  if (isDouble) return { kind: "literal", type: "double", value: value as number };
  const node = data(value);
  const isMixed = node.kind === "list" && new Set((value as unknown[]).map((item) => typeof item)).size > 1;
  return isMixed ? listOf(node.items.map(dyn)) : node;
}

function isCondition(subject: Term): boolean {
  if (subject.op === "loop") return subject.macro !== "map";
  if (subject.op === "call")
    return ["==", "<", "<=", ">", ">=", "in", "matches", "contains", "startsWith", "endsWith"].includes(subject.name);
  return subject.op === "and" || subject.op === "or" || subject.op === "not" || subject.op === "is";
}
