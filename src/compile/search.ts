import { chain, snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import { root } from "../terms/build.ts";
import { nameOf } from "../terms/names.ts";
import type { Term } from "../terms/term.ts";
import { Budget, VARIABLE_BUDGET } from "./budget.ts";
import { costOf } from "./cost/cost-of.ts";
import { inTotals } from "./cost/extent.ts";
import { Polynomial } from "./cost/polynomial.ts";
import { VALUES, extentOfCost, isWithin, partsOf, textOfParts, unitsIn, type Bound } from "./cost/totals.ts";
import { Lowering } from "./lower/lower.ts";
import { Scope } from "./lower/scope.ts";
import { sharedTerms } from "./lower/share.ts";
import { OPTIONS_VARIABLE } from "./options.ts";
import { ESSENTIAL, ORDINARY, Pricing, type Piece } from "./pricing.ts";
import { SMALL_VARIABLE } from "./size-guard.ts";
import { OBJECTS, SIDE, forEachSide, ofThisSide, variable, type Variables } from "./variables.ts";
import { WALK_COST, type Walker } from "./walker/index.ts";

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
  /** Within these, everything runs unpriced. */
  readonly limits: readonly { bound: Bound; limit: number }[];
  /** The parts of the objects whose size counts. */
  readonly parts: readonly Node[];
}

const ROOTS = new Map<Term, Node>([
  [root("object"), ofThisSide(OBJECTS)],
  [root("options"), variable(OPTIONS_VARIABLE)],
  [root("isOld"), snippet`${SIDE} == 1`],
]);
export const SEARCH_SCOPE = Scope.of(ROOTS);

/** Declares the variables that find faults, each under a guard that is derived from what it can cost. */
export function declareSearch(
  variables: Variables,
  groups: readonly Group[],
  walkers: readonly Walker[],
  amount: number,
): Search {
  const nodes = new Map(ROOTS);
  const lowerPiece = (subject: Term, withoutPaths = false): Piece => {
    const lowering = new Lowering({ withoutPaths, isTerse: true });
    const node = lowering.lower(subject, Scope.of(nodes));
    return {
      node,
      cost: costOf(node, lowering.origins).plus(50),
      needs: [...lowering.named].filter((named) => shared.has(named)),
    };
  };
  const shared = new Map<Term, Piece>();
  for (const subject of sharedTerms(
    groups.map(({ faults }) => faults),
    SEARCH_SCOPE,
  ).terms) {
    const piece = lowerPiece(subject);
    shared.set(subject, piece);
    nodes.set(subject, ofThisSide(variables.add(nameOf(subject), forEachSide(piece.node))));
  }
  const work = groups.map((group) => ({ ...group, ...lowerPiece(group.faults) }));

  const extents = [...shared.values(), ...work].map(({ cost }) => extentOfCost(cost));
  const walkBounds = walkers.map(() => Polynomial.of(WALK_COST.perValue, VALUES));
  const bounds = [
    {
      bound: [...extents.map((extent) => inTotals(extent)), ...walkBounds].reduce(
        (a, b) => a.max(b),
        new Polynomial<typeof VALUES>(),
      ),
      limit: VARIABLE_BUDGET,
    },
    { bound: Polynomial.sum([inTotals(Polynomial.sum(extents)), ...walkBounds]), limit: amount },
  ];
  const parts = partsOf(
    extents,
    walkers.flatMap(({ fields }) => fields),
    ["object", "oldObject"],
  );
  const text = variables.add("objectText", textOfParts(parts));
  const small = variables.add(SMALL_VARIABLE, isWithin(bounds, text));
  const budget = new Budget(
    variables,
    text,
    [...new Set([...unitsIn(...bounds.map(({ bound }) => bound)), VALUES.key, "items" as const])],
    amount,
  );
  const pricing = new Pricing(variables, budget, shared, (subject) => lowerPiece(subject, true));

  const granted: Node[] = [];
  const guarded = (name: string, faults: Node, isGranted: Node): Node => {
    granted.push(isGranted);
    return ofThisSide(variables.add(name, snippet`${small} || ${isGranted} ? ${forEachSide(faults)} : ['', '']`));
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
    };
  });
  const sources = work.map((group) =>
    guarded(group.name, group.node, pricing.grant(group, group.isEssential ? ESSENTIAL : ORDINARY)),
  );
  return {
    sources: [...walks.map(({ source }) => source), ...sources],
    hint: hintOf(walks.map(({ hint }) => hint)),
    isComplete: snippet`${small} || ${chain(
      "&&",
      granted.filter(({ kind }) => kind !== "literal"),
    )}`,
    limits: bounds,
    parts,
  };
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
