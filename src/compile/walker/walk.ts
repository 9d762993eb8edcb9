import { identifier, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { LIST, ROW, STRING_IDS, codeOf, type Tables } from "./tables.ts";

// CEL has no recursion, so the walk is one level of code, written out once for each level of maps. A level looks at each
// field of the map `v<n>`, whose type id is `t<n>`, and hands each map in it, or in its list, to the next level.
// The tables go by the names `rows` and `allowed`.

/** Finding the position of every item of a list takes quadratic time. */
const MOST_POSITIONS = 200;

interface Level {
  readonly key: Node;
  /** The field's value. */
  readonly value: Node;
  /** The field's type id, as the row gives it. */
  readonly lookup: Node;
  /** Most fields are strings, and are done with before anything is named. */
  readonly isString: Node;
  readonly takesString: Node;
  readonly map: Node;
  /** The names that the next level goes by. */
  readonly id: Node;
  readonly item: Node;
  /** The items of a list; inner lists are wrapped to look like maps. */
  readonly items: Node;
  readonly fits: Node;
  readonly hasFields: Node;
}

function levelAt(tables: Tables, depth: number): Level {
  const [map, key, item, id] = [`v${depth}`, `k${depth}`, `v${depth + 1}`, `t${depth + 1}`].map(identifier) as [
    Node,
    Node,
    Node,
    Node,
  ];
  const row = snippet`rows[${identifier(`t${depth}`)} / ${ROW}]`;
  const value = snippet`${map}[${key}]`;
  const lookup = snippet`${row}[?${key}].orValue(${row}[''])`;
  return {
    map,
    key,
    item,
    id,
    value,
    lookup,
    isString: snippet`type(${value}) == string`,
    takesString: snippet`${lookup} in ${STRING_IDS}`,
    items: tables.hasListsOfLists
      ? snippet`${id} % ${LIST} == ${codeOf("wrapped")} ? dyn(${value}.map(inner, {'': inner})) : ${value}`
      : value,
    fits: snippet`type(${item}) in allowed[${id} % ${LIST}]`,
    hasFields: snippet`${id} >= ${ROW} && type(${item}) == map`,
  };
}

/** True if `v0` fits the type `t0`, as far as `levels` deep. */
export function fitsShape(tables: Tables, levels: number, depth = 0): Node {
  const { map, key, value, lookup, isString, takesString, id, item, items, fits, hasFields } = levelAt(tables, depth);
  const isValid = depth + 1 < levels ? snippet`${hasFields} ? ${fitsShape(tables, levels, depth + 1)} : ${fits}` : fits;
  // No type id allows bytes.
  return snippet`${map}.all(${key}, ${isString} ? ${takesString} : [${lookup}].all(${id},
    (${id} % ${ROW} < ${LIST} || ${value} == null ? [${value}] : type(${value}) == list ? ${items} : dyn([b''])).all(${item}, ${isValid})))`;
}

/**
 * A line for each fault in `v0`, with these parts between tabs: path, the type ids of the value, of its map and of the
 * map above, the field's name and the value. Each level puts its step at the start of the lines from below, so only
 * faults pay for paths.
 */
export function shapeFaults(tables: Tables, levels: number, depth = 0): Node {
  const { map, key, value, lookup, isString, takesString, id, item, items, fits, hasFields } = levelAt(tables, depth);
  const [ownId, idAbove] = [identifier(`t${depth}`), identifier(`t${Math.max(0, depth - 1)}`)];
  const fault = snippet`'\n\t%s\t%s\t%s\t%s\t%s'.format([${id}, ${ownId}, ${idAbove}, [${key}],
    type(${item}) == map ? 'a map' : type(${item}) == list ? 'a list' : dyn([${item}])])`;
  const own = snippet`${fits} ? '' : ${fault}`;
  const lines = depth + 1 < levels ? snippet`${hasFields} ? ${shapeFaults(tables, levels, depth + 1)} : ${own}` : own;
  const isSingle = snippet`${id} % ${ROW} < ${LIST}`;
  const hasNoLabel = tables.hasListsOfLists
    ? snippet`${isSingle} || ${id} % ${LIST} == ${codeOf("wrapped")}`
    : isSingle;
  const step = snippet`${hasNoLabel} ? '\n.%s'.format([[${key}]]) :
    '\n.%s[%s]'.format([[${key}], [type(${item}) == map && has(${item}.name) ? ${item}.name : size(${value}) > ${MOST_POSITIONS} ? '…' : dyn(${value}.indexOf(${item}))]])`;
  return snippet`${map}.map(${key}, !(${isString} && ${takesString}), [${lookup}].map(t, t % ${ROW} >= ${LIST} && type(${value}) != list ? ${codeOf("list")} : t).map(${id},
    (${isSingle} ? [${value}] : ${items}).map(${item},
      [${lines}].map(lines, lines != '', lines.replace('\n', ${step})).join()).join())[0]).join()`;
}
