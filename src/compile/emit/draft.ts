import type { Severity } from "../../severity.ts";
import type { Kind } from "../../schema/shape.ts";
import type { PlannedRule, Requests } from "../plan/planned-rule.ts";
import type { Answers } from "../plan/questions.ts";
import type { Walker } from "../shape/walker.ts";

/** What goes into one policy. */
export interface Draft {
  readonly name: string;
  readonly severity: Severity;
  readonly kinds: readonly Kind[];
  readonly requests: Requests;
  readonly planned: readonly PlannedRule[];
  readonly walkers: readonly Walker[];
  readonly answers?: Answers;
}
