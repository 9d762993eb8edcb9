import type { Shape } from "../schema/shape.ts";
import * as terms from "../terms/build.ts";
import { singular, suggestName } from "../terms/names.ts";
import * as plans from "../terms/plan.ts";
import type { Term } from "../terms/term.ts";
import { Bool, atom, conditionTerm, type Condition } from "./bool.ts";
import { Check, planOf, type Checks } from "./check.ts";
import { codecOf, decoded, encoded, isRecord, lift, samplesOf, type Codec } from "./codec.ts";
import { Expr, INNER, describe, firstPath, innerOf, isValue, termOf, type Inner } from "./expr.ts";
import { make } from "./makers.ts";
import { Int, clamped, intTerm } from "./numbers.ts";
import { extended, type Path } from "./path.ts";
import { presence } from "./presence.ts";
import {
  concatenate,
  countIn,
  endItem,
  endList,
  flattened,
  joined,
  levelled,
  materialize,
  quantify,
  sumOf,
  type Nested,
  type Sequence,
} from "./sequence.ts";
import { Str, textTerm, type Text } from "./str.ts";
import { refuse, trace, withVariable, type Trace } from "./trace.ts";

const { constant, method, operator } = terms;

/** The expression that a JavaScript literal becomes. */
export type Lifted<T> = T extends string ? Str : T extends number ? Int : T extends boolean ? Bool : T;

const SEQUENCE: unique symbol = Symbol("sequence");
const SEPARATOR = constant("\0");

interface Source<T> {
  readonly sequence: Sequence<T>;
  /** The list as one CEL value, where it already is one. It may also hold items of the wrong type. */
  readonly whole?: Term;
  /** Wraps an item of `whole`, if all are strings with one path, which none then has to carry. */
  readonly wrap?: (item: Term) => T;
  /** The lists that it was put together from. */
  readonly parts?: readonly List<unknown>[];
}

/** A list. An absent field reads as empty, and an item of the wrong type is left out. Items keep their paths. */
export class List<out T> extends Expr {
  /** @internal */
  readonly [SEQUENCE]: Source<T>;

  /** @internal */
  constructor(inner: Inner, source: Source<T>) {
    super(inner);
    this[SEQUENCE] = source;
  }

  /** @internal */
  static over<T>(sequence: Sequence<T>, path?: Path, parts?: readonly List<unknown>[]): List<T> {
    return new List({ term: terms.NULL, path }, { sequence, parts });
  }

  /** Checks every item. @example spec.templates.each(({ name }) => check(name.size().lte(128), "is too long")) */
  each(checks: (item: T) => Checks): Check {
    return new Check(
      sequenceOf(this)({ loop: plans.each, when: plans.when }, (item) => planOf(checks(item), firstPath(item))),
    );
  }

  filter(test: (item: T) => Condition): List<T> {
    return this.derive((fold, body) =>
      sequenceOf(this)(fold, (item) => fold.when(conditionTerm(test(item)), body(item))),
    );
  }

  /** `convert` may also return a record of values, such as `{ name: task.name, template }`. */
  map<U>(convert: (item: T) => U): List<Lifted<U>> {
    return this.derive((fold, body) => sequenceOf(this)(fold, (item) => body(kept(lift(convert(item))) as Lifted<U>)));
  }

  flatMap<U>(convert: (item: T) => List<U>): List<U> {
    return this.derive((fold, body) => sequenceOf(this)(fold, (item) => sequenceOf(convert(item))(fold, body)));
  }

  flat<U>(this: List<List<U>>): List<U> {
    return this.flatMap((inner) => inner);
  }

  concat<U = T>(...others: readonly List<U>[]): List<T | U> {
    return union<T | U>([this, ...others]);
  }

  /** The same list if the condition holds, and otherwise an empty one. */
  onlyIf(condition: Condition): List<T> {
    const test = conditionTerm(condition);
    return this.derive((fold, body) => fold.when(test, sequenceOf(this)(fold, body)));
  }

  /** Has the list computed once, however many rules read it, in a variable of this name. */
  shared(name: string): List<T> {
    const parts = this[SEQUENCE].parts as readonly List<T>[] | undefined;
    // In a screen, the rules that read one list share the loop over it, and need no copy.
    return parts === undefined && trace().purpose === "screen"
      ? this.derive(sequenceOf(this))
      : union(parts ?? [this], name);
  }

