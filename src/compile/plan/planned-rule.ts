import type { Pack } from "../../builder/pack.ts";
import type { ExpressionRule } from "../../builder/rule.ts";
import { kindKey } from "../../builder/target.ts";
import type { Kind } from "../../schema/shape.ts";
import { not, root } from "../../terms/build.ts";
import { faultsOnly, mapReports, when, type Plan } from "../../terms/plan.ts";
import type { CompileOptions } from "../policy.ts";
import { planOfRule } from "./instantiate.ts";
import { checkPlan } from "./refuse.ts";

/** A rule in the two forms that a policy holds of it. */
export interface PlannedRule {
  readonly rule: ExpressionRule;
  /** Has no paths, and may report what is no fault. */
  readonly screen: Plan;
  readonly findings: Plan;
}

const known = new WeakMap<ExpressionRule, Map<string, PlannedRule>>();

/** For a policy that matches these kinds. */
export function planRule(
  pack: Pack,
  rule: ExpressionRule,
  kinds: readonly Kind[],
  options: CompileOptions,
): PlannedRule {
  const key = kinds.map(kindKey).sort().join();
  const own = known.get(rule) ?? new Map<string, PlannedRule>();
  const planned = own.get(key) ?? {
    rule,
    // What a search could not settle is never an old fault, or a new one could hide behind it.
    findings: mapReports(planOfRule(rule, kinds, { purpose: "findings" }), (report) =>
      report.givesUp ? when(not(root("isOld")), report) : report,
    ),
    screen: planOfRule(rule, kinds, { purpose: "screen" }),
  };
  known.set(rule, own.set(key, planned));
  checkPlan(pack, rule, planned.findings, options.oldestKubernetes);
  return planned;
}

export const withoutGivingUp = ({ rule, screen, findings }: PlannedRule): PlannedRule => ({
  rule,
  screen: faultsOnly(screen),
  findings: faultsOnly(findings),
});
