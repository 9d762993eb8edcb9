import {
  NULL,
  TRUE,
  choose,
  component,
  constant,
  formatted,
  is,
  method,
  operator,
  read,
  size,
} from "../../terms/build.ts";
import { nameOf, singular } from "../../terms/names.ts";
import { replacer, subterms } from "../../terms/rewrite.ts";
import { arg, term, type Term } from "../../terms/term.ts";
import {
  extentOf,
  holding,
  markerOf,
  productOf,
  sumOver,
  unitOfRounds,
  unitWithin,
  type Extent,
  type Unit,
} from "./extent.ts";
import { Polynomial } from "./polynomial.ts";

// The sizes that costs depend on. Whatever a rule computes, they are put in terms of the object's own lists and strings,
// so that a policy can work them out in linear time: filters are ignored, and what is looked up counts as the largest.

/** A policy can work a size out exactly, or go by its extent for nothing. */
export interface Size {
  readonly key: string;
  /** An int. */
  readonly exact: Term;
  readonly extent: Extent;
  /** It is most of some total of the object, so there is little to gain by working it out. */
  readonly isRough: boolean;
  /** The same size with a variable replaced. */
  readonly where: (variable: Term, value: Term) => Cost;
}

export type Cost = Polynomial<Size>;
type Combine = "sum" | "max";

export const fixedCost = (cost: number): Cost => Polynomial.of(cost);

function sizeFrom(exact: Term, extent: Extent, unit: string, where: Size["where"], isRough = false): Cost {
  return extent.constant === undefined
    ? Polynomial.of(1, { key: `${exact.id}${unit}`, exact, extent, isRough, where })
    : fixedCost(extent.constant);
}

const replaced = (subject: Term, from: Term, to: Term): Term => replacer(new Map([[from, to]]))(subject);

function costWhere(cost: Cost, variable: Term, value: Term): Cost {
  const part = (factor: Size): Cost =>
    factor.exact.free.has(variable) ? factor.where(variable, value) : Polynomial.of(1, factor);
  return variable === value
    ? cost
    : Polynomial.sum(
        cost.monomials.map(({ coefficient, factors }) => Polynomial.product(factors.map(part)).times(coefficient)),
      );
}

/** Where a chain of reads starts. */
function startOf(subject: Term): Term {
  const isStep = subject.op === "read" || subject.op === "field" || (subject.op === "call" && subject.name === "[]");
  return isStep ? startOf(arg(subject, 0)) : subject;
}

const dependsOnLoop = ({ free }: Term): boolean => [...free].some(({ op }) => op === "variable");

/** The cost of a read that starts at a value which was chosen or looked up; undefined for any other. */
function throughChoice(subject: Term, costOf: (plain: Term) => Cost): Cost | undefined {
  const start = startOf(subject);
  const from = (value: Term): Cost =>
    costOf(
      replaced(
        subject,
        start,
        value.op === "read" && value.type === "any" && start !== subject ? arg(value, 0) : value,
      ),
    );
  if (start.op === "item") return over(arg(start, 0), "max", "values", from).max(from(arg(start, 2)));
  return start.op === "choose" && dependsOnLoop(start) ? from(arg(start, 1)).max(from(arg(start, 2))) : undefined;
}

const memo = new Map<string, Cost>();

function remembered(key: string, work: () => Cost): Cost {
  const cost = memo.get(key) ?? work();
  memo.set(key, cost);
  return cost;
}

export const countOf = (list: Term, unit: Unit = "values"): Cost =>
  remembered(`${list.id} count ${unit}`, () => over(list, "sum", unit, () => fixedCost(1)));

/** The length of a string, or of any other value as text. */
export const textIn = (value: Term): Cost => amountIn(value, "text");

