import type { ObjectShape, Shape } from "../../schema/shape.ts";

/** The list that holds the bulk of a large object, such as a workflow's templates. */
export interface Split {
  readonly path: readonly string[];
  /** The object that has the list as a field. */
  readonly parent: ObjectShape;
  /** The whole shape, with the list's items left unchecked. */
  readonly rest: Shape;
}

const LONGEST_PATH = 3;

/** The list near the root that reaches the most types, if that is most of them. Part of a kind is never split. */
export function splitOf(root: Shape): Split | undefined {
  const [best] = listsIn(root, []).sort((a, b) => b.reach - a.reach);
  if (best === undefined || best.parent.open || best.reach * 2 <= reachOf(root)) return undefined;
  return { path: best.path, parent: best.parent, rest: withoutItems(root, best.path) };
}

function listsIn(shape: Shape, path: readonly string[]): { path: string[]; parent: ObjectShape; reach: number }[] {
  if (shape.kind !== "object" || path.length === LONGEST_PATH) return [];
  return [...shape.fields].flatMap(([name, field]) =>
    field.kind === "list"
      ? [{ path: [...path, name], parent: shape, reach: reachOf(field) - path.length / 2 }]
      : listsIn(field, [...path, name]),
  );
}

function reachOf(shape: Shape): number {
  const found = new Set([shape]);
  for (const inner of found) {
    if (inner.kind === "list") found.add(inner.items);
    if (inner.kind === "map") found.add(inner.values);
    if (inner.kind === "object") for (const field of inner.fields.values()) found.add(field);
  }
  return [...found].filter(({ kind }) => kind === "object").length;
}

function withoutItems(shape: Shape, [name, ...rest]: readonly string[]): Shape {
  const field = name !== undefined && shape.kind === "object" ? shape.fields.get(name) : undefined;
  if (name === undefined || field === undefined || shape.kind !== "object") return { kind: "any" };
  return { ...shape, fields: new Map(shape.fields).set(name, withoutItems(field, rest)) };
}
