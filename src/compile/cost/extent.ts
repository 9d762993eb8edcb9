import { EMPTY_LIST, EMPTY_TEXT, root } from "../../terms/build.ts";
import { arg, type Constant, type Term } from "../../terms/term.ts";
import { Polynomial, type Monomial } from "./polynomial.ts";

// How large a computed value can be, in terms of how much the object holds at each of its paths.

/** List items that are objects or lists; items and entries of any kind; characters; occurrences of a marker; characters within the matches of a pattern that starts with one; or 1 if a condition holds. */
export type Unit =
  "items" | "values" | "text" | `marker ${string}` | `matched ${string}` | `holds ${number}` | `measured ${string}`;

/** How many units there are at a path below the object, or below a loop's variable. `[]` stands for every item. */
export interface Amount {
  readonly key: string;
  readonly unit: Unit;
  readonly base: Term;
  readonly path: readonly string[];
  /** The path as text, of which the places of its parents are prefixes. */
  readonly place: string;
}

export type Extent = Polynomial<Amount>;

export const EACH = "[]";
/** Every entry of a map. */
const ENTRY = "{}";
/** In place of a path: the amount may lie at any. */
export const ANYWHERE = "*";
const NUMBER_TEXT = 20;
/** Assumed of what the object's author does not control: the request, the Namespace and a site list. */
const OUTSIDE = { count: 200, text: 10_000 };

const isCount = (unit: Unit): boolean => unit === "items" || unit === "values";
const fixed = (value: number): Extent => Polynomial.of(value);
const anywhere = (unit: Unit): Amount => ({
  key: `${unit} anywhere`,
  unit,
  base: root("object"),
  path: [ANYWHERE],
  place: ANYWHERE,
});
const known = new Map<string, Extent>();
let measured = 0;

export function extentOf(unit: Unit, subject: Term, path: readonly string[] = []): Extent {
  const text = `${unit} ${subject.id} ${path.join("")}`;
  // Keys are compared and joined all the time, so they are short.
  const extent = known.get(text) ?? measure(unit, subject, path, (measured++).toString(36));
  known.set(text, extent);
  return extent;
}

function measure(unit: Unit, subject: Term, path: readonly string[], key: string): Extent {
  const within = (index: number, ...steps: readonly string[]): Extent =>
    extentOf(unit, arg(subject, index), [...steps, ...path]);
  const [step, ...rest] = path;
  switch (subject.op) {
    case "constant":
      return fixed(amountIn(subject.value, unit, path));
    case "root":
      if (subject.name === "oldObject") return extentOf(unit, root("object"), path);
      if (subject.name === "objectText") return Polynomial.of(1, anywhere(unit));
      if (subject.name !== "object") return fixed(unit === "text" ? OUTSIDE.text : OUTSIDE.count);
      return unit === "marker \0"
        ? fixed(0)
        : Polynomial.of(1, { key, unit, base: subject, path, place: path.map((step) => `${step}\0`).join("") });
    case "variable":
      return Polynomial.of(1, { key, unit, base: subject, path, place: path.map((step) => `${step}\0`).join("") });
    case "field": {
      const name = arg(subject, 1);
      // In a loop over a map, the key stands for the whole entry.
      if (name.op === "variable" && name.source.args[0] === arg(subject, 0)) return extentOf(unit, name, path);
      return within(0, name.op === "constant" ? `.${name.value as string}` : ENTRY);
    }
    case "read":
      return subject.type === "int" || subject.type === "bool" ? ofNumber(unit) : within(0);
    case "mark":
      return typeof subject.mark === "string" ? fixed(0) : within(0);
    case "fieldOr":
      return within(0).max(within(1));
    case "item":
      return within(0, EACH).max(within(2));
    case "choose": {
      const condition = arg(subject, 0);
      if (subject.purpose !== "bound" || ![EMPTY_LIST, EMPTY_TEXT].includes(arg(subject, 2)))
        return within(1).max(within(2));
      return within(1).times(holding(condition));
    }
    case "list":
      if (step === undefined && isCount(unit)) return fixed(subject.args.length);
      if (step?.startsWith("#")) return extentOf(unit, subject.args[Number(step.slice(1))] ?? subject, rest);
      return Polynomial.sum(subject.args.map((inner) => extentOf(unit, inner, rest)));
    case "loop":
      if (subject.macro !== "map") return ofNumber(unit);
      return sumOver(subject, step === undefined && isCount(unit) ? fixed(1) : extentOf(unit, arg(subject, 3), rest));
    case "call":
      return measureCall(unit, subject, path);
    case "cel":
      return Polynomial.sum(subject.args.map((inner) => extentOf("text", inner))).plus(subject.text.length);
    default:
      return ofNumber(unit);
  }
}

/** 1 if a condition on the whole object holds, and otherwise 0. */
export function holding(condition: Term): Extent {
  return Polynomial.of(1, {
    key: `holds ${condition.id}`,
    unit: `holds ${condition.id}`,
    base: condition,
    path: [],
    place: "",
  });
}

