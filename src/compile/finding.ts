import type { Failure } from "../admission/types.ts";
import type { Severity } from "../builder/rule.ts";
import { KNOWN } from "./variable-names.ts";

export type { Severity };

/** One fault in an object. A policy that vapsmith did not write gives no rule and no path. */
export interface Finding {
  readonly policy: string;
  readonly rule?: string;
  readonly severity: Severity;
  /** Such as `spec.templates[main].steps[build].template`: a list item goes by its name, or else by its position. */
  readonly path?: string;
  readonly message: string;
}

/** Lists the ids of a generated policy's rules. */
export const RULES_ANNOTATION = "vapsmith/rules";
/** On an object, lists the rules that it is to skip. */
export const SKIP_ANNOTATION = "vapsmith/skip";
/** The rule id in the notice that an object is too large for some rules. */
export const SIZE_LIMIT_RULE = "size-limit";

export const MOST_FINDINGS = 50;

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

/** The findings behind a failure, also those that did not fit its message. None for an audit-only binding. */
export function findingsOf(failure: Failure): Finding[] {
  const { policy, actions, message } = failure;
  if (actions.every((action) => action === "Audit")) return [];
  const severity = actions.includes("Deny") ? "deny" : "warn";
  if (!(RULES_ANNOTATION in failure.annotations) || failure.isError) return [{ policy, severity, message }];
  const parsed = parseFindings(policy, severity, message);
  if (parsed.length === 1 && parsed[0]?.rule === SIZE_LIMIT_RULE) return parsed;
  const listed = (failure.variable(KNOWN.findings) ?? []) as string[][];
  const findings = listed.map(([path, text = "", rule]): Finding => ({ policy, rule, severity, path, message: text }));
  if (findings.length === 0) return [{ policy, severity, message }];
  const total = (failure.variable(KNOWN.newFaults) as unknown[]).length;
  const more = total - Math.max(MOST_FINDINGS, findings.length);
  return more > 0 ? [...findings, { policy, severity, message: `and ${more} more` }] : findings;
}
