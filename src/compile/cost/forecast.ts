import { TRUE, apply, component, double, is, loop, method, operator } from "../../terms/build.ts";
import { subterms } from "../../terms/rewrite.ts";
import { arg, type Term } from "../../terms/term.ts";

export interface Product {
  readonly coefficient: number;
  readonly factors: readonly Term[];
}

/** A double that is the sum of these products of sizes. Sums over one list share a loop. */
export function forecastOf(products: readonly Product[]): Term {
  const alike = new Map<string, { others: readonly Term[]; rounds?: Term; inner: Product[] }>();
  for (const { coefficient, factors } of products) {
    const carrier = factors.filter(isSum).sort((a, b) => b.id - a.id)[0];
    const others = factors.filter((_, index) => carrier === undefined || index !== factors.indexOf(carrier));
    const rounds = carrier && arg(carrier, 0);
    const key = [
      rounds ? `${arg(rounds, 0).id} ${arg(rounds, 1).id}` : "",
      ...others.map(({ id }) => id).sort(),
    ].join();
    const entry = alike.get(key) ?? { others, rounds, inner: [] };
    entry.inner.push({ coefficient, factors: rounds ? factorsOf(arg(rounds, 3)) : [] });
    alike.set(key, entry);
  }
  const summands = [...alike.values()].map(({ others, rounds, inner }) => {
    const first = rounds
      ? sumOver(rounds, forecastOf(inner))
      : double(roundedUp(inner.reduce((sum, { coefficient }) => sum + coefficient, 0)));
    return others.reduce((product, factor) => operator(product, "*", apply("double", factor)), first);
  });
  return summands.reduce((sum, summand) => operator(sum, "+", summand));
}

const isSum = (subject: Term): boolean => subject.op === "call" && subject.name === "sum";

const factorsOf = (subject: Term): Term[] =>
  subject.op === "call" && subject.name === "*" ? subject.args.flatMap(factorsOf) : [subject];

function sumOver(rounds: Term, body: Term): Term {
  const variable = arg(rounds, 1);
  return apply("double", method(loop("map", arg(rounds, 0), variable, isObject(variable, body), body), "sum"));
}

/** Testing once that an item is an object spares each read of its fields the test. */
function isObject(variable: Term, body: Term): Term {
  const parents = [...subterms(body)].filter(({ op }) => op === "field").map((location) => arg(location, 0));
  const parent = [variable, component(variable, 0)].find((candidate) => parents.includes(candidate));
  return parent === undefined ? TRUE : is(parent, "map");
}

/** To two digits. */
export function roundedUp(value: number): number {
  const step = 10 ** (Math.floor(Math.log10(value || 1)) - 1);
  return Number((Math.ceil(value / step - 1e-9) * step).toPrecision(3));
}
