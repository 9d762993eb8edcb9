import { binary, callOn, chain, data, identifier, listOf, negate, splice } from "../../cel/snippet.ts";
import type { BinaryOperator, Literal, Node } from "../../cel/tree.ts";
import { TRUE, ZERO, is, read } from "../../terms/build.ts";
import { nameOf } from "../../terms/names.ts";
import { operationOf } from "../../terms/operations.ts";
import type { Term, TermOf } from "../../terms/term.ts";
import { Access, equalsScalar } from "./access.ts";
import { bind } from "./bind.ts";
import { fewFields } from "./few-fields.ts";
import { flattened } from "./flatten.ts";
import type { Scope } from "./scope.ts";
import { baseOf, localNaming, sharedTerms, type Aim, type Shared } from "./share.ts";

/** Turns terms into CEL. */
export class Lowering {
  /** The node of each condition that a probe has marked. */
  readonly marks = new Map<Node, number>();
  /** The terms that were read by name. */
  readonly named = new Set<Term>();

  constructor(private readonly aim: Aim) {}

  lower(subject: Term, scope: Scope): Node {
    if (subject.op === "is" && scope.holds(subject.location, subject.type)) return data(true);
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
    return isApart ? [] : sharedTerms(subject, scope, localNaming(this.aim));
  }

  private naming(
    [first, ...rest]: readonly Term[],
    outer: Scope,
    isBoolean: boolean,
    body: (scope: Scope) => Node,
  ): Node {
    if (first === undefined) return body(outer);
    const node = this.lower(first, outer);
    if (node.kind === "literal" || node.kind === "identifier") return this.naming(rest, outer, isBoolean, body);
    const { name, scope } = outer.name(first, lastWord(nameOf(first)));
    const inner = this.naming(rest, scope, isBoolean, body);
    return bind(name, node, inner, { isBoolean, mayRepeat: this.marks.size === 0 });
  }

  private lowerForm(subject: Term, scope: Scope): Node {
    const lower = (part: Term): Node => this.lower(part, scope);
    const access = this.accessIn(scope);
    switch (subject.op) {
      case "constant":
        return constantNode(subject);
      case "root":
        // The server's type checker warns of fields that a CRD's schema lacks, but does not look behind dyn().
        if (subject.name === "stored") return dyn(identifier("oldObject"));
        return ["request", "namespaceObject", "params"].includes(subject.name)
          ? dyn(identifier(subject.name))
          : identifier(subject.name);
      case "field":
        return access.direct(subject);
      case "variable":
        throw new RangeError(`${nameOf(subject)} is used outside the loop that it belongs to`);
      case "is":
        return access.is(subject.location, subject.type);
      case "read":
        return access.read(subject.location, subject.type, lower(ZERO[subject.type]));
      case "fieldOr":
        return access.readOr(subject.location, lower(subject.fallback));
      case "typed":
        return lower(subject.operand);
      case "flat":
        return flattened(lower(subject.operand), subject.depth);
      case "not":
        return this.negated(lower(subject.operand));
      case "and":
      case "or":
        return lower(subject);
      case "choose": {
        const condition = lower(subject.condition);
        const then = this.lower(subject.ifTrue, scope.given(subject.condition, true));
        const otherwise = this.lower(subject.ifFalse, scope.given(subject.condition, false));
        if (this.isLiteral(condition)) return condition.value ? then : otherwise;
        return { kind: "conditional", condition, then, otherwise };
      }
      case "list":
        return listOf(
          subject.args.length > 1
            ? subject.args.map((part) => (isItemOfObject(part) ? lower(part) : asDyn(lower(part))))
            : subject.args.map(lower),
        );
      case "finding": {
        const texts = listOf([subject.rule, subject.path, subject.message].map(lower).map(asString));
        return subject.plain === ZERO.string ? texts : binary(texts, "+", listOf([lower(subject.plain)]));
      }
      case "item":
        return callOn(
          {
            kind: "index",
            operand: isTexts(subject.list) ? lower(subject.list) : asDyn(lower(subject.list)),
            index: lower(subject.index),
            optional: true,
          },
          "orValue",
          subject.fallback === ZERO.any ? dyn(lower(subject.fallback)) : lower(subject.fallback),
        );
      case "call":
        return this.lowerCall(subject, scope);
      case "loop":
        return this.lowerLoop(subject, scope);
      case "cel":
        return splice(subject.tree, subject.args.map(lower));
      case "mark": {
        const node = { ...lower(subject.operand) };
        this.marks.set(node, subject.mark);
        return node;
      }
    }
  }

  private isLiteral(node: Node): node is Literal {
    return node.kind === "literal" && !this.marks.has(node);
  }

  private accessIn(scope: Scope): Access {
    return new Access(scope, (part) => this.lower(part, scope), this.aim === "size");
  }

