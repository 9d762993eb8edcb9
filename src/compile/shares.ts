import { InputError } from "../errors.ts";
import type { Rule } from "../builder/rule.ts";
import { kindKey } from "../builder/target.ts";
import type { Kind } from "../schema/shape.ts";
import { termsOf } from "../terms/plan.ts";
import { subterms } from "../terms/rewrite.ts";
import type { Assembled } from "./assemble.ts";
import { MOST_BYTES, appliedBytes, fitsServer } from "./bytes.ts";
import type { PlannedRule } from "./groups.ts";

// How the rules of a pack that is too large for one policy are shared out.

/** Rules that stay in one policy. */
type Unit = readonly Rule[];

/** With so many policies, the shares are weighed again by how large they turned out, before one more is tried. */
const TRIES = 3;

/** Working out what cannot fit takes seconds, so it is ruled out by weight. The shipped packs take 25 to 33 bytes for each unit. */
export const leastBytesOf = (weights: readonly number[]): number =>
  22 * weights.reduce((sum, weight) => sum + weight, 0);

/** The fewest policies, of about equal size, that hold the units in their order. */
export function shareOut(
  name: string,
  units: readonly Unit[],
  weightOf: (unit: Unit) => number,
  build: (rules: readonly Rule[], name: string) => Assembled,
): Assembled[] {
  const weights = new Map(units.map((unit) => [unit, weightOf(unit)]));
  const weight = (unit: Unit): number => weights.get(unit) ?? 0;
  const fewest = Math.ceil(leastBytesOf([...weights.values()]) / MOST_BYTES);
  for (let count = fewest, tries = 1; ; tries++) {
    const runs = count >= units.length ? units.map((unit) => [unit]) : shares(units, weight, count);
    const parts = runs.map((run, index) => {
      const part = build(run.flat(), runs.length === 1 ? name : `${name}-${index + 1}`);
      if (fitsServer(part.policy.resource)) return { run, part, fits: true };
      return run.length === 1 ? refuseUnit(run.flat()) : { run, part, fits: false };
    });
    if (parts.every(({ fits }) => fits)) return parts.map(({ part }) => part);
    let bytes = 0;
    for (const { run, part } of parts) {
      const [own, total] = [appliedBytes(part.policy.resource), run.reduce((sum, unit) => sum + weight(unit), 0)];
      for (const unit of run) weights.set(unit, (weight(unit) / total) * own);
      bytes += own;
    }
    const least = Math.ceil(bytes / MOST_BYTES);
    if (least > count || tries === TRIES || count === 1) [count, tries] = [Math.max(least, count + 1), 0];
  }
}

function refuseUnit([rule]: Unit): never {
  throw new InputError(
    rule?.site.toString() ?? "",
    `rule ${rule?.id} alone is too large for a policy`,
    "Split it into several rules, or check less of the shape.",
  );
}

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
function shares<Item>(items: readonly Item[], weightOf: (item: Item) => number, count: number): Item[][] {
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
