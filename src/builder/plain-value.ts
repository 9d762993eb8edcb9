import type { Shape } from "../schema/shape.ts";
import { EMPTY_TEXT, and, call, choose, constant, formatted, guard, is, method, not, read } from "../terms/build.ts";
import type { Term } from "../terms/term.ts";

/** Each alternative of a choice is formatted on its own, as a policy may have that text already. */
export function textAt(location: Term, type: "any" | "map" | "list" = "any"): Term {
  return location.op === "choose" && type === "map"
    ? choose(location.condition, textAt(location.ifTrue, type), textAt(location.ifFalse, type))
    : choose(is(location, type), formatted(read(location, "any")), EMPTY_TEXT);
}

// Kubernetes trims a quantity before it parses it; CEL does not.
const quantityText = (location: Term): Term => method(textAt(location), "trim");

// Comparing 1e999999999 with another quantity would have the server compute a billion digits.
export const isQuantity = (text: Term): Term =>
  and(not(method(text, "matches", constant("[eE][-+]?0*[1-9][0-9]{3}"))), call("isQuantity", text));

export const amountOf = (text: Term): Term => method(call("quantity", text), "asApproximateFloat");

/** What a finding at this location is counted by. */
export function plainValueAt(location: Term, { kind }: Shape): Term {
  if (kind === "list" || kind === "map" || kind === "object") return EMPTY_TEXT;
  if (kind !== "quantity") return read(location, "any");
  const text = quantityText(location);
  // A quantity is exact to nine decimals, and the nearest double depends on how it is written.
  return guard(isQuantity(text), call("format", constant("%.9f"), amountOf(text)), text);
}
