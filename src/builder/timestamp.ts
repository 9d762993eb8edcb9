import { FALSE, TRUE, and, call, constant, guard, not, operator } from "../terms/build.ts";
import type { Term } from "../terms/term.ts";
import { matches } from "../terms/text.ts";
import { describe, firstPath, termOf } from "./expr.ts";
import { make } from "./makers.ts";
import { Int } from "./numbers.ts";
import { Ordered, type Relation } from "./ordered.ts";
import type { Str } from "./str.ts";
import { refuse } from "./trace.ts";

// CEL has no test for a timestamp, and fails on a day that does not exist, so the pattern knows the calendar.
const MONTH_AND_DAY = String.raw`(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31`;
const FOURFOLD = "(0[48]|[2468][048]|[13579][26])";
const DATE = String.raw`(\d{4}-(${MONTH_AND_DAY})|(\d\d${FOURFOLD}|${FOURFOLD}00)-02-29)`;
const CLOCK = String.raw`([01]\d|2[0-3]):[0-5]\d`;
const TIMESTAMP = String.raw`^${DATE}T${CLOCK}:[0-5]\d([.]\d+)?(Z|[-+]${CLOCK})$`;
const OUT_OF_RANGE = "^(0000|0001-01-01T.*[+]|9999-12-31T.*-)";

export const isTimestamp = (text: Term): Term => and(matches(text, TIMESTAMP), not(matches(text, OUT_OF_RANGE)));

/**
 * A moment, written as in RFC 3339. Comparisons are exact, and false unless both sides are valid.
 *
 * @example check(spec.end.toTimestamp().gt(spec.start.toTimestamp()), "must be after the start")
 */
export class Timestamp extends Ordered<Timestamp | string> {
  /** Negative if `other` is later. Fractions of a second are left out of both; 0 unless both are valid. */
  secondsSince(other: Timestamp | string): Int {
    const difference: Relation = (a, b) => operator(call("int", a), "-", call("int", b));
    return new Int({ term: this.combine(other, difference, constant(0)), path: firstPath(this, other) });
  }

  asText(): Str {
    return make.text({ term: termOf(this), path: firstPath(this) });
  }

  protected compare(other: Timestamp | string, relation: Relation): Term {
    return this.combine(other, relation, FALSE);
  }

  private combine(other: Timestamp | string, relation: Relation, otherwise: Term): Term {
    const [a, b] = [termOf(this), other instanceof Timestamp ? termOf(other) : literal(other)];
    return guard(and(isTimestamp(a), isTimestamp(b)), relation(call("timestamp", a), call("timestamp", b)), otherwise);
  }
}

function literal(value: unknown): Term {
  if (typeof value === "string" && isTimestamp(constant(value)) === TRUE) return constant(value);
  return refuse(
    `expected a timestamp, got ${describe(value)}`,
    'Write one such as "2030-01-31T00:00:00Z", or use .toTimestamp().',
  );
}
