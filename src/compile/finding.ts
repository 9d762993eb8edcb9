import type { Failure } from "../admission/types.ts";
import { type Severity, severityOf } from "../severity.ts";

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
/** The rule id in the notice that an object was not checked in full. */
export const SIZE_LIMIT_RULE = "size-limit";

/** The variables of a generated policy that other code finds by name. */
export const KNOWN = {
  /** The pack's site lists. */
  options: "options",
  /** The object is of a size for all rules. */
  fitsAllRules: "fitsAllRules",
  fitsEssentialRules: "fitsEssentialRules",
  /** A record of `rule`, `path` and `message` for each finding that the old object lacks. */
  newFindings: "newFindings",
} as const;

/** A longer path or message loses its middle. */
export const LONGEST_TEXT = 400;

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
export const findingsOf = (failure: Failure): Finding[] =>
  failure.actions.every((action) => action === "Audit") ? [] : recordedFindingsOf(failure);

/** As `findingsOf`, with those that only the audit log gets. */
export function recordedFindingsOf(failure: Failure): Finding[] {
  const { policy, actions, message } = failure;
  const severity = severityOf(actions);
  if (!(RULES_ANNOTATION in failure.annotations) || failure.isError) return [{ policy, severity, message }];
  const records = failure.variable(KNOWN.newFindings);
  const findings = records
    ? shownFindings(records).map((own): Finding => ({ policy, severity, ...own }))
    : parseFindings(policy, severity, message);
  return findings.length > 0 ? findings : [{ policy, severity, message }];
}

type FindingRecord = Record<"rule" | "path" | "message", string>;

/** The records of a policy's variable as its message would show them. */
export function shownFindings(records: unknown): FindingRecord[] {
  const shown = (records as FindingRecord[]).map(({ rule, path, message }) => ({
    rule,
    path: shownText(path),
    message: shownText(message),
  }));
  return [...new Map(shown.map((finding) => [JSON.stringify(finding), finding])).values()];
}

function shownText(text: string): string {
  const letters = [...text];
  const half = LONGEST_TEXT / 2;
  const short =
    letters.length > LONGEST_TEXT ? [...letters.slice(0, half), "…", ...letters.slice(-half)].join("") : text;
  return (short.match(/[^\p{C}\p{Zl}\p{Zp}]+/gu) ?? []).join(" ");
}
