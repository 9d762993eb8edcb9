import { InputError } from "../../errors.ts";
import { conditionTerm } from "../../builder/bool.ts";
import { Check, planOf } from "../../builder/check.ts";
import { IS_UPDATE, contextOf, isOfKind, subjectOf } from "../../builder/context.ts";
import { firstPath } from "../../builder/expr.ts";
import type { Pack } from "../../builder/pack.ts";
import type { ExpressionRule } from "../../builder/rule.ts";
import { Site, UNKNOWN_PLACE } from "../../builder/site.ts";
import { targetsOf } from "../../builder/target.ts";
import { trace, withTrace, type Trace } from "../../builder/trace.ts";
import type { Kind } from "../../schema/shape.ts";
import { FALSE, TRUE, and, not, or, root } from "../../terms/build.ts";
import { withCanonicalLoops } from "../../terms/canonical.ts";
import { mapTerms, termsOf, when, type Plan } from "../../terms/plan.ts";
import { replacer } from "../../terms/rewrite.ts";
import type { Term } from "../../terms/term.ts";

export interface Planning extends Pick<Trace, "purpose" | "intercept" | "editsCountIf"> {
  readonly paramKind?: Kind;
  /** The plan is for deletions, in which `object` stands for the stored one. */
  readonly isDeletion?: boolean;
}

/** Runs a rule's function, for a policy that matches the kinds `universe`. */
export function planOfRule(
  rule: ExpressionRule,
  universe: readonly Kind[],
  { paramKind, isDeletion, ...settings }: Planning,
): Plan {
  const { on, check, operations } = rule.definition;
  const targets = targetsOf(on);
  const plan = withTrace({ ...settings, rule: rule.id }, () => {
    const made = guarding(rule.id, rule.site, () => {
      const subject = subjectOf(targets, universe, "object");
      trace().made.clear();
      return planOf(check(subject, contextOf(targets, universe, paramKind)), firstPath(subject));
    });
    refuseUnused(rule.id, trace());
    return made;
  });
  const ofKinds = when(isOfKind(rule.kinds, universe), withCanonicalLoops(plan));
  if (isDeletion) return mapTerms(ofKinds, replacer(new Map([[IS_UPDATE, FALSE]])));
  if (rule.kinds.some(({ sentTo }) => sentTo)) return ofKinds;
  const readsOld = termsOf(plan).some(({ free }) => free.has(root("oldObject")));
  const wanted = operations ?? (readsOld ? ["UPDATE"] : ["CREATE", "UPDATE"]);
  const operation = wanted.includes("CREATE") ? (wanted.includes("UPDATE") ? TRUE : not(IS_UPDATE)) : IS_UPDATE;
  // A rule about a change cannot be put to the old object, which would be compared with itself.
  const side = readsOld && !wanted.includes("CREATE") ? not(root("isOld")) : TRUE;
  return when(and(isOfKind(rule.kinds, universe), operation, side), withCanonicalLoops(plan));
}

/** True for the objects that the pack does not judge. */
export function exemptionOf(pack: Pack, universe: readonly Kind[]): Term {
  const conditions = (pack.exempt ?? []).map((target) => {
    const applies = isOfKind(target.kinds, universe);
    if (applies === FALSE) return FALSE;
    const holds = (): Term => conditionTerm(subjectOf([target], universe, "object"));
    return and(
      applies,
      withTrace({ rule: "", purpose: "screen" }, () => guarding(`exempt of pack ${pack.name}`, pack.site, holds)),
    );
  });
  return or(...conditions);
}

function guarding<R>(id: string, declared: Site, action: () => R): R {
  try {
    return action();
  } catch (error) {
    if (error instanceof InputError)
      throw error.place === UNKNOWN_PLACE ? new InputError(declared.toString(), error.problem, error.remedy) : error;
    const thrown = new Site(error instanceof Error ? error : undefined);
    const place = error instanceof Error && thrown.positions().length > 0 ? thrown : declared;
    throw new InputError(
      place.toString(),
      `rule ${id} threw: ${error instanceof Error ? error.message : String(error)}`,
      "A rule runs at build time, on expressions: objects have only fields, and other values only the builder's methods.",
    );
  }
}

function refuseUnused(id: string, { made, used }: Trace): void {
  for (const [value, site] of made) {
    if (used.has(value) || (value as Term).op === "constant") continue;
    throw value instanceof Check
      ? new InputError(
          site.toString(),
          `rule ${id} makes a check and does not return it`,
          "Return it, in an array if there are several.",
        )
      : new InputError(
          site.toString(),
          `rule ${id} computes a value and does not use it`,
          "JavaScript cannot see its value, as in an array's .some() or .includes(): use listOf(), .in(), anyOf() or when().",
        );
  }
}
