import { apply, double, formatted, loop, method, operator, rebuild, size } from "../../terms/build.ts";
import { arg, type Term } from "../../terms/term.ts";
import { roundedUp } from "./totals.ts";

export interface Product {
  readonly coefficient: number;
  /** Sizes, of which one that is a sum over a list lends the product its loop. */
  readonly sizes: readonly Term[];
  /** Doubles. */
  readonly known: readonly Term[];
}

/** A double that is the sum of these products. It visits each list once, however many of them go by it. */
export function forecastOf(products: readonly Product[]): Term {
  const flat: Product[] = [];
  const loops = new Map<Term, { rounds: Term; inner: Product[] }>();
  for (const { coefficient, sizes, known } of products) {
    const [carrier] = sizes.filter(isSum).sort((a, b) => b.id - a.id);
    const others = sizes.filter((_, index) => carrier === undefined || index !== sizes.indexOf(carrier));
    const outside = [...known, ...others.map(asDouble)];
    if (carrier === undefined) {
      flat.push({ coefficient, sizes: [], known: outside });
      continue;
    }
    const rounds = arg(carrier, 0);
    const entry = loops.get(arg(rounds, 1)) ?? { rounds, inner: [] };
    entry.inner.push({ coefficient, sizes: factorsOf(arg(rounds, 3)), known: outside });
    // Items that only some of the sums leave out are counted in all.
    if (arg(rounds, 2).op === "constant") entry.rounds = rounds;
    loops.set(arg(rounds, 1), entry);
  }
  const sums = [...loops.values()].map(({ rounds, inner }) =>
    method(loop("map", arg(rounds, 0), arg(rounds, 1), arg(rounds, 2), forecastOf(inner)), "sum"),
  );
  return sumOf([...factored(flat), ...sums]);
}

const isText = (value: Term): boolean =>
  (value.op === "read" && value.type === "string") || (value.op === "call" && value.name === "format");

/** A size at least as large, in fewer words: the text of a whole list stands for that of a field of its items. */
export function coarse(subject: Term): Term {
  if (subject.op !== "call" && subject.op !== "loop") return subject;
  const inner = rebuild(
    subject,
    subject.args.map((part, index) => (subject.op === "loop" && index < 3 ? part : coarse(part))),
  );
  if (!isSum(inner) || arg(inner, 0).op !== "loop") return inner;
  const [list, variable, body] = [arg(arg(inner, 0), 0), arg(arg(inner, 0), 1), arg(arg(inner, 0), 3)];
  const text = body.op === "call" && body.name === "size" ? arg(body, 0) : undefined;
  const isOfItem = text !== undefined && isText(text) && isWithin(text, variable);
  return isOfItem && list.op === "read" && list.type === "list" ? size(formatted(list)) : inner;
}

/** The value is a part of the item, or the text of one. */
function isWithin(value: Term, item: Term): boolean {
  if (value.op === "call" && value.name === "format") return isWithin(arg(arg(value, 1), 0), item);
  return value === item || ((value.op === "read" || value.op === "field") && isWithin(arg(value, 0), item));
}

/** A sum that is a factor of another product gets a loop of its own. */
function asDouble(amount: Term): Term {
  if (isSum(amount)) return forecastOf([{ coefficient: 1, sizes: [amount], known: [] }]);
  return amount.op === "call" && amount.name === "max" ? amount : apply("double", amount);
}

const isSum = (subject: Term): boolean => subject.op === "call" && subject.name === "sum";

const factorsOf = (subject: Term): Term[] =>
  subject.op === "call" && subject.name === "*" ? subject.args.flatMap(factorsOf) : [subject];

const sumOf = ([first = double(0), ...rest]: readonly Term[]): Term =>
  rest.reduce((sum, summand) => operator(sum, "+", summand), first);

/** Summands in which the most common factor is written once. */
function factored(products: readonly Product[]): Term[] {
  const factors = products.flatMap(({ known }) => [...new Set(known)]);
  const uses = (factor: Term): number => factors.filter((other) => other === factor).length;
  const [common] = [...new Set(factors)].sort((a, b) => uses(b) - uses(a));
  if (common === undefined)
    return products.length === 0
      ? []
      : [double(roundedUp(products.reduce((sum, { coefficient }) => sum + coefficient, 0)))];
  const having = products
    .filter(({ known }) => known.includes(common))
    .map((product) => ({
      ...product,
      known: product.known.filter((_, index) => index !== product.known.indexOf(common)),
    }));
  const rest = sumOf(factored(having));
  return [
    rest === double(1) ? common : operator(common, "*", rest),
    ...factored(products.filter(({ known }) => !known.includes(common))),
  ];
}