function amountIn(value: Term, unit: Unit, isRough = unit !== "text", isEntry = false): Cost {
  return remembered(`${value.id} ${unit} ${isRough} ${isEntry}`, () => {
    const inner = (part: Term): Cost =>
      amountIn(part, unit, isRough || (value.op === "call" && value.name === "format"));
    const extent = extentOf(unit, value);
    if (extent.constant !== undefined) return fixedCost(extent.constant);
    const chosen = throughChoice(value, inner);
    if (chosen !== undefined) return chosen;
    const [first = NULL, second, third] = value.args;
    const [map, key] = value.op === "read" && first.op === "field" ? first.args : [];
    const isOwnEntry = key?.op === "variable" && (isEntry || key.source.args[0] === map);
    // A computed key may give any of the map's values, and maps are small enough to measure.
    if (map !== undefined && key?.op !== "constant" && !isOwnEntry) return amountIn(read(map, "any"), unit);
    if (value.op === "choose") return inner(arg(value, 1)).max(inner(arg(value, 2)));
    if (value.op === "mark" || value.op === "fieldOr") return inner(value.op === "mark" ? first : read(first, "any"));
    if (value.op === "loop") return over(value, "sum", "values", inner);
    if (value.op === "list" || value.op === "cel")
      return Polynomial.sum(value.args.map(inner)).plus(value.op === "cel" ? value.text.length : 0);
    if (value.op === "call" && value.name !== "[]") {
      if (value.name === "+" || value.name === "format") return Polynomial.sum(value.args.map(inner));
      if (value.name === "findAll" && unitWithin(value, unit) !== unit) return amountIn(first, unitWithin(value, unit));
      if (value.name === "join")
        return over(first, "sum", "values", (piece) => inner(piece).plus(second ? inner(second) : 0));
      const growth =
        value.name === "replace" && third?.op === "constant" && second?.op === "constant"
          ? (third.value as string).length / Math.max(1, (second.value as string).length)
          : 1;
      return inner(first)
        .times(Math.max(1, growth))
        .plus(value.name === "replace" && third && third.op !== "constant" ? inner(third) : 0);
    }
    const text =
      value.op === "read" && value.type === "string"
        ? value
        : formatted(value.op === "read" ? read(first, "any") : read(value, "any"));
    // Other units than text are rough, so their exact form only tells them apart.
    const exact = unit === "text" ? size(text) : size(operator(text, "+", constant(unit)));
    return sizeFrom(
      exact,
      extent,
      unit,
      (variable, other) => amountIn(replaced(value, variable, other), unit, isRough, isOwnEntry),
      isRough,
    );
  });
}

/** 1 if the condition holds, and otherwise 0. */
export function indicator(condition: Term): Cost {
  const exact = choose(condition, constant(1), constant(0));
  if (exact.op === "constant") return fixedCost(exact.value as number);
  return Polynomial.of(1, {
    key: String(exact.id),
    exact,
    extent: dependsOnLoop(condition) ? Polynomial.of(1) : holding(condition),
    isRough: !dependsOnLoop(condition),
    where: (variable, value) => indicator(replaced(condition, variable, value)),
  });
}

/** What all the rounds of a loop cost, given what one does. */
export function overRounds(subject: Term, round: Cost): Cost {
  return over(arg(subject, 0), "sum", unitOfRounds(subject), (value) => costWhere(round, arg(subject, 1), value));
}

/** The sum, or the largest, of a cost over the items of a list. */
function over(list: Term, combine: Combine, unit: Unit, costOf: (item: Term) => Cost): Cost {
  const within = (part: Term): Cost => over(part, combine, unit, costOf);
  const together = (parts: readonly Cost[]): Cost =>
    combine === "sum" ? Polynomial.sum(parts) : parts.reduce((a, b) => a.max(b), fixedCost(0));
  if (list.op === "constant") {
    const longest = Object.values(list.value ?? {}).reduce<string>(
      (a, b) => (String(b).length > a.length ? String(b) : a),
      "",
    );
    const count = Object.keys(list.value ?? {}).length;
    return count === 0 ? fixedCost(0) : costOf(constant(longest)).times(combine === "sum" ? count : 1);
  }
  if (list.op === "mark") return within(arg(list, 0));
  if (list.op === "call" && (list.name === "findAll" || list.name === "split"))
    return overPieces(list, combine, costOf);
  if (list.op === "loop" && (dependsOnLoop(list) || arg(list, 3) === arg(list, 1))) {
    const [variable, body] = [arg(list, 1), arg(list, 3)];
    return over(arg(list, 0), combine, unitOfRounds(list) === "items" ? "items" : unit, (value) =>
      costOf(replaced(body, variable, value)),
    );
  }
  if (dependsOnLoop(list) || list.op === "item") {
    if (list.op === "list") return together(list.args.map(costOf));
    if (list.op === "call" && list.name === "+") return together(list.args.map(within));
    const chosen = throughChoice(list, within);
    if (chosen !== undefined) return chosen;
  }
  return withItem(list, (variable) => {
    const combined = (own: readonly Size[], how: Combine): Cost => {
      if (own.length === 0 && how === "max") return fixedCost(1);
      const where: Size["where"] = (outer, value) =>
        over(replaced(list, outer, value), how, unit, (item) =>
          costWhere(costWhere(Polynomial.of(1, ...own), outer, value), variable, item),
        );
      if (own.length === 0) return sizeFrom(size(list), extentOf(unit, list), unit, where);
      const product = own.map(({ exact }) => exact).reduce((a, b) => operator(a, "*", b));
      const values = term({ op: "loop", macro: "map" }, [list, variable, isObject(variable, product), product]);
      const exact = how === "sum" ? method(values, "sum") : method(operator(values, "+", constant([0])), "max");
      const extent = productOf(own.map((factor) => factor.extent));
      const isIndicator = how === "max" && extent.constant !== undefined;
      return sizeFrom(
        exact,
        isIndicator ? extent : sumOver(values, extent, unit),
        unit,
        where,
        own.some(({ isRough }) => isRough),
      );
    };
    return Polynomial.sum(
      costOf(variable).monomials.map(({ coefficient, factors }) => {
        const own = factors.filter(({ exact }) => exact.free.has(variable));
        // A sum of products is at most the sum of one factor times the largest of the rest, and few such sizes serve many sums.
        const rough = own.filter(({ isRough }) => isRough);
        const isSummed = (factor: Size): boolean => factor === outermost(own) || factor.exact.op === "choose";
        const sums =
          rough.length > 0 ? rough.map((factor) => [factor]) : combine === "sum" ? [own.filter(isSummed)] : [];
        const rest = own.filter((factor) => !sums.flat().includes(factor));
        const parts = [...sums.map((summed) => combined(summed, "sum")), combined(rest, "max")];
        return Polynomial.product([
          Polynomial.of(coefficient, ...factors.filter((factor) => !own.includes(factor))),
          ...parts,
        ]);
      }),
    );
  });
}

