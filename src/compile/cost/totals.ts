import { binary, data, identifier, listOf, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { ANYWHERE, isCondition, productOf, type Extent, type Total, type Unit } from "./extent.ts";
import { Polynomial, type Keyed } from "./polynomial.ts";
import type { Cost } from "./sizes.ts";

// The totals of an object are counted in its text, which `format` makes at next to no cost. Strings that look like JSON
// count too, so a total is never too low.

export type Bound = Polynomial<Total>;

export const VALUES: Total = { key: "values" };
const TEXT: Total = { key: "text" };

/** 80% of what the server allows one expression or variable. */
export const VARIABLE_BUDGET = 800_000;

export const extentOfCost = (cost: Cost): Extent =>
  Polynomial.sum(
    cost.monomials.map(({ coefficient, factors }) => productOf(factors.map(({ extent }) => extent)).times(coefficient)),
  );

/** A pattern is charged less than splitting, but takes many times as long, so a short text is split. */
function count(text: Node, unit: Unit, isShort: boolean): Node {
  if (unit === "text") return snippet`size(${text})`;
  if (unit.startsWith("matched")) return snippet`size(${text}.findAll(${patternOf(unit)}).join())`;
  if (unit.startsWith("marker")) return snippet`size(${text}.split(${unit.slice("marker ".length)}))`;
  if (!isShort) return snippet`size(${text}.findAll(${unit === "values" ? "[[{,]" : "[[ ][{n]|][],]"}))`;
  return unit === "values"
    ? snippet`size(${text}.replace('[', ',').replace('{', ',').split(','))`
    : snippet`size(${text}.replace('[', ' ').split(' {')) + size(${text}.split('], [')) + size(${text}.split('[[')) + size(${text}.split('null')) - 4`;
}

export const countIn = (text: Node, unit: Unit, isShort = false): Node =>
  snippet`double(${count(text, unit, isShort)})`;

/** What `countIn` costs for each character of the text. */
export function costOfCounting(unit: Unit): number {
  if (unit.startsWith("matched")) return 0.1 * Math.ceil(patternOf(unit).length / 4) + 0.2;
  return unit === "text" ? 0 : unit === "items" ? 0.4 : 0.2;
}

const patternOf = (unit: Unit): string => unit.slice("matched ".length);

export const nameOfTotal = (unit: Unit): string =>
  ({ text: "characters", marker: "markers" })[unit.split(" ")[0] ?? ""] ?? unit.replace(/ .*/s, "");

export const unitsIn = (...bounds: readonly Bound[]): Unit[] => [
  ...new Set(bounds.flatMap(({ monomials }) => monomials.flatMap(({ factors }) => factors.map(({ key }) => key)))),
];

/** The polynomial as a double, with the most common factor written once. */
export function formula<F extends Keyed>(polynomial: Polynomial<F>, nodeOf: (factor: F) => Node): Node {
  const { monomials } = polynomial;
  const uses = ({ key }: F): number =>
    monomials.filter(({ factors }) => factors.some((other) => other.key === key)).length;
  const [common] = monomials.flatMap(({ factors }) => factors).sort((a, b) => uses(b) - uses(a));
  if (common === undefined) return number(polynomial.constant ?? 0);
  const { quotient, rest } = polynomial.dividedBy(common);
  const product = quotient.constant === 1 ? nodeOf(common) : binary(nodeOf(common), "*", formula(quotient, nodeOf));
  return rest.constant === 0 ? product : binary(formula(rest, nodeOf), "+", product);
}

/** To two digits. */
export function roundedUp(value: number): number {
  const step = 10 ** (Math.floor(Math.log10(value || 1)) - 1);
  return Number((Math.ceil(value / step - 1e-9) * step).toPrecision(3));
}

export const number = (value: number): Node => ({ kind: "literal", type: "double", value: roundedUp(value) });

/** The longest text that keeps a bound within one variable's budget, given how many of each unit a character brings. */
export function longestText(bound: Bound, density: (unit: Unit) => number): number {
  const fits = (length: number): boolean => bound.evaluate(({ key }) => length * density(key)) <= VARIABLE_BUDGET;
  let [low, high] = [0, LONGEST_COUNTED];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    [low, high] = fits(middle) ? [middle, high] : [low, middle - 1];
  }
  return low;
}

