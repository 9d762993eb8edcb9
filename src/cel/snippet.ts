import { parse } from "./index.ts";
import type { BinaryOperator, Node } from "./tree.ts";

/** `_splice0` and so on stand for values within parsed text. */
export const SPLICE = "_splice";

type Data = null | boolean | number | string | readonly Data[] | { readonly [key: string]: Data };

const parsed = new WeakMap<TemplateStringsArray, Node>();

/**
 * The tree of a piece of CEL, with other trees spliced in. Numbers and strings become literals.
 *
 * @example snippet`${list}.filter(item, item != ${text})`
 */
export function snippet(parts: TemplateStringsArray, ...values: readonly (Node | number | string)[]): Node {
  const tree =
    parsed.get(parts) ??
    parse(parts.raw.map((part, index) => (index === 0 ? part : ` ${SPLICE}${index - 1} ${part}`)).join(""));
  parsed.set(parts, tree);
  return splice(
    tree,
    values.map((value) => (typeof value === "object" ? value : data(value))),
  );
}

export function splice(tree: Node, values: readonly Node[]): Node {
  const isSplice = tree.kind === "identifier" && tree.name.startsWith(SPLICE);
  return (
    (isSplice ? values[Number(tree.name.slice(SPLICE.length))] : undefined) ??
    mapChildren(tree, (child) => splice(child, values))
  );
}

export function mapChildren(node: Node, change: (child: Node) => Node): Node {
  switch (node.kind) {
    case "literal":
    case "identifier":
      return node;
    case "select":
    case "unary":
      return { ...node, operand: change(node.operand) };
    case "index":
      return { ...node, operand: change(node.operand), index: change(node.index) };
    case "call":
      return { ...node, target: node.target && change(node.target), args: node.args.map(change) };
    case "binary":
      return { ...node, left: change(node.left), right: change(node.right) };
    case "conditional":
      return { ...node, condition: change(node.condition), then: change(node.then), otherwise: change(node.otherwise) };
    case "list":
      return { ...node, items: node.items.map(change) };
    case "map":
      return {
        ...node,
        entries: node.entries.map((entry) => ({ ...entry, key: change(entry.key), value: change(entry.value) })),
      };
  }
}

export function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  mapChildren(node, (child) => (children.push(child), child));
  return children;
}

/** The literal for some JSON. A whole number is an int. */
export function data(value: Data): Node {
  if (value === null) return { kind: "literal", type: "null", value };
  if (typeof value === "boolean") return { kind: "literal", type: "bool", value };
  if (typeof value === "string") return { kind: "literal", type: "string", value };
  if (typeof value === "number") {
    return Number.isInteger(value)
      ? { kind: "literal", type: "int", value: BigInt(value) }
      : { kind: "literal", type: "double", value };
  }
  if (Array.isArray(value)) return listOf((value as readonly Data[]).map(data));
  return { kind: "map", entries: Object.entries(value).map(([key, item]) => ({ key: data(key), value: data(item) })) };
}

export const identifier = (name: string): Node => ({ kind: "identifier", name });
export const listOf = (items: readonly Node[]): Node => ({ kind: "list", items });
export const binary = (left: Node, operator: BinaryOperator, right: Node): Node => ({
  kind: "binary",
  operator,
  left,
  right,
});
export const callOn = (target: Node | undefined, name: string, ...args: readonly Node[]): Node => ({
  kind: "call",
  target,
  name,
  args,
});

const LONGEST_CHAIN = 12;

/** The operands joined by one operator. Long chains of `+` are grouped, as each link counts as a level of nesting. */
export function chain(operator: "&&" | "||" | "+", operands: readonly Node[]): Node {
  if (operands.length === 0) return data(operator === "+" ? "" : operator === "&&");
  if (operator !== "+" || operands.length <= LONGEST_CHAIN)
    return operands.reduce((left, right) => binary(left, operator, right));
  const size = Math.ceil(operands.length / Math.min(LONGEST_CHAIN, Math.ceil(operands.length / LONGEST_CHAIN)));
  const groups = Array.from({ length: Math.ceil(operands.length / size) }, (_, index) =>
    operands.slice(index * size, (index + 1) * size),
  );
  return chain(
    operator,
    groups.map((group) => chain(operator, group)),
  );
}

const OPPOSITES: Partial<Record<BinaryOperator, BinaryOperator>> = {
  "==": "!=",
  "!=": "==",
  "<": ">=",
  ">=": "<",
  ">": "<=",
  "<=": ">",
};

export function negate(node: Node): Node {
  if (node.kind === "unary" && node.operator === "!") return node.operand;
  if (node.kind === "literal" && node.type === "bool") return data(!node.value);
  if (node.kind !== "binary") return { kind: "unary", operator: "!", operand: node };
  if (node.operator === "&&" || node.operator === "||")
    return binary(negate(node.left), node.operator === "&&" ? "||" : "&&", negate(node.right));
  const opposite = OPPOSITES[node.operator];
  return opposite ? { ...node, operator: opposite } : { kind: "unary", operator: "!", operand: node };
}
