/** What the reports of fixtures and of YAML tests have in common. */
import type { InputError } from "../errors.ts";
import type { Comparison } from "../testing/replay-player.ts";
import { counted } from "./describe.ts";
import { junitXml, type TestCase } from "./junit.ts";
import { oneLine, printable } from "./printable.ts";

export interface Outcome extends Comparison {
  readonly suite: string;
  readonly name: string;
  readonly place: string;
}

/** The outcomes of a comparison with one server. */
export interface Replayed {
  /** Such as "Kubernetes 1.34". */
  readonly target: string;
  readonly outcomes: readonly Outcome[];
}

const MAX_REFUSALS_SHOWN = 10;
const COLOURS: Readonly<Record<string, string>> = { "- ": "32", "+ ": "31", FA: "1;31" };

export const hasFailed = ({ difference }: Comparison): boolean => difference.length > 0;

/** A paragraph for each that has failed. */
export function formatFailed(outcomes: readonly Outcome[], colour: boolean, where = ""): string[][] {
  const paint = (line: string): string => {
    const code = COLOURS[line.slice(0, 2)];
    return colour && code !== undefined ? `\x1b[${code}m${line}\x1b[0m` : line;
  };
  return outcomes
    .filter(hasFailed)
    .map(({ suite, name, place, difference }) => [
      `${paint("FAIL")} ${printable(`${suite}: ${name}`)}${where}`,
      `  ${printable(place)}`,
      ...difference.map((line) => `  ${paint(printable(line))}`),
    ]);
}

export function formatReplayed({ target, outcomes }: Replayed, colour: boolean): string[][] {
  const differing = outcomes.filter(hasFailed).length;
  const refused = outcomes.filter(({ refusal }) => refusal !== undefined);
  const alike = outcomes.length - differing - refused.length;
  const notes = refused
    .slice(0, MAX_REFUSALS_SHOWN)
    .map(({ place, name, refusal }) => `  ${oneLine(`${place}: ${name}: ${refusal?.slice(0, 300)}`)}`);
  return [
    ...formatFailed(outcomes, colour, ` (${target})`),
    [
      `${target}: ${alike} alike, ${differing} different, ${refused.length} refused before admission`,
      ...notes,
      ...(refused.length > notes.length
        ? [`  and ${refused.length - notes.length} more; --format junit lists all`]
        : []),
    ],
  ];
}

/** "3 passed, 1 failed; 1 error". */
export function formatCount(outcomes: readonly Comparison[], errors: readonly InputError[]): string {
  const failed = outcomes.filter(hasFailed).length;
  return `${outcomes.length - failed} passed, ${failed} failed${errors.length > 0 ? `; ${counted(errors.length, "error")}` : ""}`;
}

/** "3/4 (75%)". */
export function formatShare<T>(items: readonly T[], counts: (item: T) => boolean): string {
  const count = items.filter(counts).length;
  return `${count}/${items.length} (${items.length === 0 ? 100 : Math.floor((100 * count) / items.length)}%)`;
}

export function titled(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [title, ...lines.map((line) => `  ${printable(line.replaceAll("\t", " "))}`)];
}

export function joinParagraphs(paragraphs: readonly (readonly string[])[]): string {
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}

export function formatOutcomesJunit(
  outcomes: readonly Outcome[],
  replays: readonly Replayed[],
  errors: readonly TestCase[],
): string {
  const caseOf = ({ suite, name, place, difference, refusal }: Outcome, where = ""): TestCase => {
    const common = { suite, name: name + where };
    if (difference.length > 0) return { ...common, outcome: "failure", lines: [...difference, `at ${place}`] };
    return {
      ...common,
      outcome: "passed",
      lines: refusal === undefined ? [] : [`refused before admission: ${refusal}`],
    };
  };
  return junitXml("vapsmith", [
    ...outcomes.map((each) => caseOf(each)),
    ...replays.flatMap(({ target, outcomes }) => outcomes.map((each) => caseOf(each, ` (${target})`))),
    ...errors,
  ]);
}
