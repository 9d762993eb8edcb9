import { kindKey } from "../../builder/target.ts";
import type { Kind, Shape } from "../../schema/shape.ts";
import { EMPTY_LIST, NULL, ZERO, root } from "../../terms/build.ts";
import type { Constant, JsonType, Term } from "../../terms/term.ts";
import type { Proof } from "../lower/scope.ts";
import type { Walker } from "./walker.ts";

/** One thing that a term can hold: a piece of the object that the walk has passed, or something that a rule has made. */
type Content = Shape | { readonly kind: "null" } | { readonly kind: "made"; readonly items: readonly Term[] };

const ANY: Shape = { kind: "any" };
const ABSENT: Content = { kind: "null" };
const NO_FIELDS: Content = { kind: "object", name: "", fields: new Map() };

const ANY_OF_TYPE: Readonly<Record<JsonType, Shape>> = {
  string: { kind: "string" },
  int: { kind: "integer" },
  double: { kind: "number" },
  bool: { kind: "boolean" },
  list: { kind: "list", items: ANY },
  map: { kind: "map", values: ANY },
};

const TYPES: Readonly<Record<Exclude<Content["kind"], "any">, readonly (JsonType | "null")[]>> = {
  string: ["string"],
  integer: ["int"],
  number: ["int", "double"],
  boolean: ["bool"],
  "int-or-string": ["string", "int"],
  quantity: ["string", "int", "double"],
  scalar: ["string", "int", "double", "bool"],
  list: ["list"],
  made: ["list"],
  map: ["map"],
  object: ["map"],
  null: ["null"],
};

/** What a policy's rules can take for granted once `surelyFits` of the walkers holds: their types, and no null. */
export function proofOf(walkers: readonly Walker[], kinds: readonly Kind[]): Proof {
  const shapeOf = (kind: Kind): Content =>
    walkers.flatMap(({ roots }) => roots).find((walked) => kindKey(walked.kind) === kindKey(kind))?.shape ?? ANY;
  const known = new Map<Term, readonly Content[]>([
    [root("object"), walkers.length > 0 ? kinds.map(shapeOf) : [ANY]],
    [NULL, [ABSENT]],
    [EMPTY_LIST, [{ kind: "made", items: [] }]],
    [ZERO.map, [NO_FIELDS]],
  ]);

  function contentsOf(subject: Term): readonly Content[] {
    const contents = known.get(subject) ?? [...new Set(derive(subject))];
    known.set(subject, contents);
    return contents;
  }

  function itemsIn(content: Content, position?: number): readonly Content[] {
    if (content.kind !== "made") return content.kind === "list" ? [content.items] : [ANY];
    const isTuple = position !== undefined && content.items.length > 1;
    return (isTuple ? content.items.slice(position, position + 1) : content.items).flatMap(contentsOf);
  }

  const itemsOf = (list: Term, position?: number): readonly Content[] =>
    contentsOf(list).flatMap((content) => itemsIn(content, position));

  function derive(subject: Term): readonly Content[] {
    switch (subject.op) {
      case "field":
        return contentsOf(subject.parent).flatMap((parent) => fieldsOf(parent, subject.key));
      case "read": {
        const { location, type } = subject;
        if (type === "any") return [...contentsOf(location), ABSENT];
        const fitting = contentsOf(location).flatMap((content) =>
          content.kind === "any" ? [ANY_OF_TYPE[type]] : TYPES[content.kind].includes(type) ? [content] : [],
        );
        return [...fitting, ...contentsOf(ZERO[type])];
      }
      case "constant":
        return [shapeOfConstant(subject.value)];
      case "typed":
        return contentsOf(subject.operand).map((content) =>
          content.kind === "any" ? ANY_OF_TYPE[subject.type] : content,
        );
      case "choose":
        return [...contentsOf(subject.ifTrue), ...contentsOf(subject.ifFalse)];
      case "variable":
        return itemsOf(subject.source);
      case "flat": {
        let lists = contentsOf(subject.operand);
        for (let depth = subject.depth; depth > 1; depth--) lists = lists.flatMap((list) => itemsIn(list));
        return lists.flatMap(asSummand);
      }
      case "item":
        return [...itemsOf(subject.list), ...contentsOf(subject.fallback)];
      case "list":
        return [{ kind: "made", items: subject.args }];
      case "loop":
        return subject.macro === "map" ? [{ kind: "made", items: [subject.body] }] : [ANY];
      case "call": {
        const [, second] = subject.args;
        if (subject.name === "[]" && second?.op === "constant") return itemsOf(subject.first, second.value as number);
        return subject.name === "+" ? subject.args.flatMap(contentsOf).flatMap(asSummand) : [ANY];
      }
      default:
        return [ANY];
    }
  }

  return (location) => {
    const contents = contentsOf(location);
    const isKnown = contents.every(({ kind }) => kind !== "any");
    return isKnown ? new Set(contents.flatMap(({ kind }) => (kind === "any" ? [] : TYPES[kind]))) : undefined;
  };
}

/** A position means nothing in a sum of lists, so each item becomes a list of its own. */
const asSummand = (list: Content): Content[] =>
  list.kind === "made"
    ? list.items.map((item) => ({ kind: "made", items: [item] }))
    : [list.kind === "list" ? list : ANY];

function shapeOfConstant(value: Constant): Shape {
  const isTexts = (values: readonly unknown[]): boolean => values.every((each) => typeof each === "string");
  if (typeof value === "string") return ANY_OF_TYPE.string;
  if (typeof value !== "object" || value === null || !isTexts(Object.values(value))) return ANY;
  return Array.isArray(value)
    ? { kind: "list", items: ANY_OF_TYPE.string }
    : { kind: "map", values: ANY_OF_TYPE.string };
}

function fieldsOf(parent: Content, key: Term): readonly Content[] {
  if (parent.kind === "map") return [parent.values];
  if (parent.kind !== "object") return parent.kind === "any" ? [ANY] : [];
  const others = parent.open ? [ANY] : [];
  if (key.op !== "constant") return [...parent.fields.values(), ...others];
  const field = parent.fields.get(key.value as string);
  return field === undefined ? others : [field];
}
