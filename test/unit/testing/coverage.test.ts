import { anyOf, check, definePack, flags, passes, rule } from "vapsmith";
import { expect, test } from "vitest";
import { BuiltPack } from "../../../src/testing/built-pack.ts";
import { linesOfSurvivors, linesOfUncovered } from "../../../src/testing/coverage-text.ts";
import { coverageOf, isCovered, mutantsOf } from "../../../src/testing/coverage.ts";
import { runGate } from "../../../src/testing/gate.ts";
import { Widget, widget } from "./widgets.ts";

const smallOrRed = ({ spec }) => check(anyOf(spec.size.lt(5), spec.colour.eq("red")), "no");
const ruleWith = (id, ...fixtures) => rule({ id, description: "A rule.", on: Widget, check: smallOrRed, fixtures });
const coverage = (rules, traits = {}) =>
  coverageOf(runGate(new BuiltPack(definePack({ name: "sample", description: "A pack.", rules, ...traits })())));

const large = flags("large", widget({ size: 5 }), "no");
const small = passes("small", widget({ size: 4 }));
const red = passes("large and red", widget({ size: 5, colour: "red" }));
const SOURCE = '    const smallOrRed = ({ spec }) => check(anyOf(spec.size.lt(5), spec.colour.eq("red")), "no");';

test("a condition that is never true is listed with its line, and its mutant survives", () => {
  const conditions = coverage([ruleWith("a", large, small)]);
  const place = "test/unit/testing/coverage.test.ts:9 (condition 2 of 2)";
  expect(linesOfUncovered(conditions)).toEqual([`${place}: never true [a]`, SOURCE]);
  expect(linesOfSurvivors(mutantsOf(conditions))).toEqual([
    `${place}: no fixture fails if it is always false [a]`,
    SOURCE,
  ]);
});

test("one more fixture covers it and kills every mutant", () => {
  const conditions = coverage([ruleWith("a", large, small, red)]);
  expect(conditions.map(isCovered)).toEqual([true, true]);
  expect(mutantsOf(conditions).map(({ isKilled }) => isKilled)).toEqual(Array(6).fill(true));
});

test("a covered condition that decides nothing leaves a mutant alive", () => {
  const conditions = coverage([ruleWith("a", large, red, passes("both", widget({ size: 4, colour: "red" })))]);
  expect(linesOfUncovered(conditions)).toEqual([]);
  expect(linesOfSurvivors(mutantsOf(conditions))[0]).toMatch(
    /\(condition 1 of 2\): no fixture fails if it is always false/,
  );
});

test("a function that two rules share is covered by their fixtures together", () => {
  const conditions = coverage([ruleWith("a", large, small), ruleWith("b", large, red)]);
  expect(conditions.map((condition) => [condition.rules, isCovered(condition)])).toEqual([
    [["a", "b"], true],
    [["a", "b"], true],
  ]);
});

test("a fixture that the policies never judge covers nothing", () => {
  const update = passes("an update", widget({ size: 5, colour: "red" }), { old: widget() });
  const conditions = coverage([ruleWith("a", large, small, update)], { createOnly: [Widget] });
  expect(conditions.map(isCovered)).toEqual([true, false]);
});
