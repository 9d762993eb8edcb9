import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../json.ts";
import { complete, firstStatus, hasGeneration } from "./built-in/registry.ts";
import type { ServedKind } from "./kinds.ts";
import { labelsOf, objectOf, textOf } from "./metadata.ts";
import { applySchema, pruneMetadata } from "./prune.ts";
import { withDefaults } from "./shape-defaults.ts";

/** Stand-ins for what the server makes up, fixed so that results can be repeated. */
const GENERATED = { suffix: "x7k2q", uid: "00000000-0000-4000-8000-000000000000", time: "2025-01-01T00:00:00Z" };
const MAX_GENERATED_PREFIX = 58;

type Decoded = JsonObject & { metadata: JsonObject };

/** The copy shares everything with the original but its top level and metadata, unless the kind has defaults. */
function decoded(object: JsonObject, kind: ServedKind, namespace: string): Decoded {
  const { builtIn, schema, defaults } = kind;
  const whole =
    builtIn?.decode(object) ??
    (schema ? applySchema(object, schema) : defaults ? withDefaults(object, defaults) : object);
  const metadata = pruneMetadata((builtIn ? whole : object).metadata);
  if (metadata.name === undefined && typeof metadata.generateName === "string") {
    metadata.name = metadata.generateName.slice(0, MAX_GENERATED_PREFIX) + GENERATED.suffix;
  }
  if (kind.isNamespaced) metadata.namespace = namespace;
  else delete metadata.namespace;
  if (builtIn?.name === "Namespace")
    metadata.labels = { ...labelsOf({ metadata }), "kubernetes.io/metadata.name": textOf(metadata.name) };
  return { ...whole, metadata };
}

/** An object as the server would hand it out of storage. */
export function asStored(object: JsonObject, kind: ServedKind, namespace: string): JsonObject {
  const { builtIn } = kind;
  const stored = decoded(object, kind, namespace);
  stored.metadata.uid ??= GENERATED.uid;
  stored.metadata.creationTimestamp ??= GENERATED.time;
  stored.metadata.resourceVersion ??= "1";
  if (builtIn ? hasGeneration(builtIn) : kind.source !== "built-in") stored.metadata.generation ??= 1;
  if (!builtIn) return stored;
  complete(stored, undefined, builtIn);
  // What is read from storage is decoded once more, which gives the status its defaults.
  if (!object.status && builtIn.hasStatus)
    stored.status = builtIn.decode({ status: firstStatus(stored, builtIn) }).status;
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
  if (!kind.hasStatusSubresource) return created;
  return withStatus(created, { status: kind.builtIn && firstStatus(created, kind.builtIn) });
}

/** An object as admission sees it on an update of `stored`, or of its status. */
export function asUpdated(object: JsonObject, stored: JsonObject, kind: ServedKind, subresource: string): JsonObject {
  const before = objectOf(stored.metadata);
  const updated = decoded(object, kind, textOf(before.namespace));
  if (kind.hasStatusSubresource && subresource === "status") return withStatus(stored, updated);
  for (const field of ["uid", "creationTimestamp", "resourceVersion", "deletionTimestamp", "generation"]) {
    if (before[field] !== undefined) updated.metadata[field] = before[field];
  }
  if (kind.builtIn) complete(updated, stored, kind.builtIn);
  const result = kind.hasStatusSubresource ? withStatus(updated, stored) : updated;
  // A Deployment's annotations are copied to its ReplicaSets, and so count as a part of its spec.
  const counted = (whole: JsonObject): JsonObject => ({
    ...whole,
    metadata: kind.builtIn?.name === "Deployment" ? objectOf(whole.metadata).annotations : undefined,
  });
  if (typeof before.generation === "number" && !isDeepStrictEqual(counted(result), counted(stored)))
    updated.metadata.generation = before.generation + 1;
  return result;
}

function withStatus(object: JsonObject, { status }: JsonObject): JsonObject {
  const copy: JsonObject = { ...object, status };
  if (status === undefined) delete copy.status;
  return copy;
}
