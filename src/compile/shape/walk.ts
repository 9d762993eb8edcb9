import { identifier, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { LIST, ROW, STRING_IDS, codeOf, type Tables } from "./tables.ts";

// CEL has no recursion, so the walk is one level of code, written out once for each level of maps. A level looks at each
// field `k` of the map `v<n>`, whose type id is `t<n>`, and hands each map in it, or in its list, to the next level.
// The tables go by the names `rows` and `allowed`.
// Type ids are divided, not compared: the server takes far longer to compile `<`, which has many overloads.

interface Level {
  readonly map: Node;
  /** The field's value. */
  readonly value: Node;
  /** The field's type id, as the row gives it. */
  readonly lookup: Node;
  /** The names that the next level goes by. */
  readonly id: Node;
  readonly item: Node;
  /** The items of a list; inner lists are wrapped to look like maps. */
  itemsOf(list: Node): Node;
  readonly fits: Node;
  readonly hasFields: Node;
}

function levelAt(tables: Tables, depth: number): Level {
  const [map, item, id] = [identifier(`v${depth}`), identifier(`v${depth + 1}`), identifier(`t${depth + 1}`)];
  const row = snippet`rows[${identifier(`t${depth}`)} / ${ROW}]`;
  return {
    map,
    item,
    id,
    value: snippet`${map}[k]`,
    lookup: snippet`${row}[?k].orValue(${row}[''])`,
    itemsOf: (list) =>
      tables.hasListsOfLists
        ? snippet`${id} % ${LIST} == ${codeOf("wrapped")} ? ${list}.map(inner, {'': inner}) : ${list}`
        : list,
    fits: snippet`type(${item}) in allowed[${id} % ${LIST}]`,
    hasFields: snippet`type(${item}) == map && ${id} / ${ROW} != 0`,
  };
}

/** True if `v0` fits the type `t0`. A strict walk fails at a null, and at a map below its last level. */
export function fitsShape(tables: Tables, levels: number, isStrict: boolean, depth = 0): Node {
  const level = levelAt(tables, depth);
  const { map, value, lookup, id, item, fits, hasFields } = level;
  const isValid =
    depth + 1 < levels
      ? snippet`${hasFields} ? ${fitsShape(tables, levels, isStrict, depth + 1)} : ${fits}`
      : isStrict
        ? snippet`${id} / ${ROW} == 0 && ${fits}`
        : fits;
  const isSingle = snippet`${id} % ${ROW} / ${LIST} == 0`;
  const isOne = isStrict ? isSingle : snippet`${isSingle} || ${value} == null`;
  // Most fields are strings, and are done with before anything is named. No type id allows bytes.
  return snippet`${map}.all(k, type(${value}) == string ? ${lookup} in ${STRING_IDS} : [${lookup}].all(${id},
    (${isOne} ? [${value}] : type(${value}) == list ? ${level.itemsOf(value)} : dyn([b''])).all(${item}, ${isValid})))`;
}

/**
 * A line for each fault in `v0`, with these parts between tabs: the quoted steps of its path, the type ids of the value,
 * of its map and of the map above, the value's type, and the value. Each level puts its step at the start of the lines
 * from below, so only faults pay for paths.
 */
export function shapeFaults(tables: Tables, levels: number, refusesDeeper: boolean, depth = 0): Node {
  const level = levelAt(tables, depth);
  const { map, value, lookup, id, item, fits, hasFields } = level;
  const [ownId, idAbove] = [identifier(`t${depth}`), identifier(`t${Math.max(0, depth - 1)}`)];
  const fault = snippet`'\n\t%s\t%s\t%s\t%s\t%s'.format([${id}, ${ownId}, ${idAbove}, type(${item}), strings.quote('%s'.format([${item}]))])`;
  const isLast = depth + 1 >= levels;
  const own = snippet`${isLast && refusesDeeper ? snippet`${fits} && !(${hasFields})` : fits} ? '' : ${fault}`;
  const lines = isLast
    ? own
    : snippet`${hasFields} ? ${shapeFaults(tables, levels, refusesDeeper, depth + 1)} : ${own}`;
  const isSingle = snippet`${id} % ${ROW} / ${LIST} == 0`;
  const hasNoLabel = tables.hasListsOfLists
    ? snippet`${isSingle} || ${id} % ${LIST} == ${codeOf("wrapped")}`
    : isSingle;
  const label = snippet`type(${item}) == map && has(${item}.name) ? ${item}.name : x.indexOf(${item})`;
  const step = snippet`'\n\v' + strings.quote(${hasNoLabel} ? k : '%s[%s]'.format([k, ${label}]))`;
  const isPlainText = snippet`type(${value}) == string && ${lookup} == ${codeOf("string")}`;
  return snippet`${map}.map(k, !(${isPlainText}), [${value}].map(x, x != null,
    [${lookup}].map(t, t % ${ROW} / ${LIST} != 0 && type(x) != list ? ${codeOf("list")} : t).map(${id},
    (${isSingle} ? [x] : ${level.itemsOf(snippet`x`)}).map(${item},
      [${lines}].map(s, s != '', s.replace('\n', ${step})).join()).join())[0]).join()).join()`;
}
