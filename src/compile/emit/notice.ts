import type { Pack } from "../../builder/pack.ts";
import { chain, negate, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { root } from "../../terms/build.ts";
import { NOTHING, givingUpOnly } from "../../terms/plan.ts";
import { approximate } from "../../terms/rewrite.ts";
import { SIZE_LIMIT_RULE } from "../finding.ts";
import type { CompiledPolicy } from "../policy.ts";
import type { Draft } from "./draft.ts";
import { isJudged } from "./judged.ts";
import { resourceOf } from "./resource.ts";
import { allPass, scopeWithText, surely } from "./screen.ts";
import { ALL_RULES, isWithin, statedSizeOf } from "./size.ts";
import { OBJECTS_IN_REQUEST, SIDES_IN_REQUEST, Variables } from "./variables.ts";

/**
 * The policy that warns when an advisory pack has not checked everything, as one binding cannot both deny and warn.
 * Nothing evaluates its validations twice, so it needs no screen.
 */
export function noticeOf(pack: Pack, draft: Draft): CompiledPolicy {
  const fits = (object: Node, also: readonly Node[] = []): Node => isWithin(ALL_RULES, pack, object, also);
  const bothFit = snippet`${OBJECTS_IN_REQUEST}.all(subject, ${fits(snippet`subject`)})`;
  const searching = draft.planned
    .map(({ rule, screen }) => ({ id: rule.id, plan: givingUpOnly(screen) }))
    .filter(({ plan }) => plan !== NOTHING);
  const ids = searching.map(({ id }) => id).join(", ");
  const holds = approximate(allPass(searching.map(({ plan }) => plan)), [root("params")], false);
  const isSettled = searching.length > 0 ? [snippet`side == 1 || ${surely(holds, scopeWithText(pack))}`] : [];
  const isChecked =
    searching.length > 0
      ? snippet`${SIDES_IN_REQUEST}.all(side, ${fits(snippet`dyn(side == 0 ? object : oldObject)`, isSettled)})`
      : bothFit;
  const condition = chain("&&", [...isJudged(pack, draft), negate(isChecked)]);
  const tooLarge = `(object): has over ${statedSizeOf(pack)}, so the cluster skips most rules; \`vapsmith check\` runs them all [${SIZE_LIMIT_RULE}]`;
  const unsettled = `(object): has a graph too large or too deep to search in full, so a fault may be missed by ${ids}; list each item after those that it waits for, and depend directly on those that it reads [${SIZE_LIMIT_RULE}]`;
  const variables = new Variables();
  const isSmall = searching.length > 0 ? variables.add("isWithinSize", bothFit) : undefined;
  const validations = isSmall
    ? [
        { expression: isSmall, text: tooLarge },
        { expression: negate(isSmall), text: unsettled },
      ]
    : [{ expression: snippet`false`, text: tooLarge }];
  const resource = resourceOf(pack, draft, {
    rules: [],
    match: { name: "not-checked-in-full", condition },
    variables,
    validations,
  });
  return { name: draft.name, role: "notice", rules: [], kinds: draft.kinds, resource };
}
