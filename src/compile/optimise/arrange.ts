import { groupBy } from "../../group-by.ts";
import { KIND } from "../../builder/context.ts";
import { FALSE, NULL, TRUE, and, is, loop } from "../../terms/build.ts";
import { all, each, when, type Plan } from "../../terms/plan.ts";
import { isSubset, replacer, subterms } from "../../terms/rewrite.ts";
import type { JsonType, Term, TermOf } from "../../terms/term.ts";

/** A report or a loop, with all the conditions that it stands under. */
interface Strand {
  readonly conditions: readonly Term[];
  readonly plan: Plan & { step: "report" | "each" };
}

/**
 * A plan with the same findings that costs less: loops over one list become one loop, a condition that several checks
 * share is tested once, and checks that have nothing to say without some field are skipped together if it is absent.
 */
export function optimise(plan: Plan, named: ReadonlySet<Term> = new Set()): Plan {
  return arrange(strandsOf(plan, []), { holding: new Set(), named });
}

interface AtHand {
  /** The conditions that have been tested. */
  readonly holding: ReadonlySet<Term>;
  /** The values that are worked out anyway, so no test is added to spare them. */
  readonly named: ReadonlySet<Term>;
}

const given = ({ holding, named }: AtHand, conditions: readonly Term[]): AtHand => ({
  holding: new Set([...holding, ...conditions]),
  named,
});

function strandsOf(plan: Plan, conditions: readonly Term[]): Strand[] {
  if (plan.step === "all") return plan.plans.flatMap((inner) => strandsOf(inner, conditions));
  if (plan.step !== "when")
    return [
      { conditions: [...new Set([...conditions.filter(isSizeTest), ...sizeTestsIn(plan), ...conditions])], plan },
    ];
  return strandsOf(plan.plan, [...new Set([...conditions, ...conjunctsOf(plan.condition)])]);
}

function arrange(strands: readonly Strand[], atHand: AtHand): Plan {
  const guarded = fuseLoops(strands).map((strand) => ({
    ...strand,
    conditions: [...new Set([...guardsOf(strand, atHand.named), ...strand.conditions])],
  }));
  return group(
    guarded.map((strand) => without(strand, atHand.holding)),
    atHand,
  );
}

const without = ({ conditions, plan }: Strand, holding: ReadonlySet<Term>): Strand => ({
  plan,
  conditions: conditions.filter((condition) => !holding.has(condition)),
});

/** Conditions that all the loops share stay outside; the others move in. */
function fuseLoops(strands: readonly Strand[]): Strand[] {
  const keyOf = (strand: Strand): Term | Strand => (strand.plan.step === "each" ? strand.plan.variable : strand);
  return [...groupBy(strands, keyOf).values()].map(([first, ...others]) => {
    if (first.plan.step !== "each" || others.length === 0) return first;
    const isShared = (condition: Term): boolean => others.every(({ conditions }) => conditions.includes(condition));
    const common = new Set(first.conditions.filter((condition) => !condition.needsGuard && isShared(condition)));
    const bodies = [first, ...others].map((strand) =>
      when(and(...without(strand, common).conditions), strand.plan.step === "each" ? strand.plan.plan : strand.plan),
    );
    return { conditions: [...common], plan: { ...first.plan, plan: all(bodies) } };
  });
}

function group(strands: readonly Strand[], atHand: AtHand): Plan {
  const plans: Plan[] = [];
  let rest = strands;
  for (let shared = mostShared(rest); shared !== undefined; shared = mostShared(rest)) {
    const condition = shared;
    const within = given(atHand, [condition]);
    const members = rest.filter(({ conditions }) => conditions.includes(condition));
    plans.push(
      under(
        [condition],
        group(
          members.map((strand) => without(strand, within.holding)),
          within,
        ),
      ),
    );
    rest = rest.filter((strand) => !members.includes(strand));
  }
  return all([...rest.map((strand) => finish(strand, atHand)), ...plans]);
}

function finish({ conditions, plan }: Strand, atHand: AtHand): Plan {
  const inner =
    plan.step === "each"
      ? each(plan.source, plan.variable, arrange(strandsOf(plan.plan, []), given(atHand, conditions)))
      : plan;
  return under(conditions, inner);
}