  some(test: (item: T) => Condition): Bool {
    return new Bool({
      term: quantify(sequenceOf(this), "exists", (item) => conditionTerm(test(item))),
      path: firstPath(this),
    });
  }

  every(test: (item: T) => Condition): Bool {
    return new Bool({
      term: quantify(sequenceOf(this), "all", (item) => conditionTerm(test(item))),
      path: firstPath(this),
    });
  }

  size(): Int {
    const { whole, parts } = this[SEQUENCE];
    const term = whole
      ? terms.size(whole)
      : parts?.map((part) => termOf(part.size())).reduce((a, b) => operator(a, "+", b));
    return new Int({ term: term ?? countIn(materialize(sequenceOf(this), () => constant(1))), path: firstPath(this) });
  }

  isEmpty(): Bool {
    const { whole } = this[SEQUENCE];
    const hasNone = whole
      ? terms.equal(terms.size(whole), constant(0))
      : quantify(sequenceOf(this), "all", () => terms.FALSE);
    return atom(hasNone, firstPath(this));
  }

  /** The first item that passes the test; an absent value if none does. */
  find(test: (item: T) => Condition): T {
    return this.filter(test).first();
  }

  first(): T {
    return this.pick((nested, zero) => endItem(endList(nested, "first"), "first", zero));
  }

  last(): T {
    return this.pick((nested, zero) => endItem(endList(nested, "last"), "last", zero));
  }

  /** The item at a position from 0; an absent value past either end. */
  at(position: Int | number): T {
    const { whole, wrap } = this[SEQUENCE];
    if (whole && wrap) return wrap(terms.item(whole, intTerm(position), terms.EMPTY_TEXT));
    return this.pick((nested, zero) => terms.item(flattened(nested), intTerm(position), zero));
  }

  /** As `find`, for the first item whose key is `wanted`, but far cheaper in a long list. The item has no path. */
  lookup(keyOf: (item: T) => Str, wanted: Text): T {
    const keys = flattened(materialize(sequenceOf(this), (item) => textTerm(keyOf(item))));
    const codec = codecOf(samplesOf([sequenceOf(this)]), false);
    const items = materialize(sequenceOf(this), (item) => codec.encode(item));
    return codec.decode(terms.item(flattened(items), method(keys, "indexOf", textTerm(wanted)), codec.zero));
  }

  contains(this: List<Str>, value: Text): Bool {
    const within = (list: List<unknown>): Term => {
      const { parts } = list[SEQUENCE];
      return parts ? terms.or(...parts.map(within)) : operator(textTerm(value), "in", searchable(list).term);
    };
    return atom(within(this), firstPath(value, this));
  }

  /** The value occurs more than once. */
  repeats(this: List<Str>, value: Text): Bool {
    const [{ term }, wanted] = [searchable(this), textTerm(value)];
    return atom(
      operator(method(term, "indexOf", wanted), "<", method(term, "lastIndexOf", wanted)),
      firstPath(value, this),
    );
  }

  /** The first position of the value, or -1. */
  indexOf(this: List<Str>, value: Text): Int {
    const { term, isPadded } = searchable(this);
    const found = method(term, "indexOf", textTerm(value));
    const position = isPadded
      ? terms.choose(operator(found, "<", constant(0)), found, operator(found, "-", constant(1)))
      : found;
    return new Int({ term: position, path: firstPath(value, this) });
  }

  join(this: List<Str>, separator: string): Str {
    const nested = materialize(sequenceOf(this), textTerm);
    if (nested.depth === 1)
      return new Str({ term: method(nested.term, "join", constant(separator)), path: firstPath(this) });
    const led = new Str({ term: ledBy(this, constant(separator)), path: firstPath(this) });
    return separator === "" ? led : led.after(separator);
  }

  sum(this: List<Int>): Int {
    return new Int({
      term: sumOf(materialize(sequenceOf(this), (value) => clamped(intTerm(value), 2 ** 40))),
      path: firstPath(this),
    });
  }

  private derive<U>(sequence: Sequence<U>): List<U> {
    return List.over(sequence, firstPath(this));
  }

