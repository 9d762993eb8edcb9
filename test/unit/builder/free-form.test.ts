import { expect, test } from "vitest";
import { forbid, has, msg } from "vapsmith";
import { findings } from "../compile/harness.ts";

test("entriesAt finds values at any depth, and reports them at their paths", () => {
  const run = findings(({ spec }) =>
    spec.free.entriesAt(["a", "b.c.d", "b.e"]).each(({ value }) => forbid(has(value), msg`is ${value}`)),
  );
  expect(run({ free: { a: 1, b: { c: { d: "deep" }, e: false } } })).toEqual([
    "spec.free.a: is 1",
    "spec.free.b.c.d: is deep",
    "spec.free.b.e: is false",
  ]);
  for (const free of [undefined, [1], { a: null, b: [{ e: 1 }] }, { b: { c: "d" } }, { "b.e": 1 }]) {
    expect(run({ free })).toEqual([]);
  }
});

test("a shared map keeps its path, and reads as empty unless it is a map", () => {
  const run = findings(({ spec }) => forbid(has(spec.free.shared("free").get("a", "b")), "is there"));
  expect(run({ free: { a: { b: 0 } } })).toEqual(["spec.free.a.b: is there"]);
  for (const free of [undefined, "a", [{ a: { b: 0 } }], { a: [] }]) expect(run({ free })).toEqual([]);
});
