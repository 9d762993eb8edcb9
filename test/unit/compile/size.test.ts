import { describe, expect, test } from "vitest";
import { check, msg, shapeRules } from "vapsmith";
import { MOST, MOST_FOR_ESSENTIAL } from "../../../src/compile/emit/size.ts";
import { compilePack } from "../../../src/compile/index.ts";
import { withoutSizeLimit } from "../../../src/compile/lift-size.ts";
import { Widget, admissionOf, linesOf, packOf, ruleOn, widget } from "./harness.ts";

const light = ruleOn(({ spec }) => spec.parts.each(({ weight }) => check(weight.lt(10), msg`is ${weight}`)), {
  id: "light",
  essential: true,
});
const isOn = ruleOn(({ spec }) => check(spec.on, "is off"), { id: "is-on" });

const many = (count: number, item) => Array.from({ length: count }, (_, index) => item(index));
const parts = (count: number, fields = {}) => many(count, (index) => ({ name: `p${index}`, ...fields }));
const rulesIn = (result) => linesOf(result).map((line) => (line.startsWith("(object): has over") ? "notice" : line));
const failurePolicies = ({ policies }) => policies.map(({ resource }) => resource.spec.failurePolicy);

describe("an advisory pack", () => {
  const compiled = compilePack(packOf([light, isOn], { skippable: true }));
  const admission = admissionOf(compiled);
  const faulty = (padding) => widget({ ...padding, parts: [{ name: "last", weight: 10 }] });
  const HEAVY = "spec.parts[last].weight: is 10";

  test.each(
    Object.entries({
      characters: (share) => ({ text: "x".repeat(share * MOST.characters) }),
      values: (share) => ({ spares: many((share * MOST.values) / 100, () => ({ needs: many(100, () => "a") })) }),
      tags: (share) => ({ text: "{{a}}".repeat(share * MOST.tags) }),
      items: (share) => ({ steps: [{ parts: parts(share * MOST.items) }, { parts: parts(100) }] }),
    }),
  )("runs only the essential rules past the stated number of %s, and says so", (_, padding) => {
    expect(rulesIn(admission.admit({ object: faulty(padding(0.99)) }))).toEqual(["spec.on: is off", HEAVY]);
    expect(rulesIn(admission.admit({ object: faulty(padding(1.01)) }))).toEqual(["notice", HEAVY]);
    const update = { object: faulty({}), oldObject: widget({ ...padding(1.01), on: true }) };
    expect(rulesIn(admission.admit(update))).toEqual(["notice", HEAVY]);
  });

  test("counts no commas within strings as values", () => {
    const object = widget({ on: true, text: 'a, "b", '.repeat(MOST.values) });
    expect(admission.admit({ object }).verdict).toBe("allow");
  });

  test("runs no rule on a far larger object", () => {
    const object = faulty({ text: "x".repeat(MOST_FOR_ESSENTIAL.characters) });
    expect(rulesIn(admission.admit({ object }))).toEqual(["notice"]);
  });

  test("runs every rule once its size limit is lifted", () => {
    const policies = compiled.policies.map((policy) => ({ ...policy, resource: withoutSizeLimit(policy.resource) }));
    const object = faulty({ text: "x".repeat(MOST_FOR_ESSENTIAL.characters) });
    const result = admissionOf({ policies }, { unlimited: true }).admit({ object });
    expect(rulesIn(result)).toEqual(["notice", "spec.on: is off", HEAVY]);
  });

  test("admits what fails to evaluate", () => expect(failurePolicies(compiled)).toEqual(["Ignore", "Ignore"]));

  test("lets 900 old faults be mended, and finds a new one among them", () => {
    const heavy = (list) => widget({ parts: list });
    const old = parts(900, { weight: 10 });
    expect(rulesIn(admission.admit({ object: heavy(old.slice(1)), oldObject: heavy(old) }))).toEqual(["notice"]);
    const worse = heavy([...old, { name: "fresh", weight: 11 }]);
    expect(rulesIn(admission.admit({ object: worse, oldObject: heavy(old) }))).toEqual([
      "notice",
      "spec.parts[fresh].weight: is 11",
    ]);
  });

  test("tells an object with thousands of faults the first", () => {
    const { failures } = admission.admit({ object: widget({ parts: parts(2000, { weight: 10 }) }) });
    expect(failures[0].message).toMatch(/^spec.parts\[p0\].weight: is 10 \[light\]; .*; and 1950 more$/);
  });

  test.each(
    Object.entries({
      strings: () => ({ free: [], spares: many(36, () => ({ needs: many(120, () => "a") })) }),
      labels: () => ({
        spares: many(29, () => ({ tags: Object.fromEntries(many(150, (index) => [`k${index}`, "v"])) })),
      }),
      numbers: () => ({ steps: many(15, () => ({ parts: many(145, () => ({ weight: 1 })) })) }),
      "nested maps": () => ({ steps: many(10, () => ({ parts: many(145, () => ({ child: { child: {} } })) })) }),
      "lists of lists": () => ({ rows: many(1, () => many(150, () => ({}))) }),
    }),
  )("walks as many %s as the stated size allows, in an update too", (_, spec) => {
    const walking = admissionOf(compilePack(packOf(shapeRules(Widget), { skippable: true })));
    const result = walking.admit({ object: widget({ ...spec(), text: 1 }), oldObject: widget(spec()) });
    expect(linesOf(result)).toEqual(["spec.text: expected a string, got 1; quote it"]);
  });
});

describe("an enforcing pack", () => {
  const compiled = compilePack(packOf([light]));
  const admission = admissionOf(compiled);

  test("skips nothing for size, and denies at the server's cost limit", () => {
    const padded = (count, weight) => widget({ parts: [...parts(count, { weight: 1 }), { name: "last", weight }] });
    expect(admission.admit({ object: padded(10_000, 1) }).verdict).toBe("allow");
    expect(linesOf(admission.admit({ object: padded(10_000, 10) }))).toEqual(["spec.parts[last].weight: is 10"]);
    expect(admission.admit({ object: padded(100_000, 10) }).failures).toMatchObject([
      { isError: true, actions: ["Deny"] },
    ]);
    expect(failurePolicies(compiled)).toEqual(["Fail"]);
  });

  test("admits no copy of one old fault in the place of another, however many there are", () => {
    const old = parts(150).map((part, index) => ({ ...part, weight: 10 + index }));
    const object = widget({ parts: old.with(0, { name: "copy", weight: 11 }) });
    expect(linesOf(admission.admit({ object, oldObject: widget({ parts: old }) }))).toContain(
      "spec.parts[copy].weight: is 11",
    );
  });
});

test("oversize overrules the kind of pack", () => {
  const compile = (traits) => failurePolicies(compilePack(packOf([light], traits)));
  expect(compile({ oversize: "warn" })).toEqual(["Ignore", "Ignore"]);
  expect(compile({ skippable: true, oversize: "deny" })).toEqual(["Fail"]);
});
