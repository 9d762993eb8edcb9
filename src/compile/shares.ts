import type { Rule } from "../rules/rule.ts";
import { kindKey } from "../rules/target.ts";
import type { Kind } from "../schema/shape.ts";
import { termsOf } from "../terms/plan.ts";
import { subterms } from "../terms/rewrite.ts";
import type { PlannedRule } from "./groups.ts";

// How the rules of a pack that is too large for one policy are shared out.

/** Rules for kinds that no rule links stay apart, so that fewer policies judge each kind. */
export function byKinds(rules: readonly Rule[]): Rule[] {
  const firstAlike = ({ kinds }: Rule): number =>
    rules.findIndex((other) => other.kinds.map(kindKey).includes(kindKey(kinds[0] as Kind)));
  return [...rules].sort((a, b) => firstAlike(a) - firstAlike(b));
}

/** Roughly in proportion to what a rule adds to a policy that already has the lists of the whole object. */
export function weightOfRule({ findings }: PlannedRule): number {
  return (
    [...subterms(...termsOf(findings).filter(({ free }) => [...free].some(({ op }) => op === "variable")))].length + 10
  );
}

/** The items in order, cut into `count` runs of about equal weight. */
export function shares<Item>(items: readonly Item[], weightOf: (item: Item) => number, count: number): Item[][] {
  const weights = items.map(weightOf);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const runs = Array.from({ length: count }, (): Item[] => []);
  let before = 0;
  items.forEach((item, index) => {
    const weight = weights[index] ?? 0;
    const run =
      index === 0 ? 0 : index === items.length - 1 ? count - 1 : Math.floor(((before + weight / 2) / total) * count);
    runs[run]?.push(item);
    before += weight;
  });
  return runs.filter((run) => run.length > 0);
}
