import type { Shape } from "../../schema/shape.ts";

/** The same shapes, except that an object under a field of any other name is free-form. */
export function limitedShapes(shapes: readonly Shape[], names: ReadonlySet<string>): Shape[] {
  const made = new Map<Shape, Shape>();
  const limit = (shape: Shape, isWanted: boolean): Shape => {
    if (shape.kind === "list") return { kind: "list", items: limit(shape.items, isWanted) };
    if (shape.kind === "map") return { kind: "map", values: limit(shape.values, isWanted) };
    if (shape.kind !== "object") return shape;
    if (!isWanted) return { kind: "map", values: { kind: "any" } };
    const known = made.get(shape);
    if (known !== undefined) return known;
    const fields = new Map<string, Shape>();
    made.set(shape, { ...shape, fields });
    for (const [name, field] of shape.fields) fields.set(name, limit(field, names.has(name)));
    return made.get(shape) ?? shape;
  };
  return shapes.map((shape) => limit(shape, true));
}
