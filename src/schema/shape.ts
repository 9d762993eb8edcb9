import type { Json } from "../json.ts";

/** The names and types of a value's fields. Shapes form a graph, which may have cycles. */
export type Shape = LeafShape | ListShape | MapShape | ObjectShape;

export interface LeafShape {
  /** `scalar` is a string, number or boolean that is read as text. `any` is free-form JSON. */
  readonly kind: "string" | "integer" | "number" | "boolean" | "int-or-string" | "quantity" | "scalar" | "any";
}

export interface ListShape {
  readonly kind: "list";
  readonly items: Shape;
}

export interface MapShape {
  readonly kind: "map";
  readonly values: Shape;
}

export interface ObjectShape {
  readonly kind: "object";
  readonly name: string;
  readonly fields: ReadonlyMap<string, Shape>;
  /** Fields beyond those listed are valid too. */
  readonly open?: boolean;
  /** Fields that only other versions have, each with a phrase such as "removed in 4.1". */
  readonly retired?: ReadonlyMap<string, string>;
  /** What the kind's CRD makes of an absent field. */
  readonly defaults?: ReadonlyMap<string, Json>;
}

declare const expression: unique symbol;

/** A shape, with the TypeScript type `T` that rules see for it. */
export interface Type<T = unknown> {
  readonly shape: Shape;
  readonly [expression]?: T;
}

/** A kind of Kubernetes object that rules can be written for. */
export interface Kind<T = unknown> extends Type<T> {
  readonly shape: ObjectShape;
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  readonly scope: "Namespaced" | "Cluster";
  readonly hasStatusSubresource: boolean;
  /** The field that the `/scale` subresource writes, such as `["spec", "replicas"]`. */
  readonly scalePath?: readonly string[];
  /** For what is only sent to a subresource of `plural` in `group`, such as the options of `pods/exec`. */
  readonly sentTo?: { readonly group: string; readonly subresource: string; readonly operation: "CREATE" | "CONNECT" };
}
