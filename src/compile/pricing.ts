import { chain, data, snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import type { Term } from "../terms/term.ts";
import type { Budget } from "./budget.ts";
import { inTotals, isCondition, type Extent } from "./cost/extent.ts";
import { forecastOf } from "./cost/forecast.ts";
import { Polynomial, type Monomial } from "./cost/polynomial.ts";
import type { Cost, Size } from "./cost/sizes.ts";
import { extentOfCost, formula, typical, type Bound } from "./cost/totals.ts";
import { forEachSide, type Variables } from "./variables.ts";

/** Some lowered work, for one side. */
export interface Piece {
  readonly node: Node;
  readonly cost: Cost;
  /** The shared terms that it reads. */
  readonly needs: readonly Term[];
}

/**
 * How closely a price is worked out. The parts of a cost that its totals would put above `least`, in an object of
 * `text` characters, are forecast from the real sizes. A forecast takes room in the policy, so there are at `most` so many.
 */
export interface Care {
  readonly text: number;
  readonly least: number;
  readonly most: number;
}

export const ESSENTIAL: Care = { text: 350_000, least: 60_000, most: 12 };
export const ORDINARY: Care = { text: 40_000, least: 100_000, most: 10 };

const NEGLIGIBLE_COST = 2000;
/** A forecast has a price too, which may need a forecast. The last one goes by totals. */
const MOST_FORECASTS_IN_A_ROW = 2;

/** Asks the budget for pieces of work, at prices that a policy can work out. */
export class Pricing {
  private readonly grants = new Map<Term, Node>();
  private readonly conditions = new Map<Term, Node>();

  constructor(
    private readonly variables: Variables,
    private readonly budget: Budget,
    private readonly shared: ReadonlyMap<Term, Piece>,
    /** Lowers a term that only counts. */
    private readonly lowerCount: (subject: Term) => Piece,
  ) {}

  /** True if the piece, and all that it needs, is granted. */
  grant({ cost, needs }: Piece, care: Care, depth = 0): Node {
    const implied = needs.flatMap((subject) => this.shared.get(subject)?.needs ?? []);
    const needed = needs
      .filter((subject) => !implied.includes(subject))
      .map((subject) => this.grantShared(subject, care));
    const open = (nodes: readonly Node[]): Node[] => [...new Set(nodes)].filter(({ kind }) => kind !== "literal");
    if ((cost.constant ?? Infinity) <= NEGLIGIBLE_COST) return chain("&&", open(needed));
    const dearest = depth < MOST_FORECASTS_IN_A_ROW ? dearestParts(cost, care) : [];
    const rest = this.inTotals(extentOfCost(new Polynomial(cost.monomials.filter((part) => !dearest.includes(part)))));
    if (dearest.length === 0) return this.budget.grant(rest, open(needed));
    const forecast = this.lowerCount(
      forecastOf(
        dearest.map(({ coefficient, factors }) => ({ coefficient, factors: factors.map(({ exact }) => exact) })),
      ),
    );
    const canForecast = this.grant(
      { ...forecast, needs: [...new Set([...needs, ...forecast.needs])] },
      { ...care, least: 4 * care.least },
      depth + 1,
    );
    return this.budget.grant(snippet`${rest} + ${forEachSide(forecast.node)}.sum()`, open([canForecast]));
  }

  private grantShared(subject: Term, care: Care): Node {
    const piece = this.shared.get(subject);
    const isGranted = this.grants.get(subject) ?? (piece ? this.grant(piece, care) : data(true));
    this.grants.set(subject, isGranted);
    return isGranted;
  }

  private inTotals(extent: Extent): Node {
    const conditions = new Map(
      extent.monomials.flatMap(({ factors }) => factors.filter(isCondition).map(({ unit, base }) => [unit, base])),
    );
    return formula(inTotals(extent, "kept"), ({ key }) => {
      const condition = conditions.get(key);
      return condition ? this.holding(condition) : this.budget.total(key);
    });
  }

  /** 1.0 if a search of the object's text finds something, and otherwise 0.0. */
  private holding(condition: Term): Node {
    const node =
      this.conditions.get(condition) ??
      this.variables.add(
        "isFound",
        snippet`!(${this.budget.isCountable}) || true in ${forEachSide(this.lowerCount(condition).node)} ? 1.0 : 0.0`,
      );
    this.conditions.set(condition, node);
    return node;
  }
}

const totals = new WeakMap<Extent, Bound>();

function totalsOf({ extent }: Size): Bound {
  const bound = totals.get(extent) ?? inTotals(extent);
  totals.set(extent, bound);
  return bound;
}

function dearestParts(cost: Cost, { text, least, most }: Care): Monomial<Size>[] {
  return cost.monomials
    .filter(({ factors }) => factors.length > 0 && factors.every(({ exact }) => !exact.needsGuard))
    .map((part) => ({
      part,
      price: part.factors.reduce(
        (price, size) => price * totalsOf(size).evaluate(({ key }) => text * typical(key)),
        part.coefficient,
      ),
    }))
    .filter(({ price }) => price >= least)
    .sort((a, b) => b.price - a.price)
    .slice(0, most)
    .map(({ part }) => part);
}
