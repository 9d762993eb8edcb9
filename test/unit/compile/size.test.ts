import { expect, test } from "vitest";
import { check, msg, shapeRules, textOf, when } from "vapsmith";
import { appliedBytes, compilePack } from "../../../src/compile/index.ts";
import { liftSizeGuards } from "../../../src/compile/size-guard.ts";
import { Widget, admissionOf, linesOf, packOf, ruleOn, widget } from "./harness.ts";

const light = ruleOn(({ spec }) => spec.parts.each(({ weight }) => check(weight.lt(10), msg`is ${weight}`)), {
  id: "light",
  essential: true,
});
const hasSpare = ruleOn(
  ({ spec }) =>
    spec.parts.each((part) =>
      check(
        spec.spares.some(({ name }) => name.eq(part.name)),
        msg`has no spare`,
      ),
    ),
  { id: "has-spare" },
);

/** The last part has neither a spare nor a valid weight, unless the object is to be valid. */
function sized(count: number, isValid = false) {
  const parts = Array.from({ length: count }, (_, index) => ({ name: `p${index}` }));
  return widget({ parts: isValid ? parts : [...parts, { name: "last", weight: 10 }], spares: parts });
}

const NOTICE = "(object): so large that some rules were skipped; `vapsmith check --no-limits` runs them all";

test("only the rule that would overrun is skipped, with a warning", () => {
  const admission = admissionOf(compilePack(packOf([light, hasSpare])));
  expect(linesOf(admission.admit({ object: sized(100) }))).toHaveLength(2);
  expect(linesOf(admission.admit({ object: sized(2000) }))).toEqual([NOTICE, "spec.parts[last].weight: is 10"]);
  expect([100, 300, 2000, 30_000].map((count) => admission.admit({ object: sized(count, true) }).verdict)).toEqual([
    "allow",
    "warn",
    "warn",
    "warn",
  ]);
});

test("the warning starts at the very size at which the rule is skipped", () => {
  const admission = admissionOf(compilePack(packOf([hasSpare])));
  const answers = [60, 100, 140, 180, 220, 260].map((count) => linesOf(admission.admit({ object: sized(count) })));
  expect(new Set(answers.map((lines) => lines.join()))).toEqual(new Set(["spec.spares: has no spare", NOTICE]));
});

const heavy = (count: number) =>
  widget({ parts: Array.from({ length: count }, (_, index) => ({ name: `p${index}`, weight: 10 })) });

test.each([900, 1500, 3000, 6000])("an object with %i old faults can be changed, and mended", (count) => {
  const admission = admissionOf(compilePack(packOf([light])));
  const changed = heavy(count);
  changed.spec.parts.pop();
  for (const object of [changed, sized(count, true)])
    expect(admission.admit({ object, oldObject: heavy(count) }).verdict).not.toBe("deny");
});

test("a new object with thousands of faults is told the first", () => {
  const [failure] = admissionOf(compilePack(packOf([light]))).admit({ object: heavy(3000) }).failures;
  expect(failure.message).toMatch(/^spec.parts\[p0\].weight: is 10 \[light\]; .*; and 950 more$/);
});

test.each([900_000, 1_000_000, 1_150_000, 1_300_000])(
  "pricing the walk of %i characters does not overrun",
  (length) => {
    const parts = Array.from({ length: 100 }, () => ({ name: "x".repeat(length / 100) }));
    const { verdict, spending } = admissionOf(compilePack(packOf(shapeRules(Widget)))).admit({
      object: widget({ steps: [{ parts }] }),
    });
    expect(verdict).not.toBe("deny");
    expect(Math.max(...spending.map(({ dearest }) => dearest.cost))).toBeLessThan(810_000);
  },
);

