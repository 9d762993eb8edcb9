import type { Shape } from "../schema/shape.ts";
import { is, or } from "../terms/build.ts";
import type { Term } from "../terms/term.ts";
import { atom, type Bool } from "./bool.ts";
import { INNER, termOf, type Inner } from "./expr.ts";

export const ANY: Shape = { kind: "any" };

/** True if the location holds a value that fits the shape. A value of another type counts as absent. */
export function presence(where: Term, { kind }: Shape): Term {
  switch (kind) {
    case "string":
    case "list":
    case "map":
      return is(where, kind);
    case "object":
      return is(where, "map");
    case "integer":
      return is(where, "int");
    case "boolean":
      return is(where, "bool");
    case "number":
      return or(is(where, "int"), is(where, "double"));
    default:
      return is(where, "any");
  }
}

/** For tests of presence, which coverage counts like any other condition. */
export const presenceOf = (inner: Inner): Bool =>
  atom(
    inner.location ? presence(inner.location.term, inner.location.shape) : is(termOf({ [INNER]: inner }), "any"),
    inner.path,
  );
