import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { type Coverable, isCovered, type Mutant } from "./coverage.ts";

const MAX_SOURCE_LENGTH = 120;
const MAX_RULES_NAMED = 3;

/** Two lines for each condition that no fixture drove both ways: its place with what is lacking, and its source. */
export function linesOfUncovered(conditions: readonly Coverable[]): string[] {
  const lacking = ({ trueIn, falseIn }: Coverable): string =>
    trueIn.length > 0 ? "never false" : falseIn.length > 0 ? "never true" : "never reached";
  return conditions.filter((each) => !isCovered(each)).flatMap((each) => linesOf(each, lacking(each), conditions));
}

/** The same for each condition with mutants that no fixture kills. */
export function linesOfSurvivors(mutants: readonly Mutant[]): string[] {
  const conditions = [...new Set(mutants.map(({ condition }) => condition))];
  const survivors = mutants.filter(({ isKilled }) => !isKilled);
  return conditions.flatMap((condition) => {
    const changes = survivors.filter((mutant) => mutant.condition === condition).map(({ change }) => change);
    return changes.length === 0
      ? []
      : linesOf(condition, `no fixture fails if it is ${changes.join(", or ")}`, conditions);
  });
}

/** Loaders of TypeScript keep lines but not columns, so a condition is told by its order on the line. */
function linesOf(condition: Coverable, problem: string, all: readonly Coverable[]): string[] {
  const { position, rules } = condition;
  const neighbours = all.filter(({ position: { file, line } }) => file === position.file && line === position.line);
  const isUnclear = condition.source === undefined && neighbours.length > 1;
  const which = isUnclear ? ` (condition ${neighbours.indexOf(condition) + 1} of ${neighbours.length})` : "";
  const named = rules.slice(0, MAX_RULES_NAMED).join(", ") + (rules.length > MAX_RULES_NAMED ? ", …" : "");
  const source = condition.source ?? readFileSync(position.file, "utf8").split("\n")[position.line - 1]?.trim() ?? "";
  return [
    `${relative(process.cwd(), position.file)}:${position.line}${which}: ${problem} [${named}]`,
    `    ${source.length > MAX_SOURCE_LENGTH ? `${source.slice(0, MAX_SOURCE_LENGTH)}…` : source}`,
  ];
}
