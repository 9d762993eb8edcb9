import { expect, test } from "vitest";
import { Refusals } from "../../../src/admission/refusals/index.ts";
import { crd, thing } from "./builders.ts";
import { REFUSAL_CASES, THINGS } from "./refusal-cases.ts";

const refusals = new Refusals([THINGS], []);

test.each(REFUSAL_CASES.map((each, index) => [index, ...each]))("case %i", (_, object, paths, old?) => {
  const found = refusals.of(object, old, "default");
  expect(found.map(({ segments }) => segments.join("."))).toEqual(paths);
  expect(found.filter(({ isUnsure }) => isUnsure)).toEqual([]);
});

test.each([
  [{ mode: "Fast" }, '"Fast" must be one of "fast", "slow"'],
  [{ size: 10 }, "10 must be < 10"],
  [{ target: {} }, '"host" is required'],
  [{ range: { max: 0 } }, "below the minimum"],
  [{ range: {} }, "no such key: max evaluating rule: self.min <= self.max"],
  [{ wait: "2h" }, "failed rule: self <= duration('1h')"],
])("%j is explained", (spec, message) => {
  expect(refusals.of(thing(spec), undefined, "default")).toMatchObject([{ message }]);
});

test("an update may keep a value that the schema has come to refuse", () => {
  const pathsOf = (spec) => refusals.of(thing(spec), thing({ mode: "old" }), "default").map(({ segments }) => segments);
  expect(pathsOf({ mode: "old", size: 1 })).toEqual([]);
  expect(pathsOf({ mode: "new" })).toEqual([["spec", "mode"]]);
});

test("of several releases of a CRD, an object needs to fit one", () => {
  expect(new Refusals([crd("Thing", "things"), THINGS], []).of(thing({ mode: "new" }), undefined, "a")).toEqual([]);
});

test.each([
  ["example.com/v1beta1", "Thing", "sure"],
  ["example.com/v1alpha", "Thing", "sure"],
  ["example.com/v1alpha1", "Thing", "unsure"],
  ["example.com/v1alpha2", "thing", "sure"],
  ["example.com/v1alpha2", "Thnig", "sure"],
  ["example.com/v1alpha2", "Ring", undefined],
  ["example.com/v1alpha2", "Strings", undefined],
  ["example.com/v1alpha2", "Thingie", "unsure"],
  ["exmaple.com/v1alpha2", "Thing", "sure"],
  ["example.org/v1alpha2", "Thing", "unsure"],
  ["serving.knative.dev/v1", "Service", undefined],
])("with only a pack's word for a kind, a refusal of %s %s is %s", (apiVersion, kind, expected) => {
  const known = new Refusals([], [{ group: "example.com", version: "v1alpha2", kind: "Thing" }]);
  const [refusal] = known.of({ ...thing(), apiVersion, kind }, undefined, "default");
  expect(refusal && (refusal.isUnsure ? "unsure" : "sure")).toBe(expected);
});
