import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../json.ts";
import type { ServedKind } from "./kinds.ts";
import { labelsOf, objectOf, textOf } from "./metadata.ts";
import { applySchema, pruneMetadata } from "./prune.ts";

/** Stand-ins for what the server makes up, fixed so that results can be repeated. */
const GENERATED = { suffix: "x7k2q", uid: "00000000-0000-4000-8000-000000000000", time: "2025-01-01T00:00:00Z" };
const MAX_GENERATED_PREFIX = 58;

const isNamespace = (object: JsonObject): boolean => object.apiVersion === "v1" && object.kind === "Namespace";

/** The copy shares everything with the original but its top level and metadata, unless a schema applies. */
function decoded(object: JsonObject, kind: ServedKind, namespace: string): JsonObject & { metadata: JsonObject } {
  const metadata = pruneMetadata(object.metadata);
  if (metadata.name === undefined && typeof metadata.generateName === "string") {
    metadata.name = metadata.generateName.slice(0, MAX_GENERATED_PREFIX) + GENERATED.suffix;
  }
  if (kind.isNamespaced) metadata.namespace = namespace;
  else delete metadata.namespace;
  if (isNamespace(object))
    metadata.labels = { ...labelsOf({ metadata }), "kubernetes.io/metadata.name": textOf(metadata.name) };
  return { ...(kind.schema ? applySchema(object, kind.schema) : object), metadata };
}

/** An object as the server would hand it out of storage. */
export function asStored(object: JsonObject, kind: ServedKind, namespace: string): JsonObject {
  const stored = decoded(object, kind, namespace);
  stored.metadata.uid ??= GENERATED.uid;
  stored.metadata.creationTimestamp ??= GENERATED.time;
  stored.metadata.resourceVersion ??= "1";
  if (kind.source !== "built-in" || "template" in objectOf(object.spec)) stored.metadata.generation ??= 1;
  if (isNamespace(object)) {
    stored.spec = { finalizers: ["kubernetes"], ...objectOf(stored.spec) };
    stored.status = { phase: "Active", ...objectOf(stored.status) };
  }
  return stored;
}

/** An object as admission sees it on a create. */
export function asCreated(object: JsonObject, kind: ServedKind, namespace: string): JsonObject {
  const created = asStored(object, kind, namespace);
  const metadata = objectOf(created.metadata);
  delete metadata.resourceVersion;
  delete metadata.deletionTimestamp;
  delete metadata.deletionGracePeriodSeconds;
  if (metadata.generation !== undefined) metadata.generation = 1;
  if (kind.hasStatusSubresource && !isNamespace(object)) delete created.status;
  return created;
}

/** An object as admission sees it on an update of `stored`, or of its status. */
export function asUpdated(object: JsonObject, stored: JsonObject, kind: ServedKind, subresource: string): JsonObject {
  const before = objectOf(stored.metadata);
  const updated = decoded(object, kind, textOf(before.namespace));
  if (kind.hasStatusSubresource && subresource === "status") return withStatus(stored, updated);
  for (const field of ["uid", "creationTimestamp", "resourceVersion", "deletionTimestamp", "generation"]) {
    if (before[field] !== undefined) updated.metadata[field] = before[field];
  }
  const result = kind.hasStatusSubresource ? withStatus(updated, stored) : updated;
  const isChanged = (): boolean => !isDeepStrictEqual({ ...result, metadata: null }, { ...stored, metadata: null });
  if (typeof before.generation === "number" && isChanged()) updated.metadata.generation = before.generation + 1;
  return result;
}

function withStatus(object: JsonObject, { status }: JsonObject): JsonObject {
  const copy: JsonObject = { ...object, status };
  if (status === undefined) delete copy.status;
  return copy;
}
