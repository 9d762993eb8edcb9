import { describe, expect, test } from "vitest";
import { compile, CompileError, whileUnchanged } from "../../../src/cel/index.ts";
import { randomCases } from "../../../tools/differential.ts";
import { probeObject, SURROUNDINGS } from "../../../tools/oracle.ts";
import { activationOf } from "../../../tools/vectors.ts";

// With an observer on every node, each is planned at once and by itself.
const PLAIN = { observe: () => () => {} };

function answers(expr, object, options) {
  const program = compile(expr, options);
  const activation = () => activationOf(SURROUNDINGS, object);
  const whole = program.evaluate(activation());
  const limits = [0, whole.cost >> 2, whole.cost >> 1, Math.max(0, whole.cost - 1)];
  return [program.type, whole, ...limits.map((costLimit) => program.evaluate(activation(), { costLimit }))];
}

function compiles(expr, kubernetes) {
  try {
    return Boolean(compile(expr, { kubernetes }));
  } catch (error) {
    if (error instanceof CompileError) return false;
    throw error;
  }
}

test.each(["1.30", "1.37"])("short cuts and deferred checks change no answer or cost on %s", (kubernetes) => {
  const cases = randomCases(kubernetes, 2, 300)
    .flatMap(({ expr, spec }) =>
      [
        expr,
        `[${expr}].all(v, type(v) != map && !dyn(v) || v == v)`,
        `[${expr}].filter(v, dyn(v == v)).map(v, dyn(v), dyn(v) ? [v] : [])`,
      ].map((expr) => ({ expr, spec })),
    )
    .filter(({ expr }) => compiles(expr, kubernetes));
  expect(cases.length).toBeGreaterThan(300);
  for (const { expr, spec } of cases) {
    const object = probeObject(spec);
    expect(answers(expr, object, { kubernetes, defersChecks: true }), expr).toEqual(
      answers(expr, object, { kubernetes, ...PLAIN }),
    );
  }
});

describe("a deferred check", () => {
  test.each([
    "object == 1 || nope",
    "object == 1 || 'text'",
    "object == 1 || 'a'.matches('(')",
    "object == 1 ? true : nope ? true : false",
    "dyn(object == 1 ? [] : [1]).filter(x, nope) == []",
    "dyn(object == 1 ? [] : [1]).map(x, 'a'.matches('('), x) == []",
  ])("finds the fault in %s whenever it is reached", (source) => {
    const program = compile(source, { defersChecks: true });
    expect(program.evaluate({ object: 1 }).value).toBe(true);
    expect(() => program.evaluate({ object: 2 })).toThrow(CompileError);
    expect(() => program.evaluate({ object: 2 })).toThrow(CompileError);
  });

  test("is made at once where it can decide the type of a variable", () => {
    expect(() => compile("[].all(x, true || nope)", { defersChecks: true })).toThrow("undeclared reference");
  });
});

test("the text of an object is kept only while it is unchanged", () => {
  const [program, object] = [compile("'%s %s'.format([object, [object]])"), { a: "x\n" }];
  expect(whileUnchanged(() => program.evaluate({ object }).value)).toBe('{"a":"x\\n"} [{"a":"x\\n"}]');
  object.a = "y";
  expect(whileUnchanged(() => program.evaluate({ object }).value)).toBe('{"a":"y"} [{"a":"y"}]');
  object.a = "z";
  expect(program.evaluate({ object }).value).toBe('{"a":"z"} [{"a":"z"}]');
});

test("a long list costs the same at every search", () => {
  const program = compile("object.all(name, object.indexOf(name) >= 0)");
  const object = Array.from({ length: 40 }, (_, index) => `a name that has a price ${index}`);
  const plain = program.evaluate({ object });
  expect(plain.cost).toBeGreaterThan(40 * 80);
  expect(whileUnchanged(() => program.evaluate({ object }))).toEqual(plain);
});
