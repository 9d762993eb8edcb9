import { type Clause, interpolate, isStringClause, refusal } from "../libraries/string-format.ts";
import { compileRegex } from "../regex/regex.ts";
import { isOptionalType, parameterOf, sameType, type Type } from "../types.ts";
import { CelError, type Result } from "../values/value.ts";
import type { Context } from "./context.ts";
import type { Element, Invocation, Term } from "./term.ts";

// The server's checks of literals, which it makes once the types are sound.

const WITH_LITERALS = new Set(["duration", "timestamp", "matches", "format"]);

/** The items, keys or values of a literal must have one type exactly: dyn does not mix with string. */
export function validateElements(elements: readonly Element[], context: Context): void {
  const [first] = elements;
  if (!first || elements.every(({ term, optional }) => term.type === first.term.type && !optional)) return;
  const typeOf = ({ term, optional }: Element): Type => {
    const type = context.inference.final(term.type);
    if (optional && !isOptionalType(type)) context.fail(term.node, "expected an optional but found 'dyn'");
    return optional ? parameterOf(type) : type;
  };
  context.later.push(() => {
    const expected = typeOf(first);
    const odd = elements.find((element) => !sameType(expected, typeOf(element)));
    if (odd) context.mismatch("literals", odd.term.node, expected, typeOf(odd));
  });
}

export function validateCall(call: Invocation, folded: Result | undefined, context: Context): void {
  const { name, node, args } = call;
  if (!WITH_LITERALS.has(name)) return;
  const [first, second] = args;
  // The server looks at the first argument in the parentheses, even in `matches(text, pattern)`.
  const written = node.kind === "call" ? node.args[0] : undefined;
  if (written?.kind === "literal") {
    const isBadTime = (name === "duration" || name === "timestamp") && folded instanceof CelError;
    const isBadPattern =
      name === "matches" && written.type === "string" && compileRegex(written.value) instanceof CelError;
    if (isBadTime || isBadPattern) context.report("literals", written, `invalid ${name} argument`);
  }
  if (name === "format" && context.environment.minor === 31 && first?.node.kind !== "literal") {
    context.later.push(() =>
      context.fail(node, "Kubernetes 1.31 cannot compile format on anything but a string literal"),
    );
  }
  if (
    name === "format" &&
    context.environment.minor >= 31 &&
    first?.node.kind === "literal" &&
    second?.kind === "list"
  ) {
    context.later.push(() => validateFormat(call, first.value as string, second.items, context));
  }
}

function validateFormat(call: Invocation, template: string, items: readonly Element[], context: Context): void {
  let culprit: Term | undefined;
  let used = 0;
  const outcome = interpolate(template, items.length, (clause, index) => {
    used++;
    culprit = unformattable(items[index]?.term ?? call, clause, context);
    return culprit ? refusal(clause, context.inference.final(culprit.type).name) : "";
  });
  if (outcome instanceof CelError) {
    context.report("literals", (culprit ?? call).node, outcome.message);
  } else if (used < items.length) {
    context.report(
      "literals",
      call.node,
      `too many arguments supplied to string.format (expected ${used}, got ${items.length})`,
    );
  }
}

function unformattable(term: Term, clause: Clause, context: Context): Term | undefined {
  const type = context.inference.final(term.type);
  if (type.kind !== "dyn" && !clause.takes.includes(type.name)) return term;
  if (!isStringClause(clause)) return undefined;
  let parts: Term[] = [];
  if (term.kind === "list") parts = term.items.map((item) => item.term);
  if (term.kind === "map") parts = term.entries.flatMap((entry) => [entry.key, entry.term]);
  return parts.map((part) => unformattable(part, clause, context)).find((found) => found !== undefined);
}
