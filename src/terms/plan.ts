import { FALSE, TRUE, and, loop, not, or } from "./build.ts";
import type { Term } from "./term.ts";

/** What a rule does: where it looks, under which conditions, and what it then reports. */
export type Plan =
  /** With `givesUp`, the finding says that a search met its bound, and not that the object is faulty. */
  | { readonly step: "report"; readonly finding: Term; readonly givesUp?: true }
  | { readonly step: "all"; readonly plans: readonly Plan[] }
  | { readonly step: "when"; readonly condition: Term; readonly plan: Plan }
  | { readonly step: "each"; readonly source: Term; readonly variable: Term; readonly plan: Plan };

export const NOTHING: Plan = { step: "all", plans: [] };

export function all(plans: readonly Plan[]): Plan {
  const flat = plans.flatMap((plan) => (plan.step === "all" ? plan.plans : [plan]));
  return flat.length > 1 ? { step: "all", plans: flat } : (flat[0] ?? NOTHING);
}

export function when(condition: Term, plan: Plan): Plan {
  if (condition === FALSE || plan === NOTHING) return NOTHING;
  if (condition === TRUE) return plan;
  return plan.step === "when" ? when(and(condition, plan.condition), plan.plan) : { step: "when", condition, plan };
}

export function each(source: Term, variable: Term, plan: Plan): Plan {
  const isEmpty = plan === NOTHING || loop("exists", source, variable, TRUE, TRUE) === FALSE;
  return isEmpty ? NOTHING : { step: "each", source, variable, plan };
}

/** True if the plan reports nothing. */
export function passes(plan: Plan): Term {
  switch (plan.step) {
    case "report":
      return FALSE;
    case "all":
      return and(...plan.plans.map(passes));
    case "when":
      return or(not(plan.condition), passes(plan.plan));
    case "each":
      return loop("all", plan.source, plan.variable, TRUE, passes(plan.plan));
  }
}

/** The terms that a plan consists of. */
export function termsOf(plan: Plan): Term[] {
  switch (plan.step) {
    case "report":
      return [plan.finding];
    case "all":
      return plan.plans.flatMap(termsOf);
    case "when":
      return [plan.condition, ...termsOf(plan.plan)];
    case "each":
      return [plan.source, ...termsOf(plan.plan)];
  }
}

/** The same plan with each of its terms changed. */
export function mapTerms(plan: Plan, change: (subject: Term) => Term): Plan {
  switch (plan.step) {
    case "report":
      return { ...plan, finding: change(plan.finding) };
    case "all":
      return all(plan.plans.map((inner) => mapTerms(inner, change)));
    case "when":
      return when(change(plan.condition), mapTerms(plan.plan, change));
    case "each":
      return each(change(plan.source), plan.variable, mapTerms(plan.plan, change));
  }
}

/** The same plan with another in the place of each report. */
export function mapReports(plan: Plan, change: (report: Plan & { step: "report" }) => Plan): Plan {
  switch (plan.step) {
    case "report":
      return change(plan);
    case "all":
      return all(plan.plans.map((inner) => mapReports(inner, change)));
    case "when":
      return when(plan.condition, mapReports(plan.plan, change));
    case "each":
      return each(plan.source, plan.variable, mapReports(plan.plan, change));
  }
}

export const givingUpOnly = (plan: Plan): Plan => mapReports(plan, (report) => (report.givesUp ? report : NOTHING));
export const faultsOnly = (plan: Plan): Plan => mapReports(plan, (report) => (report.givesUp ? NOTHING : report));
