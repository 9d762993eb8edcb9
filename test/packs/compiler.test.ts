import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BINDING_BUDGET, MATCH_CONDITIONS_BUDGET } from "../../src/admission/index.ts";
import { COST_LIMIT } from "../../src/cel/index.ts";
import { compilePack } from "../../src/compile/index.ts";
import { compileProbe } from "../../src/compile/probe.ts";
import { liftSizeGuards } from "../../src/compile/size-guard.ts";
import { answerOf } from "../../src/testing/built-pack.ts";
import { requestOf, submissionOf } from "../../src/testing/fixture-request.ts";
import { kindsOfPack } from "../../src/output/base.ts";
import { admissionOf } from "../unit/compile/harness.ts";
import { grown } from "./growth.ts";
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

  test("the size warning comes exactly when a rule is skipped", { timeout: 3_600_000 }, () => {
    const [notices, others] = [true, false].map((wanted) =>
      policies().policies.filter(({ role }) => (role === "notice") === wanted),
    );
    const admission = admissionOf({ policies: notices });
    const outcomes = new Set();
    for (const request of fc.sample(requests, { seed: SEED, numRuns: 2 * RUNS })) {
      const { object, oldObject } = request;
      const { verdict, spending } = admission.admit(request);
      const isJudged = spending.length > 0 && !JSON.stringify(object.metadata).includes("ownerReferences");
      if (!isJudged) continue;
      const isSkipped = others.some(
        ({ name, kinds, reach }) =>
          !name.endsWith("-scale") &&
          kinds.some(({ kind }) => kind === object.kind) &&
          !reach.checksAll(object, oldObject),
      );
      expect(verdict, JSON.stringify(object).slice(0, 2000)).toBe(isSkipped ? "warn" : "allow");
      outcomes.add(verdict);
    }
    expect(outcomes.size).toBe(2);
  });

  test("the costliest valid object that a search finds stays below 80% of every limit", { timeout: 3_600_000 }, () => {
    const admission = admissionOf(policies());
    const lifted = policies().policies.map((policy) => ({ ...policy, resource: liftSizeGuards(policy.resource) }));
    const unlimited = admissionOf({ policies: lifted }, { unlimited: true });
    let highest = 0;
    for (const request of fc.sample(requests, { seed: SEED, numRuns: RUNS })) {
      const { spending, errors } = answerOf(admission.admit(request));
      const shares = spending.flatMap(({ matchConditions, total, dearest }) => [
        matchConditions / MATCH_CONDITIONS_BUDGET,
        total / BINDING_BUDGET,
        dearest.cost / COST_LIMIT,
      ]);
      const share = errors.length > 0 ? 1 : Math.max(0, ...shares);
      // Thousands of findings do cost more, as each has its message.
      if (share <= highest || unlimited.admit({ ...request, oldObject: undefined }).verdict !== "allow") continue;
      highest = share;
      expect(share, JSON.stringify([errors, spending, request.object]).slice(0, 3000)).toBeLessThan(0.8);
    }
    if (process.env.GROWTH_RUNS) console.log(`${pack.name}: at most ${(100 * highest).toFixed(0)}% of a limit`);
    expect(highest).toBeGreaterThan(0.005);
  });

  // The probe evaluates one rule as it was written: no match condition, fused loop, added guard or variable shared with another rule.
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
      const alone = probes
        .filter(({ rule }) => rule.kinds.some(({ kind }) => kind === submission.kind.kind))
        .flatMap(({ rule, probe }) => probe.run({ object: submission.object })!.map((line) => `${line} [${rule.id}]`));
      expect(findings.map(({ path, message, rule }) => `${path}: ${message} [${rule}]`).sort()).toEqual(alone.sort());
      found += alone.length;
    }
    expect(found).toBeGreaterThan(5);
  });
});
