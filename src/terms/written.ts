import { print } from "../cel/print.ts";
import { SPLICE, data, identifier, snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import { term, type Term } from "./term.ts";

/**
 * A term for CEL of our own that cannot fail. `write` gets a name for each of the values. They are worked out ahead of
 * it, so its own names cannot hide any that they use.
 */
export function written<Name extends string>(
  values: Readonly<Record<Name, Term>>,
  write: (names: Readonly<Record<Name, Node>>) => Node,
): Term {
  const keys = Object.keys(values);
  const given = identifier(keys.length === 1 ? (keys[0] ?? "") : "given");
  const splices = keys.map((_, index) => snippet`dyn(${identifier(`${SPLICE}${index}`)})`);
  const names = keys.map((key) => [key, keys.length === 1 ? given : { kind: "select", operand: given, field: key }]);
  const bound: Node =
    keys.length === 1 && splices[0]
      ? splices[0]
      : { kind: "map", entries: splices.map((value, index) => ({ key: data(keys[index] ?? ""), value })) };
  const tree = snippet`[${bound}].map(${given}, ${write(Object.fromEntries(names) as Record<Name, Node>)})[0]`;
  return term({ op: "cel", text: print(tree), tree, isTotal: true }, Object.values(values));
}
