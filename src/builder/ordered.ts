import { equal, not, operator } from "../terms/build.ts";
import type { Term } from "../terms/term.ts";
import { atom, type Bool } from "./bool.ts";
import { Expr, firstPath } from "./expr.ts";

export type Relation = (a: Term, b: Term) => Term;

/** A value that is less than, equal to or greater than another. */
export abstract class Ordered<Other> extends Expr {
  eq(other: Other): Bool {
    return this.test(other, equal);
  }

  neq(other: Other): Bool {
    return this.test(other, (a, b) => not(equal(a, b)));
  }

  lt(other: Other): Bool {
    return this.test(other, (a, b) => operator(a, "<", b));
  }

  lte(other: Other): Bool {
    return this.test(other, (a, b) => operator(a, "<=", b));
  }

  gt(other: Other): Bool {
    return this.test(other, (a, b) => operator(a, ">", b));
  }

  gte(other: Other): Bool {
    return this.test(other, (a, b) => operator(a, ">=", b));
  }

  /** Both ends are included. */
  between(low: Other, high: Other): Bool {
    return this.gte(low).and(this.lte(high));
  }

  protected abstract compare(other: Other, relation: Relation): Term;

  private test(other: Other, relation: Relation): Bool {
    return atom(this.compare(other, relation), firstPath(this, other));
  }
}
