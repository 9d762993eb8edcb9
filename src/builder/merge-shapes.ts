import type { ObjectShape, Shape } from "../schema/shape.ts";

const merged = new WeakMap<Shape, WeakMap<Shape, ObjectShape>>();

/** A shape with the fields of all of these, or undefined if they are not of one kind. */
export function mergeShapes(shapes: readonly Shape[]): Shape | undefined {
  return shapes.reduce<Shape | undefined>((all, shape) => all && merge(all, shape), shapes[0]);
}

function merge(a: Shape, b: Shape): Shape | undefined {
  if (a === b) return a;
  if (a.kind === "list" && b.kind === "list") return { kind: "list", items: merge(a.items, b.items) ?? a.items };
  if (a.kind === "map" && b.kind === "map") return { kind: "map", values: merge(a.values, b.values) ?? a.values };
  if (a.kind === "object" && b.kind === "object") return mergeObjects(a, b);
  if (a.kind === b.kind) return a;
  return [a.kind, b.kind].every((kind) => kind === "string" || kind === "scalar") ? { kind: "scalar" } : undefined;
}

// The fields are merged when they are first asked for, as shapes may have cycles.
function mergeObjects(a: ObjectShape, b: ObjectShape): ObjectShape {
  const known = merged.get(a) ?? new WeakMap<Shape, ObjectShape>();
  let fields: Map<string, Shape> | undefined;
  const shape = known.get(b) ?? {
    kind: "object",
    name: [...new Set([a.name, b.name].flatMap((name) => name.split(" or ")))].join(" or "),
    get fields(): ReadonlyMap<string, Shape> {
      fields ??= new Map([
        ...b.fields,
        ...[...a.fields].map(([name, own]): [string, Shape] => [name, merge(own, b.fields.get(name) ?? own) ?? own]),
      ]);
      return fields;
    },
  };
  merged.set(a, known.set(b, shape));
  return shape;
}
