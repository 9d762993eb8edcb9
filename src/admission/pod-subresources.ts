import type { Json, JsonObject } from "../json.ts";
import { objectOf } from "./metadata.ts";

/** The subresources of a Pod that take a whole Pod, and write a part of its spec. */
export const POD_SUBRESOURCES: readonly string[] = ["ephemeralcontainers", "resize"];

/** The object as admission gets it: the server first undoes each change that the subresource cannot make. */
export function writtenThrough(subresource: string, object: JsonObject, old: JsonObject): JsonObject {
  if (object.kind !== "Pod" || !POD_SUBRESOURCES.includes(subresource)) return object;
  const [sent, stored] = [objectOf(object.spec), objectOf(old.spec)];
  if (subresource === "ephemeralcontainers") return { ...old, spec: taking(stored, sent, ["ephemeralContainers"]) };
  const spec = { ...stored };
  for (const field of ["containers", "initContainers"]) {
    const [before, after] = [stored[field], sent[field]];
    if (!Array.isArray(before) || !Array.isArray(after)) continue;
    spec[field] = before.map((container, index) => taking(container, after[index], ["resources", "resizePolicy"]));
  }
  return { ...old, spec };
}

/** What is sent to a subresource and never stored. The server decodes the options of a CONNECT into a Go struct. */
export function asSent(object: JsonObject, operation: string, namespace: string): JsonObject {
  if (operation !== "CONNECT") return { ...object, metadata: { ...objectOf(object.metadata), namespace } };
  const set = Object.entries(object).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
  return { ...(object.kind === "PodExecOptions" && { command: null }), ...Object.fromEntries(set) };
}

function taking(kept: Json, from: Json | undefined, fields: readonly string[]): JsonObject {
  const taken = Object.fromEntries(fields.map((field) => [field, objectOf(from)[field]]));
  return Object.fromEntries(Object.entries({ ...objectOf(kept), ...taken }).filter(([, value]) => value !== undefined));
}
