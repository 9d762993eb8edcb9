import * as terms from "../terms/build.ts";
import type { Term } from "../terms/term.ts";
import { Expr, describe, firstPath, termOf, type Inner } from "./expr.ts";
import type { Path } from "./path.ts";
import { Site } from "./site.ts";
import { expectUse, refuse, trace } from "./trace.ts";

export type Condition = Bool | boolean;

/** True or false. An absent field reads as false. */
export class Bool extends Expr {
  /** @internal */
  constructor(inner: Inner) {
    super(inner);
    expectUse(inner.term);
  }

  and(...others: readonly Condition[]): Bool {
    return allOf(this, ...others);
  }

  or(...others: readonly Condition[]): Bool {
    return anyOf(this, ...others);
  }

  not(): Bool {
    return not(this);
  }

  /** True unless this holds and `other` does not. */
  implies(other: Condition): Bool {
    return anyOf(not(this), other);
  }

  eq(other: Condition): Bool {
    return new Bool({ term: terms.equal(conditionTerm(this), conditionTerm(other)), path: firstPath(this, other) });
  }
}

/** A condition that is not made of other conditions: coverage and mutation look at these. */
export function atom(condition: Term, path: Path | undefined): Bool {
  const { intercept } = trace();
  const watched = intercept === undefined || condition.op === "constant" ? condition : intercept(condition, new Site());
  return new Bool({ term: watched, path });
}

export function conditionTerm(condition: unknown): Term {
  if (typeof condition === "boolean") return terms.constant(condition);
  if (condition instanceof Bool) return termOf(condition);
  return refuse(
    `expected a condition, got ${describe(condition)}`,
    "Compare the value, or test it with has() or isSet().",
  );
}

/** True if every condition holds. @example allOf(has(spec.canary), has(spec.blueGreen)) */
export function allOf(...conditions: readonly Condition[]): Bool {
  return new Bool({ term: terms.and(...conditions.map(conditionTerm)), path: firstPath(...conditions) });
}

/** True if some condition holds. @example anyOf(has(call.template), has(call.inline)) */
export function anyOf(...conditions: readonly Condition[]): Bool {
  return new Bool({ term: terms.or(...conditions.map(conditionTerm)), path: firstPath(...conditions) });
}

/** True if no condition holds. @example not(has(spec.workloadRef)) */
export function not(...conditions: readonly Condition[]): Bool {
  return new Bool({ term: terms.not(terms.or(...conditions.map(conditionTerm))), path: firstPath(...conditions) });
}
