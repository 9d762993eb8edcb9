import { chain, listOf } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { groupBy } from "../../group-by.ts";
import { EMPTY_LIST, is, list, read } from "../../terms/build.ts";
import type { Term, TermOf } from "../../terms/term.ts";
import type { Access } from "./access.ts";
import type { Scope } from "./scope.ts";

/**
 * The source of an `all` loop over a few fields, as `[?a.?b, ?a.?c]`. That takes the server a third of the steps of a
 * test for each field. It keeps values of other types, so it is only for a body that passes over those.
 */
export function fewFields(
  { source, variable, body }: TermOf<"loop">,
  scope: Scope,
  lower: (subject: Term, scope: Scope) => Node,
  accessIn: (scope: Scope) => Access,
): Node | undefined {
  const [first] = body.op === "or" ? body.args : [];
  const guard = first?.op === "not" ? first.operand : undefined;
  if (guard?.op !== "is" || guard.location !== variable || scope.nodeOf(source)) return undefined;
  const fieldOf = (part: Term): TermOf<"field"> | undefined => {
    if (part.op !== "choose" || scope.nodeOf(part)) return undefined;
    const { condition, ifTrue, ifFalse } = part;
    const location = condition.op === "is" && condition.type === guard.type ? condition.location : undefined;
    const isAlone = location?.op === "field" && ifTrue === list([read(location, "any")]);
    return isAlone && ifFalse === EMPTY_LIST ? location : undefined;
  };
  const parts = summandsOf(source, scope);
  const fields = parts.flatMap((part) => fieldOf(part) ?? []);
  if (fields.length === 0) return undefined;
  const lists = [...groupBy(fields, (location) => location.parent)].map(([parent, siblings]): Node => {
    const isMap = is(parent, "map");
    const access = accessIn(scope.given(isMap, true));
    const then: Node = {
      kind: "list",
      items: siblings.map((location) => access.optionalStep(location)),
      optionalItems: [...siblings.keys()],
    };
    const condition = lower(isMap, scope);
    return condition.kind === "literal" && condition.value
      ? then
      : { kind: "conditional", condition, then, otherwise: listOf([]) };
  });
  const others = parts.filter((part) => fieldOf(part) === undefined).map((part) => lower(part, scope));
  return chain("+", [...lists, ...others]);
}

const summandsOf = (sum: Term, scope: Scope): Term[] =>
  sum.op === "call" && sum.name === "+" && !scope.nodeOf(sum)
    ? sum.args.flatMap((part) => summandsOf(part, scope))
    : [sum];
