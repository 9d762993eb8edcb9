import { groupBy } from "../group-by.ts";
import { linesOfUncovered } from "../testing/coverage-text.ts";
import { isCovered } from "../testing/coverage.ts";
import type { PolicyCondition } from "../testing/policy-coverage.ts";
import type { PolicyTestRun, TestOutcome } from "../testing/policy-tests.ts";
import { counted } from "./describe.ts";
import { errorCases } from "./junit.ts";
import {
  formatCount,
  formatFailed,
  formatOutcomesJunit,
  formatReplayed,
  formatShare,
  joinParagraphs,
  type Outcome,
  type Replayed,
  titled,
} from "./outcomes.ts";
import { printable } from "./printable.ts";
import { formatTable } from "./table.ts";

const outcomeOf = (test: TestOutcome): Outcome => ({ ...test, suite: test.file, place: `${test.file}:${test.line}` });

function replaysOf({ replay }: PolicyTestRun): Replayed[] {
  return replay ? [{ target: `Kubernetes ${replay.kubernetes}`, outcomes: replay.outcomes.map(outcomeOf) }] : [];
}

/** The conditions of a validation wait until it is covered as a whole, as that covers many of them. */
function worthListing(conditions: readonly PolicyCondition[]): PolicyCondition[] {
  const open = new Set(
    conditions.filter((each) => each.isWhole && !isCovered(each)).map(({ expression }) => expression),
  );
  return conditions.filter(({ isWhole, expression }) => isWhole || !open.has(expression));
}

/** Of a policy that no test reaches, the row in the table says all. */
function formatCoverage(conditions: readonly PolicyCondition[]): string[][] {
  const policies = [...groupBy(conditions, ({ policy }) => printable(policy))];
  const rows = policies.map(([policy, own]) => [
    policy,
    ...[true, false].map((wanted) =>
      formatShare(
        own.filter(({ isWhole }) => isWhole === wanted),
        isCovered,
      ),
    ),
  ]);
  return [
    ...policies
      .filter(([, own]) => own.some(({ trueIn, falseIn }) => trueIn.length + falseIn.length > 0))
      .map(([policy, own]) => titled(`Not covered in ${policy}`, linesOfUncovered(worthListing(own)))),
    rows.length === 0 ? [] : formatTable([["Policy", "Validations covered", "Conditions covered"], ...rows], 1),
  ];
}

export function formatPolicyTests(run: PolicyTestRun, colour = false): string {
  const { outcomes, errors, conditions = [] } = run;
  if (outcomes.length === 0) return "";
  const files = new Set(outcomes.map(({ file }) => file));
  return joinParagraphs([
    ...formatCoverage(conditions),
    ...formatFailed(outcomes.map(outcomeOf), colour),
    ...replaysOf(run).flatMap((replay) => formatReplayed(replay, colour)),
    [`${counted(outcomes.length, "test")} in ${counted(files.size, "file")}: ${formatCount(outcomes, errors)}`],
  ]);
}

/** A suite for each file, and a case for each test. */
export function formatPolicyTestsJunit(run: PolicyTestRun): string {
  return formatOutcomesJunit(run.outcomes.map(outcomeOf), replaysOf(run), errorCases("input", run.errors));
}
