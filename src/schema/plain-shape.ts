import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { OBJECT_META_FIELDS } from "./import/object-meta.ts";
import type { ObjectShape, Shape } from "./shape.ts";

const ANY: Shape = { kind: "any" };
const STRING: Shape = { kind: "string" };

export function objectShape(fields: Readonly<Record<string, Shape>>, { open = false } = {}): ObjectShape {
  return { kind: "object", name: "", fields: new Map(Object.entries(fields)), open };
}

/** The fields that every object has. */
export const COMMON_FIELDS: Readonly<Record<string, Shape>> = {
  apiVersion: STRING,
  kind: STRING,
  metadata: shapeOfSchema({ type: "object", properties: OBJECT_META_FIELDS }),
};

/** The shape of an object as the server enforces it for a CRD's schema. Unlike an import, it improves on nothing. */
export function shapeOfResource(schema: JsonObject): Shape {
  return shapeOfSchema({ ...schema, type: "object", "x-kubernetes-embedded-resource": true });
}

function shapeOfSchema(schema: Json | undefined, inheritsUnknown = false): Shape {
  if (!isJsonObject(schema)) return ANY;
  const { type, items, properties, additionalProperties } = schema;
  const keepsUnknown = inheritsUnknown || schema["x-kubernetes-preserve-unknown-fields"] === true;
  if (schema["x-kubernetes-int-or-string"] === true) return { kind: "int-or-string" };
  if (type === "string" || type === "integer" || type === "number" || type === "boolean") return { kind: type };
  if (type === "array") return { kind: "list", items: shapeOfSchema(items, keepsUnknown) };
  if (type !== "object") return ANY;
  if (isJsonObject(additionalProperties)) return { kind: "map", values: shapeOfSchema(additionalProperties) };
  const fields = Object.entries(isJsonObject(properties) ? properties : {}).map(
    ([name, property]) => [name, shapeOfSchema(property)] as const,
  );
  return objectShape(
    { ...Object.fromEntries(fields), ...(schema["x-kubernetes-embedded-resource"] === true && COMMON_FIELDS) },
    { open: keepsUnknown || additionalProperties === true },
  );
}