/** The factor to sum: best one that is a sum already, and never a mere condition. */
function outermost(factors: readonly Size[]): Size {
  const rank = ({ exact }: Size): number =>
    exact.op !== "call" ? 0 : exact.name === "sum" ? 3 : exact.name === "size" ? 2 : 1;
  return factors.reduce((best, factor) => (rank(factor) > rank(best) ? factor : best));
}

/** Testing once that an item is an object spares each read of its fields the test. */
function isObject(variable: Term, body: Term): Term {
  const parents = [...subterms(body)].filter(({ op }) => op === "field").map((location) => arg(location, 0));
  const parent = [variable, component(variable, 0)].find((candidate) => parents.includes(candidate));
  return parent === undefined ? TRUE : is(parent, "map");
}

const open = new Set<Term>();

/** Sums over one list share their variable, unless one is within the other. The nesting sets them apart from the rules' own. */
function withItem(list: Term, action: (variable: Term) => Cost): Cost {
  for (let nesting = 100; ; nesting++) {
    const variable = term({ op: "variable", name: singular(nameOf(list)), source: list, nesting });
    if (open.has(variable)) continue;
    open.add(variable);
    try {
      return action(variable);
    } finally {
      open.delete(variable);
    }
  }
}

/** The pieces of a string are together no longer than it is. */
function overPieces(pieces: Term & { op: "call" }, combine: Combine, costOf: (item: Term) => Cost): Cost {
  return withItem(pieces, (piece) =>
    Polynomial.sum(
      costOf(piece).monomials.map(({ coefficient, factors }) => {
        const isLinear = factors.some(
          ({ exact, extent }) => exact.free.has(piece) && extent.monomials.every((part) => part.factors.length > 0),
        );
        const whole = costWhere(Polynomial.of(coefficient, ...factors), piece, pieces);
        return isLinear || combine === "max" ? whole : whole.times(countOfPieces(pieces));
      }),
    ),
  );
}

function countOfPieces(pieces: Term & { op: "call" }): Cost {
  const [source, extent] = [arg(pieces, 0), extentOf("values", pieces)];
  const marker = markerOf(pieces);
  if (extent.constant !== undefined) return fixedCost(extent.constant);
  if (marker !== undefined) return amountIn(source, marker).plus(pieces.name === "split" ? 1 : 0);
  if (!isDirect(source)) return textIn(source).plus(1);
  return sizeFrom(size(pieces), extent, "values", (variable, value) => countOf(replaced(pieces, variable, value)));
}

/** It is made from the object without a search, and without a piece of another string. */
function isDirect(subject: Term): boolean {
  if (subject.op === "variable") return subject.source.op !== "call" || subject.source.name === "[]";
  return subject.op !== "item" && !subject.needsGuard && subject.args.every(isDirect);
}
