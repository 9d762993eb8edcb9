import { InputError } from "../../errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json.ts";
import type { LeafShape } from "../shape.ts";
import { own } from "../table.ts";
import { ANY, draftObject, widen, type Draft, type DraftObject } from "./draft.ts";
import { OBJECT_META, OBJECT_META_FIELDS, OBJECT_META_SCHEMA } from "./object-meta.ts";

/** Go types that decode more than their published schema says, by the end of their name. */
const WELL_KNOWN: readonly (readonly [RegExp, LeafShape["kind"]])[] = [
  [/(^|\bresource\.)Quantity$/, "quantity"],
  [/(^|\bintstr\.)IntOrString$/, "int-or-string"],
  [/\bruntime\.RawExtension$|\bapiextensions\.v1\.JSON\w*$(?<!JSONSchemaProps)/, "any"],
];

/** Only the pattern that controller-gen writes for a quantity lists these suffixes. */
const QUANTITY_PATTERN = "[KMGTPE]i";
const DEEPEST = 200;

/** Turns the schemas of one document into drafts. It keeps names and types, and nothing else. */
export class SchemaReader {
  readonly #definitions = new Map<string, Draft>();
  readonly #following = new Set<string>();

  constructor(
    private readonly place: string,
    /** What a `$ref` points into. */
    private readonly document: JsonObject,
    /** In a CRD an object with no `properties` has no fields; elsewhere it has any. */
    private readonly isCrd = false,
  ) {}

