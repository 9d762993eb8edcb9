import { snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import { choose, double, root } from "../terms/build.ts";
import { isTextSearch } from "../terms/search.ts";
import { arg, type Term } from "../terms/term.ts";
import type { Budget } from "./budget.ts";
import {
  inTotals,
  isCondition,
  productOf,
  withoutRare,
  type Amount,
  type Extent,
  type Total,
  type Unit,
} from "./cost/extent.ts";
import { coarse, forecastOf, type Product } from "./cost/forecast.ts";
import { amountAt, dearPlaces, nameOfPlace } from "./cost/places.ts";
import { Polynomial, type Monomial } from "./cost/polynomial.ts";
import type { Cost, Size } from "./cost/sizes.ts";
import { extentOfCost, formula, number, typical, type Bound } from "./cost/totals.ts";
import { forEachSide, type Variables } from "./variables.ts";

// A price has three parts, each tighter and longer to write than the one before: totals of the whole object, amounts at
// the places where a unit is dear, and a forecast that goes through the object's lists as the rules will.

/** Some lowered work, for one side. */
export interface Piece {
  readonly node: Node;
  readonly cost: Cost;
  /** The shared terms that it reads. */
  readonly needs: readonly Term[];
  /** It gives the lines of faults. */
  readonly reports?: true;
}

/** In a typical object of `text` characters, the part of a price that goes by totals is to stay within `byTotals`. */
export interface Care {
  readonly text: number;
  readonly byTotals: number;
}

export const ESSENTIAL: Care = { text: 420_000, byTotals: 180_000 };
export const ORDINARY: Care = { text: 30_000, byTotals: 600_000 };

/**
 * An essential rule is priced closely, and on objects large enough for thousands of faults. Overrunning on their messages
 * refuses a new object that is faulty anyway, but would also refuse the update that mends an old one.
 */
const WITH_MESSAGES = 4;

const NEGLIGIBLE_COST = 2000;
/** A search that would cost more is taken to find something. */
const DEAREST_SEARCH = 150_000;

/** A number that a policy works out, if that is granted. */
interface Known {
  readonly node: Node;
  readonly isGranted?: Node;
}

export interface Work {
  readonly shared: ReadonlyMap<Term, Piece>;
  /** Searches of the object's text that seldom find anything. */
  readonly rare: ReadonlySet<Term>;
  /** Lowers a term that only counts, in which some roots stand for these nodes. */
  lowerCount(subject: Term, known?: ReadonlyMap<Term, Node>): Piece;
}

/** Asks the budget for pieces of work, at prices that a policy can work out. */
export class Pricing {
  /** All that has to be evaluated to know the prices. */
  private readonly overhead = new Set<Piece>();
  private readonly grants = new Map<Piece, Node>();
  private readonly known = new Map<Unit, Known>();

  constructor(
    private readonly variables: Variables,
    private readonly budget: Budget,
    private readonly work: Work,
  ) {}

  /** True if the piece, and all that it needs, is granted. */
  grant(piece: Piece, care: Care, name = "value"): Node {
    const isGranted = this.grants.get(piece) ?? this.ask(piece, care, name);
    this.grants.set(piece, isGranted);
    return isGranted;
  }

  /** The grants of all that is evaluated to know the prices. */
  get grantsOfOverhead(): Node[] {
    return [...this.overhead].flatMap((piece) => this.grants.get(piece) ?? []);
  }

  private ask(piece: Piece, care: Care, name: string): Node {
    const needed = this.neededBy(piece).map((inner) => this.grant(inner, care));
    if ((piece.cost.constant ?? Infinity) <= NEGLIGIBLE_COST) return this.budget.allOf(needed);
    if (care === ORDINARY) needed.unshift(this.budget.isModerate);

    const dear = this.overhead.has(piece) ? [] : dearParts(piece.cost, care, this.work.rare);
    const rest = extentOfCost(new Polynomial(piece.cost.monomials.filter((part) => !dear.includes(part))));
    const bound = this.inTotals(this.overhead.has(piece) ? this.withMeasures(rest, care) : rest);
    const forecast = dear.length > 0 ? [this.declare(`costOf${capital(name)}`, this.forecast(dear, care), care)] : [];
    const used = [
      ...bound.monomials.flatMap(({ factors }) => factors.map((total) => this.totalOf(total))),
      ...forecast,
    ];
    const price = forecast.reduce(
      (sum, { node }) => snippet`${node} + ${sum}`,
      formula(bound, (total) => this.totalOf(total).node),
    );
    const hasMessages = care === ESSENTIAL && piece.reports;
    const whole = hasMessages ? snippet`(${price}) * (oldObject == null ? 1.0 : ${number(WITH_MESSAGES)})` : price;
    return this.budget.grant(whole, [...needed, ...used.flatMap(({ isGranted }) => isGranted ?? [])]);
  }

  /** The same extent, in which each dear amount stands for itself and not for a total. */
  private withMeasures(extent: Extent, care: Care): Extent {
    const common = withoutRare(extent, this.work.rare);
    const units = new Map<string, Unit>();
    for (const amounts of dearPlaces(common, care.text, care.byTotals)) {
      const count = forecastOf(amounts.map((amount) => ({ coefficient: 1, sizes: [amountAt(amount)], known: [] })));
      const unit: Unit = `measured ${count.id}`;
      if (!this.known.has(unit))
        this.known.set(unit, this.declare(nameOfPlace(amounts[0]), this.work.lowerCount(count), care));
      for (const { key } of amounts) units.set(key, unit);
    }

    const measured = (amount: Amount): Amount => ({ ...amount, unit: units.get(amount.key) ?? amount.unit });
    return new Polynomial(
      extent.monomials.map(({ coefficient, factors }) => ({ coefficient, factors: factors.map(measured) })),
    );
  }

  private declare(name: string, count: Piece, care: Care): Known {
    for (const piece of this.withNeeds(count)) this.overhead.add(piece);
    const isGranted = this.grant(count, care);
    return { node: this.variables.add(name, snippet`${forEachSide(count.node)}.sum()`), isGranted };
  }

  private neededBy({ needs }: Piece): Piece[] {
    return needs.flatMap((subject) => this.work.shared.get(subject) ?? []);
  }

  private withNeeds(piece: Piece): Set<Piece> {
    return new Set([piece, ...this.neededBy(piece).flatMap((inner) => [...this.withNeeds(inner)])]);
  }

  private forecast(parts: readonly Monomial<Size>[], care: Care): Piece {
    const known = new Map<Term, Node>();
    const termOf = (total: Total): Term => {
      const subject = root(`total ${total.key}`);
      known.set(subject, this.totalOf(total).node);
      return subject;
    };
    // Where a search of the object spares all the work, it spares the forecast too.
    const searches = (parts[0]?.factors ?? []).filter(
      ({ key, exact }) =>
        exact.op === "choose" &&
        isTextSearch(arg(exact, 0)) &&
        parts.every(({ factors }) => factors.some((size) => size.key === key)),
    );
    const products = parts.flatMap(({ coefficient, factors }): Product[] => {
      const others = factors.filter(({ key, isRough }) => isRough && !searches.some((search) => search.key === key));
      const rough = productOf(others.map(({ extent }) => extent));
      return this.inTotals(rough).monomials.map((totals) => ({
        coefficient: coefficient * totals.coefficient,
        sizes: factors
          .filter(({ isRough }) => !isRough)
          .map(({ exact }) => (care === ESSENTIAL || coefficient >= 1 ? exact : coarse(exact))),
        known: totals.factors.map(termOf),
      }));
    });
    const whole = searches.reduce(
      (inner, { exact }) => choose(arg(exact, 0), inner, double(0), "bound"),
      forecastOf(products),
    );
    return this.work.lowerCount(whole, known);
  }

  private inTotals(extent: Extent): Bound {
    for (const { unit, base } of extent.monomials.flatMap(({ factors }) => factors.filter(isCondition))) {
      if (this.known.has(unit)) continue;
      const search = this.work.lowerCount(base);

      const cost = Polynomial.sum([...this.withNeeds(search)].map((piece) => inTotals(extentOfCost(piece.cost))));
      const isTooDear = snippet`${formula(cost, ({ key }) => this.budget.total(key))} > ${number(DEAREST_SEARCH)}`;
      const isFound = snippet`${isTooDear} || true in ${forEachSide(search.node)} ? 1.0 : 0.0`;
      this.known.set(unit, { node: this.variables.add("isFound", isFound) });
    }
    return inTotals(extent, "kept");
  }

  private totalOf({ key }: Total): Known {
    return this.known.get(key) ?? { node: this.budget.total(key) };
  }
}

const capital = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1);

const typicalPrice = (extent: Extent, { text }: Care): number =>
  inTotals(extent).evaluate(({ key }) => text * typical(key));

/** The fewest parts of a cost to forecast, so that totals do for the rest. */
function dearParts(cost: Cost, care: Care, rare: ReadonlySet<Term>): Monomial<Size>[] {
  const parts = cost.monomials
    .filter(({ factors }) => factors.some(({ isRough }) => !isRough))
    .map((part) => ({ part, extent: withoutRare(extentOfCost(new Polynomial([part])), rare) }))
    .map((entry) => ({ ...entry, price: typicalPrice(entry.extent, care) }))
    .sort((a, b) => b.price - a.price);
  let [low, high] = [0, parts.length];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const rest = Polynomial.sum(parts.slice(middle).map(({ extent }) => extent));
    [low, high] = typicalPrice(rest, care) <= care.byTotals ? [low, middle] : [middle + 1, high];
  }
  return parts.slice(0, low).map(({ part }) => part);
}