  private pick(select: (nested: Nested, zero: Term) => Term): T {
    const codec = codecOf(samplesOf([sequenceOf(this)]));
    return codec.decode(
      select(
        materialize(sequenceOf(this), (item) => codec.encode(item)),
        codec.zero,
      ),
    );
  }
}

export function sequenceOf<T>(list: List<T>): Sequence<T> {
  if (!((list as unknown) instanceof List))
    return refuse(`expected a list, got ${describe(list)}`, "Make one with listOf().");
  return list[SEQUENCE].sequence;
}

export function locatedList(inner: Inner, shape: Shape): List<unknown> {
  const { term: list, path } = inner;
  const sequence: Sequence<unknown> = (fold, body) =>
    withVariable(list, (item) => {
      const value = make.located(item, shape, extended(path, { to: "item", item, list, shape }));
      trace().used.add(innerOf(value).term);
      return fold.loop(list, item, fold.when(presence(item, shape), body(value)));
    });
  return new List(inner, { sequence, whole: shape.kind === "scalar" ? undefined : list });
}

/** A list whose items are all strings for sure. */
export function computedList(list: Term, wrap: (item: Term) => Str, path?: Path): List<Str> {
  const sequence: Sequence<Str> = (fold, body) => withVariable(list, (item) => fold.loop(list, item, body(wrap(item))));
  return new List({ term: list, path }, { sequence, whole: list, wrap });
}

/**
 * A list of these values. Fields that are absent are left out.
 *
 * @example listOf(template.container, template.script).each(({ image }) => …)
 */
export function listOf<const Items extends readonly unknown[]>(...values: Items): List<Lifted<Items[number]>> {
  if (values.every((value) => typeof value === "string")) {
    return computedList(constant(values), (term) => new Str({ term })) as List<Lifted<Items[number]>>;
  }
  const singles = values.map((given) => {
    const value = kept(lift(given)) as Lifted<Items[number]>;
    const location = isValue(value) ? value[INNER].location : undefined;
    const isPresent = location ? presence(location.term, location.shape) : terms.TRUE;
    return List.over<typeof value>((fold, body) => fold.when(isPresent, body(value)), firstPath(value));
  });
  const [only] = singles;
  return only !== undefined && singles.length === 1 ? only : union(singles);
}

/** One list of the items of all these, so that what is done with an item is written once. */
function union<T>(lists: readonly List<T>[], name?: string): List<T> {
  const sequences = lists.map(sequenceOf);
  const built = new WeakMap<Trace, { nested: Nested; codec: Codec<T> }>();
  const sequence: Sequence<T> = (fold, body) => {
    let own = built.get(trace());
    if (own === undefined) {
      const filled = sequences.filter((_, index) => lists[index]?.[SEQUENCE].whole !== terms.EMPTY_LIST);
      const codec = codecOf(samplesOf(filled.length > 0 ? filled : sequences));
      const parts = filled.map((part) => encoded(part, codec));
      const nested = concatenate(name === undefined ? parts : levelled(parts));
      own = { codec, nested };
      if (name !== undefined) suggestName(nested.term, name);
      built.set(trace(), own);
    }
    return decoded(own.nested, own.codec, name && singular(name))(fold, body);
  };
  return List.over(sequence, firstPath(...lists), name === undefined ? lists : undefined);
}

/** A value that is handed on in a list counts as used, whether or not every rule reads it. */
function kept(value: unknown): unknown {
  if (isValue(value)) innerOf(value);
  else if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, kept(lift(part))]));
  else refuse(`a list cannot hold ${describe(value)}`, "Return a field, a computed value or a record of them.");
  return value;
}

/** A flat list of the strings. Nested ones are flattened by joining and splitting, which adds a first item as padding. */
function searchable(list: List<unknown>): { term: Term; isPadded: boolean } {
  const { whole } = list[SEQUENCE];
  const nested = materialize(sequenceOf(list), textTerm);
  if (whole !== undefined || nested.depth === 1) return { term: whole ?? nested.term, isPadded: false };
  return { term: method(operator(constant("\x01"), "+", ledBy(list, SEPARATOR)), "split", SEPARATOR), isPadded: true };
}

function ledBy(list: List<unknown>, separator: Term): Term {
  return joined(materialize(sequenceOf(list), (value) => operator(separator, "+", textTerm(value))));
}