/** As `when`, where the test of a field covers its parents. */
function under(outer: readonly Term[], plan: Plan): Plan {
  const conditions = plan.step === "when" ? [...outer, ...conjunctsOf(plan.condition)] : outer;
  const isImplied = (guard: Term): boolean =>
    guard.op === "is" &&
    guard.location.op === "field" &&
    (guard.type === "map" || guard.type === "any") &&
    conditions.some((other) => other.op === "is" && isBelow(other.location, guard.location));
  return when(and(...conditions.filter((condition) => !isImplied(condition))), plan.step === "when" ? plan.plan : plan);
}

/** The tests of a list's size that every report of the plan stands under. They are cheap, and can spare whole loops. */
function sizeTestsIn(plan: Plan): Term[] {
  switch (plan.step) {
    case "report":
      return [];
    case "when":
      return [...conjunctsOf(plan.condition).filter(isSizeTest), ...sizeTestsIn(plan.plan)];
    case "each":
      return sizeTestsIn(plan.plan).filter(({ free }) => !free.has(plan.variable));
    case "all": {
      const [first = [], ...others] = plan.plans.map(sizeTestsIn);
      return first.filter((test) => others.every((tests) => tests.includes(test)));
    }
  }
}

const isSizeTest = (test: Term): boolean =>
  test.op === "call" &&
  test.name === ">" &&
  test.first.op === "call" &&
  test.first.name === "size" &&
  test.first.first.op === "read" &&
  !test.needsGuard;

const conjunctsOf = (condition: Term): readonly Term[] => (condition.op === "and" ? condition.args : [condition]);

const isBelow = (location: Term, parent: Term): boolean =>
  location.op === "field" && (location.parent === parent || isBelow(location.parent, parent));

export const isAboutKind = (condition: Term): boolean =>
  condition.op === "call"
    ? condition.args[0] === KIND
    : ["not", "or", "and"].includes(condition.op) && condition.args.every(isAboutKind);

/** What all share goes first, and then tests of the kind and of presence: they are cheap, often false, and spare the guards of the reads below them. */
function mostShared(strands: readonly Strand[]): Term | undefined {
  const counts = groupBy(
    strands.flatMap(({ conditions }) => conditions),
    (condition) => condition,
  );
  const shared = [...counts].filter(([condition, uses]) => uses.length > 1 && !condition.needsGuard);
  const score = ([condition, uses]: (typeof shared)[number]): number =>
    uses.length +
    strands.length *
      ((uses.length === strands.length ? 3 : 0) + (isAboutKind(condition) ? 2 : condition.op === "is" ? 1 : 0));
  return shared.sort((a, b) => score(b) - score(a))[0]?.[0];
}

/** For each field without which the strand reports nothing, the test that it is there. */
function guardsOf({ conditions, plan }: Strand, named: ReadonlySet<Term>): Term[] {
  const hasItems = plan.step === "each" ? loop("exists", plan.source, plan.variable, TRUE, TRUE) : TRUE;
  const mayReport = and(...conditions, hasItems);
  const guards: TermOf<"is">[] = [];
  for (const [location, type] of locationsIn(mayReport, named)) {
    if (location.needsGuard || !isSubset(location.free, mayReport.free)) continue;
    const guard = is(location, type);
    if (guard.op === "is" && replacer(new Map([[location, NULL]]))(mayReport) === FALSE) guards.push(guard);
  }
  return guards.sort((a, b) => a.location.id - b.location.id);
}

/** Each location that is looked at, with the one type that it is taken as, or else "any". */
function locationsIn(subject: Term, named: ReadonlySet<Term>): Map<Term, JsonType | "any"> {
  const types = new Map<Term, JsonType | "any">();
  const unnamed = new Set([subject].filter((whole) => !named.has(whole)));
  for (const inner of unnamed) {
    for (const part of inner.args) if (!named.has(part)) unnamed.add(part);
    if (inner.op !== "is" && inner.op !== "read" && inner.op !== "field") continue;
    const [location, type] = inner.op === "field" ? [inner.parent, "map" as const] : [inner.location, inner.type];
    if (!["root", "constant", "read", "typed"].includes(location.op))
      types.set(location, (types.get(location) ?? type) === type ? type : "any");
  }
  // Unlike a field, a computed value can also be used without being read.
  for (const inner of subterms(subject)) {
    const isLook = inner.op === "is" || inner.op === "read" || inner.op === "field";
    inner.args.forEach((part, index) => (isLook && index === 0) || types.delete(part));
  }
  return types;
}
