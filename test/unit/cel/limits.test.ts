import { expect, test } from "vitest";
import { compile, CompileError, toJson } from "../../../src/cel/index.ts";

const evaluate = (source, object = null) => compile(source).evaluate({ object });
const doubled = (start, step, times) => `[dyn(${start})]${`.map(x, dyn(${step}))`.repeat(times)}`;

test.each([
  ["parentheses", `${"(".repeat(40_000)}1${")".repeat(40_000)}`, "expression recursion limit exceeded: 250"],
  ["lists", "[".repeat(90_000), "expression recursion limit exceeded: 250"],
  ["a sum", `1${"+1".repeat(40_000)}`, "max recursion depth exceeded"],
  ["selections", `object${".a".repeat(40_000)}`, "max recursion depth exceeded"],
  ["a long text", `'${"a".repeat(100_000)}'`, "expression code point size exceeds limit: size: 100002, limit 100000"],
  ["a long number", "9".repeat(90_000), "invalid int literal"],
  ["a type that doubles", `[1]${".map(x, {x: x})".repeat(60)}`, "a type in this expression has more than 5000 parts"],
])("refuses %s", (_name, source, problem) => {
  expect(() => compile(source)).toThrow(CompileError);
  expect(() => compile(source)).toThrow(problem);
});

test("takes the longest chain and literal that fit", () => {
  expect(evaluate(`${"false||".repeat(14_000)}true`).value).toBe(true);
  expect(evaluate(`size([${"1,".repeat(49_000)}])`).value).toBe(49_000);
});

test.each([
  ["nested loops", "object.all(a, object.all(b, object.all(c, true)))", "actual cost limit exceeded"],
  ["loops that cost nothing", "object.all(a, object.filter(b, false) == [])", "too much work"],
  ["a string that doubles", doubled("'a'", "x + x", 60), "a string of more than"],
  ["a list that doubles", doubled("[1]", "x + x", 60), "a list of more than"],
  ["comparing shared parts", `${doubled("1", "[x, x]", 60)}.all(x, x == x)`, "too much work"],
  ["formatting shared parts", `'%s'.format(${doubled("1", "[x, x]", 60)})`, "operation interrupted"],
  ["a vast quantity", "quantity('1e2000000000').isLessThan(quantity('1'))", "too much work"],
])("ends %s with an error", (_name, source, message) => {
  expect(evaluate(source, Array(20_000).fill(1)).error?.message).toContain(message);
});

test("ends a comparison of objects that are too deep with an error", () => {
  let object: any = [];
  for (let depth = 0; depth < 100_000; depth++) object = [object];
  expect(evaluate("object == object", object).error?.message).toContain("too deeply nested");
});

test("matches patterns that would make a backtracking engine hang", () => {
  for (const pattern of ["^(a+)+$", "(a|a)*c", "a*a*a*a*a*c", "a+c"]) {
    expect(evaluate(`object.matches('${pattern}')`, `${"a".repeat(200_000)}b`).value).toBe(false);
  }
});

test.each(["__proto__", "constructor", "toString", "length"])("%s is an ordinary key and name", (key) => {
  expect(evaluate(`has(object.${key}) || '${key}' in object || object[?'${key}'].hasValue()`, {}).value).toBe(false);
  expect(evaluate(`object.${key}`, JSON.parse(`{"${key}": 1}`)).value).toBe(1);
  expect(Object.entries(toJson(evaluate(`{'${key}': 1}`).value))).toEqual([[key, 1]]);
  expect(() => compile(`${key}(1)`)).toThrow(`undeclared reference to '${key}'`);
  expect(() => compile(`request.${key}`)).toThrow(`undefined field '${key}'`);
});
