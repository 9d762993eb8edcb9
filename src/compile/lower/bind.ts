import { print } from "../../cel/print.ts";
import { callOn, childrenOf, data, listOf, mapChildren } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";

/** What a macro over a list of one value adds to the text, apart from the name and the value. */
const MACRO_TEXT = 12;
const CHEAP_CALLS = ["type", "has", "orValue", "dyn", "size", "string"];

interface Binding {
  readonly isBoolean: boolean;
  /** The nodes of the body may be copied. */
  readonly mayRepeat: boolean;
}

/** CEL has no `let`, but a macro over a list of one value does the same. A cheap value is repeated where that is shorter. */
export function bind(name: Node, value: Node, body: Node, { isBoolean, mayRepeat }: Binding): Node {
  const uses = countIn(body, name);
  const [nameText, valueText] = [print(name).length, print(value).length];
  const isShorter = uses * valueText <= (uses + 1) * nameText + valueText + MACRO_TEXT;
  if (mayRepeat && (uses === 0 || (isShorter && isCheap(value)))) return replaced(body, name, value);
  if (isBoolean) return callOn(listOf([value]), "all", name, body);
  const [only, ...others] = body.kind === "conditional" && body.then.kind === "list" ? body.then.items : [];
  return only && others.length === 0 && body.kind === "conditional" && print(body.otherwise) === "[]"
    ? callOn(listOf([value]), "map", name, body.condition, only)
    : { kind: "index", operand: callOn(listOf([value]), "map", name, body), index: data(0) };
}

const countIn = (node: Node, name: Node): number =>
  node === name ? 1 : childrenOf(node).reduce((sum, child) => sum + countIn(child, name), 0);

const replaced = (node: Node, name: Node, value: Node): Node =>
  node === name ? value : mapChildren(node, (child) => replaced(child, name, value));

const isCheap = (node: Node): boolean =>
  (node.kind !== "call" || CHEAP_CALLS.includes(node.name)) && childrenOf(node).every(isCheap);
