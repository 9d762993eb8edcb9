import { chain, listOf, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { forEachSide, ofThisSide, type Variables } from "../emit/variables.ts";

/** A variable that holds, for each side, findings in lists `depth` deep. */
export interface Found {
  readonly node: Node;
  readonly depth: number;
  /** How many findings one side can have. */
  readonly most: number;
}

/** Rules that run, or are skipped, together. */
interface Group {
  readonly name: string;
  readonly found: readonly Found[];
  readonly runsIf?: Node;
}

interface Findings {
  /** For each side, one list of records. */
  readonly findings: Node;
  /** The new object has none. It is given where that is much cheaper to tell than `findings`. */
  readonly hasNone?: Node;
  /** All that there can be fit in one message. */
  readonly areFew: boolean;
}

const FEW = 4;

export function declareFindings(variables: Variables, groups: readonly Group[]): Findings {
  const filled = groups.filter(({ found }) => found.length > 0);
  const every = filled.flatMap(({ found }) => found);
  const areFew = every.reduce((sum, { most }) => sum + most, 0) <= FEW;
  const isFlat = every.every(({ depth }) => depth === 1);
  const lists = filled.map(({ name, found, runsIf }) => {
    const gathered = isFlat ? concatenated(found.map(({ node }) => node)) : nested(found);
    if (runsIf === undefined && filled.length === 1 && isFlat) return gathered;
    return variables.add(name, runsIf ? snippet`${runsIf} ? ${gathered} : [[], []]` : gathered);
  });
  const declared = (value: Node): Node => (value.kind === "select" ? value : variables.add("findings", value));
  if (isFlat) return { findings: declared(concatenated(lists)), areFew };
  const depth = 1 + Math.max(...every.map((found) => found.depth));
  return {
    findings: declared(forEachSide(flattened(chain("+", lists.map(ofThisSide)), depth))),
    // The walk of the shape is the dearest, so it goes last.
    hasNone: chain(
      "&&",
      [...lists.slice(1), ...lists.slice(0, 1)].map((each) => snippet`${each}[0] == []`),
    ),
    areFew,
  };
}

function concatenated(lists: readonly Node[]): Node {
  const [only] = lists;
  return only !== undefined && lists.length === 1 ? only : forEachSide(chain("+", lists.map(ofThisSide)));
}

function nested(found: readonly Found[]): Node {
  const rules = listOf(found.map(({ node }) => snippet`dyn(${node})`));
  return forEachSide(snippet`${rules}.map(rule, rule[side] != [], rule[side])`);
}

/** The server's CEL can join only strings, so findings in nested lists pass through lines of text to be one list. */
function flattened(tree: Node, depth: number): Node {
  // The old object's findings are only counted. A message shows any control character as a space.
  const encoded = snippet`'%s\t%s\t%s\n'.format([f.rule, side == 1 ? '\t' :
    [f.path, f.message].map(part, part.replace('\t', '\v').replace('\n', '\v')).join('\t'), strings.quote(f.?value.orValue(''))])`;
  const lines = (levels: number): Node =>
    levels === 0 ? encoded : snippet`(type(f) == list ? f : [f]).map(f, ${lines(levels - 1)}).join()`;
  return snippet`${tree}.map(f, ${lines(depth - 1)}).join().split('\n').map(line, line != '', line.split('\t'))
    .map(parts, {'rule': parts[0], 'path': parts[1], 'message': parts[2], 'value': parts[3]})`;
}