export const isCondition = ({ unit }: Amount): boolean => unit.startsWith("holds");

/** The extent in an object in which none of these searches finds anything. */
export const withoutRare = (extent: Extent, rare: ReadonlySet<Term>): Extent =>
  new Polynomial(extent.monomials.filter(({ factors }) => !factors.some(({ base }) => rare.has(base))));

const ofNumber = (unit: Unit): Extent => fixed(unit === "text" ? NUMBER_TEXT : 0);

function measureCall(unit: Unit, subject: Term & { op: "call" }, path: readonly string[]): Extent {
  const [source, second, third] = [arg(subject, 0), subject.args[1], subject.args[2]];
  const literal = second?.op === "constant" ? second.value : undefined;
  const isCountOfPieces = path.length === 0 && isCount(unit);
  switch (subject.name) {
    case "[]":
      return extentOf(unit, source, [`#${literal as number}`, ...path]);
    case "+":
      return Polynomial.sum(subject.args.map((inner) => extentOf(unit, inner, path)));
    case "dyn":
    case "option":
    case "trim":
    case "lowerAscii":
    case "substring":
    case "find":
      return extentOf(unit, source, path);
    case "replace": {
      if (third?.op === "constant") {
        const growth = (third.value as string).length / (typeof literal === "string" ? Math.max(1, literal.length) : 1);
        return extentOf(unit, source).times(Math.max(1, growth));
      }
      // A part that is itself computed is taken to be there once.
      return extentOf(unit, source).plus(extentOf(unit, arg(subject, 2)));
    }
    case "findAll":
    case "split":
      if (!isCountOfPieces) return extentOf(unitWithin(subject, unit), source);
      if (third?.op === "constant") return fixed(third.value as number);
      return subject.name === "split"
        ? occurrences(source, literal as string).plus(1)
        : matchesIn(source, literal as string);
    case "join":
      return extentOf(unit, source, [EACH]).plus(second ? extentOf("values", source).times(extentOf(unit, second)) : 0);
    case "format":
      return extentOf(unit, source).plus(second ? extentOf(unit, second) : 0);
    default:
      return ofNumber(unit);
  }
}

/** The marker that each match of `findAll` starts with, or that `split` cuts at. */
export function markerOf(pieces: Term & { op: "call" }): Unit | undefined {
  const given = arg(pieces, 1);
  const text = given.op === "constant" ? (given.value as string) : "";
  return markerAt(pieces.name === "split" ? text : literalPrefix(text));
}

/** What to measure in a string, to bound this unit in its pieces. */
export function unitWithin(pieces: Term & { op: "call" }, unit: Unit): Unit {
  const pattern = arg(pieces, 1);
  const isMarked =
    unit === "text" && pieces.name === "findAll" && markerOf(pieces) !== undefined && pattern.op === "constant";
  return isMarked ? `matched ${pattern.value as string}` : unit;
}

