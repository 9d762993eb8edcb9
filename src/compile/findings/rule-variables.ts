import { snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { EMPTY_LIST, TRUE, call, choose, equal, list, loop, not, operator, root } from "../../terms/build.ts";
import { identifierFrom, nameOf } from "../../terms/names.ts";
import type { Plan } from "../../terms/plan.ts";
import { term, type Term } from "../../terms/term.ts";
import { OBJECTS, forEachSide, ofThisSide, variable, type Variables } from "../emit/variables.ts";
import { KNOWN } from "../finding.ts";
import { Lowering } from "../lower/lower.ts";
import { Scope } from "../lower/scope.ts";
import { sharedTerms, type Naming } from "../lower/share.ts";
import { optimise } from "../optimise/arrange.ts";
import type { PlannedRule } from "../plan/planned-rule.ts";
import { proofOf } from "../shape/proof.ts";
import type { Found } from "./collect.ts";

/** Findings in lists within lists, one level for each loop. It is `[]` if there are none. */
interface Tree {
  readonly term: Term;
  readonly depth: number;
  /** How many findings it can hold. */
  readonly most: number;
}

export function treeOf(plan: Plan): Tree {
  switch (plan.step) {
    case "report":
      return { term: list([plan.finding]), depth: 1, most: 1 };
    case "all": {
      const trees = plan.plans.map(treeOf);
      const lists = trees.map((tree) => (tree.depth > 1 ? call("dyn", tree.term) : tree.term));
      return {
        term: lists.reduce((left, right) => operator(left, "+", right), EMPTY_LIST),
        depth: Math.max(1, ...trees.map(({ depth }) => depth)),
        most: trees.reduce((sum, { most }) => sum + most, 0),
      };
    }
    case "when": {
      const inner = treeOf(plan.plan);
      return { ...inner, term: choose(plan.condition, inner.term, EMPTY_LIST) };
    }
    case "each": {
      const [condition, body] = plan.plan.step === "when" ? [plan.plan.condition, plan.plan.plan] : [TRUE, plan.plan];
      const over = (value: Term): Term => loop("map", plan.source, plan.variable, condition, value);
      if (body.step === "report") return { term: over(body.finding), depth: 1, most: Infinity };
      const inner = treeOf(body);
      const lists = over(inner.term);
      const found = term({ op: "variable", name: "f", source: lists, nesting: 0 });
      const filled = loop("map", lists, found, not(equal(found, EMPTY_LIST)), found);
      return { term: filled, depth: inner.depth + 1, most: Infinity };
    }
  }
}

const AS_VARIABLE: Naming = { aim: "size", declaration: { steps: 60, text: 90 }, use: { steps: 3, text: 26 } };
const SUBJECT = snippet`subject`;

/**
 * Declares a variable for each rule, after one for each value that several of them need. Each holds a list with a
 * result for the new object and, in an update, one for the old.
 */
export function declareRules(
  variables: Variables,
  planned: readonly Pick<PlannedRule, "rule" | "findings">[],
  { isAsWritten = false, lowering = new Lowering("size") } = {},
): Found[] {
  const bySide = new Map<Term, Node>([[root("isOld"), snippet`side == 1`]]);
  const proof = proofOf([], []);
  const scopeWith = (object: Node): Scope =>
    Scope.of(new Map([...bySide, [root("object"), object], [root("options"), variable(KNOWN.options)]]), proof);
  const forBoth = (subject: Term): Node => {
    lowering.named.clear();
    const plain = lowering.lower(subject, scopeWith(SUBJECT));
    return [...lowering.named].some((named) => bySide.has(named))
      ? forEachSide(lowering.lower(subject, scopeWith(ofThisSide(OBJECTS))))
      : snippet`${OBJECTS}.map(subject, ${plain})`;
  };
  const trees = planned.map(({ findings }) => treeOf(isAsWritten ? findings : optimise(findings)));
  const names = planned.map(({ rule }) => variables.reserve(identifierFrom(rule.id)));
  const whole = term(
    { op: "list" },
    trees.map((tree) => tree.term),
  );
  for (const { subject } of isAsWritten ? [] : sharedTerms(whole, scopeWith(SUBJECT), AS_VARIABLE))
    bySide.set(subject, ofThisSide(variables.add(nameOf(subject), forBoth(subject))));
  return trees.map(({ term: tree, depth, most }, index) => ({
    node: variables.addReserved(names[index] ?? "", forBoth(tree)),
    depth,
    most,
  }));
}
