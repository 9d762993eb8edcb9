import type { Pack } from "../../builder/pack.ts";
import { chain, listOf, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";

/** A size of an object, apart from its metadata and status. */
export interface Size {
  /** Of its text, which is JSON with a space after each comma. */
  readonly characters: number;
  /** What else is counted, given that text by the name `text`. */
  readonly holds: (measured: Node, pack: Pack) => Node;
}

/** An advisory pack runs every rule up to this size. */
export const MOST = {
  characters: 110_000,
  /** Fields and list items. */
  values: 4500,
  /** Templates in strings, such as Argo's, are checked one by one like values. */
  tags: 1000,
  /** In any one list, list of lists or map. Rules that compare items with each other take quadratic time. */
  items: 150,
} as const;

/** Essential rules are linear, so their items are counted over all lists together. */
export const MOST_FOR_ESSENTIAL = { characters: 550_000, items: 2500 } as const;

const ITEMS = snippet`size(text.replace('], [', '}, {').split('}, {'))`;

/** `ITEMS` counts only maps and lists, so an object with this many commas may have a long list of strings. */
const MANY_COMMAS = 1200;

const mostValuesOf = ({ mostValues = MOST.values }: Pack): number => mostValues;

export function statedSizeOf(pack: Pack): string {
  const [values, tags] = [mostValuesOf(pack), MOST.tags].map((most) => most.toLocaleString("en-US"));
  return `${MOST.characters / 1000} KB, ${values} values, ${tags} tags or ${MOST.items} items in a list`;
}

export const ALL_RULES: Size = {
  characters: MOST.characters,
  holds(measured, pack) {
    const values = mostValuesOf(pack);
    // A value takes at least four characters. The split is quick, but also counts the commas within strings.
    const hasFewValues = snippet`size(text) <= ${4 * values} || size(text.replace('{"', ', ').split(', ')) <= ${values} ||
      size(text.findAll('{"|, ["{[0-9]')) <= ${values}`;
    const hasFewItems = snippet`${ITEMS} <= ${MOST.items} && size(text.split(', ')) <= ${MANY_COMMAS}`;
    return snippet`${hasFewValues} && size(text.split('{{')) <= ${MOST.tags} && (${hasFewItems} || ${hasShortLists(measured, MOST.items)})`;
  },
};

export const ESSENTIAL_RULES: Size = {
  characters: MOST_FOR_ESSENTIAL.characters,
  holds: () => snippet`${ITEMS} <= ${MOST_FOR_ESSENTIAL.items}`,
};

const LIST_LEVELS = 9;
const NOT_MEASURED = ["apiVersion", "kind", "metadata", "status"];

export function measuredFields({ rules }: Pack): string[] {
  const names = new Set(rules.flatMap(({ kinds }) => kinds).flatMap(({ shape }) => [...shape.fields.keys()]));
  return [...names].filter((name) => !NOT_MEASURED.includes(name));
}

/** True if the object is within the size, and `also` holds. Formatting is native, and so the cheapest look at all of it. */
export function isWithin({ characters, holds }: Size, pack: Pack, object: Node, also: readonly Node[] = []): Node {
  const parts = measuredFields(pack).map((name) => snippet`${object}[?${name}].orValue(dyn(0))`);
  const [only] = parts;
  const measured = only !== undefined && parts.length === 1 ? only : listOf(parts);
  return snippet`['%s'.format([${measured}])].all(text, ${chain("&&", [snippet`size(text) <= ${characters}`, holds(measured, pack), ...also])})`;
}

/** Below the levels that hold nearly everything, only a part with more commas than a list may have items is looked into. */
function hasShortLists(value: Node, most: number): Node {
  const within = (level: number): Node => {
    const isShort =
      level < 2
        ? snippet`type(v) != map && type(v) != list`
        : snippet`type(v) == string || size('%s'.format([v]).split(', ')) <= ${most}`;
    if (level === LIST_LEVELS) return isShort;
    return snippet`${isShort} || v.map(i, type(i) == list ? size(i) : 1).sum() <= ${most} && (type(v) == map ? v.map(k, v[k]) : v).all(v, ${within(level + 1)})`;
  };
  return snippet`[dyn(${value})].all(v, ${within(0)})`;
}
