import { expect, test, vi } from "vitest";
import { BuiltPack } from "../../src/testing/built-pack.ts";
import { runGate } from "../../src/testing/gate.ts";
import { shipped } from "./shipped.ts";

// Version 4 of cel-go's strings library formats a list or a map without quotes or escapes, as in {a: [b, 1.5]}.
vi.mock("../../src/cel/libraries/string-format.ts", async (original) => {
  const real: any = await original();
  const { isMap, keysOf, lookUp } = await import("../../src/cel/values/collections.ts");
  const [overload] = real.stringFormat.overloads(34);
  const plain = (value) =>
    Array.isArray(value)
      ? `[${value.map(plain).join(", ")}]`
      : isMap(value)
        ? `{${keysOf(value)
            .map((key) => `${key}: ${plain(lookUp(value, key) ?? null)}`)
            .sort()
            .join(", ")}}`
        : overload.run("%s", [value]);
  const run = (pattern, values) =>
    overload.run(
      pattern,
      values.map((value) => (Array.isArray(value) || isMap(value) ? plain(value) : value)),
    );
  return { ...real, stringFormat: { ...real.stringFormat, overloads: () => [{ ...overload, run }] } };
});

test("the evaluator formats as that version does", async () => {
  const { compile } = await import("../../src/cel/index.ts");
  expect(compile(`'%s'.format([{'a': ['b"']}])`).evaluate({}).value).toBe('{a: [b"]}');
});

test.each(shipped.packs)("$name finds no fault in a valid fixture on a server that formats otherwise", (pack) => {
  const { cases } = runGate(new BuiltPack(pack, shipped.settings));
  const valid = cases.filter(({ fixture }) => fixture.findings.length === 0);
  expect(
    valid.flatMap(({ rule, fixture, difference }) =>
      difference.length > 0 ? [[rule?.id, fixture.name, difference]] : [],
    ),
  ).toEqual([]);
  // Few rules search formatted text, so nearly all faults are still found.
  expect(cases.filter(({ difference }) => difference.length > 0).length).toBeLessThan(0.03 * cases.length);
});
