import {
  EMPTY_TEXT,
  and,
  call,
  choose,
  constant,
  field,
  fieldOr,
  formatted,
  is,
  mark,
  method,
  operator,
  read,
  size,
} from "../terms/build.ts";
import { term, type Term } from "../terms/term.ts";
import type { Shape } from "../schema/shape.ts";

/** How a value is reached from the object. */
export type Path = readonly Segment[];

export type Segment =
  | { readonly to: "field"; readonly name: string }
  | { readonly to: "key"; readonly key: Term }
  | { readonly to: "item"; readonly item: Term; readonly list: Term; readonly shape: Shape }
  | { readonly to: "position"; readonly position: Term }
  /** The text of a path that was worked out earlier. */
  | { readonly to: "place"; readonly text: Term };

/** A pattern for CEL's `format`, with its arguments. */
export interface Template {
  readonly pattern: string;
  readonly values: readonly Term[];
}

/** Formatting a list quotes its strings, so users' text cannot pass for the separators of a finding. */
export const quoted = (value: Term): Term => term({ op: "list" }, [value]);

/** Text that stays text: no format verb, no separator, and nothing that looks like a quoted value. */
export function literal(text: string): string {
  return text
    .replaceAll("%", "%%")
    .replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ")
    .replace(/\[(?="|\[\d+\]\])/g, "[\b");
}

export function fill({ pattern, values }: Template): Term {
  if (values.length === 0) return constant(pattern.replaceAll("%%", "%"));
  const [only] = values;
  return pattern === "%s" && only !== undefined
    ? only
    : method(constant(pattern), "format", term({ op: "list" }, values));
}

/** Finding a position compares whole items, so paths that are worked out ahead of need do without it in long lists. */
const MOST_POSITIONS = 24;
const LONGEST_LIST_WITH_POSITIONS = 4000;
const LONGEST_NAME = 253;
const CUT = constant("…");

export function templateOf(path: Path, when: "on a fault" | "ahead"): Template {
  let pattern = "";
  const values: Term[] = [];
  path.forEach((segment, index) => {
    const dot = pattern === "" ? "" : ".";
    if (segment.to === "field") {
      pattern += dot + literal(segment.name);
    } else if (segment.to === "place") {
      pattern += "%s";
      values.push(segment.text);
    } else if (segment.to === "key") {
      pattern += `${dot}%s`;
      values.push(quoted(segment.key));
    } else if (segment.to === "position") {
      pattern += "[%s]";
      values.push(quoted(segment.position));
    } else if (!holdsNamedItems(segment.shape, path[index + 1])) {
      pattern += "[%s]";
      const isRepeated = when === "ahead" && path.slice(index + 1).some(({ to }) => to === "item" || to === "key");
      values.push(quoted(labelOf(segment, when, isRepeated)));
    }
  });
  return { pattern, values };
}

export const textOfPath = (path: Path | undefined): Term =>
  path === undefined ? EMPTY_TEXT : mark(fill(templateOf(path, "ahead")), "path");

const isNamed = (shape: Shape): boolean => shape.kind === "object" && shape.fields.get("name")?.kind === "string";

// In a list of lists of named items, the name alone tells which item it is.
function holdsNamedItems(shape: Shape, next: Segment | undefined): boolean {
  return shape.kind === "list" && next?.to === "item" && isNamed(next.shape);
}

function labelOf(
  { item, list, shape }: Segment & { to: "item" },
  when: "on a fault" | "ahead",
  isRepeated: boolean,
): Term {
  const isShort = operator(size(formatted(list)), "<=", constant(LONGEST_LIST_WITH_POSITIONS));
  const found = method(list, "indexOf", item);
  const position =
    when === "on a fault"
      ? found
      : choose(and(operator(size(list), "<=", constant(MOST_POSITIONS)), isShort), untyped(found), CUT, "bound");
  if (!isNamed(shape)) return position;
  const name = field(item, "name");
  const rarePosition = choose(operator(size(list), "<=", constant(MOST_POSITIONS)), untyped(found), CUT, "bound");
  if (!isRepeated) return fieldOr(name, when === "ahead" ? rarePosition : found);
  // A name is copied into the path of everything below it.
  const text = read(name, "string");
  return choose(and(is(name, "string"), operator(size(text), "<=", constant(LONGEST_NAME))), text, CUT);
}

const untyped = (value: Term): Term => call("function", "dyn", [value]);
