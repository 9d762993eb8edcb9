import type { Shape } from "../schema/shape.ts";
import { mergeShapes } from "./merge-shapes.ts";
import { EMPTY_LIST, EMPTY_TEXT, FALSE, NULL, TRUE, ZERO, component, constant, read, typed } from "../terms/build.ts";
import { term, type Term } from "../terms/term.ts";
import { Bool } from "./bool.ts";
import { editOfAny } from "./edits.ts";
import { Expr, INNER, describe, innerOf, isValue, lazyRecord, type Inner } from "./expr.ts";
import { make } from "./makers.ts";
import { Int, Num } from "./numbers.ts";
import { placeAt, textOfPath, type Edit, type Path } from "./path.ts";
import { presence } from "./presence.ts";
import { Quantity } from "./quantity.ts";
import { deepen, leaves, materialize, type Nested, type Sequence } from "./sequence.ts";
import { Str } from "./str.ts";
import { Timestamp } from "./timestamp.ts";
import { refuse, trace } from "./trace.ts";
import { Version } from "./version.ts";

/** Turns values of one type, with their paths, into single CEL values and back, so that one list can hold them all. */
export interface Codec<T = unknown> {
  encode(value: T): Term;
  decode(encoded: Term): T;
  /** True unless the value is an absent piece of the object. */
  isPresent(encoded: Term): Term;
  /** As `decode`, for a value that is present. */
  decodePresent(encoded: Term): T;
  /** Decodes to an absent value. */
  readonly zero: Term;
}

/** A tuple that is put together from all the parts of another is that one. */
function tuple(items: readonly Term[]): Term {
  const whole = items[0]?.op === "call" && items[0].name === "[]" ? items[0].first : undefined;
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
  const edits = hasPaths ? inners.map((inner) => inner?.path?.edit) : [];
  const shapes = inners.flatMap((inner) => (inner?.location ? [inner.location.shape] : []));
  const shape = shapes.length === samples.length ? mergeShapes(shapes) : undefined;
  if (shape !== undefined) {
    return fieldCodec(shape, hasPaths, edits) as Codec<T>;
  }
  if (samples.every(make.sequenceOf)) return listCodec(samples, withPaths) as Codec<T>;
  const scalars = [
    [Str, ZERO.string],
    [Int, ZERO.int],
    [Num, ZERO.double],
    [Bool, ZERO.bool],
    [Version, ZERO.string],
    [Timestamp, ZERO.string],
    [Quantity, ZERO.string],
  ] as const;
  const [Scalar, zero] = scalars.find(([type]) => samples.every((sample) => lift(sample) instanceof type)) ?? [];
  if (Scalar === undefined || zero === undefined) {
    return refuse(
      `one value cannot stand for ${[...new Set(samples.map(describe))].join(" and ")}`,
      "Give the alternatives one type.",
    );
  }
  const hasValues = hasPaths && inners.some((inner) => (inner?.path?.value ?? EMPTY_TEXT) !== EMPTY_TEXT);
  const size = edits.some(Boolean) ? 4 : hasValues ? 3 : hasPaths ? 2 : 1;
  return computedCodec((inner) => new Scalar(inner), zero, size, edits) as Codec<T>;
}

/** Those of the values that a codec is for. */
type Edits = readonly (Edit | undefined)[];

/** A piece of the object is its value, or has up to three parts: that, its path, and whether it is edited. */
function fieldCodec(shape: Shape, hasPaths: boolean, edits: Edits): Codec {
  const size = edits.some(Boolean) ? 3 : 2;
  const valueIn = (encoded: Term): Term => (hasPaths ? partOf(encoded, 0, size) : encoded);
  const pathIn = (encoded: Term): Path | undefined =>
    hasPaths
      ? placeAt(
          component(encoded, 1),
          EMPTY_TEXT,
          editOfAny(edits, () => component(encoded, 2)),
        )
      : undefined;
  return {
    encode(value) {
      const { location, path } = innerOf(value);
      const own = read(location?.term ?? NULL, "any");
      if (!hasPaths) return own;
      const parts = [own.op === "typed" ? own.operand : own, textOfPath(path, "ahead"), path?.edit?.isEdited ?? FALSE];
      return tuple(parts.slice(0, size));
    },
    decode: (encoded) => make.located(valueIn(encoded), shape, pathIn(encoded)),
    decodePresent(encoded) {
      const test = presence(valueIn(encoded), shape);
      const isTyped = test.op === "is" && test.type !== "any";
      return make.located(isTyped ? typed(valueIn(encoded), test.type) : valueIn(encoded), shape, pathIn(encoded));
    },
    isPresent: (encoded) => presence(valueIn(encoded), shape),
    zero: hasPaths ? tuple([NULL, EMPTY_TEXT, FALSE].slice(0, size)) : NULL,
  };
}

