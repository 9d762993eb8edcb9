import { chain, listOf } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { groupBy } from "../../group-by.ts";
import { EMPTY_LIST, is, read } from "../../terms/build.ts";
import { arg, type Term } from "../../terms/term.ts";
import type { Access } from "./access.ts";
import type { Scope } from "./scope.ts";

/**
 * The source of an `all` loop over a few fields, as `[?a.?b, ?a.?c]`. That takes the server a third of the steps of a
 * test for each field. It keeps values of other types, so it is only for a body that passes over those.
 */
export function fewFields(
  loop: Term,
  scope: Scope,
  lower: (subject: Term, scope: Scope) => Node,
  accessIn: (scope: Scope) => Access,
): Node | undefined {
  const [source, variable, body] = [arg(loop, 0), arg(loop, 1), arg(loop, 3)];
  const [first] = body.op === "or" ? body.args : [];
  const guard = first?.op === "not" ? arg(first, 0) : undefined;
  if (guard?.op !== "is" || arg(guard, 0) !== variable || scope.nodeOf(source)) return undefined;
  const fieldOf = (part: Term): Term | undefined => {
    const [test, then, otherwise] = part.op === "choose" && !scope.nodeOf(part) ? part.args : [];
    const location = test?.op === "is" && test.type === guard.type ? arg(test, 0) : undefined;
    const isAlone = location && then?.op === "list" && then.args.length === 1 && arg(then, 0) === read(location, "any");
    return isAlone && otherwise === EMPTY_LIST && location.op === "field" ? location : undefined;
  };
  const parts = summandsOf(source, scope);
  const fields = parts.flatMap((part) => fieldOf(part) ?? []);
  if (fields.length === 0) return undefined;
  const lists = [...groupBy(fields, (location) => arg(location, 0))].map(([parent, siblings]): Node => {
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

const summandsOf = (list: Term, scope: Scope): Term[] =>
  list.op === "call" && list.name === "+" && !scope.nodeOf(list)
    ? list.args.flatMap((part) => summandsOf(part, scope))
    : [list];