function markerAt(text: string): Unit | undefined {
  const marker = text === "\0" ? text : /^[{$(<%#@][{$(<%#@]/.exec(text)?.[0];
  return marker === undefined ? undefined : `marker ${marker}`;
}

function matchesIn(source: Term, pattern: string): Extent {
  const prefix = literalPrefix(pattern);
  return prefix === "" ? extentOf("text", source).plus(1) : occurrences(source, prefix);
}

/** A marker is rare punctuation, such as `{{`, and is counted in the object; any other text is assumed to fill the string. */
function occurrences(source: Term, text: string): Extent {
  const marker = markerAt(text);
  return marker === undefined ? extentOf("text", source).times(1 / Math.max(1, text.length)) : extentOf(marker, source);
}

/** The text that every match starts with. */
function literalPrefix(pattern: string): string {
  let bare = pattern.replace(/\\.|\[\^?\]?(?:\\.|[^\]])*\]/g, "x");
  while (/\([^()]*\)/.test(bare)) bare = bare.replace(/\([^()]*\)/g, "x");
  if (bare.includes("|")) return "";
  const characters = pattern.matchAll(/(?:\\([^A-Za-z0-9])|\[([^\]^\\])\]|([^\\[.^$()*+?|]))(?![*?]|\{\d)/gy);
  return [...characters].map(([, escaped, bracketed, plain]) => escaped ?? bracketed ?? plain).join("");
}

function amountIn(value: Constant, unit: Unit, path: readonly string[]): number {
  if (isCount(unit))
    return typeof value === "object" && value !== null && path.length === 0 ? Object.keys(value).length : 0;
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return unit === "text" || unit.startsWith("matched")
    ? text.length
    : text.split(unit.slice("marker ".length)).length - 1;
}

const isMap = (source: Term): boolean => source.op === "read" && source.type === "map";

/** The unit in which the rounds of a loop are counted: `items` if it only works on objects and lists. */
export function unitOfRounds(loop: Term): Unit {
  const variable = arg(loop, 1);
  const isContainer = (subject: Term): boolean =>
    (((subject.op === "is" || subject.op === "read") && (subject.type === "map" || subject.type === "list")) ||
      subject.op === "loop" ||
      subject.op === "field") &&
    (subject.args[0] === variable ||
      (subject.args[0]?.op === "call" && subject.args[0].name === "[]" && subject.args[0].args[0] === variable));
  const mentions = (subject: Term): boolean =>
    subject.free.has(variable) && (isContainer(subject) || subject.args.some(mentions));
  return !isMap(arg(loop, 0)) && loop.args.slice(2).some(mentions) ? "items" : "values";
}

/**
 * The sum of an extent over the rounds of a loop. What lies below the variable adds up to what lies below the list;
 * anything else is there once for each round.
 */
export function sumOver(loop: Term, extent: Extent, unit = unitOfRounds(loop)): Extent {
  const [source, variable] = [arg(loop, 0), arg(loop, 1)];
  const total = (amount: Amount): Extent =>
    amount.base === variable
      ? extentOf(amount.unit, source, [isMap(source) ? ENTRY : EACH, ...amount.path])
      : Polynomial.of(1, amount);
  return Polynomial.sum(
    extent.monomials.map(({ coefficient, factors }) => {
      const rounds = factors.some(({ base }) => base === variable) ? fixed(1) : extentOf(unit, source);
      return productOf([rounds, ...factors.map(total)]).times(coefficient);
    }),
  );
}

/** A list that is put together lies at many paths. So that products stay small, only one factor keeps its paths. */
export function productOf(extents: readonly Extent[]): Extent {
  const [longest, ...others] = [...extents].sort((a, b) => b.monomials.length - a.monomials.length);
  return Polynomial.product(longest === undefined ? [] : [longest, ...others.map(withoutPaths)]);
}

const pathless = new WeakMap<Extent, Extent>();

function withoutPaths(extent: Extent): Extent {
  const result = pathless.get(extent) ?? mergePaths(extent);
  pathless.set(extent, result);
  return result;
}

function mergePaths(extent: Extent): Extent {
  const isOfObject = ({ factors }: Monomial<Amount>): boolean => factors.every(({ base }) => base.op !== "variable");
  const ofObject = extent.monomials.filter(isOfObject);
  if (ofObject.length <= 2) return extent;
  const conditions = new Map(
    ofObject.flatMap(({ factors }) => factors.filter(isCondition).map((amount) => [amount.unit, amount])),
  );
  const totals = inTotals(new Polynomial(ofObject), "kept").monomials.map(({ coefficient, factors }) => ({
    coefficient,
    factors: factors.map(({ key: unit }) => conditions.get(unit) ?? anywhere(unit)),
  }));
  return new Polynomial([...totals, ...extent.monomials.filter((monomial) => !isOfObject(monomial))]);
}

/** One of the few totals of a whole object that are cheap to count. */
export interface Total {
  readonly key: Unit;
}

/**
 * A bound in totals alone. Different paths share the object, so of their coefficients only the highest counts; text is
 * the exception, as a path's text includes that of the paths below it.
 */
export function inTotals(extent: Extent, conditions: "assumed" | "kept" = "assumed"): Polynomial<Total> {
  const signatures = new Map<string, { coefficient: number; factors: readonly Amount[] }[]>();
  for (const { coefficient, factors } of extent.monomials) {
    const distinct = factors.filter(
      (amount, index) => !isCondition(amount) || (conditions === "kept" && factors[index + 1]?.key !== amount.key),
    );
    const sorted =
      distinct.length < 2 ? distinct : distinct.sort((a, b) => (a.unit < b.unit ? -1 : a.unit > b.unit ? 1 : 0));
    const signature = sorted.map(({ unit }) => unit).join("*");
    const members = signatures.get(signature) ?? [];
    members.push({ coefficient, factors: sorted });
    signatures.set(signature, members);
  }
  return new Polynomial(
    [...signatures.values()].map((members) => ({
      coefficient: highestWeight(members, 0),
      factors: (members[0]?.factors ?? []).map(({ unit }) => ({ key: unit })),
    })),
  );
}

function highestWeight(
  members: readonly { coefficient: number; factors: readonly Amount[] }[],
  position: number,
): number {
  const unit = members[0]?.factors[position]?.unit;
  if (unit === undefined) return members.reduce((sum, { coefficient }) => sum + coefficient, 0);
  const byPath = new Map<string, (typeof members)[number][]>();
  for (const member of members) {
    const path = member.factors[position]?.place ?? "";
    const sharing = byPath.get(path);
    if (sharing === undefined) byPath.set(path, [member]);
    else sharing.push(member);
  }
  const weights = [...byPath].map(([path, sharing]) => ({ path, weight: highestWeight(sharing, position + 1) }));
  const unplaced = weights.find(({ path }) => path === ANYWHERE);
  const located = weights.filter((entry) => entry !== unplaced);
  const withParents = ({ path }: { path: string }): number =>
    located.reduce((sum, other) => sum + (path.startsWith(other.path) ? other.weight : 0), 0);
  return (
    (unplaced?.weight ?? 0) + Math.max(0, ...located.map((own) => (isCount(unit) ? own.weight : withParents(own))))
  );
}
