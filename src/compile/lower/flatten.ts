import { identifier, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";

/**
 * The items of nested lists in one list. The server's CEL can join only strings, so this joins the items' positions, as
 * in " 0.2. 1.0.", and looks each up.
 */
export function flattened(nested: Node, depth: number): Node {
  let item = identifier("lists");
  for (let level = 0; level < depth; level++) item = snippet`${item}[int(at[${level}])]`;
  const positions = positionsIn(identifier("lists"), depth);
  return snippet`[dyn(${nested})].map(lists, ${positions}.findAll('[0-9.]+').map(text, text.split('.')).map(at, ${item}))[0]`;
}

// The server charges for `indexOf` by the size of the items, unless they are wrapped.
function positionsIn(list: Node, depth: number): Node {
  const [all, one] = [identifier("all"), identifier("one")];
  const own = snippet`' %s.'.format([${all}.indexOf(${one})])`;
  const positions =
    depth === 1
      ? snippet`${all}.map(${one}, ${own})`
      : snippet`${all}.map(${one}, ${one}.value() != [], ${positionsIn(snippet`${one}.value()`, depth - 1)}.replace(' ', ${own}))`;
  return snippet`[${list}.map(item, optional.of(item))].map(${all}, ${positions}.join())[0]`;
}
