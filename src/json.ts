/** JSON as the API server holds it. A whole `number` is an int; `bigint` carries ints past 2^53. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json | undefined;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Undefined for what is no JSON. */
export function jsonIn(text: string): Json | undefined {
  // Most audit events have no annotation to read, and an exception is slow.
  if (text === "") return undefined;
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}
