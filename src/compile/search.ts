import { chain, snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import { EMPTY_LIST, root } from "../terms/build.ts";
import { nameOf } from "../terms/names.ts";
import { subterms } from "../terms/rewrite.ts";
import { arg, term, type Term } from "../terms/term.ts";
import { Budget, POLICY_BUDGET } from "./budget.ts";
import { costOf } from "./cost/cost-of.ts";
import { inTotals } from "./cost/extent.ts";
import { Polynomial } from "./cost/polynomial.ts";
import {
  VALUES,
  VARIABLE_BUDGET,
  extentOfCost,
  isWithin,
  partsOf,
  textOfParts,
  unitsIn,
  type Bound,
} from "./cost/totals.ts";
import { COST_OF_ALIAS, withAliases } from "./lower/alias.ts";
import { Lowering } from "./lower/lower.ts";
import { Scope } from "./lower/scope.ts";
import { sharedTerms, type Naming } from "./lower/share.ts";
import { ESSENTIAL, ORDINARY, Pricing, type Piece } from "./pricing.ts";
import { OBJECTS, SIDE, forEachSide, ofThisSide, variable, type Variables } from "./variables.ts";
import { WALK_COST, type Walker } from "./walker/index.ts";
import { KNOWN } from "./variable-names.ts";

/** Some rules that are evaluated, or skipped, as one. */
export interface Group {
  readonly name: string;
  /** The lines of their faults. */
  readonly faults: Term;
  readonly isEssential: boolean;
}

/** The search for faults, as variables of a policy. */
export interface Search {
  /** Each gives the lines of faults for one side. */
  readonly sources: readonly Node[];
  readonly hint?: (parts: Node) => Node;
  /** Nothing was skipped for the size of the object. */
  readonly isComplete: Node;
  /** The same, by the prices alone. */
  readonly isGranted: Node;
  /** While this is within one variable's budget, everything runs unpriced. */
  readonly bound: Bound;
  /** Together, the most that it cost to work out the prices. */
  readonly overhead: readonly Node[];
  /** The parts of the objects whose size counts. */
  readonly parts: readonly Node[];
}

const OBJECT = ofThisSide(OBJECTS);
const ROOTS = new Map<Term, Node>([
  [root("object"), OBJECT],
  [root("options"), variable(KNOWN.options)],
  [root("isOld"), snippet`${SIDE} == 1`],
]);
const AS_VARIABLE: Naming = { aim: "size", declaration: { steps: 60, text: 140 }, use: { steps: 3, text: 16 } };
export const SEARCH_SCOPE = Scope.of(ROOTS);

/** Declares the variables that find faults, each under a guard that is derived from what it can cost. */
export function declareSearch(variables: Variables, groups: readonly Group[], walkers: readonly Walker[]): Search {
  const nodes = new Map(ROOTS);
  const reads = new Map([[OBJECT, "subject"]]);
  const lowerPiece = (subject: Term, known?: ReadonlyMap<Term, Node>): Piece => {
    const lowering = new Lowering({ withoutPaths: known !== undefined, isTerse: true });
    const node = lowering.lower(subject, Scope.of(new Map([...nodes, ...(known ?? [])])));
    const aliased = withAliases(node, reads);
    return {
      node: aliased.node,
      cost: costOf(node, lowering.origins).plus(50 + COST_OF_ALIAS * aliased.count),
      needs: [...lowering.named].filter((named) => shared.has(named)),
    };
  };
  const shared = new Map<Term, Piece>();
  for (const { subject } of sharedTerms(
    term(
      { op: "list" },
      groups.map(({ faults }) => faults),
    ),
    SEARCH_SCOPE,
    AS_VARIABLE,
  )) {
    const piece = lowerPiece(subject);
    shared.set(subject, piece);
    const read = ofThisSide(variables.add(nameOf(subject), forEachSide(piece.node)));
    nodes.set(subject, read);
    reads.set(read, nameOf(subject));
  }
  const work = groups.map((group) => ({ ...lowerPiece(group.faults), ...group, reports: true as const }));

  const extents = [...shared.values(), ...work].map(({ cost }) => extentOfCost(cost));
  const walkBounds = walkers.map(() => Polynomial.of(WALK_COST.perValue, VALUES));
  const whole = Polynomial.sum([inTotals(Polynomial.sum(extents)), ...walkBounds]);
  const bound = [...extents.map((extent) => inTotals(extent)), ...walkBounds].reduce(
    (a, b) => a.max(b),
    whole.times(VARIABLE_BUDGET / POLICY_BUDGET),
  );
  const parts = partsOf(
    extents,
    walkers.flatMap(({ fields }) => fields),
    ["object", "oldObject"],
  );
  const text = variables.add("objectText", textOfParts(parts));
  const small = variables.addKnown("isSmall", isWithin(bound, text));
  const budget = new Budget(variables, text, unitsIn(bound));
  const pricing = new Pricing(variables, budget, {
    shared,
    rare: rareSearchesIn(groups),
    lowerCount: (subject, known = new Map()) => lowerPiece(subject, known),
  });

  const granted: Node[] = [];
  const guarded = (name: string, faults: Node, isGranted: Node): Node => {
    granted.push(isGranted);
    return ofThisSide(
      variables.add(
        name,
        isGranted.kind === "literal"
          ? forEachSide(faults)
          : snippet`${small} || ${isGranted} ? ${forEachSide(faults)} : ['', '']`,
      ),
    );
  };
  const walks = walkers.map((walker) => {
    const { parts: walkParts, describe, hint, costOfSplitting } = walker.declare(variables);
    const isSplit = budget.grant(
      costOfSplitting(budget.total("values"), budget.total("text")),
      [budget.isCountable],
      2 * VARIABLE_BUDGET,
    );
    const lines = walkParts.map(({ faults, cost }) => guarded("shapeFaults", faults, budget.grant(cost, [isSplit])));
    return {
      source: ofThisSide(variables.add("describedShapeFaults", forEachSide(describe(chain("+", lines))))),
      hint,
      isSplit,
    };
  });
  const sources = work.map((group) =>
    guarded(group.name, group.node, pricing.grant(group, group.isEssential ? ESSENTIAL : ORDINARY, group.name)),
  );
  const isGranted = budget.allOfQuickly(granted);
  return {
    sources: [...walks.map(({ source }) => source), ...sources],
    hint: hintOf(walks.map(({ hint }) => hint)),
    isComplete: snippet`${small} || ${isGranted}`,
    isGranted,
    bound,
    overhead: budget.spentOn([...pricing.grantsOfOverhead, ...walks.map(({ isSplit }) => isSplit)]),
    parts,
  };
}

/** The conditions of `onlyIf`. */
function rareSearchesIn(groups: readonly Group[]): Set<Term> {
  const lists = [...subterms(...groups.map(({ faults }) => faults))].filter(
    (subject) => subject.op === "choose" && subject.purpose === "bound" && arg(subject, 2) === EMPTY_LIST,
  );
  return new Set(lists.map((list) => arg(list, 0)));
}

function hintOf(hints: readonly (((parts: Node) => Node) | undefined)[]): Search["hint"] {
  const given = hints.filter((hint) => hint !== undefined);
  return given.length === 0
    ? undefined
    : (parts) =>
        chain(
          "+",
          given.map((hint) => hint(parts)),
        );
}
