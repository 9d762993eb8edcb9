export type { PodSource } from "./schema/pod-source.ts";
export type { Kind, Type } from "./schema/shape.ts";
export { loadShapes, type Shapes } from "./schema/shapes.ts";
