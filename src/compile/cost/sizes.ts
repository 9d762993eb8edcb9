import {
  NULL,
  TRUE,
  choose,
  component,
  constant,
  double,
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
  isCondition,
  markerOf,
  sumOver,
  unitOfRounds,
  unitWithin,
  type Extent,
  type Unit,
} from "./extent.ts";
import { coarse, forecastOf } from "./forecast.ts";
import { extentOfCost } from "./totals.ts";
import { Polynomial } from "./polynomial.ts";

// The sizes that costs depend on. Whatever a rule computes, they are put in terms of the object's own lists and strings,
// so that a policy can work them out in linear time: filters are ignored, and what is looked up counts as the largest.

/** A policy can work a size out exactly, or go by its extent for nothing. */
export interface Size {
  readonly key: string;
  /** An int, or a double if it is the most of something. */
  readonly exact: Term;
  readonly extent: Extent;
  /** It is known from the totals of the object, or cannot be worked out. */
  readonly isRough: boolean;
  /** The same size with a variable replaced. */
  readonly where: (variable: Term, value: Term) => Cost;
}

export type Cost = Polynomial<Size>;
type Combine = "sum" | "max";

export const fixedCost = (cost: number): Cost => Polynomial.of(cost);

function sizeFrom(exact: Term, extent: Extent, unit: string, where: Size["where"]): Cost {
  return extent.constant === undefined
    ? Polynomial.of(1, {
        key: `${exact.id}${unit}`,
        exact,
        extent,
        isRough: exact.needsGuard || (isRare({ extent }) && !dependsOnLoop(exact)),
        where,
      })
    : fixedCost(extent.constant);
}

/** It is fixed unless a search of the whole object finds something. */
const isRare = ({ extent }: Pick<Size, "extent">): boolean =>
  extent.monomials.every(({ factors }) => factors.length === 0 || factors.some(isCondition));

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

function amountIn(value: Term, unit: Unit, isEntry = false): Cost {
  return remembered(`${value.id} ${unit} ${isEntry}`, () => {
    const inner = (part: Term): Cost => amountIn(part, unit);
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
    return sizeFrom(amountOf(text, unit), extent, unit, (variable, other) =>
      amountIn(replaced(value, variable, other), unit, isOwnEntry),
    );
  });
}

function amountOf(text: Term, unit: Unit): Term {
  const argument = constant(unit.slice(unit.indexOf(" ") + 1));
  if (unit.startsWith("marker")) return operator(size(method(text, "split", argument)), "-", constant(1));
  return size(unit.startsWith("matched") ? method(method(text, "findAll", argument), "join") : text);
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
  if (isFineCut(list)) return overPieces(list, combine, costOf);
  if (list.op === "loop" && (dependsOnLoop(list) || arg(list, 3) === arg(list, 1))) {
    const [variable, body] = [arg(list, 1), arg(list, 3)];
    return over(arg(list, 0), combine, unitOfRounds(list) === "items" ? "items" : unit, (value) =>
      costOf(replaced(body, variable, value)),
    );
  }
  if (dependsOnLoop(list) || list.op === "item") {
    if (list.op === "list") return together(list.args.map(costOf));
    if (list.op === "call" && list.name === "+" && !(isPlain(list) && hasOneVariable(list)))
      return together(list.args.map(within));
    const chosen = throughChoice(list, within);
    if (chosen !== undefined) return chosen;
  }
  return withItem(list, (variable) => {
    const isOwn = ({ exact }: Size): boolean => exact.free.has(variable);
    const parts = new Map<string, { others: Cost; own: Cost }>();
    costOf(variable).monomials.forEach(({ coefficient, factors }, index) => {
      const [own, others] = [factors.filter(isOwn), factors.filter((factor) => !isOwn(factor))];
      // Sums stay apart, so that the cheap ones can go by totals. What counts as in the dearest item takes one look.
      const isPeak = combine === "max" && own.length > 0;
      const key = isPeak ? others.map((factor) => factor.key).join() : `#${index}`;
      parts.set(key, {
        others: Polynomial.of(isPeak ? 1 : coefficient, ...others),
        own: Polynomial.of(isPeak ? coefficient : 1, ...own).plus(parts.get(key)?.own ?? 0),
      });
    });
    return Polynomial.sum(
      [...parts.values()].map(({ others, own }) => others.times(overItems({ list, variable, unit }, own, combine))),
    );
  });
}

/** One size for a whole list: the sum of a product of its items' sizes, or the most that a cost comes to for one item. */
function overItems(loop: { list: Term; variable: Term; unit: Unit }, own: Cost, how: Combine): Cost {
  const { list, variable, unit } = loop;
  const where: Size["where"] = (outer, value) =>
    over(replaced(list, outer, value), how, unit, (item) => costWhere(costWhere(own, outer, value), variable, item));
  const sizes = own.monomials.flatMap(({ factors }) => factors);
  if (sizes.length === 0) return how === "max" ? own : sizeFrom(size(list), extentOf(unit, list), unit, where);
  const body =
    how === "sum"
      ? sizes.map(({ exact }) => exact).reduce((a, b) => operator(a, "*", b))
      : forecastOf(
          own.monomials.map(({ coefficient, factors }) => ({
            coefficient,
            sizes: factors.map(({ exact }) => (coefficient < 1 ? coarse(exact) : exact)),
            known: [],
          })),
        );
  const values = term({ op: "loop", macro: "map" }, [list, variable, isObject(variable, body), body]);
  const exact =
    how === "sum" ? method(values, "sum") : method(operator(values, "+", term({ op: "list" }, [double(0)])), "max");
  const extent = extentOfCost(own);
  const isIndicator = how === "max" && extent.constant !== undefined;
  return sizeFrom(exact, isIndicator ? extent : sumOver(values, extent, unit), unit, where);
}

/** It takes no search to put together, so a policy can go through it as it is. */
const isPlain = (list: Term): boolean =>
  [...subterms(list)].every(
    (inner) => (inner.op !== "item" || isFineCut(arg(inner, 0))) && !inner.needsGuard && !isPiece(inner),
  );

const hasOneVariable = ({ free }: Term): boolean => [...free].filter(({ op }) => op === "variable").length === 1;

const isPiece = (subject: Term): boolean =>
  subject.op === "variable" && (isFineCut(subject.source) || isPiece(subject.source));

/** A string is cut into pieces, and not just at a marker, so there may be one for every character. */
const isFineCut = (list: Term): list is Term & { op: "call" } =>
  list.op === "call" && (list.name === "split" || (list.name === "findAll" && markerOf(list) === undefined));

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
      costOf(piece).monomials.map(({ coefficient, factors: all }) => {
        // A condition on a piece is taken to hold.
        const factors = all.filter(({ exact }) => exact.op !== "choose" || !exact.free.has(piece));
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
  if (!isPlain(source)) return textIn(source).plus(1);
  return sizeFrom(size(pieces), extent, "values", (variable, value) => countOf(replaced(pieces, variable, value)));
}
