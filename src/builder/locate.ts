import type { ObjectShape, Shape } from "../schema/shape.ts";
import { suggestionFor } from "../schema/suggest.ts";
import { apply, choose, constant, double, field, is, or, read } from "../terms/build.ts";
import { arg, type Term } from "../terms/term.ts";
import { Bool, atom } from "./bool.ts";
import { locatedDict } from "./dict.ts";
import { IntOrString, Quantity, Unknown, textAt } from "./dynamic.ts";
import { INNER, refusePrimitive, termOf, type Inner } from "./expr.ts";
import { locatedList } from "./list.ts";
import { Int, Num } from "./numbers.ts";
import type { Path } from "./path.ts";
import { Str, textTerm, type Text } from "./str.ts";
import { expectUse, refuse } from "./trace.ts";

export const ANY: Shape = { kind: "any" };

/** The value that a rule sees for a piece of the object. */
export function locate(where: Term, shape: Shape, path: Path | undefined): unknown {
  const inner = (term: Term): Inner => ({ term, location: { term: where, shape }, path });
  switch (shape.kind) {
    case "string":
      return new Str(inner(read(where, "string")));
    case "scalar":
      return new Str(inner(textAt(where)));
    case "integer":
      return new Int(inner(read(where, "int")));
    case "number":
      return new Num(inner(choose(presence(where, shape), apply("double", read(where, "any")), double(0), "guard")));
    case "boolean":
      return new Bool(inner(read(where, "bool")));
    case "int-or-string":
      return new IntOrString(inner(read(where, "any")));
    case "quantity":
      return new Quantity(inner(read(where, "any")));
    case "any":
      return new Unknown(inner(read(where, "any")));
    case "list":
      return locatedList(inner(read(where, "list")), shape.items);
    case "map":
      return locatedDict(inner(read(where, "map")), shape.values);
    case "object":
      return objectAt(where, shape, inner(read(where, "map")));
  }
}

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

export function stepInto(path: Path | undefined, key: Text): Path | undefined {
  return path && [...path, typeof key === "string" ? { to: "field", name: key } : { to: "key", key: textTerm(key) }];
}

/**
 * Most reads go through the object's spec, or through what a rule's targets select in its place. That is made a map once,
 * empty if need be, so that no read has to test it.
 */
export function fieldOf(where: Term, name: string): Term {
  const isOfRoot = [...where.free].every(({ op }) => op === "root");
  const isTop =
    where.op === "choose" ||
    (where.op === "field" && arg(where, 0).op === "root" && arg(where, 1) === constant("spec"));
  return field(isOfRoot && isTop ? read(where, "map") : where, name);
}

// The proxy follows the shape at run time, since a misspelt field would otherwise make a rule that never fires.
function objectAt(where: Term, shape: ObjectShape, inner: Inner): object {
  return new Proxy(
    { [INNER]: inner },
    {
      get(_, name) {
        if (typeof name === "symbol")
          return name === INNER ? inner : name === Symbol.toPrimitive ? refusePrimitive : undefined;
        const fieldShape = shape.fields.get(name);
        if (fieldShape === undefined)
          return refuse(`${shape.name} has no field "${name}"`, suggestionFor(name, [...shape.fields.keys()]));
        const value = locate(fieldOf(where, name), fieldShape, stepInto(inner.path, name)) as { [INNER]: Inner };
        if (value instanceof Str || value instanceof Int) expectUse(value[INNER].term);
        return value;
      },
    },
  );
}

/** For tests of presence, which coverage counts like any other condition. */
export const presenceOf = (inner: Inner): Bool =>
  atom(
    inner.location ? presence(inner.location.term, inner.location.shape) : is(termOf({ [INNER]: inner }), "any"),
    inner.path,
  );
