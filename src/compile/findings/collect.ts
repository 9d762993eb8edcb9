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
  if (isFlat) {
    const records = snippet`${concatenated(lists)}.map(all, all.map(f, ${recordOf(snippet`f`, KEY)}))`;
    return { findings: variables.add("findings", records), areFew };
  }
  const depth = 1 + Math.max(...every.map((found) => found.depth));
  return {
    findings: variables.add("findings", forEachSide(flattened(chain("+", lists.map(ofThisSide)), depth))),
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

/** What the finding `f` is counted by. An absent value counts as its zero, as Go may write either. */
const KEY = snippet`f[0] + '=' + [f[?3].orValue('')].map(v,
  type(v) != map && type(v) != list && optional.ofNonZeroValue(v).hasValue(), '%s'.format([v])).join()`;

/** A rule gives a finding as a list: its id, perhaps with the word "edited", the path, the message and the value. */
const recordOf = (parts: Node, key: Node): Node =>
  snippet`{'rule': ${parts}[0].split(' ')[0], 'path': string(${parts}[1]), 'message': string(${parts}[2]), 'key': ${key}}`;

/** The server's CEL can join only strings, so findings in nested lists pass through lines of text to be one list. */
function flattened(tree: Node, depth: number): Node {
  // The old object's findings are only counted. A message shows any control character as a space.
  const encoded = snippet`'%s\t%s\t%s\n'.format([f[0], side == 1 ? '\t' :
    [f[1], f[2]].map(part, part.replace('\t', '\v').replace('\n', '\v')).join('\t'), strings.quote(${KEY})])`;
  const lines = (levels: number): Node =>
    levels === 0 ? encoded : snippet`(type(f[0]) == list ? f : [f]).map(f, ${lines(levels - 1)}).join()`;
  return snippet`${tree}.map(f, ${lines(depth - 1)}).join().split('\n').map(line, line != '', line.split('\t'))
    .map(parts, ${recordOf(snippet`parts`, snippet`parts[3]`)})`;
}
