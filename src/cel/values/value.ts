/**
 * A CEL value. Json is a Value as it stands: null, booleans, strings and arrays are themselves, a whole number is an
 * int and a plain object is a map. So objects need no conversion, and `value === true` tests a result.
 */
export type Value = null | boolean | number | bigint | string | object;
export type Int = number | bigint;
export type List = readonly Value[];

/** A failed evaluation. It is returned, never thrown, since `||`, `&&`, `all` and `exists` can absorb it. */
export class CelError {
  /** Keeps anything else with a message from passing for one. */
  declare private readonly brand: never;

  constructor(
    /** As the server words it: "no such key: x", "operation cancelled: actual cost limit exceeded". */
    readonly message: string,
  ) {}
}

export type Result = Value | CelError;

export const NO_OVERLOAD: CelError = new CelError("no such overload");

/** Ends the whole evaluation. Nothing absorbs it. */
export class Abort extends Error {}

/** The base of every value that JSON cannot stand for. */
export abstract class Box {
  abstract readonly typeName: string;
  abstract equals(other: Value): boolean | CelError;
  /** Its text, as CEL's `string()` gives it where that applies. */
  abstract toString(): string;

  /** What the cost model takes for its size. */
  get size(): number {
    return 1;
  }

  /** What is left of it after the server has passed it, inside an optional, through a variable or a conditional. */
  reread(): Result {
    return this;
  }
}

export class TypeValue extends Box {
  private static readonly known = new Map<string, TypeValue>();
  readonly typeName: string = "type";

  private constructor(readonly name: string) {
    super();
  }

  static named(name: string): TypeValue {
    let type = TypeValue.known.get(name);
    if (!type) TypeValue.known.set(name, (type = new TypeValue(name)));
    return type;
  }

  equals(other: Value): boolean {
    return other === this;
  }

  toString(): string {
    return this.name;
  }

  override reread(): Result {
    return this.name;
  }
}

export class Bytes extends Box {
  readonly typeName: string = "bytes";

  constructor(readonly data: Buffer) {
    super();
  }

  override get size(): number {
    return this.data.length;
  }

  equals(other: Value): boolean {
    return other instanceof Bytes && this.data.equals(other.data);
  }

  toString(): string {
    return this.data.toString();
  }
}

export const isList = (value: unknown): value is List => Array.isArray(value);

/** Whether a JavaScript number stands for an int. Any other stands for a double. */
export const isWhole = (value: number): boolean =>
  (value | 0) === value || (Number.isInteger(value) && Math.abs(value) < 2 ** 63);

export const isInt = (value: unknown): value is Int =>
  typeof value === "number" ? isWhole(value) : typeof value === "bigint";

/**
 * The runtime type.
 * @example typeName({}) // "map"
 */
export function typeName(value: Value): string {
  if (typeof value === "string") return "string";
  if (typeof value === "object") {
    if (value === null) return "null_type";
    if (isList(value)) return "list";
    return value instanceof Box ? value.typeName : "map";
  }
  if (typeof value === "boolean") return "bool";
  return isInt(value) ? "int" : "double";
}
