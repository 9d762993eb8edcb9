import { isJsonObject, type Json, type JsonObject } from "../../json.ts";

/** The `$ref` that a schema merely stands for, also where it is wrapped to carry a default or to allow null. */
export function aliasOf(schema: JsonObject): string | undefined {
  if (schema.properties !== undefined) return undefined;
  const wrapped = [schema.allOf, schema.anyOf, schema.oneOf].flatMap(list).filter((part) => !isOnlyNull(part));
  if (typeof schema.$ref === "string") return wrapped.length === 0 ? schema.$ref : undefined;
  const [only] = wrapped;
  return wrapped.length === 1 && isJsonObject(only) ? aliasOf(only) : undefined;
}

/** The JSON types that a schema declares or implies, without null. Empty if it leaves that open. */
export function typesOf(schema: JsonObject): string[] {
  if (isIntOrString(schema)) return ["integer", "string"];
  if (schema.type != null) {
    const types = [schema.type].flat().filter((type) => type !== "null" && type !== null);
    return types.map((type) => (typeof type === "string" ? type : JSON.stringify(type)));
  }
  if (schema.properties || schema.additionalProperties || schema.patternProperties) return ["object"];
  if (schema.items || schema.prefixItems) return ["array"];
  const values = [...list(schema.enum), schema.const ?? null].filter((value) => value !== null);
  if (values.some((value) => typeof value === "object")) return [];
  return [
    ...new Set(
      values.map((value) => (typeof value === "bigint" || Number.isInteger(value) ? "integer" : typeof value)),
    ),
  ];
}

/** False for a schema that only adds a constraint, such as `required` or `minimum`. */
export function saysType(schema: Json): boolean {
  if (!isJsonObject(schema)) return schema === true;
  return typesOf(schema).length > 0 || ["$ref", "allOf", "anyOf", "oneOf"].some((key) => key in schema);
}

export function isIntOrString(schema: JsonObject): boolean {
  return schema["x-kubernetes-int-or-string"] === true || schema.format === "int-or-string";
}

/** Only the pattern that controller-gen writes for a quantity lists these suffixes. */
export function hasQuantityPattern({ pattern }: JsonObject): boolean {
  return typeof pattern === "string" && pattern.includes("[KMGTPE]i");
}

/** Leaves out one with an integer past 2^53, which JSON text cannot carry here. */
export function defaultOf(schema: Json | undefined): Json | undefined {
  const isExact = (value: Json | undefined): boolean =>
    typeof value === "object" && value !== null ? Object.values(value).every(isExact) : typeof value !== "bigint";
  return isJsonObject(schema) && isExact(schema.default) ? (schema.default ?? undefined) : undefined;
}

export function alternativesOf(schema: JsonObject): Json[] {
  return [...list(schema.anyOf), ...list(schema.oneOf)].filter((choice) => choice !== false && !isOnlyNull(choice));
}

/** The schemas of a list's items. A tuple's items are free-form. */
export function itemsOf(schema: JsonObject): Json[] {
  const isTuple = Array.isArray(schema.items) || schema.prefixItems !== undefined;
  return isTuple ? [true] : schema.items == null ? [] : [schema.items];
}

/** The schemas of the fields that `properties` does not list. */
export function othersOf({ additionalProperties, patternProperties }: JsonObject): Json[] {
  const patterned = Object.values(isJsonObject(patternProperties) ? patternProperties : {});
  const schemas = [additionalProperties ?? patterned.length > 0, ...patterned];
  return schemas.filter((schema): schema is Json => schema != null && schema !== false);
}

export function list(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

function isOnlyNull(schema: Json): boolean {
  return isJsonObject(schema) && schema.type === "null";
}
