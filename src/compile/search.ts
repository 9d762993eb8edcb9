import { chain, data, listOf, snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import { root } from "../terms/build.ts";
import { nameOf } from "../terms/names.ts";
import type { Term } from "../terms/term.ts";
import { Budget, VARIABLE_BUDGET } from "./budget.ts";
import { costOf } from "./cost/cost-of.ts";
import { inTotals, isCondition, type Extent } from "./cost/extent.ts";
import { Polynomial } from "./cost/polynomial.ts";
import { indicator, type Cost, type Size } from "./cost/sizes.ts";
import {
  VALUES,
  boundOf,
  extentOfCost,
  formula,
  isWithin,
  longestText,
  partsOf,
  typical,
  unitsIn,
  type Bound,
} from "./cost/totals.ts";
import { Lowering } from "./lower/lower.ts";
import { Scope } from "./lower/scope.ts";
import { sharedTerms } from "./lower/share.ts";
import { OPTIONS_VARIABLE } from "./options.ts";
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
  /** Implies `isComplete`, and needs no variables. */
  readonly isSmall: Node;
  /** About how many characters a typical object can have and still be small. */
  readonly smallText: number;
}

const ROOTS = new Map<Term, Node>([
  [root("object"), ofThisSide(OBJECTS)],
  [root("options"), variable(OPTIONS_VARIABLE)],
  [root("isOld"), snippet`${SIDE} == 1`],
]);
export const SEARCH_SCOPE = Scope.of(ROOTS);

/** The sizes that matter most are worked out exactly; each takes some room in the policy. */
const MOST_MEASURES = 20;
const NEGLIGIBLE_COST = 2000;
const MEASURE_BUDGET = 250_000;
/** The size of object at which sizes are ranked. */
const LARGE_TEXT = 300_000;
export const atLargeSize = (bound: Bound): number => bound.evaluate(({ key }) => LARGE_TEXT * typical(key));

interface Piece {
  readonly node: Node;
  readonly cost: Cost;
  /** The shared terms that it reads. */
  readonly needs: readonly Term[];
}

