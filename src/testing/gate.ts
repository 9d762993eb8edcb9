import { objectOf } from "../admission/metadata.ts";
import { InputError } from "../errors.ts";
import type { Fixture } from "../builder/fixture.ts";
import type { Pack } from "../builder/pack.ts";
import type { Rule } from "../builder/rule.ts";
import { Site } from "../builder/site.ts";
import { suggestionFor } from "../schema/suggest.ts";
import type { Answer, BuiltPack } from "./built-pack.ts";
import { differenceOf } from "./expectation.ts";
import { withParamsPlaced } from "./fixture-params.ts";
import { FIXTURE, type Submission, submissionOf } from "./fixture-request.ts";

const FIXTURE_KEYS = Object.keys({
  name: true,
  object: true,
  findings: true,
  site: true,
  old: true,
  operation: true,
  subresource: true,
  requestName: true,
  namespace: true,
  namespaceLabels: true,
  user: true,
  permissions: true,
  params: true,
  siteLists: true,
  despite: true,
} satisfies Record<keyof Fixture, true>);

export interface Case {
  /** Absent for a fixture of the whole pack. */
  readonly rule?: Rule;
  readonly fixture: Fixture;
}

export interface CaseResult extends Case {
  /** Empty if the fixture holds. */
  readonly difference: readonly string[];
  /** Both are absent if the fixture could not be sent. */
  readonly submission?: Submission;
  readonly answer?: Answer;
}

export interface GateResult {
  readonly built: BuiltPack;
  readonly rules: readonly Rule[];
  readonly cases: readonly CaseResult[];
  /** Rules that lack a kind of fixture. */
  readonly errors: readonly InputError[];
}

/** Runs the fixtures of the rules that are on; by default of all of them, and those of the pack itself. */
export function runGate(built: BuiltPack, only?: readonly string[]): GateResult {
  const rules = built.emitted.rules.filter(({ id }) => only?.includes(id) ?? true);
  const cases = casesOf(rules, only ? undefined : built.pack).map((each) => runCase(built, each));
  return { built, rules, cases, errors: rules.flatMap((rule) => lackingFixtures(rule) ?? []) };
}

export function casesOf(rules: readonly Rule[], pack?: Pack): Case[] {
  const checked = (owner: Rule | Pack): readonly Fixture[] => {
    const { fixtures = [] } = owner;
    if (fixtures.every((item) => (item as Fixture | undefined)?.site instanceof Site)) return fixtures;
    const remedy = "Make each with flags() or passes(), and spread lists of them with `...`.";
    throw new InputError(owner.site.toString(), "its fixtures are no list of fixtures", remedy);
  };
  return [
    ...rules.flatMap((rule) => checked(rule).map((fixture) => ({ rule, fixture }))),
    ...(pack ? checked(pack) : []).map((fixture) => ({ fixture })),
  ];
}

export function runCase(built: BuiltPack, { rule, fixture }: Case): CaseResult {
  let submission;
  try {
    checkFixture({ rule, fixture }, built);
    submission = withParamsPlaced(submissionOf(fixture, built.kinds), built.pack);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { place, problem, remedy } = error;
    return {
      rule,
      fixture,
      difference: [place === FIXTURE ? problem : `${place}: ${problem}`, ...(remedy ? [remedy] : [])],
    };
  }
  const answer = built.admit(submission);
  return { rule, fixture, submission, answer, difference: differenceOf(fixture, rule?.id, answer, built.pack) };
}

function checkFixture({ rule, fixture }: Case, { pack, emitted }: BuiltPack): void {
  const mustBeAmong = (what: string, names: readonly string[], known: readonly string[]): void => {
    const stray = names.find((name) => !known.includes(name));
    if (stray !== undefined)
      throw new InputError(FIXTURE, `there is no ${what} "${stray}"`, suggestionFor(stray, known));
  };
  const lists = pack.siteLists.map(({ name }) => name);
  mustBeAmong("fixture option", Object.keys(fixture), FIXTURE_KEYS);
  mustBeAmong(`site list in pack ${pack.name} named`, Object.keys(fixture.siteLists ?? {}), lists);
  const readers = emitted.policies.filter(({ resource }) => objectOf(resource.spec).paramKind !== undefined);
  if (fixture.params === undefined && readers.some(({ rules }) => rules.some(({ id }) => id === rule?.id))) {
    throw new InputError(FIXTURE, "without a param, the rule does not run", "Give the fixture { params }.");
  }
  if (rule === undefined && fixture.findings.length > 0) {
    throw new InputError(FIXTURE, "a pack's own fixtures must pass", "Move this one to the rule that flags it.");
  }
}

export function lackingFixtures(rule: Rule): InputError | undefined {
  const passing = rule.fixtures.filter(({ findings }) => findings.length === 0);
  const lacking = [
    ...(passing.length < rule.fixtures.length ? [] : [["flags", "flags(name, object, finding)"]]),
    ...(passing.some((fixture) => isAbout(rule, fixture)) ? [] : [["passes", "passes(name, object)"]]),
  ];
  if (lacking.length === 0) return undefined;
  return new InputError(
    rule.site.toString(),
    `rule ${rule.id} has no fixture that it ${lacking.map(([verb]) => verb).join(", and none that it ")}`,
    `Add ${lacking.map(([, call]) => call).join(" and ")} to its fixtures, with an object of a kind that it is about.`,
  );
}

/** A fixture of a kind that the rule never sees shows nothing about the rule. */
function isAbout(rule: Rule, fixture: Fixture): boolean {
  try {
    submissionOf(fixture, rule.kinds);
    return true;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}
