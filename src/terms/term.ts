import type { Node } from "../cel/tree.ts";
import { operationOf, type OperationName } from "./operations.ts";

export type Constant = null | boolean | number | string | readonly Constant[] | { readonly [key: string]: Constant };

/** The CEL type of a JSON value that is not null. */
export type JsonType = "string" | "int" | "double" | "bool" | "list" | "map";

/**
 * `isOld` is true while the old object is judged in place of the new one, to learn which faults it already had. `stored`
 * is the old object where the compiler, and not the rule, reads it.
 */
export type RootName =
  | "object"
  | "oldObject"
  | "stored"
  | "request"
  | "namespaceObject"
  | "params"
  | "options"
  | "isOld"
  | "replicas"
  | "oldReplicas";

export type Form =
  | { readonly op: "constant"; readonly value: Constant; readonly isDouble?: true }
  | { readonly op: "root"; readonly name: RootName }
  /** Stands for each item of `source`, in the loop that lies within `nesting` others over the same list. */
  | { readonly op: "variable"; readonly name: string; readonly source: Term; readonly nesting: number }
  /** A location, which may hold nothing. Only `is` and `read` look at it. */
  | { readonly op: "field" }
  /** The location holds a value of this type; "any" is anything but null. */
  | { readonly op: "is"; readonly type: JsonType | "any" }
  /** The location's value if it has this type, or else the type's zero; for "any", null. */
  | { readonly op: "read"; readonly type: JsonType | "any" }
  /** A computed value that is known to have this type. */
  | { readonly op: "typed"; readonly type: JsonType }
  /** The items of lists within lists, `depth` deep. */
  | { readonly op: "flat"; readonly depth: number }
  | { readonly op: "not" }
  | { readonly op: "and" | "or" | "list" }
  /** What a rule reports. It is worked out only for a fault. */
  | { readonly op: "finding" }
  /** In a guard, the condition makes a partial `ifTrue` safe. */
  | { readonly op: "choose"; readonly isGuard?: true }
  | { readonly op: "call"; readonly name: OperationName }
  | { readonly op: "item" }
  | { readonly op: "fieldOr" }
  | { readonly op: "loop"; readonly macro: "all" | "exists" | "map" }
  /** CEL as text, in which the identifier `_splice<n>` stands for argument n. Ours is total; a user's may not be. */
  | { readonly op: "cel"; readonly text: string; readonly tree: Node; readonly isTotal?: true }
  /** A condition that a probe knows by this number. */
  | { readonly op: "mark"; readonly mark: number };

/** The names under which a form's arguments can be read. */
const OPERANDS = {
  field: ["parent", "key"],
  is: ["location"],
  read: ["location"],
  typed: ["operand"],
  flat: ["operand"],
  not: ["operand"],
  choose: ["condition", "ifTrue", "ifFalse"],
  call: ["first"],
  item: ["list", "index", "fallback"],
  fieldOr: ["location", "fallback"],
  loop: ["source", "variable", "condition", "body"],
  finding: ["rule", "path", "message", "plain"],
  mark: ["operand"],
} as const;

type Named<Op extends keyof typeof OPERANDS> = (typeof OPERANDS)[Op][number];

/** An interface, as an alias could not refer back to `Term`. */
interface Operands extends Record<Named<keyof typeof OPERANDS>, Term> {
  readonly args: readonly Term[];
}

type WithOperands<F> = F extends { readonly op: infer Op extends keyof typeof OPERANDS }
  ? F & Readonly<Pick<Operands, Named<Op>>>
  : F;

interface TermBase {
  readonly id: number;
  readonly args: readonly Term[];
  /** The variables and roots that it depends on. */
  readonly free: ReadonlySet<Term>;
  /** It may fail outside the guard that it stands under, so it must not be moved. */
  readonly needsGuard: boolean;
}

/** An expression that cannot fail. Equal terms are the same object, so comparing them is free. */
export type Term = WithOperands<Form> & TermBase;
export type TermOf<Op extends Form["op"]> = Term & { readonly op: Op };

const interned = new Map<string, Term>();
const NOTHING: ReadonlySet<Term> = new Set();

export function term(form: Form, args: readonly Term[] = []): Term {
  const key = `${keyOf(form)}(${args.map((arg) => arg.id).join()})`;
  const known = interned.get(key);
  if (known !== undefined) return known;
  const names: readonly string[] = (OPERANDS as Partial<Record<Form["op"], readonly string[]>>)[form.op] ?? [];
  const operands = Object.fromEntries(names.map((name, index) => [name, args[index]]));
  const free = freeIn(form, args);
  const made = { ...form, ...operands, id: interned.size, args, free, needsGuard: needsGuard(form, args) } as Term;
  if (form.op === "variable" || form.op === "root") Object.assign(made, { free: new Set([made]) });
  interned.set(key, made);
  return made;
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
    case "typed":
      return `${form.op} ${form.type}`;
    case "choose":
      return form.isGuard ? "guard" : "choose";
    case "call":
      return `call ${form.name}`;
    case "flat":
      return `flat ${form.depth}`;
    case "loop":
      return form.macro;
    case "cel":
      return `cel ${form.isTotal} ${JSON.stringify(form.text)}`;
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
  if (form.op === "cel" ? !form.isTotal : form.op === "call" && operationOf(form.name).isPartial) return true;
  return args.some((inner, index) => inner.needsGuard && !(form.op === "choose" && form.isGuard && index === 1));
}
