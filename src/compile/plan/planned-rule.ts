import { isOfKind } from "../../builder/context.ts";
import { oldFaultsOf, rewrittenAmong, type Pack } from "../../builder/pack.ts";
import type { ExpressionRule } from "../../builder/rule.ts";
import { kindKey } from "../../builder/target.ts";
import type { Kind } from "../../schema/shape.ts";
import { TRUE, and, field, is, not, root } from "../../terms/build.ts";
import { faultsOnly, mapReports, when, type Plan } from "../../terms/plan.ts";
import { planOfRule, type Planning } from "./instantiate.ts";
import { checkPlan } from "./refuse.ts";

/** A rule in the two forms that a policy holds of it. */
export interface PlannedRule {
  readonly rule: ExpressionRule;
  /** Has no paths, and may report what is no fault. */
  readonly screen: Plan;
  readonly findings: Plan;
}

/** A `write` is a create or an update. `subresources` are those that take an object of another kind, such as `exec`. */
export type Requests = "write" | "scale" | "status" | "delete" | "subresources";

/** The objects of a request that rules are put to. With both, the old one's findings excuse the new one's. */
export type Judged = "both" | "object" | "oldObject";

export function judgedIn(pack: Pack, requests: Requests): Judged {
  if (requests === "delete") return "oldObject";
  return requests === "subresources" || oldFaultsOf(pack) === "refused" ? "object" : "both";
}

/** Resizing a Pod edits a container, but is scaling. */
const IS_NO_SUBRESOURCE = not(is(field(root("request"), "subResource"), "any"));

export function planningOf(pack: Pack, { kinds }: ExpressionRule, requests: Requests): Planning {
  const countsEdits = requests === "write" && oldFaultsOf(pack) === "untouched";
  const isAboutPods = kinds.some((kind) => kindKey(kind) === "/Pod");
  const isAsWritten = not(isOfKind(rewrittenAmong(kinds, pack), kinds));
  return {
    purpose: "findings",
    paramKind: pack.params?.kind,
    isDeletion: requests === "delete",
    editsCountIf: countsEdits ? and(isAboutPods ? IS_NO_SUBRESOURCE : TRUE, isAsWritten) : undefined,
  };
}

const known = new WeakMap<ExpressionRule, Map<string, PlannedRule>>();

/** For a policy that matches these kinds. */
export function planRule(
  pack: Pack,
  rule: ExpressionRule,
  kinds: readonly Kind[],
  requests: Requests,
  oldestKubernetes?: string,
): PlannedRule {
  const planning = planningOf(pack, rule, requests);
  const { paramKind, isDeletion, editsCountIf } = planning;
  const key = [kinds.map(kindKey).sort(), paramKind && kindKey(paramKind), isDeletion, editsCountIf?.id].join(" ");
  const own = known.get(rule) ?? new Map<string, PlannedRule>();
  const planned = own.get(key) ?? {
    rule,
    // What a search could not settle is never an old fault, or a new one could hide behind it.
    findings: mapReports(planOfRule(rule, kinds, planning), (report) =>
      report.givesUp ? when(not(root("isOld")), report) : report,
    ),
    screen: planOfRule(rule, kinds, { purpose: "screen", paramKind, isDeletion }),
  };
  known.set(rule, own.set(key, planned));
  checkPlan(pack, rule, planned.findings, oldestKubernetes);
  return planned;
}

export const withoutGivingUp = ({ rule, screen, findings }: PlannedRule): PlannedRule => ({
  rule,
  screen: faultsOnly(screen),
  findings: faultsOnly(findings),
});
