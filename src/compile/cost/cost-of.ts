import { childrenOf } from "../../cel/snippet.ts";
import type { Call, Node } from "../../cel/tree.ts";
import { arg, type Term } from "../../terms/term.ts";
import { Polynomial } from "./polynomial.ts";
import { countOf, fixedCost, indicator, overRounds, textIn, type Cost } from "./sizes.ts";

// The server's prices, rounded up.
const NEW_LIST = 10;
const NEW_MAP = 30;
const ROUND: Readonly<Record<string, number>> = { all: 3, exists: 4, exists_one: 4, map: 13, filter: 14 };
const PER_CHARACTER = 0.1;

/**
 * The most that lowered CEL can cost, as a polynomial in sizes. The messages of findings are left out: the bound is for
 * objects with few faults or none.
 */
export function costOf(node: Node, origins: ReadonlyMap<Node, Term>, unknownSize?: Cost): Cost {
  const origin = origins.get(node);
  if (origin?.op === "mark" && origin.mark === "message") return fixedCost(0);
  if (origin?.op === "mark" && origin.mark === "path") return fixedCost(costOfPath(origin));
  // Nothing is known of the values within hand-written CEL, except that they come from what was spliced in.
  const ambient =
    origin?.op === "cel" ? Polynomial.sum(origin.args.map(textIn)).plus(100) : origin ? undefined : unknownSize;
  const inner = (child: Node): Cost => costOf(child, origins, ambient);
  if (node.kind === "conditional") {
    const [test, then, otherwise] = [inner(node.condition), inner(node.then), inner(node.otherwise)];
    const isBound = origin?.op === "choose" && origin.purpose === "bound";
    return test.plus(isBound ? then.times(indicator(arg(origin, 0))).plus(otherwise) : then.max(otherwise));
  }
  if (node.kind === "call" && node.target !== undefined && node.name in ROUND) {
    const round = Polynomial.sum(node.args.slice(1).map(inner)).plus(ROUND[node.name] ?? 0);
    const rounds = node.target.kind === "list" ? fixedCost(node.target.items.length) : (ambient ?? fixedCost(1));
    return inner(node.target)
      .plus(2)
      .plus(origin?.op === "loop" ? overRounds(origin, round) : round.times(rounds));
  }
  const own =
    origin?.op === "call"
      ? costOfCall(origin)
      : ambient && node.kind === "call"
        ? costOfUnknownCall(node, ambient)
        : fixedCost(costOfStep(node));
  return Polynomial.sum([own, ...childrenOf(node).map(inner)]);
}

/** A name is nearly always there, but the position of an item that has none is searched for in a short list. */
function costOfPath(path: Term): number {
  const searches = (part: Term): number =>
    part.op === "choose" && part.purpose === "bound"
      ? 1
      : part.op === "fieldOr"
        ? 0
        : part.args.reduce((sum, inner) => sum + searches(inner), 0);
  return 25 + 25 * (arg(path, 0).args[1]?.args.length ?? 0) + 450 * searches(path);
}

function costOfStep(node: Node): number {
  const isLiteral = (inner: Node): boolean =>
    inner.kind === "literal" || ((inner.kind === "list" || inner.kind === "map") && childrenOf(inner).every(isLiteral));
  if (isLiteral(node)) return 0;
  if (node.kind === "list" || node.kind === "map") return node.kind === "list" ? NEW_LIST : NEW_MAP;
  if (node.kind === "binary") return node.operator === "&&" || node.operator === "||" ? 0 : 1;
  if (node.kind === "call") return node.name === "orValue" || node.name === "has" ? 0 : 1;
  const isOfResult =
    (node.kind === "index" || node.kind === "select") && !["identifier", "select", "index"].includes(node.operand.kind);
  return isOfResult ? 2 : 1;
}

const traversal = (length: Cost, times = 1): Cost => length.times(PER_CHARACTER * times).plus(1);
const rounded = (cost: Cost): Cost => (cost.constant === undefined ? cost : fixedCost(Math.ceil(cost.constant - 1)));
const regexFactor = (pattern: string): number => Math.ceil([...pattern].length / 4);

function costOfCall(call: Term & { op: "call" }): Cost {
  const [first, second = first] = [arg(call, 0), call.args[1]];
  switch (call.name) {
    case "matches":
    case "find":
    case "findAll":
      return traversal(textIn(first).plus(1), 1).times(
        regexFactor(second.op === "constant" ? (second.value as string) : ""),
      );
    case "contains":
      return traversal(textIn(first)).times(rounded(traversal(textIn(second))));
    case "startsWith":
    case "endsWith":
      return traversal(textIn(first).max(textIn(second)));
    case "trim":
    case "lowerAscii":
    case "substring":
    case "quantity":
    case "isQuantity":
      return traversal(textIn(first));
    case "split":
    case "replace":
      return traversal(textIn(first), 2);
    case "join":
      return traversal(textIn(call), 2);
    case "format":
      return traversal(textIn(first));
    case "indexOf":
    case "lastIndexOf":
      // Objects also hold numbers, which cost 1 each and may take three characters.
      return traversal(textIn(first), second.op === "variable" && first.op === "read" ? 3.4 : 1);
    case "sum":
    case "max":
      return countOf(first).plus(1);
    case "==":
      return costOfEquality(first, second);
    case "+":
      return isText(call)
        ? traversal(Polynomial.sum(call.args.map(textIn)), call.args.length - 1).plus(call.args.length)
        : fixedCost(call.args.length);
    default:
      return fixedCost(1);
  }
}

/** The server charges by the shorter side, so either is a bound: the one that depends on more loops is the tighter. */
function costOfEquality(left: Term, right: Term): Cost {
  const literal = [left, right].find((side) => side.op === "constant");
  if (literal?.op === "constant")
    return fixedCost(typeof literal.value === "string" ? Math.ceil(literal.value.length * PER_CHARACTER) : 1);
  const newest = ({ free }: Term): number =>
    Math.max(-1, ...[...free].filter(({ op }) => op === "variable").map(({ id }) => id));
  return traversal(textIn(newest(left) >= newest(right) ? left : right));
}

function isText(subject: Term): boolean {
  if (subject.op === "constant") return typeof subject.value === "string";
  if (subject.op === "read") return subject.type === "string";
  if (subject.op === "choose") return subject.args.slice(1).some(isText);
  if (subject.op !== "call") return subject.op === "variable";
  return subject.name === "+"
    ? subject.args.some(isText)
    : ["format", "find", "trim", "lowerAscii", "replace", "join", "substring"].includes(subject.name);
}

function costOfUnknownCall({ name, args: [pattern] }: Call, size: Cost): Cost {
  const isRegex = ["matches", "find", "findAll"].includes(name);
  if (isRegex && pattern?.kind === "literal" && pattern.type === "string")
    return traversal(size).times(regexFactor(pattern.value));
  return isRegex || name === "contains" || name === "intersects" ? traversal(size).times(size) : traversal(size, 2);
}
