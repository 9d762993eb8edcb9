import { binary, callOn, chain, data, identifier } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import type { JsonType, Term, TermOf } from "../../terms/term.ts";
import { RESERVED, type Scope } from "./scope.ts";

/** Reads of the object that cannot fail, whatever is absent, null or of another type, and that repeat no guard. */
export class Access {
  constructor(
    private readonly scope: Scope,
    private readonly lower: (subject: Term) => Node,
    private readonly isTerse: boolean,
  ) {}

  is(location: Term, type: JsonType | "any"): Node {
    const known = this.scope.typeAt(location);
    if (known !== undefined && (known !== "any" || type === "any")) return data(type === "any" || type === known);
    const test = (value: Node): Node => (type === "any" ? binary(value, "!=", data(null)) : hasType(value, type));
    if (known !== undefined || location.op !== "field") return test(this.direct(location));
    const unsure = this.unsureParents(location);
    const direct = this.direct(location);
    if (unsure.length === 0 && this.scope.isProved(location, type)) return this.has(location);
    if (
      !this.isTerse &&
      this.scope.typeAt(this.scope.parentOf(location)) === "map" &&
      direct.kind === "select" &&
      type !== "any"
    ) {
      return binary(callOn(undefined, "has", direct), "&&", test(direct));
    }
    // `.?` fails only on a list. The tests of the parents come last, as `&&` absorbs that failure and most fields are absent.
    return chain("&&", [
      ...(this.isTerse ? [] : this.presenceOfFirstStep(unsure[0])),
      test(this.orElse(location, data(type === "any" || type === "int" ? null : 0))),
      ...unsure.map((parent) => hasType(this.direct(parent), "map")),
    ]);
  }

  private has(location: TermOf<"field">): Node {
    const [parent, key] = [this.scope.parentOf(location), location.key];
    const plain = this.step(this.optional(parent), key, false);
    return plain.kind === "select"
      ? callOn(undefined, "has", plain)
      : callOn(this.step(this.optional(parent), key, true), "hasValue");
  }

  read(location: Term, type: JsonType | "any", zero: Node): Node {
    const known = this.scope.typeAt(location);
    if (known === type || (type === "any" && (known !== undefined || location.op !== "field")))
      return this.direct(location);
    if (known !== undefined && known !== "any") return callOn(undefined, "dyn", zero);
    if (type === "any" || (location.op === "field" && this.scope.isProved(location, type)))
      return this.readOr(location, zero);
    if (type === "bool") return equalsScalar(this.read(location, "any", data(null)), data(true), known);
    return { kind: "conditional", condition: this.is(location, type), then: this.direct(location), otherwise: zero };
  }

  /** The value, of whatever type, or else the fallback. */
  readOr(location: Term, fallback: Node): Node {
    if (location.op === "field" && this.unsureParents(location).length === 0) return this.orElse(location, fallback);
    return {
      kind: "conditional",
      condition: this.is(location, "any"),
      then: this.direct(location),
      otherwise: fallback,
    };
  }

  /** Nothing takes the server fewer steps than `has`. */
  private presenceOfFirstStep(location: Term | undefined): Node[] {
    const step = location?.op === "field" ? this.direct(location) : undefined;
    return step?.kind === "select" ? [callOn(undefined, "has", step)] : [];
  }

  private orElse(location: Term, fallback: Node): Node {
    if (this.scope.typeAt(location)) return this.direct(location);
    const optional = this.optional(location);
    // After an index, the checker gives the result the type of the fallback.
    return callOn(optional, "orValue", optional.kind === "index" ? callOn(undefined, "dyn", fallback) : fallback);
  }

  /** For a location that is known to hold a value. */
  direct(location: Term): Node {
    return location.op === "field" && !this.scope.nodeOf(location)
      ? this.step(this.direct(this.scope.parentOf(location)), location.key, false)
      : this.lower(location);
  }

  /** For a field of what is known to be a map. */
  optionalStep(location: TermOf<"field">): Node {
    return this.step(this.direct(location.parent), location.key, true);
  }

  private optional(location: Term): Node {
    if (location.op !== "field" || this.scope.typeAt(location)) return this.direct(location);
    return this.step(this.optional(this.scope.parentOf(location)), location.key, true);
  }

  /** The parents that could be lists, outermost first. */
  private unsureParents(location: Term): Term[] {
    if (location.op !== "field") return [];
    const parent = this.scope.parentOf(location);
    if (this.scope.typeAt(parent) === "map" || parent.op === "root" || parent.op === "constant") return [];
    return [...this.unsureParents(parent), ...(this.scope.mayHoldList(parent) ? [parent] : [])];
  }

  private step(operand: Node, key: Term, optional: boolean): Node {
    const name = key.op === "constant" && typeof key.value === "string" ? key.value : "";
    const isIdentifier = /^[A-Za-z][A-Za-z0-9_]*$/.test(name) && !name.includes("__") && !RESERVED.has(name);
    return isIdentifier
      ? { kind: "select", operand, field: name, optional }
      : { kind: "index", operand, index: this.lower(key), optional };
  }
}

/** From 1.37, a map or list of a built-in kind fails if it stands to the left of a value of another type. */
export const equalsScalar = (value: Node, scalar: Node, known?: JsonType | "any"): Node =>
  known === undefined || ["any", "map", "list"].includes(known)
    ? binary(scalar, "==", value)
    : binary(value, "==", scalar);

const hasType = (value: Node, type: JsonType): Node => binary(callOn(undefined, "type", value), "==", identifier(type));
