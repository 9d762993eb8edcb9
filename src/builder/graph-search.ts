import { snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import type { Term } from "../terms/term.ts";
import { written } from "../terms/written.ts";

// CEL has no recursion, so each round of a search is written out. `names` is a list of the nodes' names, and `edges`
// has a list of names for each node.

interface Nodes {
  readonly names: Term;
  readonly edges: Term;
}

/** These settle most graphs, and are all that one gets which is still large after them. */
export const FIRST_ROUNDS = 6;
const MOST_NODES_LEFT = 150;
const DOUBLINGS = 10;

function repeated(start: Node, times: number, round: (before: Node) => Node): Node {
  return times <= 0 ? start : round(repeated(start, times - 1, round));
}

const WAITS_FOR_ONE_LEFT = snippet`waits[i].exists(j, j in dyn(left))`;

/** In each round, the nodes that wait for none of those left are dropped. The positions left are in a list of one. */
const peeled = (start: Node, rounds: number): Node =>
  repeated(start, rounds, (before) => snippet`${before}.map(left, left.filter(i, ${WAITS_FOR_ONE_LEFT}))`);

const everyNode = (names: Node): Node => snippet`[${names}.map(name, ${names}.indexOf(name))]`;

const withWaits = (names: Node, edges: Node, body: Node): Node =>
  snippet`[${edges}.map(awaited, awaited.map(name, ${names}.indexOf(name)))].map(waits, ${body})[0]`;

/** True only if there is no cycle. */
export function peelsAway(nodes: Nodes, rounds: number): Term {
  return written({ ...nodes }, ({ names, edges }) =>
    withWaits(names, edges, snippet`size(${peeled(everyNode(names), rounds)}[0]) == 0`),
  );
}

/** The names of the members of cycles, or null if the rounds do not settle it. */
export function cycleMembers(nodes: Nodes, rounds: number): Term {
  return written({ ...nodes }, ({ names, edges }) => {
    const first = peeled(everyNode(names), Math.min(rounds, FIRST_ROUNDS));
    const rest = peeled(snippet`[left]`, rounds - FIRST_ROUNDS);
    // Each node that is left waits for another. Whoever follows one such edge long enough stands on a cycle.
    const next = snippet`[waits.map(awaited, (awaited.filter(j, j in dyn(left)) + [left[0]])[0])]`;
    const reached = repeated(next, DOUBLINGS, (before) => snippet`${before}.map(next, next.map(i, next[i]))`);
    const members = snippet`${reached}.map(reached, left.map(i, i in dyn(reached), ${names}[i]))[0]`;
    return withWaits(
      names,
      edges,
      snippet`${first}.map(left, size(left) > ${MOST_NODES_LEFT} ? left : ${rest}[0]).map(left,
        size(left) == 0 ? [] : left.all(i, ${WAITS_FOR_ONE_LEFT}) ? dyn(${members}) : null)[0]`,
    );
  });
}

export const mostNodesSearched = (rounds: number): number => Math.min(rounds, MOST_NODES_LEFT);

/** True if `wanted` is reached from the names in `start`, false if it cannot be, and null if the rounds do not tell. */
export function reaches(
  graph: { readonly nodes: Term; readonly start: Term; readonly wanted: Term },
  rounds: number,
): Term {
  return written({ ...graph }, ({ nodes, start, wanted }) => {
    // Each node is its name and the names that it waits for, joined. An empty frontier is [''].
    const step = (before: Node): Node => snippet`${before}.map(next, next == [''] || ${wanted} in dyn(next) ? next :
      ${nodes}.map(node, node[0] in dyn(next), node[1]).join().split('\u0000'))`;
    return snippet`${repeated(snippet`[${start}]`, rounds, step)}.map(next,
      ${wanted} in dyn(next) ? dyn(true) : next == [''] ? dyn(false) : null)[0]`;
  });
}
