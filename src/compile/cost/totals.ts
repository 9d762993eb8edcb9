import { binary, chain, data, identifier, listOf, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { ANYWHERE, isCondition, productOf, type Extent, type Total, type Unit } from "./extent.ts";

import { Polynomial } from "./polynomial.ts";
import type { Cost } from "./sizes.ts";

// The totals of an object are counted in its text, which `format` makes at next to no cost. Strings that look like JSON
// count too, so a total is never too low.

export type Bound = Polynomial<Total>;

export const VALUES: Total = { key: "values" };

export const extentOfCost = (cost: Cost): Extent =>
  Polynomial.sum(
    cost.monomials.map(({ coefficient, factors }) => productOf(factors.map(({ extent }) => extent)).times(coefficient)),
  );

export function countIn(text: Node, unit: Unit, isShort = false): Node {
  if (unit === "text") return snippet`double(size(${text}))`;
  if (unit.startsWith("matched")) return snippet`double(size(${text}.findAll(${patternOf(unit)}).join()))`;
  // A pattern is charged less, but splitting is many times faster.
  if (unit === "values")
    return isShort
      ? snippet`double(size(${text}.replace('[', ',').replace('{', ',').split(',')))`
      : snippet`double(size(${text}.findAll('[[{,]')))`;
  if (unit === "items" && isShort) {
    return snippet`double(size(${text}.replace('[', ' ').split(' {')) + size(${text}.split('], [')) + size(${text}.split('[[')) + size(${text}.split('null')) - 4)`;
  }
  if (unit === "items") return snippet`double(size(${text}.findAll('[[ ][{n]|][],]')))`;
  return snippet`double(size(${text}.split(${unit.slice("marker ".length)})))`;
}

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

export function formula<F extends { key: string }>(polynomial: Polynomial<F>, nodeOf: (factor: F) => Node): Node {
  const terms = polynomial.monomials.map(({ coefficient, factors }) =>
    factors.map(nodeOf).reduce((a, b) => binary(a, "*", b), number(coefficient)),
  );
  return terms.length === 0 ? number(0) : chain("+", terms);
}

/** A double, rounded up to two digits. */
export function number(value: number): Node {
  const step = 10 ** (Math.floor(Math.log10(value || 1)) - 1);
  return { kind: "literal", type: "double", value: Number((Math.ceil(value / step - 1e-9) * step).toPrecision(3)) };
}

/** The largest text for which `fits` holds, given how many of each unit a character brings. */
export function longestText(
  bounds: readonly { bound: Bound; limit: number }[],
  density: (unit: Unit) => number,
): number {
  const fits = (length: number): boolean =>
    bounds.every(({ bound, limit }) => bound.evaluate(({ key }) => length * density(key)) <= limit);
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

export const textOfParts = (parts: readonly Node[]): Node => snippet`'%s'.format([${listOf(parts)}])`;

/** True if every bound is within its limit, for the object whose text this is. */
export function isWithin(bounds: readonly { bound: Bound; limit: number }[], objectText: Node): Node {
  const units = unitsIn(...bounds.map(({ bound }) => bound));
  if (units.length === 0) return data(bounds.every(({ bound, limit }) => (bound.constant ?? 0) <= limit));
  const text = identifier("text");
  const nameOf = (unit: Unit): Node =>
    identifier(nameOfTotal(unit) + (unit.includes(" ") ? units.indexOf(unit) + 1 : ""));
  const tests = bounds.map(({ bound, limit }) =>
    binary(
      formula(bound, ({ key }) => nameOf(key)),
      "<=",
      number(limit),
    ),
  );
  const counted = units.reduce(
    (inner, unit) => snippet`[${countIn(text, unit, true)}].all(${nameOf(unit)}, ${inner})`,
    chain("&&", tests),
  );
  return snippet`[${objectText}].all(text,
    size(text) <= ${longestText(bounds, densest)} || size(text) <= ${LONGEST_QUICKLY_COUNTED} && ${counted})`;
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
