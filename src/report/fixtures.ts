import type { TestedPack, TestRun } from "../testing/test-run.ts";
import { isCovered } from "../testing/coverage.ts";
import { linesOfSurvivors, linesOfUncovered } from "../testing/coverage-text.ts";
import type { Case } from "../testing/gate.ts";
import type { Comparison } from "../testing/replay-player.ts";
import { counted } from "./describe.ts";
import { formatCosts } from "./headroom.ts";
import { errorCases } from "./junit.ts";
import {
  formatCount,
  formatFailed,
  formatOutcomesJunit,
  formatReplayed,
  formatShare,
  hasFailed,
  joinParagraphs,
  type Outcome,
  type Replayed,
  titled,
} from "./outcomes.ts";
import { formatTable } from "./table.ts";

function outcomeOf(pack: string, { rule, fixture, difference, refusal }: Case & Comparison): Outcome {
  // A rule's generated fixtures have no line of their own.
  const site = fixture.site.positions().length > 0 ? fixture.site : (rule ?? fixture).site;
  return { suite: rule ? `${pack}/${rule.id}` : pack, name: fixture.name, place: site.toString(), difference, refusal };
}

function outcomesOf({ gates }: TestRun, isWanted: (each: Comparison) => boolean = () => true): Outcome[] {
  return gates.flatMap(({ built, cases }) => cases.filter(isWanted).map((each) => outcomeOf(built.pack.name, each)));
}

function replaysOf({ replays = [] }: TestRun): Replayed[] {
  return replays.map(({ kubernetes, schema, cases }) => ({
    target: `Kubernetes ${kubernetes} ${schema ? "with" : "without"} schemas`,
    outcomes: cases.map((each) => outcomeOf(each.pack, each)),
  }));
}

/** Paragraphs, one for each fixture that fails locally. */
export function formatFailures(run: TestRun, colour: boolean): string[][] {
  return formatFailed(outcomesOf(run, hasFailed), colour);
}

export function formatTally({ gates, errors }: TestRun): string {
  const cases = gates.flatMap((gate) => gate.cases);
  const rules = gates.flatMap((gate) => gate.rules);
  const subject = `${counted(cases.length, "fixture")} of ${counted(rules.length, "rule")} in ${counted(gates.length, "pack")}`;
  return `${subject}: ${formatCount(cases, errors)}`;
}

function formatPacks(packs: readonly TestedPack[]): string[] {
  const share = <T>(items: readonly T[] | undefined, counts: (item: T) => boolean): string[] =>
    items === undefined ? [] : [formatShare(items, counts)];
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
    ...replaysOf(run).flatMap((replay) => formatReplayed(replay, colour)),
    [formatTally(run)],
  ]);
}

/** A suite for each rule, and a case for each fixture. */
export function formatTestJunit(run: TestRun): string {
  return formatOutcomesJunit(outcomesOf(run), replaysOf(run), errorCases("build", run.errors));
}
