/** A CEL expression as it is written: macros such as `all` and `has` are still calls. */
export type Node = Literal | Identifier | Select | Index | Call | Unary | Binary | Conditional | ListNode | MapNode;

interface Positioned {
  /** Offset in the source text, for a tree that was parsed. */
  readonly offset?: number;
}

export type Literal = Positioned & { readonly kind: "literal" } & (
    | { readonly type: "null"; readonly value: null }
    | { readonly type: "bool"; readonly value: boolean }
    | { readonly type: "int" | "uint"; readonly value: bigint }
    | { readonly type: "double"; readonly value: number }
    | { readonly type: "string"; readonly value: string }
    | { readonly type: "bytes"; readonly value: Uint8Array }
  );

export interface Identifier extends Positioned {
  readonly kind: "identifier";
  readonly name: string;
  /** Written `.name`. */
  readonly hasDot?: boolean;
}

/** `operand.field`, or `operand.?field`. */
export interface Select extends Positioned {
  readonly kind: "select";
  readonly operand: Node;
  readonly field: string;
  readonly optional?: boolean;
}

/** `operand[index]`, or `operand[?index]`. */
export interface Index extends Positioned {
  readonly kind: "index";
  readonly operand: Node;
  readonly index: Node;
  readonly optional?: boolean;
}

/** `name(args)`, or `target.name(args)`. */
export interface Call extends Positioned {
  readonly kind: "call";
  readonly name: string;
  readonly target?: Node;
  readonly args: readonly Node[];
}

export interface Unary extends Positioned {
  readonly kind: "unary";
  readonly operator: "!" | "-";
  readonly operand: Node;
}

export type BinaryOperator = "||" | "&&" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "+" | "-" | "*" | "/" | "%";

export interface Binary extends Positioned {
  readonly kind: "binary";
  readonly operator: BinaryOperator;
  readonly left: Node;
  readonly right: Node;
}

export interface Conditional extends Positioned {
  readonly kind: "conditional";
  readonly condition: Node;
  readonly then: Node;
  readonly otherwise: Node;
}

export interface ListNode extends Positioned {
  readonly kind: "list";
  readonly items: readonly Node[];
  /** Positions of the items written `?item`. */
  readonly optionalItems?: readonly number[];
}

export interface MapNode extends Positioned {
  readonly kind: "map";
  readonly entries: readonly { readonly key: Node; readonly value: Node; readonly optional?: boolean }[];
}
