import { check, definePack, passes, rule } from "vapsmith";
import { expect, test } from "vitest";
import { BuiltPack } from "../../../src/testing/built-pack.ts";
import { runGate } from "../../../src/testing/gate.ts";
import { reachOf } from "../../../src/testing/reach.ts";
import { Widget, widget } from "./widgets.ts";

const partsOf = (count: number) =>
  widget({ parts: Array.from({ length: count }, (_, index) => ({ name: `a${index || ""}`, size: 1 })) });

function measured(checks, fixture = partsOf(1), traits = {}) {
  const fixtures = [passes("one", fixture)];
  const sample = rule({ id: "sample", description: "A rule.", on: Widget, check: checks, fixtures });
  const built = new BuiltPack(definePack({ name: "sample", description: "A pack.", rules: [sample], ...traits })());
  const verdictAt = (characters: number) =>
    built.admit({ kind: Widget, object: partsOf(Math.floor(characters / '{"name":"a123","size":1},'.length)) }).verdict;
  return { reach: reachOf(runGate(built)), verdictAt };
}

const pairwise = ({ spec }) =>
  spec.parts.each((part) =>
    check(
      spec.parts.every(({ size }) => size.eq(part.size)),
      "differs",
    ),
  );

test("the reported size is the one from which a valid object is denied", () => {
  const { reach, verdictAt } = measured(pairwise);
  expect([verdictAt(0.95 * reach.size), verdictAt(1.3 * reach.size)]).toEqual(["allow", "deny"]);
});

test("a rule that visits each item once reaches further than one that pairs them", () => {
  const linear = measured(({ spec }) => spec.parts.each(({ size }) => check(size.gt(0), "is empty")));
  expect(linear.reach.size).toBeGreaterThan(50 * measured(pairwise).reach.size);
});

test("an advisory pack, and fixtures without a list, give no size", () => {
  expect(measured(pairwise, partsOf(1), { skippable: true }).reach).toBeUndefined();
  expect(measured(pairwise, widget({ size: 1 })).reach).toBeUndefined();
});
