import type { FieldFault, FieldPath } from "./policy-error.ts";

const SUBDOMAIN = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const DNS_LABEL = /^[a-z]([-a-z0-9]*[a-z0-9])?$/;
const NAME_PART = /^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$/;

/** Says what is wrong with a name, in the opening words of the server's message. */
export type NameRule = (name: string) => string | undefined;

function nameRule(pattern: RegExp, limit: number, problem: string): NameRule {
  return (name) =>
    name.length > limit ? `must be no more than ${limit} characters` : pattern.test(name) ? undefined : problem;
}

export const subdomain = nameRule(
  SUBDOMAIN,
  253,
  "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.'",
);
export const dnsLabel = nameRule(
  DNS_LABEL,
  63,
  "a DNS-1035 label must consist of lower case alphanumeric characters or '-'",
);
export const namespaceName = nameRule(
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
  63,
  "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-'",
);
const namePart = nameRule(NAME_PART, 63, "must consist of alphanumeric characters, '-', '_' or '.'");

export const labelValue: NameRule = (value) =>
  value === ""
    ? undefined
    : namePart(value)?.replace(/^must consist/, "a valid label must be an empty string or consist");

export const qualifiedName: NameRule = (name) => {
  const slash = name.indexOf("/");
  const prefixProblem = slash < 0 ? undefined : subdomain(name.slice(0, slash));
  const nameProblem = namePart(name.slice(slash + 1));
  return prefixProblem === undefined ? nameProblem && `name part ${nameProblem}` : `prefix part ${prefixProblem}`;
};

export const pathSegment: NameRule = (name) => {
  const character = /[/%]/.exec(name)?.[0];
  return name === "." || name === ".." ? `may not be '${name}'` : character && `may not contain '${character}'`;
};

/** Collects faults in the forms of the server's field errors. */
export class FieldFaults {
  readonly all: FieldFault[] = [];

  add(path: FieldPath, problem: string): void {
    this.all.push({ path, problem });
  }

  required(path: FieldPath, detail?: string): void {
    this.add(path, detail === undefined ? "Required value" : `Required value: ${detail}`);
  }

  invalid(path: FieldPath, value: unknown, problem: string): void {
    this.add(path, `Invalid value: ${JSON.stringify(value)}: ${problem}`);
  }

  name(path: FieldPath, value: string, rule: NameRule): void {
    const problem = rule(value);
    if (problem !== undefined) this.invalid(path, value, problem);
  }

  oneOf(path: FieldPath, value: string | undefined, supported: readonly string[]): void {
    if (value === undefined || supported.includes(value)) return;
    const choices = supported.map((choice) => `"${choice}"`).join(", ");
    this.add(path, `Unsupported value: ${JSON.stringify(value)}: supported values: ${choices}`);
  }

  unique(values: readonly (string | undefined)[], pathOf: (index: number) => FieldPath): void {
    const seen = new Set<string>();
    values.forEach((value, index) => {
      if (value === undefined) return;
      if (seen.has(value)) this.add(pathOf(index), `Duplicate value: ${JSON.stringify(value)}`);
      seen.add(value);
    });
  }
}
