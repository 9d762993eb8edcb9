import * as terms from "../terms/build.ts";
import { Bool, atom, conditionTerm, not, type Condition } from "./bool.ts";
import { codecOf, isRecord, lift } from "./codec.ts";
import { Dict } from "./dict.ts";
import { Unknown } from "./dynamic.ts";
import { editOfEither } from "./edits.ts";
import { INNER, describe, firstPath, innerOf, isValue, lazyRecord, termOf, type Inner, type Location } from "./expr.ts";
import { List, listOf, type Lifted } from "./list.ts";
import { locate } from "./locate.ts";
import { mergeShapes } from "./merge-shapes.ts";
import { Int, Num } from "./numbers.ts";
import { placeAt, textOfPath, type Path } from "./path.ts";
import { textAt } from "./plain-value.ts";
import { ANY, presence, presenceOf } from "./presence.ts";
import { Str } from "./str.ts";
import { refuse, trace } from "./trace.ts";

function locationOf(value: unknown, caller: string): Inner & { location: Location } {
  const inner = innerOf(value);
  if (inner.location !== undefined) return { ...inner, location: inner.location };
  return refuse(
    `${caller}() needs a field, but got ${describe(value)} that was computed`,
    "Pass the field that it was computed from.",
  );
}

/** The field is there, is not null and has the right type. It may be "", 0 or {}. @example has(step.pause) */
export function has(field: object): Bool {
  return presenceOf(locationOf(field, "has"));
}

/**
 * The value is not the zero of its type, as Go would test it: "", 0, false, [] and an empty map count as unset. An
 * object is set if it is there at all.
 *
 * @example isSet(task.depends)
 */
export function isSet(value: object): Bool {
  if (value instanceof Str) return value.neq("");
  if (value instanceof Int || value instanceof Num) return value.neq(0);
  if (value instanceof List || value instanceof Dict) return not(value.isEmpty());
  if (value instanceof Bool) return value;
  if (!(value instanceof Unknown)) return has(value);
  const { location, path } = locationOf(value, "isSet");
  const zeros = (["string", "int", "bool", "list", "map"] as const).map((type) => terms.ZERO[type]);
  const isZero = terms.operator(
    terms.read(location.term, "any"),
    "in",
    terms.constant(zeros.map((zero) => (zero.op === "constant" ? zero.value : null))),
  );
  return atom(terms.and(terms.is(location.term, "any"), terms.not(isZero)), path);
}

/** The two fields are equal all the way down, or both absent. @example same(spec.selector, old.spec.selector) */
export function same<T extends object>(a: T, b: T): Bool {
  const [left = terms.NULL, right = terms.NULL] = [a, b].map((value) =>
    terms.read(locationOf(value, "same").location.term, "any"),
  );
  // From 1.37, `==` fails between a built-in kind's map or list and another type, and `in` does not.
  const mayDiffer = a instanceof Unknown || b instanceof Unknown;
  return atom(mayDiffer ? terms.operator(left, "in", terms.list([right])) : terms.equal(left, right), firstPath(a, b));
}

/** A field without its type, to reach what its shape does not list. @example untyped(volume).asDict().keys() */
export function untyped(field: object): Unknown {
  const { location, path } = locationOf(field, "untyped");
  return locate(location.term, ANY, path) as Unknown;
}

/**
 * A field and all below it as text, to search in. It is like JSON, with sorted keys, no space after a colon and one
 * after a comma; quotes, backslashes and line breaks within strings are escaped.
 *
 * @example textOf(template).findAll(/{{[^{}]*}}/)
 */
export function textOf(field: object): Str {
  const { location, path } = locationOf(field, "textOf");
  const isThere = presence(location.term, location.shape);
  const type = isThere.op === "is" && (isThere.type === "map" || isThere.type === "list") ? isThere.type : "any";
  return new Str({ term: textAt(location.term, type), path });
}

/** `fallback` where the field is absent. @example withDefault(spec.revisionHistoryLimit, 10) */
export function withDefault<T extends Str | Int | Num | Bool>(
  field: T,
  fallback: T | (T extends Str ? string : T extends Bool ? boolean : number),
): T {
  const { location, path } = locationOf(field, "withDefault");
  const isPresent = new Bool({ term: presenceOf({ term: termOf(field), location, path })[INNER].term });
  const Type = field.constructor as new (inner: Inner) => T;
  const other = field instanceof Num && typeof fallback === "number" ? terms.double(fallback) : termOf(lift(fallback));
  return new Type({ term: terms.choose(conditionTerm(isPresent), termOf(field), other), path });
}

/**
 * One of two values of any type: strings, numbers, objects, lists or records of them.
 *
 * @example choose(isSet(status.version), status.version, spec.version)
 */
export function choose<A, B = A>(condition: Condition, then: A, otherwise: B): Lifted<A> | Lifted<B> {
  return pick(conditionTerm(condition), then, otherwise) as Lifted<A>;
}

function pick(test: ReturnType<typeof conditionTerm>, then: unknown, otherwise: unknown): unknown {
  if (test.op === "constant") {
    [then, otherwise].filter(isValue).forEach(innerOf);
    return lift(test === terms.TRUE ? then : otherwise);
  }
  if (isRecord(then) && isRecord(otherwise)) {
    [...Object.values(then), ...Object.values(otherwise)].filter(isValue).forEach(innerOf);
    return lazyRecord(Object.keys(then), (key) => pick(test, then[key], otherwise[key]));
  }
  const [a, b] = [innerOf(liftList(then)), innerOf(liftList(otherwise))];
  const path = pathOfEither(test, a.path, b.path);
  const shape = a.location && b.location && mergeShapes([a.location.shape, b.location.shape]);
  if (a.location && b.location && shape) {
    const [left, right] = [a.location.term, b.location.term];
    return locate(
      left === right ? left : terms.choose(test, terms.read(left, "any"), terms.read(right, "any")),
      shape,
      path,
    );
  }
  const [first, second] = [liftList(then), liftList(otherwise)];
  if (first instanceof List && second instanceof List) {
    const isFirst = new Bool({ term: test });
    return first.onlyIf(isFirst).concat(second.onlyIf(not(isFirst)));
  }
  const codec = codecOf([first, second], false);
  const chosen = codec.decode(terms.choose(test, codec.encode(first), codec.encode(second))) as object;
  return new (chosen.constructor as new (inner: Inner) => unknown)({ term: termOf(chosen), path });
}

const liftList = (value: unknown): unknown => (Array.isArray(value) ? listOf(...(value as unknown[])) : lift(value));

function pathOfEither(
  test: ReturnType<typeof conditionTerm>,
  a: Path | undefined,
  b: Path | undefined,
): Path | undefined {
  if (a === undefined || b === undefined || trace().purpose === "screen") return a ?? b;
  const [left, right] = [textOfPath(a, "ahead"), textOfPath(b, "ahead")];
  const value = terms.choose(test, a.value, b.value);
  const edit = editOfEither(test, a.edit, b.edit);
  return left === right ? { ...a, value, edit } : placeAt(terms.choose(test, left, right), value, edit);
}
