import type { TestedPack, TestRun } from "../testing/test-run.ts";
import { isCovered } from "../testing/coverage.ts";
import { linesOfSurvivors, linesOfUncovered } from "../testing/coverage-text.ts";
import type { Case } from "../testing/gate.ts";
import type { Replay } from "../testing/replay.ts";
import { counted } from "./describe.ts";
import { formatCosts } from "./headroom.ts";
import { junitXml, type TestCase } from "./junit.ts";
import { oneLine, printable } from "./printable.ts";
import { formatTable } from "./table.ts";

type Outcome = Case & { readonly difference: readonly string[] };

const MAX_REFUSALS_SHOWN = 10;
const COLOURS: Readonly<Record<string, string>> = { "- ": "32", "+ ": "31", FA: "1;31" };

const suiteOf = (pack: string, { rule }: Case): string => (rule ? `${pack}/${rule.id}` : pack);
const failed = <T extends Outcome>(cases: readonly T[]): T[] => cases.filter(({ difference }) => difference.length > 0);
const targetOf = ({ kubernetes, schema }: Replay): string =>
  `Kubernetes ${kubernetes} ${schema ? "with" : "without"} schemas`;

/** A rule's generated fixtures have no line of their own. */
function placeOf({ rule, fixture }: Case): string {
  return (fixture.site.positions().length > 0 ? fixture.site : (rule ?? fixture).site).toString();
}

function formatFailure(pack: string, outcome: Outcome, colour: boolean, where = ""): string[] {
  const paint = (line: string): string => {
    const code = COLOURS[line.slice(0, 2)];
    return colour && code !== undefined ? `\x1b[${code}m${line}\x1b[0m` : line;
  };
  return [
    `${paint("FAIL")} ${printable(`${suiteOf(pack, outcome)}: ${outcome.fixture.name}`)}${where}`,
    `  ${printable(placeOf(outcome))}`,
    ...outcome.difference.map((line) => `  ${paint(printable(line))}`),
  ];
}

/** Paragraphs, one for each fixture that fails locally. */
export function formatFailures({ gates }: TestRun, colour: boolean): string[][] {
  return gates.flatMap(({ built, cases }) => failed(cases).map((each) => formatFailure(built.pack.name, each, colour)));
}

export function formatTally({ gates, errors }: TestRun): string {
  const cases = gates.flatMap((gate) => gate.cases);
  const rules = gates.flatMap((gate) => gate.rules);
  const subject = `${counted(cases.length, "fixture")} of ${counted(rules.length, "rule")} in ${counted(gates.length, "pack")}`;
  const outcome = `${cases.length - failed(cases).length} passed, ${failed(cases).length} failed`;
  return `${subject}: ${outcome}${errors.length > 0 ? `; ${counted(errors.length, "error")}` : ""}`;
}

function formatReplay(replay: Replay, colour: boolean): string[][] {
  const differing = failed(replay.cases);
  const refused = replay.cases.filter(({ refusal }) => refusal !== undefined);
  const alike = replay.cases.length - differing.length - refused.length;
  const notes = refused
    .slice(0, MAX_REFUSALS_SHOWN)
    .map((each) => `  ${oneLine(`${placeOf(each)}: ${each.fixture.name}: ${each.refusal?.slice(0, 300)}`)}`);
  return [
    ...differing.map((each) => formatFailure(each.pack, each, colour, ` (${targetOf(replay)})`)),
    [
      `${targetOf(replay)}: ${alike} alike, ${differing.length} different, ${refused.length} refused before admission`,
      ...notes,
      ...(refused.length > notes.length
        ? [`  and ${refused.length - notes.length} more; --format junit lists all`]
        : []),
    ],
  ];
}

function titled(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [title, ...lines.map((line) => `  ${printable(line.replaceAll("\t", " "))}`)];
}

function formatPacks(packs: readonly TestedPack[]): string[] {
  const share = <T>(items: readonly T[] | undefined, counts: (item: T) => boolean): string[] => {
    if (items === undefined) return [];
    const count = items.filter(counts).length;
    return [`${count}/${items.length} (${items.length === 0 ? 100 : Math.floor((100 * count) / items.length)}%)`];
  };
  const rows = packs.map(({ built, rules, cases, conditions, mutants }) => [
    built.pack.name,
    String(rules.length),
    ...share(cases, ({ difference }) => difference.length === 0),
    ...share(conditions, isCovered),
    ...share(mutants, ({ isKilled }) => isKilled),
  ]);
  const header = ["Pack", "Rules", "Fixtures passed", "Conditions covered", "Mutants killed"];
  return rows.length === 0 ? [] : formatTable([header.slice(0, rows[0]?.length), ...rows], 1);
}

export function joinParagraphs(paragraphs: readonly (readonly string[])[]): string {
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}

export function formatTestRun(run: TestRun, colour = false): string {
  // Failures come last, where the eye is when the run ends.
  return joinParagraphs([
    ...run.gates.map(({ built, conditions = [] }) =>
      titled(`Not covered in ${built.pack.name}`, linesOfUncovered(conditions)),
    ),
    ...run.gates.map(({ built, mutants = [] }) =>
      titled(`Mutants that survive in ${built.pack.name}`, linesOfSurvivors(mutants)),
    ),
    formatCosts(run.gates.flatMap(({ headroom }) => headroom)),
    formatPacks(run.gates),
    ...formatFailures(run, colour),
    ...(run.replays ?? []).flatMap((replay) => formatReplay(replay, colour)),
    [formatTally(run)],
  ]);
}

/** A suite for each rule, and a case for each fixture. */
export function formatTestJunit({ gates, errors, replays = [] }: TestRun): string {
  const caseOf = (pack: string, outcome: Outcome & { readonly refusal?: string }, where = ""): TestCase => {
    const { fixture, difference, refusal } = outcome;
    const common = { suite: suiteOf(pack, outcome), name: fixture.name + where };
    if (difference.length > 0)
      return { ...common, outcome: "failure", lines: [...difference, `at ${placeOf(outcome)}`] };
    return {
      ...common,
      outcome: "passed",
      lines: refusal === undefined ? [] : [`refused before admission: ${refusal}`],
    };
  };
  return junitXml("vapsmith", [
    ...gates.flatMap(({ built, cases }) => cases.map((each) => caseOf(built.pack.name, each))),
    ...replays.flatMap((replay) => replay.cases.map((each) => caseOf(each.pack, each, ` (${targetOf(replay)})`))),
    ...errors.map(({ place, message }): TestCase => ({
      suite: "build",
      name: place,
      outcome: "error",
      lines: [message],
    })),
  ]);
}