  /** The schema at a `$ref`, such as `#/definitions/Port`. `at` says where the `$ref` stands. */
  follow(reference: string, at = reference): Draft {
    const known = this.#definitions.get(reference);
    if (known) return known;
    const { id, schema } = this.#target(reference, at);
    const wellKnown = WELL_KNOWN.find(([name]) => name.test(id));
    if (wellKnown && !(isJsonObject(schema) && schema.properties)) return { kind: wellKnown[1] };

    // A list or map that holds itself has no name to refer back to.
    if (this.#following.has(reference)) return ANY;
    this.#following.add(reference);
    const draft = this.read(schema, reference, 0, (object = draftObject(id)) => {
      this.#definitions.set(reference, object);
      return object;
    });
    this.#following.delete(reference);
    this.#definitions.set(reference, draft);
    return draft;
  }

  /** `create` makes the object, if the schema is one, before its fields are read: they may refer back to it. */
  read(schema: Json | undefined, at: string, depth = 0, create: () => DraftObject = draftObject): Draft {
    if (typeof schema === "boolean" || schema === undefined) return ANY;
    if (!isJsonObject(schema)) throw this.#error(at, "a schema must be a map");
    if (depth > DEEPEST) throw this.#error(`${at.slice(0, 80)}…`, `it is nested more than ${DEEPEST} levels deep`);

    const alias = aliasOf(schema);
    if (alias !== undefined) {
      this.#flatten(schema, at, []);
      return this.follow(alias, at);
    }
    const parts = this.#flatten(schema, at, []);
    const alternatives = parts.flatMap((part) => [...list(part.anyOf), ...list(part.oneOf)]).filter(isJsonObject);
    if (parts.some((part) => part["x-kubernetes-int-or-string"] === true || part.format === "int-or-string")) {
      const isQuantity = parts.some(({ pattern }) => typeof pattern === "string" && pattern.includes(QUANTITY_PATTERN));
      return { kind: isQuantity ? "quantity" : "int-or-string" };
    }

    const declared = parts.map(typesOf).find((types) => types.length > 0);
    const choices = alternatives.flatMap((choice) => this.#choices(choice, at, []));
    const types = new Set(declared ?? choices.flatMap(typesOf));
    // Without a type of its own, a schema takes whatever its loosest alternative does.
    if (!declared && choices.some((choice) => typesOf(choice).length === 0 && !isOnlyNull(choice))) return ANY;
    const drafts = [...types].map((type): Draft => {
      const all = [
        ...parts,
        ...choices.filter((choice) => [undefined, type].includes(typesOf(choice)[0]) || typesOf(choice).includes(type)),
      ];
      if (type === "object") return types.size === 1 ? this.#object(all, at, depth, create) : ANY;
      if (type === "array") return { kind: "list", items: this.#either(all.flatMap(itemsOf), `${at}[]`, depth) };
      if (type === "string" || type === "integer" || type === "number" || type === "boolean") return { kind: type };
      throw this.#error(at, `"${type}" is no type of JSON Schema`);
    });
    return drafts.length === 0 ? ANY : drafts.reduce((a, b) => widen(a, b, () => ANY));
  }

  #object(parts: readonly JsonObject[], at: string, depth: number, create: () => DraftObject): Draft {
    const properties = new Map<string, Json[]>();
    for (const part of parts) {
      if (part.properties != null && !isJsonObject(part.properties))
        throw this.#error(at, '"properties" must be a map');
      for (const [name, schema = null] of Object.entries(part.properties ?? {})) {
        properties.set(name, [...(properties.get(name) ?? []), schema]);
      }
    }
    const keepsUnknown = parts.some((part) => part["x-kubernetes-preserve-unknown-fields"] === true);
    const others = parts
      .flatMap((part) => [part.additionalProperties, ...Object.values(record(part.patternProperties))])
      .filter((schema) => schema !== undefined && schema !== null && schema !== false) as Json[];

    if (properties.size === 0) {
      if (others.length > 0) return { kind: "map", values: this.#either(others, `${at}.*`, depth) };
      if (keepsUnknown) return ANY;
      if (!this.isCrd && !parts.some((part) => part.additionalProperties === false))
        return { kind: "map", values: ANY };
    }
    const object = create();
    object.open = keepsUnknown || others.length > 0;
    const isResource = parts.some((part) => part["x-kubernetes-embedded-resource"] === true);
    const isTemplate = properties.has("metadata") && properties.has("spec");
    for (const [name, schemas] of properties) {
      if (name === "status" && (isResource || isTemplate)) object.fields.set(name, ANY);
      else if (name === "metadata" && isTemplate && schemas.every(isCutObjectMeta))
        object.fields.set(name, objectMeta());
      else object.fields.set(name, this.#either(schemas, `${at}.${name}`, depth));
    }
    if (isResource) addResourceFields(object);
    return object;
  }

  /** What any of several schemas for one value takes. Those that only add a constraint, such as `required`, do not count. */
  #either(schemas: readonly Json[], at: string, depth: number): Draft {
    const typed = schemas.length > 1 ? schemas.filter(saysType) : schemas;
    const distinct = [
      ...new Map(typed.map((schema) => [typed.length > 1 ? JSON.stringify(schema) : "", schema])).values(),
    ];
    return this.read(distinct.length > 1 ? { anyOf: distinct } : distinct[0], at, depth + 1);
  }

  /** A schema and all that it includes by `$ref` and `allOf`. */
  #flatten(schema: JsonObject, at: string, followed: readonly string[]): JsonObject[] {
    const conditional = [schema.then, schema.else].filter(isJsonObject);
    const included = [...list(schema.allOf).filter(isJsonObject), ...conditional];
    const parts = [schema, ...included.flatMap((part) => this.#flatten(part, at, followed))];
    if (typeof schema.$ref !== "string") return parts;
    if (followed.includes(schema.$ref)) {
      const circle = [...followed, schema.$ref].join(" → ");
      throw this.#error(at, `these $refs go round in a circle and never reach a type: ${circle}`);
    }
    const target = this.#target(schema.$ref, at).schema;
    return isJsonObject(target) ? [...parts, ...this.#flatten(target, at, [...followed, schema.$ref])] : parts;
  }

  /** One alternative of an `anyOf` or `oneOf`, as the plain schemas that it allows. */
  #choices(choice: JsonObject, at: string, seen: readonly JsonObject[]): JsonObject[] {
    if (seen.includes(choice)) return [];
    const parts = this.#flatten(choice, at, []);
    const isWide = parts.some((part) => part["x-kubernetes-int-or-string"] === true || part.format === "int-or-string");
    const nested = parts.flatMap((part) => [...list(part.anyOf), ...list(part.oneOf)]).filter(isJsonObject);
    const inner = nested.flatMap((part) => this.#choices(part, at, [...seen, choice]));
    const typed = [...parts, ...inner].filter((part) => typesOf(part).length > 0 || isOnlyNull(part));
    if (isWide) return [{ type: ["integer", "string"] }];
    if (parts.some((part) => typesOf(part).length > 0)) return typed;
    return nested.length > 0 ? inner : typed.length > 0 ? typed : [choice];
  }

  #target(reference: string, at: string): { id: string; schema: Json } {
    if (reference !== "#" && !reference.startsWith("#/")) {
      const remedy = "Bundle the schema into one file, so that every $ref starts with #/.";
      throw this.#error(at, `the $ref "${reference}" points outside this file`, remedy);
    }
    const keys = reference.split("/").slice(1).map(unescapePointer);
    const schema = keys.reduce<Json | undefined>(
      (node, key) => (typeof node === "object" && node !== null ? own(node as JsonObject, key) : undefined),
      this.document,
    );
    if (schema === undefined)
      throw this.#error(at, `the $ref "${reference}" points to nothing`, "Add that definition.");
    return { id: keys.at(-1) ?? titleOf(this.document, this.place), schema };
  }

  #error(at: string, problem: string, remedy?: string): InputError {
    return new InputError(this.place, `at ${at}: ${problem}`, remedy);
  }
}

/** Gives an object the fields that every Kubernetes object has. */
export function addResourceFields(object: DraftObject): void {
  object.fields.set("apiVersion", { kind: "string" });
  object.fields.set("kind", { kind: "string" });
  object.fields.set("metadata", objectMeta());
  if (object.fields.has("status")) object.fields.set("status", ANY);
}

/** What a JSON Schema's root type is called. */
export function titleOf(document: JsonObject, place: string): string {
  if (typeof document.title === "string" && /[a-z]/i.test(document.title)) return document.title.replaceAll(".", " ");
  return (place.split(/[\\/]/).at(-1) ?? "").split(".")[0] ?? "";
}

function objectMeta(): Draft {
  return new SchemaReader("ObjectMeta", OBJECT_META_SCHEMA).follow(`#/definitions/${OBJECT_META}`);
}

/** CRD generators cut a template's `metadata` down to a few fields or none, though the controller decodes them all. */
function isCutObjectMeta(schema: Json): boolean {
  if (!isJsonObject(schema) || schema.type !== "object" || schema.additionalProperties) return false;
  if (schema["x-kubernetes-preserve-unknown-fields"]) return false;
  return Object.keys(record(schema.properties)).every((name) => Object.hasOwn(OBJECT_META_FIELDS, name));
}

/** The `$ref` that a schema merely stands for, also where it is wrapped to carry a default or to allow null. */
function aliasOf(schema: JsonObject): string | undefined {
  if (schema.properties !== undefined) return undefined;
  const wrapped = [schema.allOf, schema.anyOf, schema.oneOf].flatMap(list).filter((part) => !isOnlyNull(part));
  if (typeof schema.$ref === "string") return wrapped.length === 0 ? schema.$ref : undefined;
  const [only] = wrapped;
  return wrapped.length === 1 && isJsonObject(only) ? aliasOf(only) : undefined;
}

function typesOf(schema: JsonObject): string[] {
  if (schema.type != null)
    return [schema.type]
      .flat()
      .filter((type) => type !== "null" && type !== null)
      .map((type) => (typeof type === "string" ? type : JSON.stringify(type)));
  if (schema.properties ?? schema.additionalProperties ?? schema.patternProperties) return ["object"];
  if (schema.items ?? schema.prefixItems) return ["array"];
  const values = [...list(schema.enum), schema.const ?? null].filter((value) => value !== null);
  if (values.some((value) => typeof value === "object")) return [];
  return [...new Set(values.map((value) => (Number.isInteger(value) ? "integer" : typeof value)))];
}

function saysType(schema: Json): boolean {
  if (!isJsonObject(schema)) return schema === true;
  return (
    typesOf(schema).length > 0 ||
    ["$ref", "allOf", "anyOf", "oneOf", "x-kubernetes-int-or-string"].some((key) => key in schema)
  );
}

function isOnlyNull(schema: Json): boolean {
  return isJsonObject(schema) && schema.type === "null";
}

function itemsOf(schema: JsonObject): Json[] {
  const isTuple = Array.isArray(schema.items) || schema.prefixItems !== undefined;
  return isTuple ? [true] : schema.items == null ? [] : [schema.items];
}

function unescapePointer(key: string): string {
  const decoded = key.replace(/(%[0-7][0-9a-f])+/gi, decodeURIComponent);
  return decoded.replaceAll("~1", "/").replaceAll("~0", "~");
}

function list(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

function record(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}