/** Declares the variables that find faults, each under a guard that is derived from what it can cost. */
export function declareSearch(
  variables: Variables,
  groups: readonly Group[],
  walkers: readonly Walker[],
  amount: number,
  plain = false,
): Search {
  const nodes = new Map(ROOTS);
  const lowerPiece = (subject: Term, withoutPaths = false): Piece => {
    const lowering = new Lowering({ plain, withoutPaths });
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
      bound: [...extents.map(inTotals), ...walkBounds].reduce((a, b) => a.max(b), new Polynomial<typeof VALUES>()),
      limit: VARIABLE_BUDGET,
    },
    { bound: Polynomial.sum([inTotals(Polynomial.sum(extents)), ...walkBounds]), limit: amount },
  ];
  const parts = partsOf(
    extents,
    walkers.flatMap(({ fields }) => fields),
    ["object", "oldObject"],
  );
  const isSmall = isWithin(bounds, parts);
  const small = variables.add(SMALL_VARIABLE, isSmall);
  const budget = new Budget(
    variables,
    listOf(parts),
    [...new Set([...unitsIn(...bounds.map(({ bound }) => bound)), VALUES.key, "items" as const])],
    amount,
  );
  const pricing = new Pricing(
    variables,
    budget,
    shared,
    lowerPiece,
    measuredSizes([...work, ...[...shared.values()].map((piece) => ({ ...piece, isEssential: true }))]),
  );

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
  const sources = work.map((group) => guarded(group.name, group.node, pricing.grant(group)));
  return {
    sources: [...walks.map(({ source }) => source), ...sources],
    hint: hintOf(walks.map(({ hint }) => hint)),
    isComplete: snippet`${small} || ${chain(
      "&&",
      granted.filter(({ kind }) => kind !== "literal"),
    )}`,
    isSmall,
    smallText: longestText(bounds, typical),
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

/** The sizes whose extents would add the most to the prices of a large object. */
function measuredSizes(work: readonly { cost: Cost; isEssential: boolean }[]): Set<string> {
  const scores = new Map<string, number>();
  for (const { cost, isEssential } of work) {
    for (const { coefficient, factors } of cost.monomials) {
      const price = atLargeSize(boundOf(Polynomial.of(coefficient, ...factors)));
      const score = Math.min(price, VARIABLE_BUDGET) * (isEssential ? 100 : 1);
      if (price < VARIABLE_BUDGET / 10) continue;
      for (const { key, exact } of factors) if (!exact.needsGuard) scores.set(key, (scores.get(key) ?? 0) + score);
    }
  }
  return new Set(
    [...scores]
      .sort((a, b) => b[1] - a[1])
      .slice(0, MOST_MEASURES)
      .map(([key]) => key),
  );
}

/** Turns costs into prices that a policy can work out, and declares the measures that they need. */
class Pricing {
  private readonly grants = new Map<Term, Node>();
  private readonly measures = new Map<Term, Node | undefined>();

  constructor(
    private readonly variables: Variables,
    private readonly budget: Budget,
    private readonly shared: ReadonlyMap<Term, Piece>,
    private readonly lowerPiece: (subject: Term, withoutPaths: boolean) => Piece,
    private readonly measured: ReadonlySet<string>,
  ) {}

  grant({ cost, needs }: Piece, limit?: number): Node {
    const implied = needs.flatMap((subject) => this.shared.get(subject)?.needs ?? []);
    const needed = needs.filter((subject) => !implied.includes(subject)).map((subject) => this.grantShared(subject));
    const open = [...new Set(needed)].filter((isGranted) => isGranted.kind !== "literal");
    return (cost.constant ?? Infinity) <= NEGLIGIBLE_COST
      ? chain("&&", open)
      : this.budget.grant(this.priceOf(cost), open, limit);
  }

  private grantShared(subject: Term): Node {
    const piece = this.shared.get(subject);
    const isGranted = this.grants.get(subject) ?? (piece ? this.grant(piece) : data(true));
    this.grants.set(subject, isGranted);
    return isGranted;
  }

  private priceOf(cost: Cost): Node {
    const byMeasures = new Map<string, { measures: { key: string; node: Node }[]; rest: Extent[] }>();
    for (const { coefficient, factors } of cost.monomials) {
      const nodes = factors.map((size) => this.measureOf(size));
      const measures = factors.flatMap(({ key }, index) => (nodes[index] ? [{ key, node: nodes[index] }] : []));
      const key = measures.map((measure) => measure.key).join();
      const entry = byMeasures.get(key) ?? { measures, rest: [] };
      entry.rest.push(extentOfCost(Polynomial.of(coefficient, ...factors.filter((_, index) => !nodes[index]))));
      byMeasures.set(key, entry);
    }
    const price = Polynomial.sum(
      [...byMeasures.values()].map(({ measures, rest }) =>
        this.counted(Polynomial.sum(rest)).times(Polynomial.of(1, ...measures)),
      ),
    );
    return formula(price, ({ node }) => node);
  }

  private counted(extent: Extent): Polynomial<{ key: string; node: Node }> {
    const conditions = new Map(
      extent.monomials.flatMap(({ factors }) => factors.filter(isCondition).map(({ unit, base }) => [unit, base])),
    );
    return inTotals(extent, "kept").substitute(({ key }) => {
      const condition = conditions.get(key);
      const holds = condition && indicator(condition).monomials[0]?.factors[0];
      const node = holds ? this.measureOf(holds, true) : this.budget.total(key);
      return node ? Polynomial.of(1, { key, node }) : Polynomial.of(1);
    });
  }

  /** A variable that holds the size, summed over both sides; or its extent, if working it out would cost too much. */
  private measureOf({ key, exact, extent }: Size, isWanted = this.measured.has(key)): Node | undefined {
    if (this.measures.has(exact) || exact.needsGuard) return this.measures.get(exact);
    const piece = isWanted ? this.lowerPiece(exact, true) : undefined;
    if (piece === undefined) return undefined;
    // A measure whose own price depends on it goes by the extent there.
    this.measures.set(exact, undefined);
    const name = `sizeOf${capitalized(nameOf(exact))}`;
    const isGranted = this.grant(piece, MEASURE_BUDGET);
    const sum = snippet`${forEachSide(snippet`double(${piece.node})`)}.sum()`;
    const value =
      isGranted.kind === "literal"
        ? sum
        : snippet`${isGranted} ? ${sum} : ${formula(this.counted(extent), ({ node }) => node)}`;
    const node = this.variables.add(name, value);
    this.measures.set(exact, node);
    return node;
  }
}

const capitalized = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1);
