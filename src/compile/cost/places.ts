import { TRUE, choose, formatted, is, loop, method, read, root, size } from "../../terms/build.ts";
import { groupBy } from "../../group-by.ts";
import { fieldOf } from "../../builder/locate.ts";
import { identifierFrom, nameOf, singular } from "../../terms/names.ts";
import { term, type Term } from "../../terms/term.ts";
import { EACH, isCondition, type Amount, type Extent } from "./extent.ts";
import { typical } from "./totals.ts";

// A total of the whole object is a poor bound for what lies at one place, if each unit there is dear.

/** Apart from the numbers of the rules' own loops. */
const NESTING = 100;
/** A name that lies at more paths would take too much text to measure. */
const MOST_PATHS = 4;

/**
 * The amounts that would each cost `least` or more if they were all of a typical object of
 * `text` characters. Those of one name are measured together.
 */
export function dearPlaces(extent: Extent, text: number, least: number): [Amount, ...Amount[]][] {
  const weights = new Map<string, { amount: Amount; weight: number }>();
  for (const { coefficient, factors } of extent.monomials) {
    const [amount, ...others] = factors.filter((factor) => !isCondition(factor));
    if (amount === undefined || others.length > 0 || !isMeasurable(amount)) continue;
    const weight = (weights.get(amount.key)?.weight ?? 0) + coefficient * text * typical(amount.unit);
    weights.set(amount.key, { amount, weight });
  }
  const dear = [...weights.values()].filter(({ weight }) => weight >= least).map(({ amount }) => amount);
  return [...groupBy(dear, (amount) => `${nameOfPlace(amount)} ${depthOf(amount)}`).values()].filter(
    (amounts) => amounts.length <= MOST_PATHS,
  );
}

const depthOf = ({ path }: Amount): number => path.filter((step) => step === EACH).length;

export const nameOfPlace = ({ unit, path }: Amount): string =>
  identifierFrom(path.findLast((step) => step !== EACH) ?? "object") + (unit === "text" ? "Length" : "Count");

const isMeasurable = ({ unit, base, path }: Amount): boolean =>
  base === root("object") &&
  ["items", "values", "text"].includes(unit) &&
  path.every((step) => step === EACH || step.startsWith("."));

/** An int that is at least the amount. */
export function amountAt({ unit, path }: Amount): Term {
  const below = (location: Term, [step, ...rest]: readonly string[]): Term => {
    if (step !== undefined && step !== EACH) return below(fieldOf(location, step.slice(1)), rest);
    const list = read(location, "list");
    if (unit === "text" && (step === undefined || rest.length === 0)) return size(formatted(read(location, "any")));
    if (step === undefined)
      return unit === "items" ? size(list) : choose(is(location, "map"), size(read(location, "map")), size(list));
    const item = term({ op: "variable", name: singular(nameOf(list)), source: list, nesting: NESTING });
    return method(loop("map", list, item, rest[0]?.startsWith(".") ? is(item, "map") : TRUE, below(item, rest)), "sum");
  };
  return below(root("object"), path);
}