/** A computed value has up to four parts: itself, its path, the plain value at that path, and whether it is edited. */
function computedCodec(make: (inner: Inner) => Expr, zero: Term, size: number, edits: Edits): Codec {
  const decode = (encoded: Term): Expr => {
    if (size === 1) return make({ term: encoded });
    const edit = editOfAny(edits, () => component(encoded, 3));
    const path = placeAt(component(encoded, 1), size > 2 ? component(encoded, 2) : EMPTY_TEXT, edit);
    return make({ term: partOf(encoded, 0, size), path });
  };
  return {
    encode(value) {
      const { term: own, path } = innerOf(value instanceof Quantity ? value.asText() : lift(value));
      if (size === 1) return own;
      const parts = [own, textOfPath(path, "ahead"), path?.value ?? EMPTY_TEXT, path?.edit?.isEdited ?? FALSE];
      return tuple(parts.slice(0, size));
    },
    decode,
    decodePresent: decode,
    isPresent: () => TRUE,
    zero: size === 1 ? zero : tuple([zero, EMPTY_TEXT, EMPTY_TEXT, FALSE].slice(0, size)),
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
  const decode = (encoded: Term): Record<string, unknown> =>
    lazyRecord(keys, (key) => parts[keys.indexOf(key)]?.codec.decode(partOf(encoded, keys.indexOf(key), keys.length)));
  return {
    encode: (record) => tuple(parts.map(({ key, codec }) => codec.encode(record[key]))),
    decode,
    decodePresent: decode,
    isPresent: () => TRUE,
    zero: tuple(parts.map(({ codec }) => codec.zero)),
  };
}

function listCodec(samples: readonly unknown[], withPaths: boolean): Codec {
  const sequenceOf = (list: unknown): Sequence<unknown> =>
    make.sequenceOf(list) ?? refuse(`expected a list, got ${describe(list)}`, "Give the alternatives one type.");
  const items = codecOf(samplesOf(samples.map(sequenceOf)), withPaths);
  const nest = (list: unknown): Nested => encoded(sequenceOf(list), items);
  const depth = Math.max(...samples.map((sample) => nest(sample).depth));
  const decode = (lists: Term): unknown => make.list(decoded({ term: lists, depth }, items));
  return {
    encode: (list) => deepen(nest(list), depth).term,
    decode,
    decodePresent: decode,
    isPresent: () => TRUE,
    zero: EMPTY_LIST,
  };
}

// A screen passes the object's own lists on as they are, and skips what is absent when it reads them. Findings need a
// new list for the paths anyway, and many rules read it, so that one is cleaned as it is made.

/** The items as one CEL value, which `decoded` reads. */
export function encoded<T>(sequence: Sequence<T>, codec: Codec<T>): Nested {
  if (trace().purpose === "screen") return materialize(sequence, (item) => codec.encode(item), true);
  const present: Sequence<Term> = (fold, body) =>
    sequence(fold, (item) => {
      const location = isValue(item) ? item[INNER].location : undefined;
      const isNeeded = location !== undefined && codec.isPresent(codec.zero) !== TRUE;
      return fold.when(isNeeded ? presence(location.term, location.shape) : TRUE, body(codec.encode(item)));
    });
  return materialize(present, (item) => item);
}

export function decoded<T>(nested: Nested, codec: Codec<T>, name?: string): Sequence<T> {
  const isClean = trace().purpose === "findings";
  return (fold, body) =>
    leaves(nested, name)(fold, (item) =>
      isClean ? body(codec.decodePresent(item)) : fold.when(codec.isPresent(item), body(codec.decode(item))),
    );
}