/** Counting in a longer text would itself cost too much. */
export const LONGEST_COUNTED = 1_200_000;

const densest = (unit: Unit): number => (unit === "items" || unit.startsWith("marker") ? 0.5 : 1);
/** As in workflows and pod templates that people write. */
export const typical = (unit: Unit): number =>
  ({ text: 1, values: 1 / 16, items: 1 / 70 })[unit as string] ?? (unit.startsWith("matched") ? 1 / 6 : 1 / 200);

/** A bound that is nearly as tight for a typical object, and that does without the totals that matter little. */
export function withFewTotals(bound: Bound): Bound {
  const least = 0.85 * longestText(bound, typical);
  return unitsIn(bound).reduce((fewer, unit) => {
    const inText = (total: Total): Bound =>
      total.key === unit ? Polynomial.of(densest(unit), TEXT) : Polynomial.of(1, total);
    const without = Polynomial.sum(
      fewer.monomials.map(({ coefficient, factors }) => Polynomial.product(factors.map(inText)).times(coefficient)),
    );
    return longestText(without, typical) >= least ? without : fewer;
  }, bound);
}

export const textOfParts = (parts: readonly Node[]): Node => snippet`'%s'.format([${listOf(parts)}])`;

/** True if the bound is within one variable's budget, for the object whose text this is. */
export function isWithin(bound: Bound, text: Node): Node {
  if (bound.constant !== undefined) return data(bound.constant <= VARIABLE_BUDGET);
  const units = unitsIn(bound).filter((unit) => unit !== "text");
  const isInSeveral = (unit: Unit): boolean =>
    bound.monomials.flatMap(({ factors }) => factors).filter(({ key }) => key === unit).length > 1;
  const named: Unit[] = units.filter(isInSeveral);
  const nameOf = (unit: Unit): Node =>
    identifier(nameOfTotal(unit) + (unit.includes(" ") ? named.indexOf(unit) + 1 : ""));
  const total = ({ key }: Total): Node => (named.includes(key) ? nameOf(key) : countIn(text, key, true));
  const isAffordable = named.reduce(
    (inner, unit) => snippet`[${countIn(text, unit, true)}].all(${nameOf(unit)}, ${inner})`,
    binary(formula(bound, total), "<=", number(VARIABLE_BUDGET)),
  );
  const byTotals = snippet`size(${text}) <= ${LONGEST_QUICKLY_COUNTED} && ${isAffordable}`;
  const sure = longestText(bound, densest);
  return sure >= LONGEST_QUICKLY_COUNTED
    ? snippet`size(${text}) <= ${sure}`
    : snippet`size(${text}) <= ${sure} || ${byTotals}`;
}

const LONGEST_QUICKLY_COUNTED = 60_000;

/** The parts of the object, and of the old one, that these extents are about. */
export function partsOf(extents: readonly Extent[], fields: readonly string[], sides: readonly string[]): Node[] {
  const amounts = extents.flatMap(({ monomials }) =>
    monomials.flatMap(({ factors }) => factors.filter((amount) => !isCondition(amount) && amount.path[0] !== ANYWHERE)),
  );
  const paths = [
    ...fields.map((name) => [name]),
    ...amounts.map(({ path }) => {
      const named = path.slice(0, path[0] === ".metadata" ? 3 : 1);
      const end = named.findIndex((step) => !step.startsWith("."));
      return named.slice(0, end < 0 ? undefined : end).map((step) => step.slice(1));
    }),
  ];
  const distinct = [...new Map(paths.map((path) => [path.join("\0"), path])).values()];
  const isInside = (path: string[]): boolean =>
    distinct.some((other) => other.length < path.length && other.every((step, index) => step === path[index]));
  const readAt = (side: string, path: readonly string[]): Node => {
    const whole = snippet`dyn(${identifier(side)})`;
    // Only labels and annotations have keys that a rule can name; the server sees to it that they are maps.
    const safe = path[1] === "labels" || path[1] === "annotations" ? path : path.slice(0, 2);
    return path.length === 0
      ? whole
      : snippet`${safe.reduce((parent, key) => snippet`${parent}[?${key}]`, whole)}.orValue(0)`;
  };
  return sides.flatMap((side) => distinct.filter((path) => !isInside(path)).map((path) => readAt(side, path)));
}
