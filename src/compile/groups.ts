import type { ExpressionRule } from "../builder/rule.ts";
import { EMPTY_LIST, EMPTY_TEXT, TRUE, and, choose, concat, loop, method } from "../terms/build.ts";
import { identifierFrom } from "../terms/names.ts";
import { all, termsOf, type Plan } from "../terms/plan.ts";
import { isTextSearch } from "../terms/search.ts";
import { arg, type Term } from "../terms/term.ts";
import { optimize } from "./optimize.ts";
import type { Group } from "./search.ts";

/** A rule in the two forms that a policy holds of it. */
export interface PlannedRule {
  readonly rule: ExpressionRule;
  readonly gate: Plan;
  readonly findings: Plan;
}

/** Larger groups share more loops; smaller ones lose fewer rules when one of them is too dear for an object. */
const RULES_IN_A_GROUP = [32, 16, 1];

/** The lines of the faults that a plan reports. */
export function faultsOf(plan: Plan): Term {
  switch (plan.step) {
    case "report":
      return plan.finding;
    case "all":
      return concat(plan.plans.map(faultsOf));
    case "when": {
      // A search of the object that finds nothing also takes the work below it off the price.
      const conditions = plan.condition.op === "and" ? plan.condition.args : [plan.condition];
      const searches = conditions.filter(isTextSearch);
      const rest = and(...conditions.filter((condition) => !searches.includes(condition)));
      return searches.reduce(
        (inner, search) => choose(search, inner, EMPTY_TEXT, "bound"),
        choose(rest, faultsOf(plan.plan), EMPTY_TEXT),
      );
    }
    case "each": {
      const [condition, body] = plan.plan.step === "when" ? [plan.plan.condition, plan.plan.plan] : [TRUE, plan.plan];
      return method(loop("map", plan.source, plan.variable, condition, faultsOf(body)), "join");
    }
  }
}

/** Groups in the order in which they get their share of the budget: essential rules first, and those that search last. */
export function groupsOf(planned: readonly PlannedRule[]): Group[] {
  const essential = planned.filter(({ rule }) => rule.definition.essential);
  const ofEffort = (effort: number): PlannedRule[] =>
    planned.filter((entry) => !essential.includes(entry) && effortOf(entry) === effort);
  const batches = RULES_IN_A_GROUP.flatMap((most, effort) => batchesOf(ofEffort(effort), most));
  return [...essential.map((entry) => [entry]), ...batches].map((members) => {
    const plan = all(members.map(({ findings }) => findings));
    const first = identifierFrom(members[0]?.rule.id ?? "");
    return {
      name: members.length === 1 ? first : `${first}And${members.length - 1}More`,
      faults: faultsOf(optimize(plan)),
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

/** 0 if it visits each value once; 1 if it searches texts or lists; 2 if it searches a graph. */
function effortOf({ findings }: PlannedRule): number {
  const found = new Set(termsOf(findings));
  for (const subject of found) if (subject.op !== "mark") for (const inner of subject.args) found.add(inner);
  const some = (test: (subject: Term) => boolean): boolean => [...found].some(test);
  if (some((subject) => subject.op === "choose" && subject.purpose === "bound" && arg(subject, 2) !== EMPTY_LIST))
    return 2;
  return some((subject) => subject.op === "call" && (subject.name === "indexOf" || subject.name === "findAll")) ? 1 : 0;
}
