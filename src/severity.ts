/** From the gravest. `audit` tells the client nothing, and records the findings in the server's audit log. */
export const SEVERITIES = ["deny", "warn", "audit"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** What a binding's `validationActions` make of a failure. */
export const severityOf = (actions: readonly unknown[]): Severity =>
  actions.includes("Deny") ? "deny" : actions.includes("Warn") ? "warn" : "audit";
