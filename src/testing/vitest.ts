import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { type AdmissionResult, isPolicy } from "../admission/index.ts";
import { nameOf, objectOf } from "../admission/metadata.ts";
import { RULES_ANNOTATION } from "../compile/finding.ts";
import { InputError } from "../errors.ts";
import { loadPolicies } from "../input/policy-set.ts";
import type { JsonObject } from "../json.ts";
import { suggestionFor } from "../schema/suggest.ts";
import { siteListsOf } from "../output/options.ts";
import type { FixtureObject, FixtureRequest } from "../builder/fixture.ts";
import type { Pack, PackFactory } from "../builder/pack.ts";
import { answerOf, BuiltPack, type BuildSettings, compileOptionsFor, DEFAULT_SETTINGS } from "./built-pack.ts";
import { linesOfSurvivors, linesOfUncovered } from "./coverage-text.ts";
import { coverageOf, mutantsOf } from "./coverage.ts";
import { withParamsPlaced } from "./fixture-params.ts";
import { readFixtureObject, submissionOf } from "./fixture-request.ts";
import { type Case, casesOf, lackingFixtures, runCase, runGate } from "./gate.ts";
import { type Judgement, matchers, type VapsmithMatchers } from "./matchers.ts";
import { faultsOf, Simulator } from "./simulator.ts";

export type { Judgement };

declare module "vitest" {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type, @typescript-eslint/no-explicit-any -- as vitest declares it
  interface Matchers<T = any> extends VapsmithMatchers<T> {}
}

expect.extend(matchers);

/** The settings of a config that bear on verdicts. A whole config will do. */
export interface PackOptions {
  readonly kubernetes?: { readonly oldest?: string; readonly newest?: string };
  readonly rules?: BuildSettings["severities"];
}

export interface TestPackOptions extends PackOptions {
  /** Add a test that the fixtures drive every condition both ways. */
  readonly coverage?: boolean;
  /** Add a test that the fixtures kill at least this share of the mutants, from 0 to 1. */
  readonly mutantsKilled?: number;
}

function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => (made ??= { value: make() }).value;
}

function prepare(given: Pack | PackFactory, { kubernetes, rules = {} }: PackOptions): [Pack, BuildSettings] {
  const settings = { ...DEFAULT_SETTINGS, kubernetes: { ...DEFAULT_SETTINGS.kubernetes, ...kubernetes } };
  return [typeof given === "function" ? given() : given, { ...settings, severities: rules }];
}

/** An error whose stack leads to the fixture, so that vitest shows its lines. */
function failureAt({ fixture }: Case, difference: readonly string[]): Error {
  const error = new Error(`the fixture at ${fixture.site.toString()} does not hold\n${difference.join("\n")}`);
  const frames = fixture.site.positions().map(({ file, line }) => `\n    at ${file}:${line}:1`);
  error.stack = `Error: ${error.message}${frames.join("")}`;
  return error;
}

/**
 * Declares a test for each fixture of a pack, grouped by rule. They run on the emitted YAML, as in `vapsmith test`.
 *
 * @example
 * testPack(backups);
 * testPack(backups, { coverage: true, mutantsKilled: 0.9 });
 */
export function testPack(given: Pack | PackFactory, options: TestPackOptions = {}): void {
  const [pack, settings] = prepare(given, options);
  const { severities } = compileOptionsFor(pack, settings);
  const built = once(() => new BuiltPack(pack, settings));
  const declare = (each: Case): void => {
    test(each.fixture.name, () => {
      const { difference } = runCase(built(), each);
      if (difference.length > 0) throw failureAt(each, difference);
    });
  };
  describe(pack.name, () => {
    for (const rule of pack.rules.filter(({ id }) => severities?.[id] !== "off")) {
      describe(rule.id, () => {
        casesOf([rule]).forEach(declare);
        test("has a fixture that it flags and one that it passes", () => {
          const error = lackingFixtures(rule);
          if (error) throw error;
        });
      });
    }
    casesOf([], pack).forEach(declare);

    const { coverage = false, mutantsKilled } = options;
    const conditions = once(() => coverageOf(runGate(built())));
    if (coverage) {
      test("the fixtures drive every condition both ways", () => {
        const lines = linesOfUncovered(conditions());
        if (lines.length > 0) throw new Error(["some conditions are not covered", ...lines].join("\n"));
      });
    }
    if (mutantsKilled !== undefined) {
      test(`the fixtures kill at least ${Math.round(100 * mutantsKilled)}% of the mutants`, () => {
        const mutants = mutantsOf(conditions());
        const killed = mutants.filter(({ isKilled }) => isKilled).length;
        if (mutants.length === 0 || killed / mutants.length >= mutantsKilled) return;
        throw new Error([`they kill ${killed} of ${mutants.length}`, ...linesOfSurvivors(mutants)].join("\n"));
      });
    }
  });
}

