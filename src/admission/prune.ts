import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { objectOf } from "./metadata.ts";

const METADATA_FIELDS = new Set([
  ...["name", "generateName", "namespace", "selfLink", "uid", "resourceVersion", "generation", "creationTimestamp"],
  ...["deletionTimestamp", "deletionGracePeriodSeconds", "labels", "annotations", "ownerReferences", "finalizers"],
  "managedFields",
]);

function isEmpty(value: Json): boolean {
  return value === null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);
}

/** Metadata after its trip through Go's ObjectMeta: unknown and empty fields go, and a null label is empty. */
export function pruneMetadata(metadata: Json | undefined): JsonObject {
  const pruned: JsonObject = {};
  for (const [field, value = null] of Object.entries(objectOf(metadata))) {
    if (!METADATA_FIELDS.has(field) || isEmpty(value)) continue;
    pruned[field] =
      isJsonObject(value) && Object.values(value).some((text) => text == null)
        ? Object.fromEntries(Object.entries(value).map(([key, text]) => [key, text ?? ""]))
        : value;
  }
  return pruned;
}

export function schemaOfField(schema: JsonObject, field: string): JsonObject | undefined {
  const properties = objectOf(schema.properties);
  if (Object.hasOwn(properties, field)) return objectOf(properties[field]);
  const { additionalProperties } = schema;
  return isJsonObject(additionalProperties) ? additionalProperties : undefined;
}

/** A custom resource as the server decodes it: unknown fields and stray nulls are dropped, then defaults are set. */
export function applySchema(object: JsonObject, schema: JsonObject): JsonObject {
  return applyToObject(object, schema, { isResource: true, keepsUnknown: false });
}

function apply(value: Json, schema: JsonObject, inheritsUnknown: boolean): Json {
  const given = value === null && schema.nullable !== true ? (schema.default ?? null) : value;
  if (Array.isArray(given)) {
    // A list that preserves unknown fields does so in its items.
    const keepsUnknown = inheritsUnknown || schema["x-kubernetes-preserve-unknown-fields"] === true;
    return given.map((item) => apply(item, objectOf(schema.items), keepsUnknown));
  }
  if (!isJsonObject(given)) return given;
  const isResource = schema["x-kubernetes-embedded-resource"] === true;
  return applyToObject(given, schema, { isResource, keepsUnknown: inheritsUnknown });
}

function applyToObject(
  object: JsonObject,
  schema: JsonObject,
  { isResource, keepsUnknown }: { isResource: boolean; keepsUnknown: boolean },
): JsonObject {
  const preserves = keepsUnknown || schema["x-kubernetes-preserve-unknown-fields"] === true;
  const entries: [string, Json][] = [];
  for (const [field, value] of Object.entries(object)) {
    if (value === undefined) continue;
    const own = schemaOfField(schema, field);
    if (isResource && field === "metadata") entries.push([field, pruneMetadata(value)]);
    else if (isResource && (field === "apiVersion" || field === "kind")) entries.push([field, value]);
    else if (own) {
      const applied = apply(value, own, false);
      if (applied !== null || own.nullable === true) entries.push([field, applied]);
    } else if (schema.additionalProperties === true) entries.push([field, apply(value, {}, false)]);
    else if (preserves) entries.push([field, value]);
  }
  for (const [field, property] of Object.entries(objectOf(schema.properties))) {
    const fallback = objectOf(property).default ?? null;
    const isAbsent = !Object.hasOwn(object, field) || object[field] === undefined;
    if (isAbsent && fallback !== null) entries.push([field, apply(fallback, objectOf(property), false)]);
  }
  return Object.fromEntries(entries);
}
