import type { Node } from "../../cel/tree.ts";
import { field, read, root } from "../../terms/build.ts";
import { type JsonType, type Term, type TermOf } from "../../terms/term.ts";

/** Words that CEL reserves or declares, and so cannot name a value. */
export const RESERVED = new Set(
  `as break const continue else false for function if import in let loop namespace null package return true var void while`.split(
    " ",
  ),
);
const DECLARED = `bool bytes double duration dyn int list map null_type optional_type string timestamp type uint
  object oldObject request params namespaceObject authorizer variables side subject sets strings optional format ip cidr net url google`.split(
  /\s+/,
);

/** What a location can hold, if it holds anything, as far as a walk of the object's shape has shown. */
export type Proof = (location: Term) => ReadonlySet<JsonType | "null"> | undefined;

/** What is at hand at one place in an expression: named values, and the types that guards have established. */
export class Scope {
  private constructor(
    private readonly nodes: ReadonlyMap<Term, Node>,
    private readonly types: ReadonlyMap<Term, JsonType | "any">,
    private readonly names: ReadonlySet<string>,
    private readonly proof: Proof,
  ) {}

  static of(nodes: ReadonlyMap<Term, Node>, proof: Proof = () => undefined): Scope {
    return new Scope(
      nodes,
      new Map<Term, JsonType>([
        [root("object"), "map"],
        [field(root("object"), "kind"), "string"],
        [field(root("object"), "metadata"), "map"],
      ]),
      new Set([...RESERVED, ...DECLARED]),
      proof,
    );
  }

  nodeOf(subject: Term): Node | undefined {
    return this.nodes.get(subject);
  }

  /** The parent of a field or, if that has a name, the parent read as a map. */
  parentOf({ parent }: TermOf<"field">): Term {
    return this.nodes.has(read(parent, "map")) ? read(parent, "map") : parent;
  }

  typeAt(location: Term): JsonType | "any" | undefined {
    if ((location.op === "read" || location.op === "typed") && location.type !== "any") return location.type;
    const known = this.types.get(location);
    if (known === undefined ? location.op === "field" : known !== "any") return known;
    const [only, ...others] = this.proof(location) ?? [];
    return only !== undefined && only !== "null" && others.length === 0 ? only : known;
  }

  /** The location is known to hold a value of this type. */
  holds(location: Term, type: JsonType | "any"): boolean {
    const known = this.typeAt(location);
    return known === type || (known !== undefined && type === "any");
  }

  /** Whatever the location holds is of this type, or for "any" is not null. */
  isProved(location: Term, type: JsonType | "any"): boolean {
    const types = this.proof(location);
    return types !== undefined && [...types].every((held) => (type === "any" ? held !== "null" : held === type));
  }

  mayHoldList(location: Term): boolean {
    return this.typeAt(location) !== "map" && (this.proof(location)?.has("list") ?? true);
  }

  /** All that the term depends on is at hand. */
  covers({ free }: Term): boolean {
    for (const variable of free) if (variable.op !== "root" && !this.nodes.has(variable)) return false;
    return true;
  }

  /** Gives a term a name that nothing in scope has. */
  name(subject: Term, wanted: string): { name: Node; scope: Scope } {
    let name = wanted;
    for (let suffix = 2; this.names.has(name); suffix++) name = `${wanted}${suffix}`;
    const node: Node = { kind: "identifier", name };
    // Where a loop binds its variable anew, what was known under that variable no longer holds.
    const lasting = <Value>(known: ReadonlyMap<Term, Value>): Map<Term, Value> =>
      subject.op === "variable" && this.nodes.has(subject)
        ? new Map([...known].filter(([{ free }]) => !free.has(subject)))
        : new Map(known);
    return {
      name: node,
      scope: new Scope(
        lasting(this.nodes).set(subject, node),
        lasting(this.types),
        new Set(this.names).add(name),
        this.proof,
      ),
    };
  }

  /** The scope in which a condition is known to be true, or false. */
  given(condition: Term, truth: boolean): Scope {
    if (condition.op === "not") return this.given(condition.operand, !truth);
    if (condition.op === (truth ? "and" : "or"))
      return condition.args.reduce((scope: Scope, inner) => scope.given(inner, truth), this);
    return condition.op === "is" && truth ? this.knowing(condition.location, condition.type) : this;
  }

  knowing(location: Term, type: JsonType | "any"): Scope {
    const known = this.types.get(location);
    if (known === type || (known !== undefined && type === "any")) return this;
    const types = new Map(this.types).set(location, type);
    for (let inner = location; inner.op === "field"; inner = inner.parent) types.set(inner.parent, "map");
    return new Scope(this.nodes, types, this.names, this.proof);
  }
}
