import { mergeShapes } from "./merge-shapes.ts";
import { EMPTY_LIST, EMPTY_TEXT, NULL, TRUE, ZERO, component, constant, read } from "../terms/build.ts";
import { term, type Term } from "../terms/term.ts";
import { Bool } from "./bool.ts";
import { Expr, INNER, describe, innerOf, isValue, type Inner } from "./expr.ts";
import { List, sequenceOf } from "./list.ts";
import { locate, presence } from "./locate.ts";
import { Int, Num } from "./numbers.ts";
import { textOfPath, type Path } from "./path.ts";
import { deepen, leaves, materialize, type Nested, type Sequence } from "./sequence.ts";
import { Str } from "./str.ts";
import { refuse, trace } from "./trace.ts";
import { Version } from "./version.ts";

/** Turns values of one type, with their paths, into single CEL values and back, so that one list can hold them all. */
export interface Codec<T = unknown> {
  encode(value: T): Term;
  decode(encoded: Term): T;
  /** True unless the value is an absent piece of the object. */
  isPresent(encoded: Term): Term;
  /** Decodes to an absent value. */
  readonly zero: Term;
}

/** A tuple that is put together from all the parts of another is that one. */
function tuple(items: readonly Term[]): Term {
  const whole = items[0]?.op === "call" && items[0].name === "[]" ? items[0].args[0] : undefined;
  const isSame =
    whole !== undefined &&
    sizes.get(whole) === items.length &&
    items.every((part, index) => part === component(whole, index));
  return isSame ? whole : term({ op: "list" }, items);
}

const sizes = new WeakMap<Term, number>();

function partOf(encoded: Term, index: number, size: number): Term {
  sizes.set(encoded, size);
  return component(encoded, index);
}

/** One of each list's items, good for nothing but its type. */
export function samplesOf<T>(sequences: readonly Sequence<T>[]): T[] {
  return sequences.map((sequence) =>
    sequence<T>({ loop: (_source, _variable, inner) => inner, when: (_, inner) => inner }, (item) => item),
  );
}

/** A JavaScript literal as an expression. */
export function lift(value: unknown): unknown {
  if (typeof value === "string") return new Str({ term: constant(value) });
  if (typeof value === "boolean") return new Bool({ term: constant(value) });
  if (typeof value === "number") return new (Number.isInteger(value) ? Int : Num)({ term: constant(value) });
  return value;
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !isValue(value) && Object.getPrototypeOf(value) === Object.prototype;

export function codecOf<T>(samples: readonly T[], withPaths = trace().purpose === "findings"): Codec<T> {
  if (samples.every(isRecord)) return recordCodec(samples as Record<string, unknown>[], withPaths) as Codec<T>;
  const inners = samples.map((sample) => (isValue(sample) ? sample[INNER] : undefined));
  const hasPaths = withPaths && inners.some((inner) => inner?.path !== undefined);
  const shapes = inners.flatMap((inner) => (inner?.location ? [inner.location.shape] : []));
  const shape = shapes.length === samples.length ? mergeShapes(shapes) : undefined;
  if (shape !== undefined) {
    const encode = ({ location }: Inner): Term => read(location?.term ?? NULL, "any");
    return leafCodec(
      hasPaths,
      NULL,
      encode,
      (value, path) => locate(value, shape, path),
      (value) => presence(value, shape),
    ) as Codec<T>;
  }
  if (samples.every((sample) => sample instanceof List)) return listCodec(samples, withPaths) as Codec<T>;
  const scalars = [
    [Str, ZERO.string],
    [Int, ZERO.int],
    [Num, ZERO.double],
    [Bool, ZERO.bool],
    [Version, ZERO.string],
  ] as const;
  const [Scalar, zero] = scalars.find(([type]) => samples.every((sample) => lift(sample) instanceof type)) ?? [];
  if (Scalar === undefined || zero === undefined) {
    return refuse(
      `one value cannot stand for ${[...new Set(samples.map(describe))].join(" and ")}`,
      "Give the alternatives one type.",
    );
  }
  return leafCodec(
    hasPaths,
    zero,
    (inner) => inner.term,
    (value, path): Expr => new Scalar({ term: value, path }),
    () => TRUE,
  ) as Codec<T>;
}

function leafCodec(
  hasPaths: boolean,
  zero: Term,
  valueOf: (inner: Inner) => Term,
  rebuild: (value: Term, path: Path | undefined) => unknown,
  isPresent: (value: Term) => Term,
): Codec {
  const valueIn = (encoded: Term): Term => (hasPaths ? partOf(encoded, 0, 2) : encoded);
  return {
    encode(value) {
      const inner = innerOf(lift(value));
      return hasPaths ? tuple([valueOf(inner), textOfPath(inner.path)]) : valueOf(inner);
    },
    decode: (encoded) =>
      rebuild(valueIn(encoded), hasPaths ? [{ to: "place", text: component(encoded, 1) }] : undefined),
    isPresent: (encoded) => isPresent(valueIn(encoded)),
    zero: hasPaths ? tuple([zero, EMPTY_TEXT]) : zero,
  };
}

function recordCodec(samples: readonly Record<string, unknown>[], withPaths: boolean): Codec<Record<string, unknown>> {
  const keys = Object.keys(samples[0] ?? {});
  const parts = keys.map((key) => ({
    key,
    codec: codecOf(
      samples.map((sample) => sample[key]),
      withPaths,
    ),
  }));
  return {
    encode: (record) => tuple(parts.map(({ key, codec }) => codec.encode(record[key]))),
    decode: (encoded) =>
      lazyRecord(keys, (key) =>
        parts[keys.indexOf(key)]?.codec.decode(partOf(encoded, keys.indexOf(key), keys.length)),
      ),
    isPresent: () => TRUE,
    zero: tuple(parts.map(({ codec }) => codec.zero)),
  };
}

/** Its fields are made when they are read, so that those a rule does without do not count as unused. */
export function lazyRecord(keys: readonly string[], valueOf: (key: string) => unknown): Record<string, unknown> {
  return Object.defineProperties(
    {},
    Object.fromEntries(keys.map((key) => [key, { enumerable: true, get: () => valueOf(key) }])),
  );
}

function listCodec(samples: readonly List<unknown>[], withPaths: boolean): Codec<List<unknown>> {
  const items = codecOf(samplesOf(samples.map(sequenceOf)), withPaths);
  const nest = (list: List<unknown>): Nested => materialize(sequenceOf(list), (item) => items.encode(item), true);
  const depth = Math.max(...samples.map((sample) => nest(sample).depth));
  return {
    encode: (list) => deepen(nest(list), depth).term,
    decode: (encoded) => List.over(decoded({ term: encoded, depth }, items)),
    isPresent: () => TRUE,
    zero: EMPTY_LIST,
  };
}

export function decoded<T>(nested: Nested, codec: Codec<T>, name?: string): Sequence<T> {
  return (fold, body) =>
    leaves(nested, name)(fold, (encoded) => fold.when(codec.isPresent(encoded), body(codec.decode(encoded))));
}
