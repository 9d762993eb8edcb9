import type { Shape } from "../schema/shape.ts";
import {
  EMPTY_TEXT,
  and,
  call,
  choose,
  constant,
  field,
  fieldOr,
  is,
  method,
  operator,
  read,
  size,
} from "../terms/build.ts";
import type { Term } from "../terms/term.ts";

/** Where a finding is placed. */
export interface Path {
  /** How the place is reached from the object. */
  readonly steps: readonly Step[];
  /** The plain value there, by which findings are counted in an update. Empty for a list or a map. */
  readonly value: Term;
  readonly edit?: Edit;
}

/** Whether an update changes the pod template or the list item that a place is in. */
export interface Edit {
  readonly isEdited: Term;
  /** The place is one of several, and some of those are in neither. */
  readonly isPartial?: boolean;
}

export type Step =
  | { readonly to: "field"; readonly name: string }
  | { readonly to: "key"; readonly key: Term }
  | { readonly to: "item"; readonly item: Term; readonly list: Term; readonly shape: Shape }
  /** The text of a path that was worked out earlier. */
  | { readonly to: "place"; readonly text: Term };

export const ROOT_PATH: Path = { steps: [], value: EMPTY_TEXT };

export const extended = (path: Path | undefined, step: Step, value = EMPTY_TEXT): Path | undefined =>
  path && { ...path, steps: [...path.steps, step], value };

export const stepInto = (path: Path | undefined, key: Term | string): Path | undefined =>
  extended(path, typeof key === "string" ? { to: "field", name: key } : { to: "key", key });

export const placeAt = (text: Term, value = EMPTY_TEXT, edit?: Edit): Path => ({
  steps: [{ to: "place", text }],
  value,
  edit,
});

/** A pattern for CEL's `format`, with its arguments. */
export interface Template {
  readonly pattern: string;
  readonly values: readonly Term[];
}

/** Text that stays text in a pattern. */
export const literal = (text: string): string => text.replaceAll("%", "%%").replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ");

export function fill({ pattern, values }: Template): Term {
  return values.length === 0 ? constant(pattern.replaceAll("%%", "%")) : call("format", constant(pattern), ...values);
}

/** Finding a position compares whole items, so paths that are worked out ahead of need do without it in long lists. */
const MOST_POSITIONS = 24;
const LONGEST_NAME = 253;
const CUT = constant("…");

export function textOfPath(path: Path | undefined, when: "on a fault" | "ahead"): Term {
  const steps = path?.steps ?? [];
  const [first] = steps;
  if (steps.length === 1 && first?.to === "place") return first.text;
  let pattern = "";
  const values: Term[] = [];
  steps.forEach((step, index) => {
    const dot = pattern === "" ? "" : ".";
    if (step.to === "field") {
      pattern += dot + literal(step.name);
    } else if (step.to === "item") {
      if (holdsNamedItems(step.shape, steps[index + 1])) return;
      pattern += "[%s]";
      const isRepeated = when === "ahead" && steps.slice(index + 1).some(({ to }) => to === "item" || to === "key");
      values.push(labelOf(step, when, isRepeated));
    } else {
      pattern += `${dot}%s`;
      values.push(step.to === "key" ? step.key : step.text);
    }
  });
  return fill({ pattern, values });
}

const isNamed = (shape: Shape): boolean => shape.kind === "object" && shape.fields.get("name")?.kind === "string";

// In a list of lists of named items, the name alone tells which item it is.
function holdsNamedItems(shape: Shape, next: Step | undefined): boolean {
  return shape.kind === "list" && next?.to === "item" && isNamed(next.shape);
}

function labelOf(
  { item, list: source, shape }: Step & { to: "item" },
  when: "on a fault" | "ahead",
  isRepeated: boolean,
): Term {
  // Where there is an item, the list needs no test of its type.
  const list = source.op === "read" ? read(source.location, "any") : source;
  const [position, name] = [method(list, "indexOf", item), field(item, "name")];
  if (!isNamed(shape)) {
    const isShort = operator(size(source), "<=", constant(MOST_POSITIONS));
    return when === "ahead" ? choose(isShort, call("string", position), CUT) : position;
  }
  if (!isRepeated) return fieldOr(name, position);
  // A name is copied into the path of everything below it.
  const text = read(name, "string");
  return choose(and(is(name, "string"), operator(size(text), "<=", constant(LONGEST_NAME))), text, CUT);
}
