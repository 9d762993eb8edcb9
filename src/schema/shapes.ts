import { InputError } from "../errors.ts";
import type { Kind, LeafShape, ObjectShape, Shape, Type } from "./shape.ts";
import { suggestionFor } from "./suggest.ts";
import { LEAF_KINDS, own, shapeResolver, TABLE_FORMAT, type ShapeTable } from "./table.ts";

/** A leaf such as `"scalar"`, the name of a type in the same file, a type from another file, or a list or map of one. */
export type FieldType<Name extends string> =
  LeafShape["kind"] | Name | Type | { readonly listOf: FieldType<Name> } | { readonly mapOf: FieldType<Name> };

/** New types for fields, by the name of the type that holds them. */
export type Overrides<Types> = {
  readonly [Name in keyof Types]?: { readonly [Field in keyof Types[Name]]?: FieldType<keyof Types & string> };
};

/** The kinds and types of one file that `vapsmith import` wrote. */
export interface Shapes<Types, KindName extends keyof Types = never, Version extends string = never> {
  /** The releases that were imported, oldest first. Unless one is pinned, a field of any of them is valid. */
  readonly versions: readonly Version[];

  /**
   * @example
   * const Workflow = shapes.kind("Workflow");
   */
  kind<Name extends KindName>(name: Name): Kind<Types[Name]>;

  /**
   * @example
   * const Volume = shapes.type("Volume");
   */
  type<Name extends keyof Types>(name: Name): Type<Types[Name]>;

  /**
   * A copy in which some fields have other shapes, for where a controller decodes something else than its schema
   * claims. The TypeScript types stay as they were imported.
   *
   * @example
   * shapes.override({ Parameter: { value: "scalar" }, NodeSet: { podTemplate: PodTemplateSpec } });
   */
  override(overrides: Overrides<Types>): Shapes<Types, KindName, Version>;

  /**
   * A copy with the fields of one release. The others' are reported as, say, "removed in 4.1".
   *
   * @example
   * shapes.pin("4.1").kind("CronWorkflow");
   */
  pin(version: Version): Shapes<Types, KindName, Version>;
}

type Replacements = ReadonlyMap<string, FieldType<string>>;

/**
 * Loads the table in a file that `vapsmith import` wrote. Only such files need to call it.
 *
 * @example
 * loadShapes<{ Port: { readonly number: Int } }>({ format: 1, kinds: {}, types: { Port: { number: "integer" } } });
 */
export function loadShapes<Types, KindName extends keyof Types = never, Version extends string = never>(
  table: ShapeTable,
): Shapes<Types, KindName, Version> {
  if (table.format !== TABLE_FORMAT) {
    throw new InputError(
      "imported shapes",
      `they have format ${table.format}, and this vapsmith reads format ${TABLE_FORMAT}`,
      "Run `vapsmith import` again.",
    );
  }
  return shapesOf(table, new Map());
}

function shapesOf<Types, KindName extends keyof Types, Version extends string>(
  table: ShapeTable,
  replacements: Replacements,
): Shapes<Types, KindName, Version> {
  const resolve = shapeResolver(table, (type, field, resolveName) => {
    const replacement = replacements.get(`${type}.${field}`);
    return replacement === undefined ? undefined : shapeOf(replacement, resolveName);
  });
  const kinds = new Map<PropertyKey, Kind<never>>();
  return {
    versions: (table.versions ?? []) as readonly Version[],
    kind(name) {
      const resource = lookUp("shapes.kind", "kind", table.kinds, String(name));
      const kind = kinds.get(name) ?? { ...resource, shape: resolve(String(name)) as ObjectShape };
      kinds.set(name, kind);
      return kind;
    },
    type(name) {
      lookUp("shapes.type", "type", table.types, String(name));
      return { shape: resolve(String(name)) };
    },
    override: (overrides) => shapesOf(table, new Map([...replacements, ...checked(table, overrides)])),
    pin: (version) => shapesOf({ ...table, retired: retiredIn(table, version) }, replacements),
  };
}

function lookUp<T>(place: string, what: string, record: Readonly<Record<string, T>>, name: string): T {
  const found = own(record, name);
  if (found !== undefined) return found;
  throw new InputError(place, `there is no ${what} "${name}"`, suggestionFor(name, Object.keys(record)));
}

function shapeOf(type: FieldType<string>, resolve: (name: string) => Shape): Shape {
  if (typeof type === "string") return resolve(type);
  if ("listOf" in type) return { kind: "list", items: shapeOf(type.listOf, resolve) };
  if ("mapOf" in type) return { kind: "map", values: shapeOf(type.mapOf, resolve) };
  return type.shape;
}

/** Users' files are loaded without a type check, so what tsc would refuse is refused here too. */
function checked(table: ShapeTable, overrides: object): [string, FieldType<string>][] {
  return Object.entries(overrides as Record<string, Record<string, unknown> | undefined>).flatMap(([type, fields]) => {
    const known = lookUp("shapes.override", "type", table.types, type);
    return Object.entries(fields ?? {}).map(([field, replacement]): [string, FieldType<string>] => {
      lookUp(`shapes.override, ${type}`, "field", known, field);
      assertFieldType(table, `shapes.override, ${type}.${field}`, replacement);
      return [`${type}.${field}`, replacement];
    });
  });
}

function assertFieldType(table: ShapeTable, place: string, type: unknown): asserts type is FieldType<string> {
  if (typeof type === "string") {
    const names = [...LEAF_KINDS, ...Object.keys(table.types)];
    if (!names.includes(type)) throw new InputError(place, `there is no type "${type}"`, suggestionFor(type, names));
    return;
  }
  const { listOf, mapOf, shape } = (type ?? {}) as Record<string, unknown>;
  if (listOf !== undefined || mapOf !== undefined) return assertFieldType(table, place, listOf ?? mapOf);
  if (shape === undefined) {
    throw new InputError(place, "this is no type", 'Give a name such as "scalar", a type, { listOf } or { mapOf }.');
  }
}

function retiredIn(table: ShapeTable, pinned: string): ShapeTable["retired"] {
  const versions = table.versions ?? [];
  const at = versions.indexOf(pinned);
  if (at < 0) {
    const remedy =
      versions.length > 0 ? `There are: ${versions.join(", ")}.` : "Import with VERSION=SOURCE to name it.";
    throw new InputError("shapes.pin", `there is no version "${pinned}"`, remedy);
  }
  const phrase = (having: readonly string[]): string => {
    const last = versions.findLastIndex((version, index) => index < at && having.includes(version));
    return last >= 0 ? `removed in ${versions[last + 1]}` : `added in ${having[0]}`;
  };
  return Object.fromEntries(
    Object.entries(table.only ?? {}).flatMap(([type, fields]) => {
      const lacking = Object.entries(fields).filter(([, having]) => !having.includes(pinned));
      const phrases = lacking.map(([field, having]) => [field, phrase(having)] as const);
      return phrases.length > 0 ? [[type, Object.fromEntries(phrases)] as const] : [];
    }),
  );
}
