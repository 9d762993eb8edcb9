import { definedKind } from "../admission/kinds.ts";
import { objectOf } from "../admission/metadata.ts";
import { distinctKinds, kindKey } from "../builder/target.ts";
import { NEWEST_KUBERNETES } from "../cel/index.ts";
import { InputError } from "../errors.ts";
import { groupBy } from "../group-by.ts";
import { notesOnIdle, type PolicySet } from "../input/policy-set.ts";
import { listed } from "../listed.ts";
import { crdOf } from "../schema/crd-of.ts";
import { DEFAULT_KUBERNETES, newestServer } from "./api-server-binaries.ts";
import { type PolicyCondition, PolicyCoverage } from "./policy-coverage.ts";
import { type PolicyTest, readPolicyTests } from "./policy-test-files.ts";
import { differenceOfAnswer } from "./policy-test-verdict.ts";
import type { Comparison } from "./replay-player.ts";
import { faultsOf, Simulator } from "./simulator.ts";

export interface PolicyTestOptions {
  readonly kubernetes?: string;
  readonly coverage?: boolean;
  readonly cluster?: boolean;
  readonly onProgress?: (text: string) => void;
}

export type TestOutcome = PolicyTest & Comparison;

export interface PolicyTestRun {
  readonly outcomes: readonly TestOutcome[];
  readonly errors: readonly InputError[];
  readonly notes: readonly string[];
  readonly conditions?: readonly PolicyCondition[];
  readonly replay?: { readonly kubernetes: string; readonly outcomes: readonly TestOutcome[] };
}

/** Runs the tests in some files and folders. One that cannot be read stops no other. */
export async function runPolicyTests(
  policies: PolicySet,
  paths: readonly string[],
  options: PolicyTestOptions = {},
): Promise<PolicyTestRun> {
  const kubernetes =
    options.kubernetes ??
    (options.cluster ? await newestServer(DEFAULT_KUBERNETES, NEWEST_KUBERNETES) : NEWEST_KUBERNETES);
  const faults = faultsOf(policies, kubernetes);
  if (faults.length > 0) return { outcomes: [], errors: faults, notes: [] };
  const coverage = options.coverage ? new PolicyCoverage(policies, kubernetes) : undefined;
  const simulator = new Simulator(policies, { kubernetes, observe: coverage?.observe });
  const read = await readPolicyTests(paths, simulator);
  const tests = read.filter((each): each is PolicyTest => !(each instanceof InputError));
  const outcomes = tests.map((test) => {
    const run = (): string[] => differenceOfAnswer(test.expectation, simulator.admit(test.submission, test.policy));
    return { ...test, difference: coverage ? coverage.record(test.name, run) : run() };
  });
  // A fault among the defaults is met by each test.
  const errors = new Map(read.filter((each) => each instanceof InputError).map((error) => [error.message, error]));
  const notes = [...notesOnIdle(policies), ...notesOnUnbound(simulator, tests)];
  const run = { outcomes, errors: [...errors.values()], notes, conditions: coverage?.conditions };
  if (!options.cluster || tests.length === 0) return run;
  options.onProgress?.(`Replaying on Kubernetes ${kubernetes}`);
  return { ...run, replay: { kubernetes, outcomes: await replay(tests, simulator, kubernetes) } };
}

function notesOnUnbound(simulator: Simulator, tests: readonly PolicyTest[]): string[] {
  const unbound = simulator.policyNames.filter((name) => !simulator.isBound(name));
  return [...groupBy(unbound, (name) => tests.some(({ policy }) => policy === name))].map(
    ([isNamed, names]) =>
      `no binding is given for ${listed(names)}; ` +
      (isNamed ? "the tests bring their own, but a cluster needs one" : "to test one, name it in a test's `policy`"),
  );
}

async function replay(tests: readonly PolicyTest[], simulator: Simulator, kubernetes: string): Promise<TestOutcome[]> {
  const { Player } = await import("./replay-player.ts");
  return Player.with(kubernetes, async (player) => {
    const { paramKinds } = simulator;
    const kinds = distinctKinds([...paramKinds, ...tests.map(({ submission }) => submission.kind)]);
    const given = new Map(simulator.crds.map((crd) => [definedKind(crd), crd]));
    const crds = (await player.lacking(kinds)).map((kind) => {
      const crd = given.get(kindKey(kind));
      // A conversion webhook would make the server call another host.
      return crd ? { ...crd, spec: { ...objectOf(crd.spec), conversion: undefined } } : crdOf(kind, { schema: false });
    });
    await player.install(crds, paramKinds);
    const outcomes = [];
    for (const [index, [only, cases]] of [...groupBy(tests, ({ policy }) => policy)].entries()) {
      const [resources, local] = [simulator.resourcesOf(only), simulator.admissionOf(only)];
      outcomes.push(...(await player.play({ name: `tests-${index}`, resources, cases, local })));
    }
    return outcomes;
  });
}
