import { EMPTY_TEXT, root } from "./build.ts";
import { arg, type Term } from "./term.ts";

/** True for `textOf(part).contains("…")` and `.matches(…)`, where the part is a map or list of the new object. */
export function isTextSearch(subject: Term): boolean {
  if (subject.op !== "call" || !["contains", "matches"].includes(subject.name) || arg(subject, 1).op !== "constant")
    return false;
  const [test, text, otherwise] = arg(subject, 0).args;
  return (
    test?.op === "is" &&
    (test.type === "map" || test.type === "list") &&
    text?.op === "call" &&
    text.name === "format" &&
    otherwise === EMPTY_TEXT &&
    [...subject.free].every((free) => free === root("object"))
  );
}

/** What a search with `contains` looks for. It finds nothing unless the text of the whole object has that too. */
export function needleOf(subject: Term): string | undefined {
  const needle =
    isTextSearch(subject) && subject.op === "call" && subject.name === "contains" ? arg(subject, 1) : undefined;
  return needle?.op === "constant" ? (needle.value as string) : undefined;
}
