import { type Finding, SIZE_LIMIT_RULE } from "../compile/finding.ts";
import { suggestionFor } from "../schema/suggest.ts";
import { lineOfError, lineOfFinding, textOfFinding } from "./expectation.ts";

/** What a pack, or anyone's policies, say of one request. */
export interface Judgement {
  readonly verdict: "allow" | "warn" | "deny";
  readonly findings: readonly Finding[];
  /** The messages of expressions that failed to evaluate. */
  readonly errors: readonly string[];
  /** The ids of all the rules. A hand-written policy counts as one rule, which has its name. */
  readonly rules: readonly string[];
}

export interface VapsmithMatchers<R = unknown> {
  /** Nothing denies the request. It may be warned. */
  toBeAdmitted(): R;
  /** The rule denies the request, with a finding whose `path: message` contains `part` if that is given. */
  toBeDeniedBy(rule: string, part?: string): R;
  /** As `toBeDeniedBy`, for a warning. */
  toBeWarnedBy(rule: string, part?: string): R;
}

interface Outcome {
  readonly pass: boolean;
  readonly message: () => string;
}

/** Misuse throws, so that it cannot pass under `.not`. Neither can an evaluation error. */
function checked(received: unknown): Judgement {
  if (typeof received !== "object" || received === null || !("verdict" in received && "rules" in received)) {
    throw new TypeError(
      "expected the result of a function from admissionOf(pack) or loadAdmission(path), as in expect(admit(object))",
    );
  }
  const judgement = received as Judgement;
  if (judgement.errors.length > 0) throw new Error(judgement.errors.map(lineOfError).join("\n"));
  return judgement;
}

function outcomeOf(pass: boolean, wish: string, { findings }: Judgement): Outcome {
  const found = findings.length === 0 ? ["(no findings)"] : findings.map(lineOfFinding);
  return {
    pass,
    message: () =>
      [`- expected  ${pass ? "not " : ""}${wish}`, ...found.map((line) => `+ found     ${line}`)].join("\n"),
  };
}

function foundBy(severity: Finding["severity"], verb: string) {
  return (received: unknown, rule: string, part = ""): Outcome => {
    const judgement = checked(received);
    if (!judgement.rules.includes(rule) && rule !== SIZE_LIMIT_RULE) {
      throw new TypeError(`there is no rule or policy "${rule}". ${suggestionFor(rule, judgement.rules)}`);
    }
    const pass = judgement.findings.some(
      (finding) =>
        (finding.rule ?? finding.policy) === rule &&
        finding.severity === severity &&
        textOfFinding(finding).includes(part),
    );
    return outcomeOf(pass, `${verb} by ${rule}${part === "" ? "" : ` with ${JSON.stringify(part)}`}`, judgement);
  };
}

export const matchers = {
  toBeAdmitted(received: unknown): Outcome {
    const judgement = checked(received);
    return outcomeOf(judgement.verdict !== "deny", "admitted", judgement);
  },
  toBeDeniedBy: foundBy("deny", "denied"),
  toBeWarnedBy: foundBy("warn", "warned"),
};
