import type { Failure } from "../admission/types.ts";

export type Severity = "deny" | "warn";

/** One fault in an object. A policy that vapsmith did not write gives no rule and no path. */
export interface Finding {
  readonly policy: string;
  readonly rule?: string;
  readonly severity: Severity;
  /** Such as `spec.templates[main].steps[0][build].template`: a list item goes by its name, or else by its position. */
  readonly path?: string;
  readonly message: string;
}

/** Lists the ids of a generated policy's rules. */
export const RULES_ANNOTATION = "vapsmith/rules";

/** The findings in a policy's message, which reads `path: message [rule]; path: message [rule]`. */
export function parseFindings(policy: string, severity: Severity, text: string): Finding[] {
  return [...text.matchAll(/(.*?): (.*?) \[([a-z][a-z0-9-]*)\](?:; |$)/gsy)].map(([, path, message = "", rule]) => ({
    policy,
    rule,
    severity,
    path,
    message,
  }));
}

/** All the findings behind a failure, also those that did not fit its message. None for an audit-only binding. */
export function findingsOf(failure: Failure): Finding[] {
  const { policy, actions, message } = failure;
  if (actions.every((action) => action === "Audit")) return [];
  const severity = actions.includes("Deny") ? "deny" : "warn";
  const parsed = RULES_ANNOTATION in failure.annotations ? parseFindings(policy, severity, message) : [];
  return parsed.length > 0 ? parsed : [{ policy, severity, message }];
}
