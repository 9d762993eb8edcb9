import { isJsonObject, type Json, type JsonObject } from "../json.ts";

export function textOf(value: Json | undefined): string {
  return typeof value === "string" ? value : "";
}

export function objectOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function objectsIn(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}

export function nameOf(object: JsonObject | undefined): string {
  return textOf(objectOf(object?.metadata).name);
}

export function namespaceOf(object: JsonObject | undefined): string {
  return textOf(objectOf(object?.metadata).namespace);
}

export function labelsOf(object: JsonObject | undefined): JsonObject {
  return objectOf(objectOf(object?.metadata).labels);
}

export interface GroupVersionKind {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
}

export function kindOf(object: { readonly apiVersion?: Json; readonly kind?: Json }): GroupVersionKind {
  const apiVersion = textOf(object.apiVersion);
  const slash = apiVersion.indexOf("/");
  return {
    group: apiVersion.slice(0, Math.max(slash, 0)),
    version: apiVersion.slice(slash + 1),
    kind: textOf(object.kind),
  };
}

export function apiVersionOf({ group, version }: Omit<GroupVersionKind, "kind">): string {
  return group === "" ? version : `${group}/${version}`;
}
