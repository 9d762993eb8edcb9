import { InputError } from "../errors.ts";
import type { Json } from "../json.ts";
import type { Kind, LeafShape, ObjectShape, Shape } from "./shape.ts";

export const TABLE_FORMAT = 1;

/** Where the API server serves a kind. */
export type Resource = Pick<
  Kind,
  "group" | "version" | "kind" | "plural" | "scope" | "hasStatusSubresource" | "scalePath" | "sentTo"
>;

type ByTypeAndField<T> = Readonly<Record<string, Readonly<Record<string, T>>>>;

/** A graph of shapes as plain data. */
export interface ShapeTable {
  readonly format: number;
  /** The releases that the table covers, oldest first. */
  readonly versions?: readonly string[];
  /** By the name of the kind's type. */
  readonly kinds: Readonly<Record<string, Resource>>;
  /** A field's type is a leaf such as `string` or a type's name, after any number of `[]` (list) and `{}` (map). */
  readonly types: ByTypeAndField<string>;
  /** The types that take further fields. */
  readonly open?: readonly string[];
  /** The releases that have a field, where not all do. */
  readonly only?: ByTypeAndField<readonly string[]>;
  readonly retired?: ByTypeAndField<string>;
  readonly defaults?: ByTypeAndField<Json>;
}

export const LEAF_KINDS = [
  "string",
  "integer",
  "number",
  "boolean",
  "int-or-string",
  "quantity",
  "scalar",
  "any",
] as const;
const LEAVES = new Map<string, LeafShape>(LEAF_KINDS.map((kind) => [kind, { kind }]));

/** Separates a type's name from the number that keeps it apart from another of that name. */
const NAMESAKE = "~";

/** A record's own value: field names such as `constructor` must not reach its prototype. */
export function own<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Gives a field another shape than the table does. `resolve` reads a type of the same table. */
export type Replace = (type: string, field: string, resolve: (reference: string) => Shape) => Shape | undefined;

/** Returns a function from a field's type, such as `[]Container`, to its shape. Each type is built once, on demand. */
export function shapeResolver(table: ShapeTable, replace?: Replace): (reference: string) => Shape {
  const built = new Map<string, ObjectShape>();

  function resolve(reference: string): Shape {
    if (reference.startsWith("[]")) return { kind: "list", items: resolve(reference.slice(2)) };
    if (reference.startsWith("{}")) return { kind: "map", values: resolve(reference.slice(2)) };
    return LEAVES.get(reference) ?? built.get(reference) ?? build(reference);
  }

  function build(name: string): ObjectShape {
    const references = own(table.types, name);
    if (references === undefined) throw new InputError("shapes", `there is no type "${name}"`);
    const fields = new Map<string, Shape>();
    const retired = own(table.retired, name);
    const defaults = Object.entries(own(table.defaults, name) ?? {}).filter(([field]) => !own(retired, field));
    const shape: ObjectShape = {
      kind: "object",
      name: name.split(NAMESAKE)[0] ?? name,
      fields,
      ...(table.open?.includes(name) && { open: true }),
      ...(retired && { retired: new Map(Object.entries(retired)) }),
      ...(defaults.length > 0 && { defaults: new Map(defaults) }),
    };
    built.set(name, shape);
    for (const [field, reference] of Object.entries(references)) {
      if (own(retired, field) === undefined) fields.set(field, replace?.(name, field, resolve) ?? resolve(reference));
    }
    return shape;
  }

  return resolve;
}

/** The table of some kinds and of all the types that they and `others` reach. */
export function tableOf(kinds: readonly Kind[], others: readonly Shape[] = []): ShapeTable {
  const keys = new Map<ObjectShape, string>();
  const namesakes = new Map<string, number>();

  function referenceTo(shape: Shape): string {
    if (shape.kind === "list") return `[]${referenceTo(shape.items)}`;
    if (shape.kind === "map") return `{}${referenceTo(shape.values)}`;
    if (shape.kind !== "object") return shape.kind;
    const known = keys.get(shape);
    if (known !== undefined) return known;
    const count = (namesakes.get(shape.name) ?? (LEAVES.has(shape.name) ? 1 : 0)) + 1;
    namesakes.set(shape.name, count);
    const key = count === 1 ? shape.name : `${shape.name}${NAMESAKE}${count}`;
    keys.set(shape, key);
    return key;
  }

  // Copied, so that two kinds which share one shape each get a key.
  const shapes = kinds.map(({ shape }, at) => (kinds.findIndex((k) => k.shape === shape) < at ? { ...shape } : shape));
  const roots = shapes.map(referenceTo);
  others.forEach(referenceTo);

  const types: [string, Record<string, string>][] = [];
  const retired: [string, Record<string, string>][] = [];
  const defaults: [string, Record<string, Json>][] = [];
  const open: string[] = [];
  // A Map's iterator also visits the entries that the loop adds.
  for (const [shape, key] of keys) {
    types.push([key, Object.fromEntries([...shape.fields].map(([field, type]) => [field, referenceTo(type)]))]);
    if (shape.open) open.push(key);
    if (shape.retired?.size) retired.push([key, Object.fromEntries(shape.retired)]);
    if (shape.defaults?.size) defaults.push([key, Object.fromEntries(shape.defaults)]);
  }
  return {
    format: TABLE_FORMAT,
    kinds: Object.fromEntries(kinds.map((kind, at) => [roots[at] ?? kind.kind, resourceOf(kind)])),
    types: Object.fromEntries(types),
    ...(open.length > 0 && { open }),
    ...(retired.length > 0 && { retired: Object.fromEntries(retired) }),
    ...(defaults.length > 0 && { defaults: Object.fromEntries(defaults) }),
  };
}

function resourceOf({ group, version, kind, plural, scope, hasStatusSubresource, scalePath, sentTo }: Kind): Resource {
  const served = { group, version, kind, plural, scope, hasStatusSubresource };
  return { ...served, ...(scalePath && { scalePath }), ...(sentTo && { sentTo }) };
}
