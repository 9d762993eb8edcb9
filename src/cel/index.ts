import type { Json } from "../json.ts";
import type { Node } from "./tree.ts";

/** The minor versions whose CEL is known, oldest first. */
export const KUBERNETES_VERSIONS: readonly string[] = ["1.30", "1.31", "1.32", "1.33", "1.34"];
export const NEWEST_KUBERNETES: string = "1.34";

/**
 * A CEL value. Json is a Value as it stands: null, booleans, strings and arrays are themselves, a whole number is an
 * int and a plain object is a map. So objects need no conversion, and `value === true` tests a result.
 */
export type Value = null | boolean | number | bigint | string | object;

/** A failed evaluation. It is returned, never thrown. */
export declare class CelError {
  /** As the server words it: "no such key: x", "operation cancelled: actual cost limit exceeded". */
  readonly message: string;
  constructor(message: string);
}

/** A static type. */
export interface Type {
  readonly name: string;
  readonly parameters: readonly Type[];
}
export declare const DYN: Type;
/** "list(string)". */
export declare function formatType(type: Type): string;

/** An expression that the server refuses. `message` is the server's: "ERROR: <input>:1:5: cause", the line, a caret. */
export declare class CompileError extends Error {
  /** The cause alone. */
  readonly problem: string;
  /** From 1, within the expression; absent where the whole expression is at fault. */
  readonly position?: { readonly line: number; readonly column: number };
}

/** Where in a policy an expression stands. It fixes the result type; a variable may have any. */
export type Slot = "validation" | "matchCondition" | "messageExpression" | "auditAnnotation" | "variable";

export interface CompileOptions {
  /** One of KUBERNETES_VERSIONS; by default the newest. */
  readonly kubernetes?: string;
  /** By default "variable". */
  readonly slot?: Slot;
  /** Whether `params` is declared. By default it is not. */
  readonly hasParams?: boolean;
  /** Whether `authorizer` is declared. By default it is, except in a messageExpression. */
  readonly hasAuthorizer?: boolean;
  /** The earlier variables, each with its Program's `type`. Read only during the call, so one map may grow. */
  readonly variables?: ReadonlyMap<string, Type>;
  /** Asked once for each node, when it is planned. The function it returns sees each result, and may replace it. */
  readonly observe?: (node: Node) => ((value: Value | CelError) => Value | CelError | void) | undefined;
}

/** Something that `authorizer` allows. A field that is left out, or "*", matches anything. */
export interface Permission {
  /** By default the user of the request; a service account is "system:serviceaccount:NAMESPACE:NAME". */
  readonly user?: string;
  readonly verb?: string;
  readonly group?: string;
  readonly resource?: string;
  readonly subresource?: string;
  readonly namespace?: string;
  readonly name?: string;
  /** A non-resource path such as "/healthz". */
  readonly path?: string;
}

/** What an expression can read. Whatever is left out is null. */
export interface Activation {
  readonly object?: Value;
  readonly oldObject?: Value;
  readonly params?: Value;
  /** The AdmissionRequest as JSON. `authorizer` takes the user and `requestResource` from it. */
  readonly request?: Value;
  readonly namespaceObject?: Value;
  /** `authorizer` allows these and nothing else. */
  readonly permissions?: readonly Permission[];
  /** Called at every read of `variables.name`: the caller caches, meters and words a variable's error. */
  readonly variable?: (name: string) => Value | CelError;
}

/** Exactly one of `value` and `error` is set. */
export type Evaluation =
  | { readonly value: Value; readonly error?: undefined; readonly cost: number }
  | { readonly value?: undefined; readonly error: CelError; readonly cost: number };

export interface Program {
  readonly type: Type;
  /** `costLimit` is by default the server's COST_LIMIT, and may be Infinity. Never throws; may be re-entered. */
  evaluate(activation: Activation, options?: { readonly costLimit?: number }): Evaluation;
}

/** The server's limit for one expression or variable. */
export const COST_LIMIT: number = 1_000_000;

/** Throws a CompileError. */
export declare function parse(text: string): Node;
/** Throws a CompileError. */
export declare function compile(source: string | Node, options?: CompileOptions): Program;
/** Free: nothing is copied. */
export declare function fromJson(json: Json | undefined): Value;
/** Values that JSON lacks become their text; an empty optional becomes null. */
export declare function toJson(value: Value): Json;
/** The runtime type: "int", "map", "null_type". */
export declare function typeName(value: Value): string;