test("a long pattern that searches the whole object is not run on one that is too large for it", () => {
  const pattern = `(${"other|".repeat(30)}spares)`;
  const searching = ruleOn(
    ({ spec }) =>
      when(
        textOf(spec).matches(pattern),
        spec.parts.each(({ weight }) => check(weight.lt(10), "is heavy")),
      ),
    { essential: true },
  );
  const result = admissionOf(compilePack(packOf([searching]))).admit({ object: widget({ text: "x".repeat(600_000) }) });
  expect(linesOf(result)).toEqual([NOTICE]);
});

const many = (count: number, item) => Array.from({ length: count }, (_, index) => item(index));

test.each(
  Object.entries({
    strings: (count) => ({ words: many(count, () => "a") }),
    "strings that look like a key's end": (count) => ({ words: many(count, () => ":") }),
    labels: (count) => ({ labels: Object.fromEntries(many(count, (index) => [`k${index}`, "v"])) }),
    nulls: (count) => ({ spares: many(count, () => null) }),
    numbers: (count) => ({ spares: many(count, () => ({ weight: 1 })) }),
    "nested maps": (count) => ({ spares: many(count, () => ({ child: { child: {} } })) }),
    "lists of lists": (count) => ({ rows: many(count, () => [{}]) }),
  }),
)("the walk of %s stays within its price at every size", (_, specOf) => {
  const admission = admissionOf(compilePack(packOf(shapeRules(Widget))));
  const verdicts = new Set();
  for (let count = 800; count < 50_000; count = Math.ceil(count * 1.3)) {
    // One fault takes the object past the gate.
    const { verdict, spending } = admission.admit({ object: widget({ ...specOf(count), text: 1 }) });
    expect(Math.max(...spending.map(({ dearest }) => dearest.cost))).toBeLessThan(800_000);
    verdicts.add(verdict);
  }
  expect(verdicts).toEqual(new Set(["deny", "warn"]));
});

test("a pack can deny what it cannot check, and only that", () => {
  const admission = admissionOf(compilePack(packOf([light, hasSpare], { oversize: "deny" })));
  expect(admission.admit({ object: sized(100, true) }).verdict).toBe("allow");
  expect(linesOf(admission.admit({ object: sized(2000, true) }))).toEqual([
    "(object): too large for this policy to check; make it smaller",
  ]);
});

test("with the guards lifted, every rule runs", () => {
  const policies = compilePack(packOf([light, hasSpare])).policies.map((policy) => ({
    ...policy,
    resource: liftSizeGuards(policy.resource),
  }));
  const lines = linesOf(admissionOf({ policies }, { unlimited: true }).admit({ object: sized(1000) }));
  expect(lines).toEqual(["spec.parts[last].weight: is 10", "spec.spares: has no spare"]);
});

test("a pack that is too large is split, and its rules stand down on a new typo", () => {
  const wordy = Array.from({ length: 34 }, (_, index) =>
    ruleOn(({ spec }) => check(spec.text.eq("a"), `${index} ${"long ".repeat(1000)}`), { id: `r${index}` }),
  );
  const compiled = compilePack(packOf([...shapeRules(Widget), ...wordy], { skippable: true }));
  expect(compiled.policies.map(({ name }) => name)).toEqual([
    "vapsmith-p-shape",
    "vapsmith-p-1",
    "vapsmith-p-2",
    "vapsmith-p-size",
  ]);
  expect(Math.max(...compiled.policies.map(({ resource }) => appliedBytes(resource)))).toBeLessThan(
    (256 * 1024 * 2) / 3,
  );
  const denying = (object, oldObject?) =>
    admissionOf(compiled)
      .admit({ object, oldObject })
      .failures.map(({ policy }) => policy)
      .sort();
  expect(denying(widget({ txet: "a" }))).toEqual(["vapsmith-p-shape"]);
  expect(denying(widget({ txet: "a" }), widget({ txet: "a", text: "a" }))).toEqual(["vapsmith-p-1", "vapsmith-p-2"]);
  expect(denying(widget({ txet: "a" }, { metadata: { annotations: { "vapsmith/skip": "unknown-field" } } }))).toEqual([
    "vapsmith-p-1",
    "vapsmith-p-2",
  ]);
});
