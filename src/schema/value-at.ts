import { isJsonObject, type Json } from "../json.ts";

/** The value at some keys and list positions, or undefined if there is none. */
export function valueAt(root: Json | undefined, path: readonly (string | number)[]): Json | undefined {
  return path.reduce<Json | undefined>((node, segment) => {
    if (typeof segment === "number") return Array.isArray(node) ? node[segment] : undefined;
    return isJsonObject(node) && Object.hasOwn(node, segment) ? node[segment] : undefined;
  }, root);
}
