import type { Finding } from "../compile/finding.ts";
import type { Fixture } from "../builder/fixture.ts";
import type { Pack } from "../builder/pack.ts";
import type { Answer } from "./built-pack.ts";

const MAX_ERROR_LENGTH = 400;

export const textOfFinding = ({ path, message }: Finding): string =>
  path === undefined ? message : `${path}: ${message}`;

/** "deny  spec.entrypoint: no template named "x" [entrypoint-defined]". */
export const lineOfFinding = (finding: Finding): string =>
  `${finding.severity}  ${textOfFinding(finding)} [${finding.rule ?? finding.policy}]`;

/** An evaluation error quotes the whole expression, and says what happened at the very end. */
export function lineOfError(error: string): string {
  const line = error.replace(/\s+/g, " ");
  if (line.length <= MAX_ERROR_LENGTH) return `evaluation error: ${line}`;
  return `evaluation error: ${line.slice(0, MAX_ERROR_LENGTH / 4)} … ${line.slice(-MAX_ERROR_LENGTH * 0.75)}`;
}

/** Pairs each part with a text of its own that contains it, in the way that leaves the fewest over. */
export function unmatched(parts: readonly string[], texts: readonly string[]): { parts: string[]; texts: string[] } {
  const partOfText = new Map<number, string>();
  const place = (part: string, tried: Set<number>): boolean =>
    texts.some((text, index) => {
      if (tried.has(index) || !text.includes(part)) return false;
      const holder = partOfText.get(index);
      if (holder !== undefined && !place(holder, tried.add(index))) return false;
      partOfText.set(index, part);
      return true;
    });
  return {
    parts: parts.filter((part) => !place(part, new Set())),
    texts: texts.filter((_, index) => !partOfText.has(index)),
  };
}

/** Lines that say how the findings of a rule differ from the expected parts; none if they agree. */
export function differenceOfRule(rule: string, expected: readonly string[], { findings, errors }: Answer): string[] {
  const own = findings.filter((finding) => finding.rule === rule);
  const { parts, texts } = unmatched(expected, own.map(textOfFinding));
  const others = parts.length > 0 ? findings.filter((finding) => finding.rule !== rule) : [];
  return [
    ...errors.map(lineOfError),
    ...parts.map((part) => `- expected  ${part === "" ? "(any finding)" : part}`),
    ...texts.map((text) => `+ found     ${text}`),
    ...(parts.length > 0 && own.length === 0 ? ["  the rule found nothing"] : []),
    ...others.map((finding) => `  other rule: ${lineOfFinding(finding)}`),
  ];
}

/** As `differenceOfRule`, for all that a fixture asks. `rule` is undefined for a fixture of the whole pack. */
export function differenceOf(fixture: Fixture, rule: string | undefined, answer: Answer, pack: Pack): string[] {
  const own = rule === undefined ? answer.errors.map(lineOfError) : differenceOfRule(rule, fixture.findings, answer);
  const { despite = [] } = fixture;
  if (fixture.findings.length > 0 || despite === "any") return own;
  // By the severity that its author gave it: turning a warning into a denial must not break a pack's fixtures.
  const denies = (finding: Finding): boolean =>
    (pack.rules.find(({ id }) => id === finding.rule) ?? finding).severity === "deny";
  const denials = answer.findings.filter(
    (finding) => finding.rule !== rule && !despite.includes(finding.rule ?? "") && denies(finding),
  );
  if (denials.length === 0) return own;
  const ids = [...new Set(denials.map((finding) => finding.rule))];
  return [
    ...own,
    ...denials.map((finding) => `+ denied    ${textOfFinding(finding)} [${finding.rule ?? finding.policy}]`),
    `  Mend the object, or allow this with { despite: ${JSON.stringify(ids)} }.`,
  ];
}
