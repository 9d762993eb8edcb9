import { FALSE, TRUE, and, call, constant, double, guard, method } from "../terms/build.ts";
import type { Term } from "../terms/term.ts";
import { atom, type Bool } from "./bool.ts";
import { describe, firstPath, innerOf, termOf } from "./expr.ts";
import { make } from "./makers.ts";
import { Num } from "./numbers.ts";
import { Ordered, type Relation } from "./ordered.ts";
import { amountOf, isQuantity, textAt } from "./plain-value.ts";
import type { Str } from "./str.ts";
import { refuse } from "./trace.ts";

/**
 * A Kubernetes quantity, written as a string or a number. Comparisons are exact, and false unless both sides are valid.
 *
 * @example check(resources.limits.get("memory").lte("4Gi"), "must be set, to at most 4Gi")
 */
export class Quantity extends Ordered<Quantity | string | number> {
  isValid(): Bool {
    return atom(isQuantity(trimmed(this)), firstPath(this));
  }

  /** Approximate; 0 unless it is valid. */
  toNum(): Num {
    const text = trimmed(this);
    return new Num({ term: guard(isQuantity(text), amountOf(text), double(0)), path: firstPath(this) });
  }

  /** As it is written. "" if absent. */
  asText(): Str {
    const { location, term, path } = innerOf(this);
    return make.text({ term: location ? textAt(location.term) : term, path });
  }

  protected compare(other: Quantity | string | number, relation: Relation): Term {
    const [a, b] = [trimmed(this), other instanceof Quantity ? trimmed(other) : literal(other)];
    const sign = method(call("quantity", a), "compareTo", call("quantity", b));
    return guard(and(isQuantity(a), isQuantity(b)), relation(sign, constant(0)), FALSE);
  }
}

const trimmed = (quantity: Quantity): Term => method(termOf(quantity.asText()), "trim");

function literal(value: unknown): Term {
  const text = constant(typeof value === "string" || typeof value === "number" ? String(value) : "");
  if (isQuantity(text) === TRUE) return text;
  return refuse(`expected a quantity, got ${describe(value)}`, 'Write one such as "512Mi", or use .toQuantity().');
}
