import type { Node } from "../cel/tree.ts";

export type Constant = null | boolean | number | string | readonly Constant[] | { readonly [key: string]: Constant };

/** The CEL type of a JSON value that is not null. */
export type JsonType = "string" | "int" | "double" | "bool" | "list" | "map";

/** `isOld` is true while the old object is judged in place of the new one, to learn which faults it already had. */
export type RootName =
  | "object"
  | "oldObject"
  | "request"
  | "namespaceObject"
  | "options"
  | "isOld"
  | "objectText"
  | "replicas"
  | "oldReplicas"
  | `total ${string}`;

export type Form =
  | { readonly op: "constant"; readonly value: Constant; readonly isDouble?: true }
  | { readonly op: "root"; readonly name: RootName }
  /** Stands for each item of `source`, in the loop that lies within `nesting` others over the same list. */
  | { readonly op: "variable"; readonly name: string; readonly source: Term; readonly nesting: number }
  /** [parent, key]: a location, which may hold nothing. Only `is` and `read` look at it. */
  | { readonly op: "field" }
  /** [location]: it holds a value of this type; "any" is anything but null. */
  | { readonly op: "is"; readonly type: JsonType | "any" }
  /** [location]: its value if it has this type, or else the type's zero; for "any", null. */
  | { readonly op: "read"; readonly type: JsonType | "any" }
  | { readonly op: "not" | "and" | "or" | "list" }
  /** [condition, then, otherwise]. A `guard` makes a partial `then` safe; a `bound` limits its cost. */
  | { readonly op: "choose"; readonly purpose?: "guard" | "bound" }
  /** An operator, function or method of CEL. A partial one fails on some arguments. */
  | { readonly op: "call"; readonly name: string; readonly style: CallStyle; readonly isPartial?: true }
  /** [list, index, fallback], or [field, fallback]. */
  | { readonly op: "item" | "fieldOr" }
  /** [source, variable, condition, body] */
  | { readonly op: "loop"; readonly macro: "all" | "exists" | "map" }
  /** Hand-written CEL, in which the identifier `_splice<n>` stands for argument n. */
  | { readonly op: "cel"; readonly text: string; readonly tree: Node }
  /** [value]: the value, with a note for the compiler. */
  | { readonly op: "mark"; readonly mark: Mark };

/** A `message` is only worked out for a fault; a `path` is worked out ahead, at a fixed cost; a number names a probe. */
export type Mark = "message" | "path" | number;

export type CallStyle = "operator" | "function" | "method" | "index";

/**
 * An expression that cannot fail. Equal terms are the same object, so sharing and comparing them is free.
 */
export type Term = Form & {
  readonly id: number;
  readonly args: readonly Term[];
  /** The variables and roots that it depends on. */
  readonly free: ReadonlySet<Term>;
  /** It may fail outside the guard that it stands under, so it must not be moved. */
  readonly needsGuard: boolean;
};

const interned = new Map<string, Term>();
const NOTHING: ReadonlySet<Term> = new Set();

export function term(form: Form, args: readonly Term[] = []): Term {
  const key = `${keyOf(form)}(${args.map((arg) => arg.id).join()})`;
  const known = interned.get(key);
  if (known !== undefined) return known;
  const made = { ...form, id: interned.size, args, free: freeIn(form, args), needsGuard: needsGuard(form, args) };
  if (form.op === "variable" || form.op === "root") made.free = new Set([made]);
  interned.set(key, made);
  return made;
}

/** Argument `index` of a term whose form says that it has one. */
export function arg({ args, op }: Term, index: number): Term {
  const found = args[index];
  if (found === undefined) throw new RangeError(`a term of the form ${op} has no argument ${index}`);
  return found;
}

function keyOf(form: Form): string {
  switch (form.op) {
    case "constant":
      return `${form.isDouble ? "~" : "="}${JSON.stringify(form.value)}`;
    case "root":
      return form.name;
    case "variable":
      return `variable ${form.source.id} ${form.nesting}`;
    case "is":
    case "read":
      return `${form.op} ${form.type}`;
    case "choose":
      return `choose ${form.purpose ?? ""}`;
    case "call":
      return `${form.style} ${form.name} ${form.isPartial ?? ""}`;
    case "loop":
      return form.macro;
    case "cel":
      return `cel ${JSON.stringify(form.text)}`;
    case "mark":
      return `mark ${form.mark}`;
    default:
      return form.op;
  }
}

function freeIn(form: Form, args: readonly Term[]): ReadonlySet<Term> {
  const [source, variable, ...inner] = args;
  if (form.op !== "loop" || source === undefined) return args.reduce((all, { free }) => union(all, free), NOTHING);
  return new Set([...source.free, ...inner.flatMap(({ free }) => [...free]).filter((free) => free !== variable)]);
}

function union(a: ReadonlySet<Term>, b: ReadonlySet<Term>): ReadonlySet<Term> {
  const [larger, smaller] = a.size >= b.size ? [a, b] : [b, a];
  for (const member of smaller) if (!larger.has(member)) return new Set([...a, ...b]);
  return larger;
}

function needsGuard(form: Form, args: readonly Term[]): boolean {
  if (form.op === "cel" || (form.op === "call" && form.isPartial)) return true;
  return args.some(
    (inner, index) => inner.needsGuard && !(form.op === "choose" && form.purpose === "guard" && index === 1),
  );
}
