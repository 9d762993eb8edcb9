import {
  EMPTY_LIST,
  TRUE,
  and,
  choose,
  component,
  constant,
  flat,
  item,
  list,
  loop,
  method,
  operator,
  size,
} from "../terms/build.ts";
import { term, type Term } from "../terms/term.ts";
import { withVariable } from "./trace.ts";

/** How to wrap what is built for one item in the loops and conditions that lead to it. */
export interface Fold<R> {
  loop(source: Term, variable: Term, inner: R): R;
  when(condition: Term, inner: R): R;
}

/**
 * A list as the loops that visit its items. Filtering, mapping and flattening only add to those loops, so they cost
 * nothing in themselves; that matters, as CEL has no way to flatten a list.
 */
export type Sequence<T> = <R>(fold: Fold<R>, body: (item: T) => R) => R;

/** Lists within lists, `depth` deep. */
export interface Nested {
  readonly term: Term;
  readonly depth: number;
}

export function quantify<T>(sequence: Sequence<T>, macro: "all" | "exists", test: (item: T) => Term): Term {
  const otherwise = constant(macro === "all");
  return sequence<Term>(
    {
      loop: (source, variable, inner) => loop(macro, source, variable, TRUE, inner),
      when: (condition, inner) => choose(condition, inner, otherwise),
    },
    test,
  );
}

/**
 * The items as a CEL value. With `rechecked`, whoever reads it tests each item's type again, so the object's own lists
 * can stand in it as they are.
 */
export function materialize<T>(sequence: Sequence<T>, encode: (item: T) => Term, rechecked = false): Nested {
  const whole = sequence<Nested & { condition: Term }>(
    {
      when: (condition, inner) => ({ ...inner, condition: and(condition, inner.condition) }),
      loop(source, variable, { term: body, depth, condition }) {
        const isOwnType = condition.op === "is" && [variable, component(variable, 0)].includes(condition.location);
        const isSame = body === variable && (condition === TRUE || (rechecked && isOwnType));
        const isList = !(source.op === "read" && source.type === "map");
        return {
          term: isSame && isList ? source : loop("map", source, variable, condition, body),
          depth: depth + 1,
          condition: TRUE,
        };
      },
    },
    (value) => ({ term: encode(value), depth: 0, condition: TRUE }),
  );
  const { term: value, depth } = whole.depth === 0 ? deepen(whole, 1) : whole;
  return { term: choose(whole.condition, value, EMPTY_LIST), depth };
}

export function deepen({ term: value, depth }: Nested, wanted: number): Nested {
  return depth >= wanted ? { term: value, depth } : deepen({ term: list([value]), depth: depth + 1 }, wanted);
}

export const flattened = ({ term: lists, depth }: Nested): Term =>
  lists.op === "choose" && lists.ifFalse === EMPTY_LIST
    ? choose(lists.condition, flat(lists.ifTrue, depth), EMPTY_LIST)
    : flat(lists, depth);

/** A part that is mostly switched off should not put the others in lists as deep as its own. */
export const levelled = (parts: readonly Nested[]): Nested[] =>
  parts.map((part) => (parts.length > 1 && part.term.op === "choose" ? { term: flattened(part), depth: 1 } : part));

export function concatenate(parts: readonly Nested[]): Nested {
  const filled = parts.filter((part) => part.term !== EMPTY_LIST);
  const depth = Math.max(1, ...filled.map((part) => part.depth));
  const lists = filled.map((part) => deepen(part, depth).term);
  const join = (left: Term, right: Term): Term =>
    left.op === "list" && right.op === "list"
      ? term({ op: "list" }, [...left.args, ...right.args])
      : operator(left, "+", right);
  return { term: lists.reduce(join, EMPTY_LIST), depth };
}

/** The items of nested lists. */
export function leaves({ term: source, depth }: Nested, name?: string): Sequence<Term> {
  return (fold, body) =>
    withVariable(
      source,
      (variable) =>
        fold.loop(
          source,
          variable,
          depth === 1 ? body(variable) : leaves({ term: variable, depth: depth - 1 }, name)(fold, body),
        ),
      depth === 1 ? name : "group",
    );
}

/** Combines the innermost lists, and then each level of the results. */
function reduce({ term: source, depth }: Nested, combine: (values: Term) => Term): Term {
  if (depth === 1) return combine(source);
  return combine(
    withVariable(
      source,
      (group) => loop("map", source, group, TRUE, reduce({ term: group, depth: depth - 1 }, combine)),
      "group",
    ),
  );
}

export const sumOf = (numbers: Nested): Term => reduce(numbers, (values) => method(values, "sum"));
export const joined = (texts: Nested): Term => reduce(texts, (values) => method(values, "join"));

export function countIn({ term: source, depth }: Nested): Term {
  if (depth === 1) return size(source);
  return method(
    withVariable(
      source,
      (group) => loop("map", source, group, TRUE, countIn({ term: group, depth: depth - 1 })),
      "group",
    ),
    "sum",
  );
}

/** The innermost list that holds the first item, or the last. */
export function endList({ term: source, depth }: Nested, end: "first" | "last"): Term {
  if (depth === 1) return source;
  const lists = withVariable(
    source,
    (group) => loop("map", source, group, TRUE, endList({ term: group, depth: depth - 1 }, end)),
    "group",
  );
  const filled = withVariable(
    lists,
    (group) => loop("map", lists, group, operator(size(group), ">", constant(0)), group),
    "group",
  );
  return endItem(filled, end, EMPTY_LIST);
}

export function endItem(source: Term, end: "first" | "last", fallback: Term): Term {
  return item(source, end === "first" ? constant(0) : operator(size(source), "-", constant(1)), fallback);
}
