import { celOfRule } from "../../compile/probe.ts";
import type { Pack } from "../../builder/pack.ts";
import type { Rule } from "../../builder/rule.ts";
import type { Explanation } from "../../report/explain.ts";
import { BuiltPack } from "../../testing/built-pack.ts";
import { type CaseResult, runGate } from "../../testing/gate.ts";
import { headroomOf } from "../../testing/headroom.ts";
import type { Project } from "../project/project.ts";
import { selectPacks } from "../project/select.ts";

/** `name` is `id` or `pack/id`. Only that rule is compiled. */
export function explainRule(project: Project, name: string): Explanation {
  const [id = "", packName] = name.split("/").reverse();
  const filter = { rule: [id], pack: packName === undefined ? undefined : [packName] };
  const [pack, ...others] = selectPacks(project, filter, name) as [Pack, ...Pack[]];
  const alone = { ...pack, rules: pack.rules.filter((rule) => rule.id === id) };
  const gate = runGate(new BuiltPack(alone, project.settings), [id]);
  const [rule] = gate.rules as [Rule];
  const held = gate.cases.filter(({ difference }) => difference.length === 0);
  const flagged = held.find(({ fixture }) => fixture.findings.length > 0);
  const passing = held.filter(({ fixture }) => fixture.findings.length === 0);
  return {
    pack,
    rule,
    alsoIn: others.map((other) => other.name),
    flagged,
    passed: passing.toSorted((a, b) => distance(a, flagged) - distance(b, flagged))[0],
    cel: rule.type === "expression" ? celOfRule(pack, rule) : undefined,
    headroom: headroomOf(gate)[0],
  };
}

/** The passing example that differs least from the flagged one shows best what the rule is about. */
function distance(passed: CaseResult, flagged: CaseResult | undefined): number {
  const wordsOf = (result: CaseResult | undefined): Set<string> => {
    const text = JSON.stringify({ ...result?.submission, kind: undefined }, (_, value: unknown) =>
      typeof value === "bigint" ? String(value) : value,
    );
    return new Set(text.split(/[,{}[\]]/));
  };
  const [ours, theirs] = [wordsOf(passed), wordsOf(flagged)];
  return [...ours].filter((word) => !theirs.has(word)).length + [...theirs].filter((word) => !ours.has(word)).length;
}
