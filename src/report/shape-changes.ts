import type { ShapeChange } from "../schema/import/compare-shapes.ts";

/** A line for each change, and one that counts them. */
export function formatShapeChanges(changes: readonly ShapeChange[]): string[] {
  const counts = (["added", "removed", "retyped", "changed"] as const).flatMap((word) => {
    const { length } = changes.filter(({ change }) => change === word);
    return length > 0 ? `${length} ${word}` : [];
  });
  return [
    ...changes.map(({ change, path, detail }) => `${change.padEnd(7)}  ${path === "" ? "" : `${path}: `}${detail}`),
    counts.join(", ") || "no field changed",
  ];
}
