import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BuiltPack } from "../../src/testing/built-pack.ts";
import { lineOfError } from "../../src/testing/expectation.ts";
import { submissionOf } from "../../src/testing/fixture-request.ts";
import { casesOf } from "../../src/testing/gate.ts";
import { shipped } from "./shipped.ts";

/** For each fixture. Set MALFORMED_RUNS and MALFORMED_SEED for a longer search. */
const RUNS = Number(process.env.MALFORMED_RUNS ?? 2);
const SEED = Number(process.env.MALFORMED_SEED ?? 1);
const REPLACEMENTS = [
  undefined,
  null,
  "",
  "text",
  0,
  -1,
  1.5,
  2n ** 63n - 1n,
  true,
  [],
  [null],
  [[]],
  ["a"],
  [{}],
  {},
  { a: null },
];

function pathsIn(value, path: (string | number)[] = []) {
  if (typeof value !== "object" || value === null) return [path];
  const keys = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
  return [path, ...keys.flatMap((key) => pathsIn(value[key], [...path, key]))];
}

/** A copy with another value at the path; `undefined` removes it. */
function replaced(value, [key, ...rest]: (string | number)[], replacement) {
  const inner = rest.length === 0 ? replacement : replaced(value[key], rest, replacement);
  if (Array.isArray(value))
    return inner === undefined ? value.toSpliced(key as number, 1) : value.with(key as number, inner);
  return Object.fromEntries(Object.entries({ ...value, [key]: inner }).filter(([, item]) => item !== undefined));
}

/** The server decodes `apiVersion`, `kind` and `metadata` itself, so a policy never sees another type there. */
function changesOf(object) {
  const paths = pathsIn(object).filter(([top]) => ![undefined, "apiVersion", "kind", "metadata"].includes(top));
  return fc.record({
    path: fc.constantFrom(["spec"], ...paths),
    value: fc.constantFrom(...REPLACEMENTS),
    as: fc.constantFrom("sent", "sent", "stored", "update"),
  });
}

function errorsOf(built: BuiltPack): string[] {
  return casesOf(built.pack.rules, built.pack).flatMap(({ fixture }, index) => {
    const submission = { ...submissionOf(fixture, built.kinds), subresource: undefined };
    const { object, old } = submission;
    return fc
      .sample(changesOf(object), { seed: SEED * 100_000 + index, numRuns: RUNS })
      .flatMap(({ path, value, as }) => {
        const changed = replaced(object, path, value);
        const sides = { sent: [changed, old], stored: [object, changed], update: [changed, object] }[as]!;
        const { errors } = built.admit({ ...submission, object: sides[0], old: sides[1] });
        const change = `${path.join(".")} = ${typeof value === "bigint" ? value : JSON.stringify(value)} (${as})`;
        return errors.map((error) => `${fixture.site} with ${change}: ${lineOfError(error)}`);
      });
  });
}

describe.each(shipped.packs)(
  "no field that is removed, null or of another type makes $name fail to evaluate",
  (pack) => {
    test("as shipped", () => {
      expect(errorsOf(new BuiltPack(pack, shipped.settings))).toEqual([]);
    });

    test("with the shape rules off, so that no other rule stands down", () => {
      const off = pack.rules.filter(({ type }) => type === "shape").map(({ id }) => [id, "off"]);
      expect(errorsOf(new BuiltPack(pack, { ...shipped.settings, severities: Object.fromEntries(off) }))).toEqual([]);
    });
  },
);
