import { chain, data, snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import { nameOf } from "../terms/names.ts";
import type { Term } from "../terms/term.ts";
import type { Budget } from "./budget.ts";
import { inTotals, isCondition, type Extent } from "./cost/extent.ts";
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
 * How closely a price is worked out. The parts of a cost that its totals would put above `least`, in a typical object
 * of `text` characters, go by the real sizes. That is tighter, but each size takes room in the policy.
 */
export interface Care {
  readonly text: number;
  readonly least: number;
  /** How many sizes are paid for as one piece of work. */
  readonly together: number;
}

export const ESSENTIAL: Care = { text: 420_000, least: 90_000, together: 4 };
export const ORDINARY: Care = { text: 50_000, least: 300_000, together: 20 };

const NEGLIGIBLE_COST = 2000;

/** A variable to put in a price. */
interface Known {
  readonly key: string;
  readonly node: Node;
}

/** Asks the budget for pieces of work, at prices that a policy can work out. */
export class Pricing {
  private readonly grants = new Map<Term, Node>();
  private readonly measures = new Map<Term, { node: Node; isGranted: Node } | "pending">();
  private readonly conditions = new Map<Term, Node>();

  constructor(
    private readonly variables: Variables,
    private readonly budget: Budget,
    private readonly shared: ReadonlyMap<Term, Piece>,
    /** Lowers a term that only counts. */
    private readonly lowerCount: (subject: Term) => Piece,
  ) {}

  /** True if the piece, and all that it needs, is granted. */
  grant({ cost, needs }: Omit<Piece, "node">, care: Care): Node {
    const implied = needs.flatMap((subject) => this.shared.get(subject)?.needs ?? []);
    const needed = needs
      .filter((subject) => !implied.includes(subject))
      .map((subject) => this.grantShared(subject, care));
    const open = (nodes: readonly Node[]): Node[] => [...new Set(nodes)].filter(({ kind }) => kind !== "literal");
    if ((cost.constant ?? Infinity) <= NEGLIGIBLE_COST) return chain("&&", open(needed));

    if (care === ORDINARY) needed.unshift(this.budget.isModerate);
    const dear = new Set(cost.monomials.filter((part) => isDear(part, care)));
    this.measure(
      [...dear].flatMap(({ factors }) => factors),
      care,
    );
    const byMeasures = new Map<string, { measures: Known[]; rest: Monomial<Size>[] }>();
    for (const part of cost.monomials) {
      const measures: Known[] = [];
      const factors = part.factors.filter(({ key, exact, isRough }) => {
        const measure = isRough ? undefined : this.measures.get(exact);
        if (measure === undefined || measure === "pending" || !(dear.has(part) || part.factors.length === 1))
          return true;
        measures.push({ key, node: measure.node });
        needed.push(measure.isGranted);
        return false;
      });
      const key = measures.map((measure) => measure.key).join();
      const entry = byMeasures.get(key) ?? { measures, rest: [] };
      entry.rest.push({ coefficient: part.coefficient, factors });
      byMeasures.set(key, entry);
    }
    const parts = [...byMeasures.values()].map(({ measures, rest }) =>
      this.inTotals(extentOfCost(new Polynomial(rest))).times(Polynomial.of(1, ...measures)),
    );
    return this.budget.grant(
      formula(Polynomial.sum(parts), ({ node }) => node),
      open(needed),
    );
  }

  private grantShared(subject: Term, care: Care): Node {
    const piece = this.shared.get(subject);
    const isGranted = this.grants.get(subject) ?? (piece ? this.grant(piece, care) : data(true));
    this.grants.set(subject, isGranted);
    return isGranted;
  }

  /** Declares a variable for each size that has none yet, summed over both sides.  */
  private measure(sizes: readonly Size[], care: Care): void {
    const wanted = [
      ...new Set(
        sizes
          .filter(({ exact, isRough }) => !isRough && !exact.needsGuard && !this.measures.has(exact))
          .map(({ exact }) => exact),
      ),
    ];
    const pieces = wanted.map((exact) => ({ exact, ...this.lowerCount(exact) }));
    const declare = (some: typeof pieces): void => {
      for (const { exact } of some) this.measures.set(exact, "pending");
      const isGranted = this.grant(
        { cost: Polynomial.sum(some.map(({ cost }) => cost)), needs: [...new Set(some.flatMap(({ needs }) => needs))] },
        care,
      );
      for (const { exact, node } of some) {
        const name = nameOf(exact);
        const variable = this.variables.add(
          `sizeOf${name.charAt(0).toUpperCase()}${name.slice(1)}`,
          snippet`double(${forEachSide(node)}.sum())`,
        );
        this.measures.set(exact, { node: variable, isGranted });
      }
    };
    // The price of one size may depend on another, such as the length of the list that it is summed over.
    const pricedBy = new Set(
      pieces.flatMap(({ cost }) => cost.monomials.flatMap(({ factors }) => factors.map(({ exact }) => exact))),
    );
    const first = pieces.filter(({ exact }) => pricedBy.has(exact)).sort((a, b) => a.exact.id - b.exact.id);
    for (const piece of first) if (!this.measures.has(piece.exact)) declare([piece]);
    const rest = pieces.filter(({ exact }) => !this.measures.has(exact));
    for (let start = 0; start < rest.length; start += care.together) declare(rest.slice(start, start + care.together));
  }

  private inTotals(extent: Extent): Polynomial<Known> {
    const conditions = new Map(
      extent.monomials.flatMap(({ factors }) => factors.filter(isCondition).map(({ unit, base }) => [unit, base])),
    );
    const known = ({ key }: Bound["monomials"][number]["factors"][number]): Known => {
      const condition = conditions.get(key);
      return { key, node: condition ? this.holding(condition) : this.budget.total(key) };
    };
    return new Polynomial(
      inTotals(extent, "kept").monomials.map(({ coefficient, factors }) => ({
        coefficient,
        factors: factors.map(known),
      })),
    );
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

function isDear({ coefficient, factors }: Monomial<Size>, { text, least }: Care): boolean {
  const typicalOf = ({ extent }: Size): number => {
    const bound = totals.get(extent) ?? inTotals(extent);
    totals.set(extent, bound);
    return bound.evaluate(({ key }) => text * typical(key));
  };
  // Work that a search of the whole object rules out is rare, and not worth measuring unless it is worse than linear.
  const isRare = ({ extent }: Size): boolean => extent.monomials.every((part) => part.factors.some(isCondition));
  if (factors.length <= 2 && factors.some((size) => size.isRough && isRare(size))) return false;
  return factors.reduce((price, size) => price * typicalOf(size), coefficient) >= least;
}
