import { check, definePack, passes, rule } from "vapsmith";
import { expect, test } from "vitest";
import { BuiltPack } from "../../../src/testing/built-pack.ts";
import { runGate } from "../../../src/testing/gate.ts";
import { checkedSizesOf } from "../../../src/testing/reach.ts";
import { Widget, widget } from "./widgets.ts";

const partsOf = (count: number) => widget({ parts: Array.from({ length: count }, () => ({ name: "a", size: 1 })) });

function sizesOf(checks, fixture = partsOf(1)) {
  const sample = rule({
    id: "sample",
    description: "A rule.",
    on: Widget,
    check: checks,
    fixtures: [passes("one", fixture)],
  });
  const built = new BuiltPack(definePack({ name: "sample", description: "A pack.", rules: [sample] })());
  const verdictAt = (characters: number, isUpdate: boolean) => {
    const object = partsOf(Math.floor(characters / '{"name":"a","size":1},'.length) - 5);
    const old = isUpdate ? { ...object, spec: { ...object.spec, size: 1 } } : undefined;
    return built.admit({ kind: Widget, object, old }).findings.map(({ rule: id }) => id);
  };
  return { sizes: checkedSizesOf(built.emitted.policies[0], runGate(built)), verdictAt };
}

const pairwise = ({ spec }) =>
  spec.parts.each((part) =>
    check(
      spec.parts.some(({ size }) => size.eq(part.size)),
      "is alone",
    ),
  );

test("the reported sizes are those from which the warning comes", () => {
  const { sizes, verdictAt } = sizesOf(pairwise);
  expect(sizes.update).toBeLessThan(sizes.create);
  for (const [size, isUpdate] of [
    [sizes.create, false],
    [sizes.update, true],
  ] as const) {
    expect(verdictAt(size, isUpdate)).toEqual([]);
    expect(verdictAt(1.2 * size, isUpdate)).toEqual(["size-limit"]);
  }
});

test("a rule that visits each item once reaches further than one that pairs them", () => {
  const linear = sizesOf(({ spec }) => spec.parts.each(({ size }) => check(size.gt(0), "is empty")));
  expect(linear.sizes.create).toBeGreaterThan(5 * sizesOf(pairwise).sizes.create);
});

test("fixtures without a list give no size", () => {
  expect(sizesOf(pairwise, widget({ size: 1 })).sizes).toBeUndefined();
});
