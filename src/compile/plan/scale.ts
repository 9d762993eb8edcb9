import { IS_UPDATE } from "../../builder/context.ts";
import type { Kind } from "../../schema/shape.ts";
import { TRUE, ZERO, choose, field, is, read, root } from "../../terms/build.ts";
import { NOTHING, all, each, mapTerms, termsOf, when, type Plan } from "../../terms/plan.ts";
import { approximate, replacer } from "../../terms/rewrite.ts";
import type { Term } from "../../terms/term.ts";

const SIDES = [
  { object: root("object"), replicas: root("replicas") },
  { object: root("oldObject"), replicas: root("oldReplicas") },
];
const OBJECTS = SIDES.map(({ object }) => object);

const at = (object: Term, path: readonly string[]): Term => path.reduce((parent, name) => field(parent, name), object);

/**
 * What a plan can still tell of a write to `/scale`. The object is then a Scale, which has the replicas and nothing else
 * of the spec, so a finding is kept only if it holds whatever the other fields are.
 */
export function planForScale(plan: Plan, { scalePath }: Kind): Plan {
  if (scalePath === undefined) return NOTHING;
  const toReplicas = replacer(
    new Map([
      [IS_UPDATE, TRUE],
      ...SIDES.map(({ object, replicas }): [Term, Term] => [at(object, scalePath), replicas]),
    ]),
  );
  // A Scale leaves out replicas of 0.
  const inScale = (location: Term): Term => choose(is(location, "int"), read(location, "int"), ZERO.int);
  const fromScale = replacer(
    new Map(SIDES.map(({ object, replicas }) => [replicas, inScale(at(object, ["spec", "replicas"]))])),
  );
  return mapTerms(certain(mapTerms(plan, toReplicas), false), fromScale);
}

const isUnknown = ({ free }: Term): boolean => OBJECTS.some((object) => free.has(object));

function certain(plan: Plan, readsReplicas: boolean): Plan {
  switch (plan.step) {
    case "report":
      return readsReplicas && !termsOf(plan).some(isUnknown) ? plan : NOTHING;
    case "all":
      return all(plan.plans.map((inner) => certain(inner, readsReplicas)));
    case "when": {
      const condition = approximate(plan.condition, OBJECTS, false);
      return when(condition, certain(plan.plan, readsReplicas || condition.free.has(root("replicas"))));
    }
    case "each":
      return isUnknown(plan.source) ? NOTHING : each(plan.source, plan.variable, certain(plan.plan, readsReplicas));
  }
}
