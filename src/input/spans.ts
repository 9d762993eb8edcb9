import { isJsonObject } from "../json.ts";
import { isMergeKey, pairsOf, type Path, startOf, type YamlNode } from "./read-tree.ts";

/** Where a path leads. It may stop short, at the deepest value that exists. */
export interface Span {
  /** Offset of the field's name, if the value has one. */
  readonly key?: number;
  readonly value: number;
  /** The value as written, for a scalar. */
  readonly scalar?: { readonly end: number; readonly isBlock: boolean };
}

interface Entry {
  readonly key?: YamlNode;
  readonly node: YamlNode;
}

export function spanOf(text: string, root: YamlNode, path: Path): Span {
  let entry: Entry = { node: root };
  for (const step of path) {
    const child = typeof step === "number" ? itemOf(entry.node, step) : fieldOf(text, entry.node, step);
    if (!child) break;
    entry = child;
  }
  const { key, node } = entry;
  const value = startOf(text, node);
  const isScalar = typeof node.value !== "object" || node.value === null;
  return {
    key: key && startOf(text, key),
    value,
    scalar: isScalar ? { end: node.end, isBlock: /[|>]/.test(text.charAt(value)) } : undefined,
  };
}

function itemOf({ value, children }: YamlNode, index: number): Entry | undefined {
  if (!Array.isArray(value)) return undefined;
  // An empty item has no node, and `[a: 1]` has two.
  const node =
    children.length === value.length ? children[index] : children.find((child) => child.value === value[index]);
  return node && { node };
}

function fieldOf(text: string, map: YamlNode, name: string): Entry | undefined {
  if (!isJsonObject(map.value)) return undefined;
  for (const [key, node = key] of pairsOf(text, map).toReversed()) {
    if (!isMergeKey(text, key)) {
      if (`${key.value as string}` === name) return { key, node };
      continue;
    }
    for (const source of Array.isArray(node.value) ? node.children : [node]) {
      const merged = fieldOf(text, source, name);
      if (merged) return merged;
    }
  }
  return undefined;
}
