import { data, identifier, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { LIST, ROW, codeOf } from "./tables.ts";

// CEL has no recursion, so the walk is one level of code, written out once for each level of maps. A level looks at each
// field of the map `v<n>`, whose type id is `t<n>`, and hands each map in it, or in its list, to the next level.
// The tables go by the names `rows` and `allowed`.

interface Level {
  readonly key: Node;
  /** The field's value. */
  readonly value: Node;
  /** The field's type id, as the row gives it. */
  readonly lookup: Node;
  /** Most fields are strings, and are done with before anything is named. */
  readonly isString: Node;
  readonly map: Node;
  /** The names that the next level goes by. */
  readonly id: Node;
  readonly item: Node;
  /** The items of a list; inner lists are wrapped to look like maps. */
  readonly items: Node;
  readonly fits: Node;
  readonly isLeaf: Node;
}

function levelAt(depth: number): Level {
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
    isString: snippet`type(${value}) == string && ${lookup} == ${codeOf("string")}`,
    items: snippet`${id} % ${LIST} == ${codeOf("wrapped")} ? dyn(${value}.map(inner, {'': inner})) : ${value}`,
    fits: snippet`type(${item}) in allowed[${id} % ${LIST}]`,
    isLeaf: snippet`${id} < ${ROW} || ${item} == null`,
  };
}

/** True if `v0` fits the type `t0`, as far as `levels` deep. */
export function fitsShape(levels: number, depth = 0): Node {
  const { map, key, value, lookup, isString, id, item, items, fits, isLeaf } = levelAt(depth);
  const isValid = depth + 1 < levels ? snippet`${fits} && (${isLeaf} || ${fitsShape(levels, depth + 1)})` : fits;
  return snippet`${map}.all(${key}, ${isString} || [${lookup}].all(${id},
    ${id} % ${ROW} >= ${LIST} && type(${value}) != list ? ${value} == null :
    (${id} % ${ROW} < ${LIST} ? [${value}] : ${items}).all(${item}, ${isValid})))`;
}

/**
 * A line for each fault in `v0`, with these parts between tabs: path, the type ids of the value, of its map and of the
 * map above, the field's name and the value. Each level puts its step at the start of the lines from below, so only
 * faults pay for paths.
 */
export function shapeFaults(levels: number, depth = 0): Node {
  const { map, key, value, lookup, isString, id, item, items, fits, isLeaf } = levelAt(depth);
  const [ownId, idAbove] = [identifier(`t${depth}`), identifier(`t${Math.max(0, depth - 1)}`)];
  const fault = snippet`'\n\t%s\t%s\t%s\t%s\t%s'.format([${id}, ${ownId}, ${idAbove}, [${key}],
    type(${item}) == map ? 'a map' : type(${item}) == list ? 'a list' : dyn([${item}])])`;
  const below = depth + 1 < levels ? snippet`${isLeaf} ? '' : ${shapeFaults(levels, depth + 1)}` : data("");
  const step = snippet`${id} % ${ROW} < ${LIST} || ${id} % ${LIST} == ${codeOf("wrapped")} ? '\n.%s'.format([[${key}]]) :
    '\n.%s[%s]'.format([[${key}], [type(${item}) == map && has(${item}.name) ? ${item}.name : ${value}.indexOf(${item})]])`;
  return snippet`${map}.map(${key}, !(${isString}), [${lookup}].map(t, t % ${ROW} >= ${LIST} && type(${value}) != list ? ${codeOf("list")} : t).map(${id},
    (${id} % ${ROW} < ${LIST} ? [${value}] : ${items}).map(${item},
      [!(${fits}) ? ${fault} : ${below}].map(lines, lines != '', lines.replace('\n', ${step})).join()).join())[0]).join()`;
}
