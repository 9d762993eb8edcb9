import fc from "fast-check";
import { expect, test } from "vitest";
import { at, shapeRules } from "vapsmith";
import { compilePack } from "../../../src/compile/index.ts";
import { MOST_LEVELS } from "../../../src/compile/shape/walker.ts";
import { findShapeFaults } from "../../../src/schema/faults.ts";
import { Widget, admissionOf, kindOf, linesOf, object, packOf, widget } from "./harness.ts";

function walking(rules, traits = {}) {
  const admission = admissionOf(compilePack(packOf(rules, traits)), { kubernetes: "1.30" });
  return (spec, old?) => linesOf(admission.admit({ object: widget(spec), oldObject: old && widget(old) }));
}

const run = walking(shapeRules(Widget));

test.each([
  [{ parts: [{ name: "a", weigth: 1 }] }, 'spec.parts[a].weigth: unknown field, did you mean "weight"?'],
  [{ Text: "a" }, 'spec.Text: unknown field, did you mean "text"?'],
  [{ rows: [[{ name: "a", nneeds: [] }]] }, 'spec.rows[a].nneeds: unknown field, did you mean "needs"?'],
  [
    { main: { replicas: 1 } },
    "spec.main.replicas: unknown field, but valid one level up; the indentation may be wrong",
  ],
  [{ needs: [] }, 'spec.needs: unknown field, but valid under "main"; the indentation may be wrong'],
  [{ zzzzzzzzz: 1 }, "spec.zzzzzzzzz: unknown field"],
  [{ labels: { build: 0 } }, "spec.labels.build: expected a string, got 0; quote it"],
  [{ labels: { version: 1.25 } }, "spec.labels.version: expected a string, got 1.25; quote it"],
  [{ words: ["a", true] }, "spec.words[1]: expected a string, got true; quote it"],
  [{ count: "3" }, 'spec.count: expected an integer, got "3"'],
  [{ parts: { name: "a" } }, "spec.parts: expected a list, got a map"],
  [{ rows: [{ name: "a" }] }, "spec.rows: expected a list, got a map"],
  [{ steps: [{}, []] }, "spec.steps[1]: expected an object, got a list"],
  [{ "a\nb": 1 }, String.raw`spec.a\nb: unknown field`],
])("%j", (spec, line) => expect(run(spec)).toEqual([line]));

test("null is absent, and free-form values take anything", () => {
  expect(
    run({
      text: null,
      parts: null,
      rows: [null, [null]],
      unknown: null,
      free: { a: [{ b: 1 }] },
      value: 1,
      request: 0.5,
    }),
  ).toEqual([]);
});

test("old faults are tolerated, whatever the value of an unknown field", () => {
  const old = { parts: [{ name: "a", retries: 1 }] };
  expect(run({ parts: [{ name: "b" }, { name: "a", retries: 2 }] }, old)).toEqual([]);
  expect(run({ ...old, text: 1 }, old)).toHaveLength(1);
});

test("nesting past the stated depth is denied by an enforcing pack, and admitted by an advisory one", () => {
  // The object, its spec and `main` are the first three levels.
  const nested = (levels) => ({
    main: Array.from({ length: levels - 3 }).reduce((child) => ({ child }), { zzzzzzzzz: 1 }),
  });
  const advisory = walking(shapeRules(Widget), { skippable: true });
  expect([advisory(nested(MOST_LEVELS)).length, advisory(nested(MOST_LEVELS + 1)).length]).toEqual([1, 0]);
  expect(run(nested(MOST_LEVELS + 1))).toEqual([expect.stringMatching(/child: is nested too deeply to check$/)]);
});

test("a part of a kind, with a severity for each kind of fault", () => {
  const rules = shapeRules(
    at(Widget, (w: any) => w.spec.steps.flatMap((step) => step.parts)),
    { unknownField: { id: "odd", severity: "warn" } },
  );
  const admission = admissionOf(compilePack(packOf(rules)));
  const verdict = (part) =>
    admission.admit({ object: widget({ other: 1, steps: [{ odd: 1, parts: [part] }] }) }).verdict;
  expect([{}, { odd: 1 }, { name: 1 }].map(verdict)).toEqual(["allow", "warn", "deny"]);
});

test("a field of another version is reported as such", () => {
  const Pinned = kindOf("Widget", object("Spec", {}, { retired: new Map([["schedule", "removed in 4.1"]]) }));
  expect(walking(shapeRules(Pinned))({ schedule: "a" })).toEqual(["spec.schedule: unknown field, removed in 4.1"]);
});

test("the walker finds what the offline check finds", () => {
  const key = fc.constantFrom(
    "name",
    "weight",
    "needs",
    "tags",
    "child",
    "parts",
    "main",
    "labels",
    "words",
    "port",
    "odd",
    "",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, "a", 1, 1.5, true),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(key, tie("value"), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  const faultOf = (message) => /unknown field|expected .*?, got/.exec(message)![0];
  fc.assert(
    fc.property(fc.dictionary(key, value, { noNullPrototype: true }), (spec) => {
      const wanted = findShapeFaults({ spec }, Widget.shape).map(({ message }) => faultOf(message));
      expect(new Set(run(spec).map(faultOf))).toEqual(new Set(wanted));
    }),
    { seed: 3, numRuns: 300 },
  );
});
