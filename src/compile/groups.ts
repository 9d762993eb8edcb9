import type { ExpressionRule } from "../rules/rule.ts";
import { EMPTY_TEXT, TRUE, choose, concat, loop, method } from "../terms/build.ts";
import { identifierFrom } from "../terms/names.ts";
import { all, type Plan } from "../terms/plan.ts";
import type { Term } from "../terms/term.ts";
import { costOf } from "./cost/cost-of.ts";
import { boundOf } from "./cost/totals.ts";
import { Lowering } from "./lower/lower.ts";
import { optimize } from "./optimize.ts";
import { SEARCH_SCOPE, atLargeSize, type Group } from "./search.ts";

/** A rule in the two forms that a policy holds of it. */
export interface PlannedRule {
  readonly rule: ExpressionRule;
  readonly gate: Plan;
  readonly findings: Plan;
}

/** Larger groups share more loops; smaller ones lose fewer rules when one of them is too dear for an object. */
const RULES_IN_A_GROUP = 12;

/** The lines of the faults that a plan reports. */
export function faultsOf(plan: Plan): Term {
  switch (plan.step) {
    case "report":
      return plan.finding;
    case "all":
      return concat(plan.plans.map(faultsOf));
    case "when":
      return choose(plan.condition, faultsOf(plan.plan), EMPTY_TEXT);
    case "each": {
      const [condition, body] = plan.plan.step === "when" ? [plan.plan.condition, plan.plan.plan] : [TRUE, plan.plan];
      return method(loop("map", plan.source, plan.variable, condition, faultsOf(body)), "join");
    }
  }
}

/** Groups in the order in which they get their share of the budget: essential rules first, and then the cheapest. */
export function groupsOf(planned: readonly PlannedRule[], plain = false): Group[] {
  const essential = planned.filter(({ rule }) => rule.definition.essential);
  const others = planned.filter((entry) => !essential.includes(entry));
  const sorted =
    others.length > RULES_IN_A_GROUP
      ? others
          .map((entry) => ({ entry, price: priceOf(entry) }))
          .sort((a, b) => a.price - b.price)
          .map(({ entry }) => entry)
      : others;
  const count = Math.ceil(sorted.length / RULES_IN_A_GROUP);
  const batches = Array.from({ length: count }, (_, index) =>
    sorted.slice(Math.floor((index * sorted.length) / count), Math.floor(((index + 1) * sorted.length) / count)),
  );
  return [...essential.map((entry) => [entry]), ...batches].map((members) => {
    const plan = all(members.map(({ findings }) => findings));
    const first = identifierFrom(members[0]?.rule.id ?? "");
    return {
      name: members.length === 1 ? first : `${first}And${members.length - 1}More`,
      faults: faultsOf(plain ? plan : optimize(plan)),
      isEssential: members.some((entry) => essential.includes(entry)),
    };
  });
}

const prices = new WeakMap<Plan, number>();

function priceOf({ findings }: PlannedRule): number {
  const lowering = new Lowering();
  const price =
    prices.get(findings) ??
    atLargeSize(boundOf(costOf(lowering.lower(faultsOf(findings), SEARCH_SCOPE), lowering.origins)));
  prices.set(findings, price);
  return price;
}