/**
 * Compiles a pack, and gives a function that puts objects to it. Its results are for the matchers `toBeAdmitted`,
 * `toBeDeniedBy` and `toBeWarnedBy`. Unlike a fixture, a request meets the site lists that the pack was given.
 *
 * @example
 * const admit = admissionOf(backups);
 * expect(admit(backup)).toBeAdmitted();
 * expect(admit(shrunk, { old: backup })).toBeDeniedBy("retention-grows", "cannot go from 30");
 */
export function admissionOf(
  given: Pack | PackFactory,
  options: PackOptions = {},
): (object: FixtureObject, request?: FixtureRequest) => Judgement {
  const [pack, settings] = prepare(given, options);
  const built = once(() => new BuiltPack(pack, settings));
  return (object, request = {}) => {
    const siteLists = { ...siteListsOf(pack), ...request.siteLists };
    const submission = submissionOf({ ...request, requestName: request.name, object, siteLists }, built().kinds);
    const { verdict, findings, errors } = built().admit(withParamsPlaced(submission, pack));
    return { verdict, findings, errors, rules: pack.rules.map(({ id }) => id) };
  };
}

export interface PoliciesOptions {
  /** A minor version such as "1.30". By default the newest that is known. */
  readonly kubernetes?: string;
  /** Ask this policy alone. If it has no binding, it gets one that denies. */
  readonly policy?: string;
}

export type PoliciesJudgement = Judgement & Pick<AdmissionResult, "matched" | "auditAnnotations">;

/**
 * As `admissionOf`, for anyone's policies: files, folders or Kustomize folders, with their bindings, params, Namespaces
 * and CRDs. In the matchers a hand-written policy goes by its name.
 *
 * @example
 * const admit = await loadAdmission("policies");
 * expect(admit(namespace, { operation: "DELETE" })).toBeDeniedBy("protect-namespaces", "is protected");
 */
export async function loadAdmission(
  paths: string | URL | readonly (string | URL)[],
  { kubernetes, policy }: PoliciesOptions = {},
): Promise<(object: FixtureObject, request?: Omit<FixtureRequest, "siteLists">) => PoliciesJudgement> {
  const policies = await loadPolicies([paths].flat().map((path) => (path instanceof URL ? fileURLToPath(path) : path)));
  const [fault] = faultsOf(policies, kubernetes);
  if (fault) throw fault;
  const simulator = new Simulator(policies, { kubernetes });
  const { policyNames } = simulator;
  if (policy !== undefined && !policyNames.includes(policy)) {
    throw new InputError("policy", `there is no policy "${policy}"`, suggestionFor(policy, policyNames));
  }
  const asked = simulator.resourcesOf(policy).filter(isPolicy);
  const rules = asked.filter((each) => policy !== undefined || simulator.isBound(nameOf(each))).flatMap(rulesOf);
  if (rules.length === 0) {
    throw new InputError(String(policies.paths), "no policy has a binding", "Add some, or name one with `policy`.");
  }
  return (given, request = {}) => {
    const object = readFixtureObject(given);
    const submission = submissionOf({ ...request, requestName: request.name, object }, [simulator.kindOf(object)]);
    const answer = answerOf(simulator.admit(simulator.completed(submission), policy));
    const { verdict, findings, errors, matched, auditAnnotations } = answer;
    return { verdict, findings, errors, matched, auditAnnotations, rules };
  };
}

function rulesOf(policy: JsonObject): string[] {
  const listed = objectOf(objectOf(policy.metadata).annotations)[RULES_ANNOTATION];
  return typeof listed === "string" ? listed.split(/[\s,]+/) : [nameOf(policy)];
}
