import type { Json, JsonObject } from "../../json.ts";
import { objectOf, textOf } from "../metadata.ts";

/** What tells an item of a set or a keyed list from the others. The items of other lists have nothing of the kind. */
export function identityOfItem(item: Json, list: JsonObject): string | undefined {
  const { "x-kubernetes-list-type": type, "x-kubernetes-list-map-keys": keys } = list;
  if (type !== "set" && type !== "map") return undefined;
  const identity = Array.isArray(keys)
    ? Object.fromEntries(keys.map(textOf).map((key) => [key, objectOf(item)[key]]))
    : item;
  return JSON.stringify(identity, (_, each: unknown) => (typeof each === "bigint" ? String(each) : each));
}
