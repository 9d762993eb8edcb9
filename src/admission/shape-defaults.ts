import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import type { ObjectShape, Shape } from "../schema/shape.ts";

/** Whether a shape or any within it has a default. Most have none, and their objects need no walk. */
export function hasDefaults(shape: Shape, seen = new Set<Shape>()): boolean {
  if (shape.kind === "list") return hasDefaults(shape.items, seen);
  if (shape.kind === "map") return hasDefaults(shape.values, seen);
  if (shape.kind !== "object" || seen.has(shape)) return false;
  seen.add(shape);
  return shape.defaults !== undefined || [...shape.fields.values()].some((field) => hasDefaults(field, seen));
}

/** A copy with the defaults of the CRD that the shape was imported from. Nothing is pruned. */
export function withDefaults(object: JsonObject, { fields, defaults }: ObjectShape): JsonObject {
  const entries = new Map(Object.entries(object));
  for (const [field, value] of defaults ?? []) entries.set(field, entries.get(field) ?? value);
  return Object.fromEntries([...entries].map(([field, value]) => [field, within(value, fields.get(field))]));
}

function within(value: Json | undefined, shape: Shape | undefined): Json | undefined {
  if (Array.isArray(value) && shape?.kind === "list") return value.map((item) => within(item, shape.items) ?? null);
  if (!isJsonObject(value)) return value;
  if (shape?.kind === "object") return withDefaults(value, shape);
  if (shape?.kind !== "map") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, within(item, shape.values)]));
}
