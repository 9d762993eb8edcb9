import { EMPTY_TEXT, constant, equal, item, method } from "./build.ts";
import type { Term } from "./term.ts";

export const matches = (text: Term, pattern: string): Term => method(text, "matches", constant(pattern));
export const find = (text: Term, pattern: string): Term => method(text, "find", constant(pattern));
export const contains = (text: Term, part: string): Term => method(text, "contains", constant(part));
export const isEmpty = (text: Term): Term => equal(text, EMPTY_TEXT);

/** The two sides of the first `separator`. Without one, everything is before it. */
export function cut(text: Term, separator: Term | string): [before: Term, after: Term] {
  const halves = method(text, "split", typeof separator === "string" ? constant(separator) : separator, constant(2));
  return [item(halves, constant(0), EMPTY_TEXT), item(halves, constant(1), EMPTY_TEXT)];
}
