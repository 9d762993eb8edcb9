import { own, type Resource, type ShapeTable } from "../table.ts";
import type { Written } from "./read-types.ts";

export interface ShapeChange {
  readonly change: "added" | "removed" | "retyped" | "changed";
  /** Such as `Widget.spec.parts[].size`. */
  readonly path: string;
  readonly detail: string;
}

/**
 * What differs between two imports. Fields are matched by their path, since a CRD's types have no lasting names. A
 * change in a type that several fields share is given once, at its shortest path.
 */
export function compareShapes(earlier: Written, later: Written): ShapeChange[] {
  const [before, after] = [earlier.table, later.table];
  const changes: ShapeChange[] = [];
  const note = (change: ShapeChange["change"], path: string, detail: string): void =>
    void changes.push({ change, path, detail });
  const compare = (path: string, what: string, was: unknown, is: unknown): void => {
    const [from, to] = [was, is].map((value) => (value === undefined ? "none" : JSON.stringify(value)));
    if (from !== to) note("changed", path, `${what} ${from} → ${to}`);
  };
  const pairs = new Map<string, { path: string; was: string; is: string }>();
  const descend = (path: string, was: string, is: string): void => {
    if (!pairs.has(`${was} ${is}`)) pairs.set(`${was} ${is}`, { path, was, is });
  };

  compare("", "releases", before.versions, after.versions);
  const [oldRoots, newRoots] = [rootsOf(earlier), rootsOf(later)];
  for (const root of new Set([...oldRoots, ...newRoots])) {
    const [was, is] = [own(before.kinds, root), own(after.kinds, root)];
    if (!oldRoots.includes(root)) note("added", root, is ? "kind" : "type");
    else if (!newRoots.includes(root)) note("removed", root, was ? "kind" : "type");
    else {
      for (const key of keysOf(was, is) as (keyof Resource)[]) compare(root, key, was?.[key], is?.[key]);
      descend(root, root, root);
    }
  }

  // A Map's iterator also visits the entries that the loop adds.
  for (const [, type] of pairs) {
    const [wasOpen = false, isOpen = false] = [before.open?.includes(type.was), after.open?.includes(type.is)];
    compare(type.path, "takes further fields:", wasOpen, isOpen);
    for (const name of keysOf(own(before.types, type.was), own(after.types, type.is))) {
      const path = `${type.path}.${name}`;
      const [was, is] = [fieldOf(before, type.was, name), fieldOf(after, type.is, name)];
      if (is && (!was || (was.onlyIn && !is.onlyIn))) note("added", path, is.words + remark("only", is.onlyIn));
      if (was && (!is || (is.onlyIn && !was.onlyIn))) note("removed", path, was.words + remark("still", is?.onlyIn));
      if (!was || !is) continue;
      compare(path, "default", was.default, is.default);
      if (was.words !== is.words) note("retyped", path, `${was.words} → ${is.words}`);
      else if (was.object && is.object) descend(path + is.containers, was.object, is.object);
    }
  }
  return changes.sort((a, b) => (a.path < b.path ? -1 : Number(a.path > b.path)));
}

interface Field {
  /** Such as "list of object". */
  readonly words: string;
  /** The `[]` and `{}` that lead to `object`, the name of the type inside them. */
  readonly containers: string;
  readonly object?: string;
  /** The releases that have the field, if the newest does not. */
  readonly onlyIn?: readonly string[];
  readonly default: unknown;
}

function fieldOf(table: ShapeTable, type: string, name: string): Field | undefined {
  const reference = own(own(table.types, type), name);
  if (reference === undefined) return undefined;
  const inner = reference.replace(/^(\[\]|\{\})+/, "");
  const containers = reference.slice(0, -inner.length);
  const isObject = own(table.types, inner) !== undefined;
  const releases = own(own(table.only, type), name);
  return {
    words: containers.replaceAll("[]", "list of ").replaceAll("{}", "map of ") + (isObject ? "object" : inner),
    containers,
    object: isObject ? inner : undefined,
    onlyIn: releases?.includes(table.versions?.at(-1) ?? "") ? undefined : releases,
    default: own(own(table.defaults, type), name),
  };
}

function rootsOf({ table, rootTypes }: Written): string[] {
  return [...Object.keys(table.kinds), ...rootTypes].sort();
}

function keysOf(a: object = {}, b: object = {}): string[] {
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].sort();
}

function remark(word: string, releases?: readonly string[]): string {
  return releases ? ` (${word} in ${releases.join(", ")})` : "";
}
