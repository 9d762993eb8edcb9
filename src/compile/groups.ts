import type { ExpressionRule } from "../rules/rule.ts";
import { EMPTY_TEXT, TRUE, choose, concat, loop, method } from "../terms/build.ts";
import { identifierFrom } from "../terms/names.ts";
import { all, termsOf, type Plan } from "../terms/plan.ts";
import type { Term } from "../terms/term.ts";
import { optimize } from "./optimize.ts";
import type { Group } from "./search.ts";

/** A rule in the two forms that a policy holds of it. */
export interface PlannedRule {
  readonly rule: ExpressionRule;
  readonly gate: Plan;
  readonly findings: Plan;
}

/** Larger groups share more loops; smaller ones lose fewer rules when one of them is too dear for an object. */
const RULES_IN_A_GROUP = 32;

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

/** Groups in the order in which they get their share of the budget: essential rules first, and those that search last. */
export function groupsOf(planned: readonly PlannedRule[], plain = false): Group[] {
  const essential = planned.filter(({ rule }) => rule.definition.essential);
  const searching = planned.filter((entry) => !essential.includes(entry) && searches(entry));
  const others = planned.filter((entry) => !essential.includes(entry) && !searching.includes(entry));
  const batches = [...batchesOf(others, RULES_IN_A_GROUP), ...batchesOf(searching, RULES_IN_A_GROUP / 2)];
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

/** Neighbours in a pack tend to read the same lists, so they stay together. */
function batchesOf<Item>(items: readonly Item[], most: number): Item[][] {
  const count = Math.ceil(items.length / most);
  const end = (index: number): number => Math.floor((index * items.length) / count);
  return Array.from({ length: count }, (_, index) => items.slice(end(index), end(index + 1)));
}

/** Its cost grows with the length of texts, or with the square of a list's. */
function searches({ findings }: PlannedRule): boolean {
  const found = new Set(termsOf(findings));
  for (const subject of found) {
    if (subject.op === "call" && (subject.name === "indexOf" || subject.name === "findAll")) return true;
    if (subject.op !== "mark") for (const inner of subject.args) found.add(inner);
  }
  return false;
}
