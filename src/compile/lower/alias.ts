import { childrenOf, identifier, mapChildren, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { isFreeName } from "./scope.ts";

const TEXT_OF_NAMING = 24;
const TEXT_OF_READING = "variables.[side]".length;
export const COST_OF_ALIAS = 30;

/** The same code, in which a variable that is read often goes by a local name. */
export function withAliases(node: Node, reads: ReadonlyMap<Node, string>): { node: Node; count: number } {
  const uses = new Map<Node, number>();
  const taken = new Set<string>();
  const visit = (inner: Node): void => {
    if (reads.has(inner)) uses.set(inner, (uses.get(inner) ?? 0) + 1);
    else if (inner.kind === "identifier") taken.add(inner.name);
    else childrenOf(inner).forEach(visit);
  };
  visit(node);
  const aliases = new Map<Node, Node>();
  for (const [read, count] of uses) {
    const wanted = reads.get(read) ?? "";
    if ((count - 1) * TEXT_OF_READING < TEXT_OF_NAMING + 2 * wanted.length) continue;
    let name = wanted;
    for (let suffix = 2; taken.has(name) || !isFreeName(name); suffix++) name = `${wanted}${suffix}`;
    taken.add(name);
    aliases.set(read, identifier(name));
  }
  const renamed = (inner: Node): Node => aliases.get(inner) ?? mapChildren(inner, renamed);
  return {
    node: [...aliases].reduce((body, [read, name]) => snippet`[${read}].map(${name}, ${body})[0]`, renamed(node)),
    count: aliases.size,
  };
}
