import { TRUE, choose, constant, formatted, loop, method, operator, size } from "../../terms/build.ts";
import { replacer } from "../../terms/rewrite.ts";
import { arg, type Term } from "../../terms/term.ts";
import { extentOf, productOf, sumOver, unitOfRounds, type Extent, type Unit } from "./extent.ts";
import { Polynomial } from "./polynomial.ts";

/** A size that a cost depends on. A policy can work it out exactly, or go by its extent for nothing. */
export interface Size {
  readonly key: string;
  /** An int. */
  readonly exact: Term;
  readonly extent: Extent;
}

export type Cost = Polynomial<Size>;

export const fixedCost = (cost: number): Cost => Polynomial.of(cost);

function sizeFrom(exact: Term, extent: Extent, unit = ""): Cost {
  return extent.constant === undefined
    ? Polynomial.of(1, { key: `${exact.id}${unit}`, exact, extent })
    : fixedCost(extent.constant);
}

/** A filtered list is no longer than the list it came from, which is cheaper to measure. */
function unfiltered(list: Term): { list: Term; variable?: Term } {
  if (list.op === "choose" && unfiltered(arg(list, 1)).list === unfiltered(arg(list, 2)).list)
    return unfiltered(arg(list, 2));
  if (list.op !== "loop" || arg(list, 3) !== arg(list, 1)) return { list };
  return { variable: arg(list, 1), ...unfiltered(arg(list, 0)) };
}

export function countOf(given: Term, unit: Unit = "values"): Cost {
  const { list } = unfiltered(given);
  if (list.op === "loop") return countOf(arg(list, 0), unitOfRounds(list));
  return sizeFrom(size(list), extentOf(unit, list), unit);
}

/** The length of a string. */
export function lengthOf(text: Term): Cost {
  const isNoLonger = text.op === "call" && ["trim", "lowerAscii", "substring", "find"].includes(text.name);
  return isNoLonger ? lengthOf(arg(text, 0)) : sizeFrom(size(text), extentOf("text", text));
}

/** The length of any value as text. */
export function textIn(value: Term): Cost {
  return sizeFrom(size(formatted(value)), extentOf("text", value));
}

/** 1 if the condition holds, and otherwise 0. */
export function indicator(condition: Term): Cost {
  const exact = choose(condition, constant(1), constant(0));
  return Polynomial.of(1, { key: String(exact.id), exact, extent: Polynomial.of(1) });
}

/** What all the rounds of a loop cost, given what one does. */
export function overRounds(subject: Term, round: Cost): Cost {
  const [source, variable, unit] = [arg(subject, 0), arg(subject, 1), unitOfRounds(subject)];
  const base = unfiltered(source);
  const renamed = base.variable ?? variable;
  const rename = renamed === variable ? (same: Term): Term => same : replacer(new Map([[variable, renamed]]));
  return Polynomial.sum(
    round.monomials.map(({ coefficient, factors }) => {
      const own = factors.filter(({ exact }) => exact.free.has(variable));
      const others = Polynomial.of(coefficient, ...factors.filter((factor) => !own.includes(factor)));
      if (own.length === 0) return others.times(countOf(source, unit));
      const product = own.map(({ exact }) => exact).reduce((a, b) => operator(a, "*", b));
      const isCaptured = renamed !== variable && product.free.has(renamed);
      const [list, name, body] = isCaptured ? [source, variable, product] : [base.list, renamed, rename(product)];
      const each = loop("map", list, name, TRUE, body);
      const extent = sumOver(subject, productOf(own.map((factor) => factor.extent)), unit);
      return others.times(sizeFrom(method(each, "sum"), extent));
    }),
  );
}