  private negated(node: Node): Node {
    return this.marks.has(node) ? { kind: "unary", operator: "!", operand: node } : negate(node);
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
      const operand = subject.args[first] ?? TRUE;
      const node =
        now.length === 0
          ? this.lower(operand, scope)
          : this.naming(
              now.map((use) => use.subject),
              scope,
              true,
              (inner) => this.lowerJunction(subject, run, later, inner),
            );
      if (!this.isLiteral(node)) operands.push(node);
      else if (node.value !== isAnd) return node;
      for (const position of run) scope = scope.given(subject.args[position] ?? TRUE, isAnd);
      rest = rest.slice(run.length);
    }
    return chain(isAnd ? "&&" : "||", operands);
  }

  private lowerCall(subject: TermOf<"call">, scope: Scope): Node {
    const { name, first: left } = subject;
    const [, right] = subject.args;
    const { written } = operationOf(name);
    const lowered = (part: Term): Node => this.lower(part, scope);
    // The values of format() are the one list that may mix types.
    if (written === "format") return callOn(lowered(left), name, listOf(subject.args.slice(1).map(lowered)));
    if (
      name === "==" &&
      left.op === "read" &&
      right?.op === "constant" &&
      right !== ZERO[left.type] &&
      !scope.nodeOf(left)
    ) {
      // Values of different types are just not equal, so this needs no test of the type.
      return equalsScalar(lowered(read(left.location, "any")), lowered(right), scope.typeAt(left.location));
    }
    const [first = data(null), ...rest] = subject.args.map(lowered);
    const [second = data(null)] = rest;
    if (written === "option")
      return callOn({ kind: "index", operand: first, index: second, optional: true }, "orValue", data([]));
    if (written === "index") return { kind: "index", operand: first, index: second };
    if (written === "function") return callOn(undefined, name, first, ...rest);
    if (written === "method")
      return callOn(first.kind === "list" && first.items.length === 0 ? dyn(first) : first, name, ...rest);
    // The server charges for a search of a typed list by its length, and of an untyped one as for one step.
    return binary(first, name as BinaryOperator, name === "in" && right?.op !== "constant" ? asDyn(second) : second);
  }

  private lowerLoop(subject: TermOf<"loop">, outer: Scope): Node {
    const { source, variable, condition, body } = subject;
    if (
      subject.macro !== "map" &&
      source.op === "read" &&
      !outer.nodeOf(source) &&
      outer.typeAt(source.location) === undefined &&
      source.location.op === "field"
    ) {
      // Testing for the list takes fewer steps than a loop over none.
      const isThere = is(source.location, source.type);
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
      source.op === "read" && source.type !== "any" ? outer.knowing(source.location, source.type) : outer
    ).name(variable, lastWord(nameOf(variable)));
    const tests = [this.lower(condition, scope)].filter((test) => !this.isLiteral(test) || !test.value);
    const value = this.lower(body, scope.given(condition, true));
    if (subject.macro !== "map" || value !== name) return callOn(range, subject.macro, name, ...tests, value);
    return tests.length > 0
      ? callOn(range, "filter", name, ...tests)
      : source.op === "read" && source.type === "map"
        ? callOn(range, "map", name, name)
        : range;
  }
}

/** The last operand that needs a value which is named at `first`, or within the reach of such a name. */
function endOfUses(shared: readonly Shared[], first: number, last = first): number {
  const end = Math.max(last, ...shared.filter((use) => use.first >= first && use.first <= last).map((use) => use.last));
  return end === last ? end : endOfUses(shared, first, end);
}

/** A guarded read mentions its starting point several times, so one that is computed gets a name. */
function repeatedBase(subject: TermOf<"is" | "read">, scope: Scope): Term[] {
  const base = baseOf(subject.location);
  const isComputed =
    base.op === "choose" ||
    (base.op === "read" && scope.typeAt(base.location) !== base.type) ||
    base.op === "item" ||
    (base.op === "call" && baseOf(base.first).op === "item");
  const isRepeated = base !== subject.location || subject.op === "read";
  return isComputed && isRepeated && !base.needsGuard && !scope.nodeOf(base) ? [base] : [];
}

/** A local name is written often, and its loop says the rest. */
const lastWord = (name: string): string =>
  name.length <= 10 ? name : (/[A-Z][a-z]{2,}$/.exec(name)?.[0].toLowerCase() ?? name);

/** The checker knows such a variable as dyn. */
const isItemOfObject = (part: Term): boolean => part.op === "variable" && part.source.op === "read";

const isTexts = (list: Term): boolean => list.op === "call" && (list.name === "split" || list.name === "findAll");

const dyn = (node: Node): Node => callOn(undefined, "dyn", node);

/** Wraps a node in dyn() unless it plainly has that type. */
function asDyn(node: Node): Node {
  const isField = (inner: Node): boolean =>
    inner.kind === "select"
      ? inner.operand.kind !== "identifier" || inner.operand.name !== "variables"
      : inner.kind === "conditional" && isField(inner.then);
  return isField(node) || (node.kind === "call" && node.name === "dyn") ? node : dyn(node);
}

/** The items of a list literal must have one type. */
function asString(node: Node): Node {
  const isString = (inner: Node): boolean =>
    inner.kind === "conditional"
      ? isString(inner.then) && isString(inner.otherwise)
      : inner.kind === "literal"
        ? inner.type === "string"
        : inner.kind === "call" && ["format", "string"].includes(inner.name);
  return isString(node) ? node : callOn(undefined, "string", node);
}

function constantNode({ value, isDouble }: TermOf<"constant">): Node {
  if (isDouble) return { kind: "literal", type: "double", value: value as number };
  const node = data(value);
  const isMixed = node.kind === "list" && new Set((value as unknown[]).map((item) => typeof item)).size > 1;
  return isMixed ? listOf(node.items.map(dyn)) : node;
}

function isCondition(subject: Term): boolean {
  if (subject.op === "loop") return subject.macro !== "map";
  if (subject.op === "call") return operationOf(subject.name).isCondition === true;
  return subject.op === "and" || subject.op === "or" || subject.op === "not" || subject.op === "is";
}
