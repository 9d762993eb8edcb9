import type { Overload } from "../libraries/library.ts";
import type { Node } from "../tree.ts";
import type { Type } from "../types.ts";
import type { Result } from "../values/value.ts";

/** A checked expression: names are resolved, macros recognised and overloads chosen. */
export type Term =
  | Constant
  | Global
  | Local
  | Access
  | Invocation
  | Logic
  | Choice
  | ListTerm
  | MapTerm
  | Loop
  | OptionalMap
  | Binding
  | Deferred;

interface Checked {
  readonly node: Node;
  readonly type: Type;
  /** Set if the server works it out once, when it loads the policy. It then costs nothing. */
  readonly value?: Result;
}

export interface Constant extends Checked {
  readonly kind: "constant";
}

export interface Global extends Checked {
  readonly kind: "global";
  readonly name: string;
}

/** A variable of a macro. */
export interface Binder {
  readonly name: string;
  readonly type: Type;
  readonly slot: number;
  /** Bound by `optMap` or `optFlatMap`. */
  readonly isLazy: boolean;
}

export interface Local extends Checked {
  readonly kind: "local";
  readonly binder: Binder;
}

/** A field, an index or `has()`. */
export interface Access extends Checked {
  readonly kind: "access";
  readonly operand: Term;
  readonly key: Term | string;
  readonly optional: boolean;
  readonly isTest: boolean;
}

export interface Invocation extends Checked {
  readonly kind: "invocation";
  readonly name: string;
  /** The receiver first. */
  readonly args: readonly Term[];
  /** Those that fit the static types. */
  readonly overloads: readonly Overload[];
}

/** A whole chain of `&&` or of `||`. */
export interface Logic extends Checked {
  readonly kind: "logic";
  /** The value that decides it: true for `||`. */
  readonly decisive: boolean;
  readonly operands: readonly Term[];
  /** The node of each operator, which stands for the chain up to its right operand. */
  readonly links: readonly Node[];
}

export interface Choice extends Checked {
  readonly kind: "choice";
  readonly condition: Term;
  readonly then: Term;
  readonly otherwise: Term;
}

export interface Element {
  readonly term: Term;
  readonly optional: boolean;
}

export interface ListTerm extends Checked {
  readonly kind: "list";
  readonly items: readonly Element[];
}

export interface MapTerm extends Checked {
  readonly kind: "map";
  readonly entries: readonly (Element & { readonly key: Term })[];
}

export interface Loop extends Checked {
  readonly kind: "loop";
  /** `map`, `filter` and `transformList` all make a "list". */
  readonly makes: "all" | "exists" | "one" | "list" | "map" | "entries";
  readonly range: Term;
  readonly binders: readonly Binder[];
  readonly filter: Term | undefined;
  readonly body: Term;
}

export interface OptionalMap extends Checked {
  readonly kind: "optionalMap";
  readonly isFlat: boolean;
  readonly target: Term;
  readonly binder: Binder;
  readonly body: Term;
}

/** Names a value, or an error, for the body. It is what `sortBy` becomes. */
export interface Binding extends Checked {
  readonly kind: "binding";
  readonly binder: Binder;
  readonly bound: Term;
  readonly body: Term;
}

/** A condition that is taken to be sound, and is checked when it is planned. */
export interface Deferred extends Checked {
  readonly kind: "deferred";
  /** Throws a CompileError. */
  readonly check: () => Term;
}
