import { InputError } from "../../errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json.ts";
import type { LeafShape } from "../shape.ts";
import { own } from "../table.ts";
import { ANY, draftObject, widen, type Draft, type DraftObject } from "./draft.ts";
import {
  aliasOf,
  alternativesOf,
  defaultOf,
  hasQuantityPattern,
  isIntOrString,
  itemsOf,
  list,
  othersOf,
  saysType,
  typesOf,
} from "./keywords.ts";
import { OBJECT_META, OBJECT_META_FIELDS, OBJECT_META_SCHEMA } from "./object-meta.ts";

/** Go types that decode more than their published schema says, by the end of their name. */
const WELL_KNOWN: readonly (readonly [RegExp, LeafShape["kind"]])[] = [
  [/(^|\bresource\.)Quantity$/, "quantity"],
  [/(^|\bintstr\.)IntOrString$/, "int-or-string"],
  [/\bruntime\.RawExtension$|\bapiextensions\.v1\.JSON(SchemaPropsOr\w+)?$/, "any"],
];

const KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields";

const DEEPEST = 400;
const MOST_PARTS = 1000;
const MOST_SCHEMAS = 1_000_000;

/** Makes a named object before its fields are read, since they may refer back to it. */
type Create = () => DraftObject;

/** Turns the schemas of one document into drafts. It keeps names, types and defaults, and nothing else. */
export class SchemaReader {
  readonly #definitions = new Map<string, Draft>();
  readonly #following = new Set<string>();
  /** For each unnamed object that is being read, the schemas that give it fields. */
  readonly #unfinished: JsonObject[][] = [];
  #depth = 0;
  #schemas = 0;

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
    const draft = this.read(schema, reference, () => {
      const object = draftObject(id);
      this.#definitions.set(reference, object);
      return object;
    });
    this.#following.delete(reference);
    this.#definitions.set(reference, draft);
    return draft;
  }

  read(schema: Json | undefined, at: string, create?: Create): Draft {
    if (typeof schema === "boolean" || schema === undefined) return ANY;
    if (!isJsonObject(schema)) throw this.#error(at, "a schema must be a map");
    const parts = this.#parts(schema, at);
    const alias = aliasOf(schema);
    if (alias !== undefined) return this.follow(alias, at);
    if (parts.some(isIntOrString)) return { kind: parts.some(hasQuantityPattern) ? "quantity" : "int-or-string" };

    const choices = parts.flatMap(alternativesOf).flatMap((choice) => this.#choices(choice, at, [schema]));
    const choiceParts = choices.map((choice) => (isJsonObject(choice) ? this.#parts(choice, at) : []));
    const types = declaredTypes(parts);
    if (types.length > 0) {
      // Beside a declared type, alternatives can only add fields.
      const all = [...parts, ...choiceParts.flat()];
      return widest(types.map((type) => this.#typed(type, all, at, types.length === 1 ? create : undefined)));
    }
    if (choices.length > 0 && choiceParts.every((each) => declaredTypes(each).join() === "object")) {
      const takesAnyField = choiceParts.some((each) => each.every(isUnconstrained));
      return this.#object(
        [...choiceParts.flat(), ...(takesAnyField ? [{ additionalProperties: true }] : [])],
        at,
        create,
      );
    }
    return widest(choices.map((choice) => this.#either([choice], at)));
  }

  #typed(type: string, parts: readonly JsonObject[], at: string, create?: Create): Draft {
    if (type === "object") return this.#object(parts, at, create);
    if (type === "array") return { kind: "list", items: this.#either(parts.flatMap(itemsWithin), `${at}[]`) };
    if (type === "string" || type === "integer" || type === "number" || type === "boolean") return { kind: type };
    throw this.#error(at, `"${type}" is no type of JSON Schema`);
  }

  #object(parts: readonly JsonObject[], at: string, create?: Create): Draft {
    const givers = parts.filter(({ properties }) => properties != null);
    const properties = new Map<string, Json[]>();
    for (const giver of givers) {
      if (!isJsonObject(giver.properties)) throw this.#error(at, '"properties" must be a map');
      for (const [name, schema = null] of Object.entries(giver.properties)) {
        properties.set(name, [...(properties.get(name) ?? []), schema]);
      }
    }
    const keepsUnknown = parts.some((part) => part[KEEPS_UNKNOWN] === true);
    const others = parts.flatMap(othersOf);
    if (properties.size === 0) {
      if (others.length > 0) return { kind: "map", values: this.#either(others, `${at}.*`) };
      if (keepsUnknown) return ANY;
      if (!this.isCrd && parts.every(isUnconstrained)) return { kind: "map", values: ANY };
    }
    // A combination of types that holds itself has no name to refer back to either.
    const isSame = (other: JsonObject[]): boolean =>
      other.length === givers.length && other.every((giver) => givers.includes(giver));
    if (!create && this.#unfinished.some(isSame)) return ANY;

    const object = create?.() ?? draftObject();
    object.open = keepsUnknown || others.length > 0;
    const isResource = parts.some((part) => part["x-kubernetes-embedded-resource"] === true);
    const isTemplate = properties.has("metadata") && properties.has("spec");
    this.#unfinished.push(givers);
    for (const [name, schemas] of properties) {
      if (name === "status" && (isResource || isTemplate)) object.fields.set(name, ANY);
      else if (name === "metadata" && isTemplate && schemas.every(isCutObjectMeta))
        object.fields.set(name, objectMeta());
      else object.fields.set(name, this.#either(schemas, `${at}.${name}`));
      const value = defaultOf(schemas[0]);
      if (value !== undefined) object.defaults.set(name, value);
    }
    this.#unfinished.pop();
    if (isResource) addResourceFields(object);
    return object;
  }

  /** What any of several schemas for one value takes, one level further down. */
  #either(schemas: readonly Json[], at: string): Draft {
    const typed = schemas.length > 1 ? schemas.filter(saysType) : schemas;
    const keyOf = (schema: Json): Json => (isJsonObject(schema) ? (aliasOf(schema) ?? schema) : schema);
    const distinct = [...new Map(typed.map((schema) => [keyOf(schema), schema])).values()];
    this.#assertWithinLimits(at, this.#depth++);
    const draft = this.read(distinct.length > 1 ? { anyOf: distinct } : distinct[0], at);
    this.#depth--;
    return draft;
  }

  /** A schema and all that it includes by `$ref`, `allOf`, `then` and `else`. */
  #parts(schema: JsonObject, at: string, followed: readonly string[] = []): JsonObject[] {
    this.#assertWithinLimits(at, followed.length);
    const included = [...list(schema.allOf), schema.then, schema.else].filter(isJsonObject);
    const parts = [schema, ...included.flatMap((part) => this.#parts(part, at, followed))];
    if (parts.length > MOST_PARTS) throw this.#error(at, `allOf combines more than ${MOST_PARTS} schemas`);
    if (typeof schema.$ref !== "string") return parts;
    const path = [...followed, schema.$ref];
    if (followed.includes(schema.$ref)) {
      throw this.#error(at, `these $refs go round in a circle and never reach a type: ${path.join(" → ")}`);
    }
    const target = this.#target(schema.$ref, at).schema;
    return isJsonObject(target) ? [...parts, ...this.#parts(target, at, path)] : parts;
  }

  /** One alternative of an `anyOf` or `oneOf`; or its own alternatives, if it is only a choice itself. */
  #choices(choice: Json, at: string, outer: readonly Json[]): Json[] {
    if (outer.includes(choice)) return [];
    this.#assertWithinLimits(at, outer.length);
    const parts = isJsonObject(choice) ? this.#parts(choice, at) : [];
    const inner = declaredTypes(parts).length > 0 ? [] : parts.flatMap(alternativesOf);
    return inner.length > 0 ? inner.flatMap((each) => this.#choices(each, at, [...outer, choice])) : [choice];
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

  #assertWithinLimits(at: string, depth: number): void {
    if (depth > DEEPEST) throw this.#error(at, `it is nested more than ${DEEPEST} levels deep`);
    if (++this.#schemas > MOST_SCHEMAS)
      throw this.#error(at, "allOf, anyOf and oneOf expand to more than a million schemas");
  }

  #error(at: string, problem: string, remedy?: string): InputError {
    return new InputError(this.place, `at ${at.length > 200 ? `${at.slice(0, 200)}…` : at}: ${problem}`, remedy);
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

/** The items of a list that keeps unknown fields keep theirs. */
function itemsWithin(schema: JsonObject): Json[] {
  const keepsUnknown = schema[KEEPS_UNKNOWN] === true;
  return itemsOf(schema).map((item) =>
    keepsUnknown && isJsonObject(item) ? { ...item, [KEEPS_UNKNOWN]: true } : item,
  );
}

function declaredTypes(parts: readonly JsonObject[]): string[] {
  return parts.map(typesOf).find((types) => types.length > 0) ?? [];
}

function widest(drafts: readonly Draft[]): Draft {
  return drafts.length === 0 ? ANY : drafts.reduce((a, b) => widen(a, b, (x, y) => (x === y ? x : ANY)));
}

function isUnconstrained(schema: JsonObject): boolean {
  const hasFields = isJsonObject(schema.properties) && Object.keys(schema.properties).length > 0;
  return !hasFields && schema.additionalProperties === undefined;
}

function objectMeta(): Draft {
  return new SchemaReader("ObjectMeta", OBJECT_META_SCHEMA).follow(`#/definitions/${OBJECT_META}`);
}

/** CRD generators cut a template's `metadata` down to a few fields or none, though the controller decodes them all. */
function isCutObjectMeta(schema: Json): boolean {
  if (!isJsonObject(schema) || schema.type !== "object" || schema.additionalProperties) return false;
  if (schema[KEEPS_UNKNOWN]) return false;
  return Object.keys(schema.properties ?? {}).every((name) => Object.hasOwn(OBJECT_META_FIELDS, name));
}

function unescapePointer(key: string): string {
  const decoded = key.replace(/(%[0-9a-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());
  return decoded.replaceAll("~1", "/").replaceAll("~0", "~");
}
