import type { ObjectShape, Shape } from "../schema/shape.ts";
import { suggestionFor } from "../schema/suggest.ts";
import { call, double, field, guard, read } from "../terms/build.ts";
import { type Term } from "../terms/term.ts";
import { Bool } from "./bool.ts";
import { locatedDict } from "./dict.ts";
import { IntOrString, Unknown } from "./dynamic.ts";
import { editAt } from "./edits.ts";
import { INNER, refusePrimitive, type Inner } from "./expr.ts";
import { List, computedList, locatedList, sequenceOf } from "./list.ts";
import { make } from "./makers.ts";
import { Int, Num } from "./numbers.ts";
import { OPERAND, refuseOperator } from "./operators.ts";
import { stepInto, type Path } from "./path.ts";
import { plainValueAt, textAt } from "./plain-value.ts";
import { presence } from "./presence.ts";
import { Quantity } from "./quantity.ts";
import { Str } from "./str.ts";
import { expectUse, refuse } from "./trace.ts";

Object.assign(make, {
  text: (inner) => new Str(inner),
  texts: (list, path) => computedList(list, (term) => new Str({ term, path }), path),
  list: (sequence) => List.over(sequence),
  sequenceOf: (value) => (value instanceof List ? sequenceOf(value as List<unknown>) : undefined),
  located: locate,
} satisfies typeof make);

/** The value that a rule sees for a piece of the object. */
export function locate(where: Term, shape: Shape, way: Path | undefined): unknown {
  const path = way && { ...way, value: plainValueAt(where, shape), edit: editAt(where, shape, way) };
  const inner = (term: Term): Inner => ({ term, location: { term: where, shape }, path });
  switch (shape.kind) {
    case "string":
      return new Str(inner(read(where, "string")));
    case "scalar":
      return new Str(inner(textAt(where)));
    case "integer":
      return new Int(inner(read(where, "int")));
    case "number":
      return new Num(inner(guard(presence(where, shape), call("double", read(where, "any")), double(0))));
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

// The proxy follows the shape at run time, since a misspelt field would otherwise make a rule that never fires.
function objectAt(where: Term, shape: ObjectShape, inner: Inner): object {
  const hidden: Record<symbol, unknown> = {
    [INNER]: inner,
    [OPERAND]: refuseOperator,
    [Symbol.toPrimitive]: refusePrimitive,
  };
  return new Proxy(
    { [INNER]: inner },
    {
      get(_, name) {
        if (typeof name === "symbol") return hidden[name];
        const fieldShape = shape.fields.get(name);
        if (fieldShape === undefined)
          return refuse(`${shape.name} has no field "${name}"`, suggestionFor(name, [...shape.fields.keys()]));
        const value = locate(field(where, name), fieldShape, stepInto(inner.path, name)) as { [INNER]: Inner };
        if (value instanceof Str || value instanceof Int) expectUse(value[INNER].term);
        return value;
      },
    },
  );
}
