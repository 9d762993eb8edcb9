import type { Shape } from "../schema/shape.ts";
import type { Term } from "../terms/term.ts";
import type { Inner } from "./expr.ts";
import type { List } from "./list.ts";
import type { Path } from "./path.ts";
import type { Sequence } from "./sequence.ts";
import type { Str } from "./str.ts";

/**
 * The types of values make each other: a number gives its text, a text splits into a list, and a list holds anything.
 * So that their files need not import each other, they make the later types through these, which `locate.ts` fills in.
 */
export const make = {} as {
  text: (inner: Inner) => Str;
  /** A list of strings that all have this path. */
  texts: (list: Term, path: Path | undefined) => List<Str>;
  list: <T>(sequence: Sequence<T>) => List<T>;
  /** The loops over a value's items, if it is a list. */
  sequenceOf: (value: unknown) => Sequence<unknown> | undefined;
  located: (where: Term, shape: Shape, path: Path | undefined) => unknown;
};
