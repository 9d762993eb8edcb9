import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compilePack } from "../../src/compile/index.ts";
import { compileProbe } from "../../src/compile/probe.ts";
import { withoutSizeLimit } from "../../src/compile/lift-size.ts";
import { answerOf } from "../../src/testing/built-pack.ts";
import { requestOf, submissionOf } from "../../src/testing/fixture-request.ts";
import { kindsOfPack } from "../../src/output/base.ts";
import { admissionOf } from "../unit/compile/harness.ts";
import { grown, shareOfLimits } from "./growth.ts";
import { shipped } from "./shipped.ts";

/** For each pack. Set GROWTH_RUNS and GROWTH_SEED for a longer search. */
const RUNS = Number(process.env.GROWTH_RUNS ?? 12);
const SEED = Number(process.env.GROWTH_SEED ?? 1);

describe.each(shipped.packs)("$name", (pack) => {
  let compiled;
  const policies = () => (compiled ??= compilePack(pack));
  const kinds = kindsOfPack(pack);
  const fixtures = pack.rules
    .flatMap((rule) => rule.fixtures)
    .filter(({ subresource, siteLists }) => !subresource && !siteLists);
  const submissions = fixtures.map((fixture) => submissionOf(fixture, kinds));

  const valid = submissions.filter((_, index) => fixtures[index].findings.length === 0 && !fixtures[index].despite);
  const requests = fc.constantFrom(...valid).chain((submission) =>
    fc.tuple(grown(submission.object), fc.boolean()).map(([object, isUpdate]) => {
      const old = isUpdate ? { ...object, spec: { ...object.spec, changed: null } } : undefined;
      return requestOf({ ...submission, object, old });
    }),
  );

  test.each(["1.30", "1.34", "1.37"])(
    "no valid object that a search finds overruns a limit on %s",
    { timeout: 3_600_000 },
    (kubernetes) => {
      // One fault, or one rare feature, takes an object past the screen.
      const unscreened = policies().policies.flatMap((policy) => {
        const { matchConditions: [match] = [], ...spec } = policy.resource.spec;
        const name = `${policy.name}-unscreened`;
        const resource = { ...policy.resource, metadata: { ...policy.resource.metadata, name }, spec };
        return match?.name === "may-have-faults" ? [{ ...policy, name, resource }] : [];
      });
      const admission = admissionOf({ policies: [...policies().policies, ...unscreened] }, { kubernetes });
      const lifted = policies().policies.map((policy) => ({ ...policy, resource: withoutSizeLimit(policy.resource) }));
      const unlimited = admissionOf({ policies: lifted }, { unlimited: true });
      let [highest, checkedInFull] = [0, 0];
      for (const request of fc.sample(requests, { seed: SEED, numRuns: RUNS })) {
        const { spending, errors, findings } = answerOf(admission.admit(request));
        if (!findings.some(({ rule }) => rule === "size-limit")) checkedInFull++;
        const share = errors.length > 0 ? 1 : shareOfLimits(spending);
        // Hundreds of findings do cost more, and so may the essential rules past the stated size.
        const isFaulty = () => answerOf(unlimited.admit({ ...request, oldObject: undefined })).findings.length > 0;
        if (share <= highest || isFaulty()) continue;
        highest = share;
        const dearest = spending.map((each) => each.dearest).sort((a, b) => b.cost - a.cost)[0];
        expect(
          share,
          JSON.stringify([dearest, request.oldObject !== undefined, request.object]).slice(0, 1500),
        ).toBeLessThan(1);
      }
      if (process.env.GROWTH_RUNS) console.log(`${pack.name}: at most ${(100 * highest).toFixed(0)}% of a limit`);
      expect(highest).toBeGreaterThan(0.005);
      expect(checkedInFull).toBeGreaterThan(RUNS / 2);
    },
  );

  // The probe evaluates one rule as it was written: no screen, fused loop, added guard or variable shared with another rule.
  test("the optimised policies find what each rule finds on its own, in the fixtures of other rules too", () => {
    const rules = pack.rules.filter((rule) => rule.type === "expression");
    const admission = admissionOf(policies());
    const probes = rules.map((rule) => ({ rule, probe: compileProbe(pack, rule) }));
    let found = 0;
    for (const submission of fc.sample(fc.constantFrom(...submissions.filter(({ old }) => !old)), {
      seed: SEED,
      numRuns: 3 * RUNS,
    })) {
      const { findings, matched, spending } = answerOf(admission.admit(requestOf(submission)));
      const isShapeFault = findings.some(({ rule }) => !rules.some(({ id }) => id === rule));
      const isExempt = JSON.stringify(submission.object.metadata).includes("ownerReferences");
      if (isShapeFault || isExempt || !matched || spending.length === 0) continue;
      const namespaceObject = { metadata: { labels: submission.namespaceLabels ?? {} } };
      const alone = probes
        .filter(({ rule }) => rule.kinds.some(({ kind }) => kind === submission.kind.kind))
        .flatMap(({ rule, probe }) =>
          probe.run({ object: submission.object, namespaceObject })!.map((line) => `${line} [${rule.id}]`),
        );
      expect(findings.map(({ path, message, rule }) => `${path}: ${message} [${rule}]`).sort()).toEqual(alone.sort());
      found += alone.length;
    }
    expect(found).toBeGreaterThan(5);
  });
});
