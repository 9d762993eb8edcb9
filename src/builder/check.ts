import { EMPTY_TEXT, FALSE, and, choose, constant, finding, not } from "../terms/build.ts";
import * as plans from "../terms/plan.ts";
import type { Term } from "../terms/term.ts";
import { conditionTerm, type Bool, type Condition } from "./bool.ts";
import { describe, firstPath, innerOf } from "./expr.ts";
import { templateOfPiece, type Message } from "./message.ts";
import { fill, textOfPath, type Path } from "./path.ts";
import { expectUse, refuse, trace } from "./trace.ts";

/** What a rule returns: a check, or several. */
export type Checks = Check | readonly Checks[];

/** Something to verify, with the finding to report if it does not hold. */
export class Check {
  /** @internal Its findings are placed at `fallback` unless they have a place of their own. */
  readonly planAt: (fallback: Path | undefined) => plans.Plan;

  /** @internal */
  constructor(plan: plans.Plan | Check["planAt"]) {
    this.planAt = typeof plan === "function" ? plan : () => plan;
    expectUse(this);
  }
}

export function planOf(checks: unknown, fallback: Path | undefined): plans.Plan {
  if (Array.isArray(checks)) return plans.all(checks.map((inner) => planOf(inner, fallback)));
  if (!(checks instanceof Check)) {
    return refuse(
      `expected a check, got ${describe(checks)}`,
      "Return check(condition, message), each(…), when(…) or an array of them.",
    );
  }
  trace().used.add(checks);
  return checks.planAt(fallback);
}

/**
 * Reports `message` unless the condition holds. The finding is placed at the field `at`, or else at the first field
 * that the condition reads.
 *
 * @example check(call.template.in(names), msg`no template named "${call.template}"`)
 */
export function check(condition: Condition, message: Message | string, at?: object): Check {
  const fails = not(conditionTerm(condition));
  const text = fill(templateOfPiece(message));
  const own = (at === undefined ? undefined : innerOf(at).path) ?? firstPath(condition);
  return new Check((fallback) => plans.when(fails, { step: "report", finding: findingOf(own ?? fallback, text) }));
}

function findingOf(path: Path | undefined, message: Term): Term {
  const place = textOfPath(path, "on a fault");
  const { value: plain = EMPTY_TEXT, edit } = path ?? {};
  // The old object's own findings are never edited, so one that is has no match among them.
  const isEdited = and(trace().editsCountIf ?? FALSE, edit?.isEdited ?? FALSE);
  const rule = choose(isEdited, constant(`${trace().rule} edited`), constant(trace().rule));
  return finding(rule, place === EMPTY_TEXT ? constant("(object)") : place, message, plain);
}

/** Says that a search cannot settle the rule if the condition holds. */
export function givesUp(condition: Bool, message: string): Check {
  const found = findingOf(firstPath(condition), constant(message));
  return new Check(plans.when(conditionTerm(condition), { step: "report", finding: found, givesUp: true }));
}

/** Reports `message` if the condition holds. @example forbid(has(template.timeout), "is not allowed here") */
export function forbid(condition: Condition, message: Message | string, at?: object): Check {
  return check(typeof condition === "boolean" ? !condition : (conditionTerm(condition), condition.not()), message, at);
}

/** Runs the checks only if the condition holds. @example when(isSet(spec.onExit), check(spec.onExit.in(names), "…")) */
export function when(condition: Condition, ...checks: readonly Checks[]): Check {
  const test = conditionTerm(condition);
  return new Check((fallback) => plans.when(test, planOf(checks, fallback)));
}

/** Runs the checks only if the condition does not hold. @example unless(has(spec.workloadRef), check(…)) */
export function unless(condition: Condition, ...checks: readonly Checks[]): Check {
  const test = not(conditionTerm(condition));
  return new Check((fallback) => plans.when(test, planOf(checks, fallback)));
}

/**
 * As `unless`, for a cheap condition that nearly all valid objects meet before checks that are dear. Only the condition
 * goes into the screen, which every object pays for; an object that fails it takes the slower way.
 *
 * A function stands in the screen alone. It gives a condition, or checks, that hold only where the dear checks do.
 *
 * @example unlessSurelyValid(name.in(names), check(names.some(hasTag), "is not defined"))
 */
export function unlessSurelyValid(cheap: Condition | (() => Condition | Checks), ...checks: readonly Checks[]): Check {
  const guarded = unless(typeof cheap === "function" ? false : cheap, ...checks);
  if (trace().purpose === "findings") return guarded;
  const test = typeof cheap === "function" ? cheap() : cheap;
  const doubt = test instanceof Check || Array.isArray(test) ? test : check(test as Condition, "");
  // The notice of searches that give up is made from the screen.
  return new Check((fallback) => plans.all([planOf(doubt, fallback), plans.givingUpOnly(planOf(guarded, fallback))]));
}
