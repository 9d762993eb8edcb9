import { createHash } from "node:crypto";
import type { ObjectResult } from "../input/results.ts";
import { isJsonObject, type JsonObject } from "../json.ts";

/** What was found in an object that a cluster holds. */
export interface StoredResult extends ObjectResult {
  readonly apiVersion: string;
  readonly uid?: string;
}

/** The server has checked the metadata of what it sends, unlike the rest. */
interface Metadata {
  readonly name?: string;
  readonly namespace?: string;
  readonly uid?: string;
  readonly resourceVersion?: string;
  readonly generation?: number;
  readonly deletionTimestamp?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly ownerReferences?: readonly JsonObject[];
  /** Of a list. */
  readonly continue?: string;
}

export function metadataOf({ metadata }: JsonObject): Metadata {
  return isJsonObject(metadata) ? metadata : {};
}

/** All of an object but its metadata and status. Not every kind calls that `spec`. */
export function specOf(object: JsonObject): JsonObject {
  return { ...object, metadata: undefined, status: undefined };
}

/** A short hash of some JSON. The server sends keys in a fixed order. */
export function digest(...values: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(values)).digest("hex").slice(0, 16);
}
