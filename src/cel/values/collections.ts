import { compareNumbers, int, magnitudeOf, Uint } from "./numbers.ts";
import { codePointCount } from "./text.ts";
import { Abort, Box, Bytes, CelError, isInt, isList, type List, type Result, typeName, type Value } from "./value.ts";
import { work } from "./work.ts";

/** A map that came from JSON. A property that is undefined is absent. */
export type PlainMap = Readonly<Record<string, Value | undefined>>;
export type AnyMap = PlainMap | BuiltMap;

/** A map made by an expression. Its keys may be of any type. */
export class BuiltMap extends Box {
  readonly typeName: string = "map";
  private readonly entries = new Map<Value, Value>();
  /** For boxed keys, the first box seen with each type and text. */
  private boxes: Map<string, Value> | undefined;

  override get size(): number {
    return this.entries.size;
  }

  keys(): Value[] {
    return [...this.entries.keys()];
  }

  set(key: Value, value: Value): void {
    this.entries.set(this.canonical(key), value);
  }

  delete(key: Value): void {
    this.entries.delete(this.canonical(key));
  }

  /** A whole number of any type finds an int or a uint key. */
  get(key: Value): Value | undefined {
    if (typeof key === "string") return this.entries.get(key);
    if (this.entries.size === 0) return undefined;
    const found = this.entries.get(this.canonical(key));
    if (found !== undefined) return found;
    const magnitude = magnitudeOf(key);
    if (magnitude === undefined || !Number.isInteger(Number(magnitude))) return undefined;
    const whole = BigInt(magnitude);
    const signed = this.entries.get(int(whole));
    return signed !== undefined || !this.boxes ? signed : this.entries.get(this.canonical(new Uint(whole)));
  }

  equals(other: Value): boolean {
    return isMap(other) && mapsEqual(this, other);
  }

  toString(): string {
    return "map";
  }

  private canonical(key: Value): Value {
    if (typeof key === "string" || Number.isSafeInteger(key)) return key;
    if (isInt(key)) return int(BigInt(key));
    if (key instanceof Bytes) throw unhashable();
    if (!(key instanceof Box) || key instanceof BuiltMap || key instanceof Optional) return key;
    const identity = `${key.typeName} ${key.toString()}`;
    this.boxes ??= new Map();
    if (!this.boxes.has(identity)) this.boxes.set(identity, key);
    return this.boxes.get(identity) ?? key;
  }
}

/** The server keeps maps and constant sets in Go maps, and panics when it looks for bytes in one. */
export const unhashable = (): Abort => new Abort("internal error: runtime error: hash of unhashable type types.Bytes");

export class Optional extends Box {
  readonly typeName: string = "optional_type";

  constructor(readonly value: Value | undefined) {
    super();
  }

  equals(other: Value): boolean | CelError {
    if (!(other instanceof Optional)) return false;
    if (this.value === undefined || other.value === undefined) return this.value === other.value;
    return this.value instanceof CelError ? this.value : equals(this.value, other.value);
  }

  toString(): string {
    return this.value === undefined ? "optional.none()" : "optional.of(…)";
  }

  override reread(): Result {
    return this.value instanceof Box ? this.value.reread() : (this.value ?? null);
  }
}

export const NONE: Optional = new Optional(undefined);

/** From 1.33, the standard functions price an optional by what is in it. */
export const contentOf = (value: Result): Result =>
  value instanceof Optional && value.value !== undefined ? contentOf(value.value) : value;

export const isPlainMap = (value: Value): value is PlainMap =>
  typeof value === "object" && value !== null && !isList(value) && !(value instanceof Box);
export const isMap = (value: Value): value is AnyMap => isPlainMap(value) || value instanceof BuiltMap;

export function lookUp(map: AnyMap, key: Value): Value | undefined {
  if (map instanceof BuiltMap) return map.get(key);
  return typeof key === "string" && Object.hasOwn(map, key) ? map[key] : undefined;
}

export function keysOf(map: AnyMap): List {
  if (map instanceof BuiltMap) return map.keys();
  const keys = Object.keys(map);
  work(keys.length);
  for (const key of keys) if (map[key] === undefined) return keys.filter((other) => map[other] !== undefined);
  return keys;
}

/** The size by which the cost model prices an argument; 1 for what has none. */
export function sizeOf(value: Result): number {
  if (typeof value === "string") return codePointCount(value);
  if (typeof value !== "object" || value === null) return 1;
  if (isList(value)) return value.length;
  if (value instanceof Box) return value.size;
  return value instanceof CelError ? 1 : keysOf(value as PlainMap).length;
}

/** CEL's `==`. Only the types of the Kubernetes libraries give an error, when compared with another type. */
export function equals(a: Value, b: Value): boolean | CelError {
  if (typeof a === "string" || typeof a === "boolean" || a === null || b === null) return a === b;
  if (typeof a !== "object")
    return typeof b === "number" && typeof a === "number" ? a === b : compareNumbers(a, b) === 0;
  if (isList(a)) return isList(b) && listsEqual(a, b);
  if (a instanceof Box) return a.equals(b);
  return isMap(b) && mapsEqual(a as PlainMap, b);
}

function listsEqual(a: List, b: List): boolean {
  if (a.length !== b.length) return false;
  work(a.length * 2);
  return a.every((item, index) => equals(item, b[index] ?? null) !== false);
}

function mapsEqual(a: AnyMap, b: AnyMap): boolean {
  const keys = keysOf(a);
  if (keys.length !== sizeOf(b)) return false;
  work(keys.length * 8);
  return keys.every((key) => {
    const other = lookUp(b, key);
    return other !== undefined && equals(lookUp(a, key) ?? null, other) !== false;
  });
}

export function listContains(list: List, wanted: Value): boolean {
  if (typeof wanted === "string" || typeof wanted === "boolean" || wanted === null) {
    work(list.length >> 2);
    return list.includes(wanted);
  }
  if (Number.isSafeInteger(wanted) && list.includes(wanted)) return true;
  work(list.length);
  return list.some((item) => equals(wanted, item) === true);
}

/** The Go type that the server names in some errors. */
export function goTypeOf(value: Value): string {
  const name = typeName(value);
  return GO_TYPES[name] ?? `cel.${name.slice(name.lastIndexOf(".") + 1)}`;
}

const GO_TYPES: Readonly<Record<string, string>> = {
  null_type: "types.Null",
  bool: "types.Bool",
  int: "types.Int",
  uint: "types.Uint",
  double: "types.Double",
  string: "types.String",
  bytes: "types.Bytes",
  list: "*types.baseList",
  map: "*types.baseMap",
  type: "*types.Type",
  optional_type: "*types.Optional",
  "google.protobuf.Duration": "types.Duration",
  "google.protobuf.Timestamp": "types.Timestamp",
};
