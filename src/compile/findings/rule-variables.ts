import { snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { EMPTY_LIST, TRUE, call, choose, equal, list, loop, not, operator, root } from "../../terms/build.ts";
import { identifierFrom, nameOf } from "../../terms/names.ts";
import { all, when, type Plan } from "../../terms/plan.ts";
import { term, type Term } from "../../terms/term.ts";
import { OBJECTS, forEachSide, ofThisSide, variable, type Variables } from "../emit/variables.ts";
import { KNOWN } from "../finding.ts";
import { Lowering } from "../lower/lower.ts";
import { Scope } from "../lower/scope.ts";
import { sharedTerms, type Naming } from "../lower/share.ts";
import { Scales } from "../lower/weigh.ts";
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

const AS_VARIABLE: Naming = {
  aim: "size",
  isLazy: true,
  declaration: { steps: 60, text: 90 },
  use: { steps: 3, text: 26 },
};
/** The server takes quadratic time to compile one expression, so a longer rule is declared in parts. */
const LONGEST_PART = 8000;
const SUBJECT = snippet`subject`;

/**
 * Declares a variable for each rule, after one for each value that several of them need. Each holds a list with a
 * result for the new object and, in an update, one for the old.
 */
export function declareRules(
  variables: Variables,
  planned: readonly Pick<PlannedRule, "rule" | "findings">[],
  { isAsWritten = false, lowering = new Lowering("size") } = {},
): Found[][] {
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
  const sharedIn = (plans: readonly Plan[]): Term[] => {
    const whole = term(
      { op: "list" },
      plans.map((plan) => treeOf(plan).term),
    );
    return isAsWritten
      ? []
      : sharedTerms(whole, scopeWith(ofThisSide(OBJECTS)), AS_VARIABLE).map(({ subject }) => subject);
  };
  const named = new Set(sharedIn(planned.map(({ findings }) => findings)));
  const scales = new Scales(scopeWith(SUBJECT), named);
  const partsOf = (plan: Plan): Plan[] => {
    const whole = optimise(plan, named);
    return (scales.weigh(treeOf(whole).term).text > LONGEST_PART && halvesOf(plan)?.flatMap(partsOf)) || [whole];
  };
  const parts = planned.map(({ findings }) => (isAsWritten ? [findings] : partsOf(findings)));
  const names = planned.map(({ rule }) => variables.reserve(identifierFrom(rule.id)));
  for (const subject of sharedIn(parts.flat()))
    bySide.set(subject, ofThisSide(variables.add(nameOf(subject), forBoth(subject))));
  return names.map((name, index) =>
    (parts[index] ?? []).map(treeOf).map(({ term: tree, depth, most }, nth) => ({
      node: variables.addReserved(nth === 0 ? name : variables.reserve(name), forBoth(tree)),
      depth,
      most,
    })),
  );
}

function halvesOf(plan: Plan): Plan[] | undefined {
  if (plan.step === "when") return halvesOf(plan.plan)?.map((half) => when(plan.condition, half));
  if (plan.step !== "all" || plan.plans.length < 2) return undefined;
  const middle = plan.plans.length >> 1;
  return [all(plan.plans.slice(0, middle)), all(plan.plans.slice(middle))];
}
