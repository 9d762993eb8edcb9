import type { Json } from "../../json.ts";
import type { LeafShape } from "../shape.ts";

/** A shape that is still being put together from its sources. */
export type Draft =
  | LeafShape
  | { readonly kind: "list"; readonly items: Draft }
  | { readonly kind: "map"; readonly values: Draft }
  | DraftObject;

export interface DraftObject {
  readonly kind: "object";
  /** The source's own name for it, such as `io.k8s.api.core.v1.Container`. The objects inside a CRD have none. */
  readonly id?: string;
  /** Empty until types are named. */
  name: string;
  open: boolean;
  readonly fields: Map<string, Draft>;
  readonly defaults: Map<string, Json>;
  /** The releases that have this type, and those that have each field. */
  readonly versions: Set<string>;
  readonly fieldVersions: Map<string, Set<string>>;
}

export const ANY: LeafShape = { kind: "any" };

export function draftObject(id?: string): DraftObject {
  return {
    kind: "object",
    id,
    name: "",
    open: false,
    fields: new Map(),
    defaults: new Map(),
    versions: new Set(),
    fieldVersions: new Map(),
  };
}

/** The object at the bottom of any lists and maps. */
export function objectIn(draft: Draft): DraftObject | undefined {
  if (draft.kind === "list") return objectIn(draft.items);
  if (draft.kind === "map") return objectIn(draft.values);
  return draft.kind === "object" ? draft : undefined;
}

/** Every object that the roots reach, nearest first. */
export function reachable(roots: readonly DraftObject[]): DraftObject[] {
  const found = new Set(roots);
  for (const { fields } of found) {
    for (const field of fields.values()) {
      const object = objectIn(field);
      if (object) found.add(object);
    }
  }
  return [...found];
}

/** Each leaf with the JSON types that it takes, narrowest first. */
const TAKES: readonly (readonly [LeafShape["kind"], readonly string[]])[] = [
  ["string", ["string"]],
  ["integer", ["integer"]],
  ["boolean", ["boolean"]],
  ["number", ["integer", "decimal"]],
  ["int-or-string", ["integer", "string"]],
  ["quantity", ["integer", "decimal", "string"]],
  ["scalar", ["integer", "decimal", "string", "boolean"]],
];

/** The narrowest shape that takes what either does. `uniteObjects` decides for two objects. */
export function widen(a: Draft, b: Draft, uniteObjects: (a: DraftObject, b: DraftObject) => Draft): Draft {
  if (a.kind === "object" && b.kind === "object") return uniteObjects(a, b);
  if (a.kind === "list" && b.kind === "list") return { kind: "list", items: widen(a.items, b.items, uniteObjects) };
  if (a.kind === "map" && b.kind === "map") return { kind: "map", values: widen(a.values, b.values, uniteObjects) };
  const needed = [a, b].flatMap(({ kind }) => TAKES.find(([leaf]) => leaf === kind)?.[1] ?? ["other"]);
  // Taking a string or a decimal does not make a field a quantity.
  const leaves = TAKES.filter(([leaf]) => leaf !== "quantity" || a.kind === leaf || b.kind === leaf);
  return { kind: leaves.find(([, taken]) => needed.every((type) => taken.includes(type)))?.[0] ?? "any" };
}
