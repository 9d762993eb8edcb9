import { describe, expect, test } from "vitest";
import {
  CelError,
  compile,
  CompileError,
  formatType,
  parse,
  parseJsonValue,
  toJson,
  typeName,
} from "../../../src/cel/index.ts";

function refusal(source, options = {}) {
  try {
    compile(source, options);
  } catch (error) {
    if (error instanceof CompileError) return error;
    throw error;
  }
  throw new Error("it compiled");
}

describe("refusals", () => {
  test("show the line and a caret, counting code points", () => {
    const error = refusal("true &&\n  '😀' + 1 == 2");
    expect(error.position).toEqual({ line: 2, column: 7 });
    expect(error.message).toBe(
      "ERROR: <input>:2:7: found no matching overload for '_+_' applied to '(string, int)'\n |   '😀' + 1 == 2\n | ......^",
    );
  });

  test("show only a window of a long line", () => {
    const [, line, caret] = refusal(`${"true && ".repeat(5000)}nope`).message.split("\n");
    expect(line.length).toBeLessThan(170);
    expect(line.slice(caret.length - 1)).toBe("nope");
  });

  test.each([
    ["params.a", {}, "undeclared reference to 'params' (in container '')"],
    [
      "authorizer.path('/').check('get').reason()",
      { slot: "messageExpression" },
      "undeclared reference to 'authorizer' (in container '')",
    ],
    ["1", { slot: "auditAnnotation" }, "must evaluate to one of [string null_type] but got int"],
    ["isIP('::')", { kubernetes: "1.30" }, "undeclared reference to 'isIP' (in container '')"],
    [
      "object.a.format([1])",
      { kubernetes: "1.31" },
      "Kubernetes 1.31 cannot compile format on anything but a string literal",
    ],
    ["[?object.a]", {}, "expected an optional but found 'dyn'"],
  ])("%s with %j", (source, options, problem) => {
    expect(refusal(source, options).problem).toBe(problem);
  });

  test("an unknown version is the caller's fault", () => {
    expect(() => compile("1", { kubernetes: "1.29" })).toThrow('unknown Kubernetes version "1.29"');
  });
});

describe("programs", () => {
  // As measured on 1.33: semver's overloads are loaded there, so the call is chosen at run time and stops early.
  test("are priced with the overloads of the next version's libraries", () => {
    const cost = (kubernetes) => compile("object.a.isLessThan(object.b)", { kubernetes }).evaluate({ object: {} }).cost;
    expect([cost("1.32"), cost("1.33")]).toEqual([5, 2]);
  });

  test("take a tree as well as text", () => {
    expect(compile(parse("size(object) + 1")).evaluate({ object: [1] })).toEqual({ value: 2, cost: 3 });
  });

  test("read variables only when needed, with the types given", () => {
    const variables = new Map([
      ["a", compile("['x']").type],
      ["b", compile("1").type],
    ]);
    const program = compile("true ? variables.a : [string(variables.b)]", { variables });
    const read = [];
    const { value } = program.evaluate({ variable: (name) => (read.push(name), ["x"]) });
    expect([formatType(program.type), value, read]).toEqual(["list(string)", ["x"], ["a"]]);
  });

  test("can be re-entered from a variable", () => {
    const variables = new Map([["inner", compile("1").type]]);
    const program = compile("object.map(x, variables.inner + x).sum()", { variables });
    const variable = () => program.evaluate({ object: [10, 20], variable: () => 0 }).value;
    expect(program.evaluate({ object: [1, 2], variable }).value).toBe(63);
  });

  test("stop at the cost limit, which nothing absorbs", () => {
    const program = compile("object.all(x, x > 0) || true");
    expect(program.evaluate({ object: [1, 2, 3] }, { costLimit: 17 })).toEqual({ value: true, cost: 17 });
    expect(program.evaluate({ object: [1, 2, 3] }, { costLimit: 16 }).error).toEqual(
      new CelError("operation cancelled: actual cost limit exceeded"),
    );
  });

  test("search a long list repeatedly, and see changes between evaluations", () => {
    const program = compile("['n1', 'x', 'n2', 'y', 'n99'].filter(name, name in object)");
    const object = Array.from({ length: 100 }, (_, index) => `n${index}`);
    expect(program.evaluate({ object }).value).toEqual(["n1", "n2", "n99"]);
    object.push("y");
    expect(program.evaluate({ object }).value).toEqual(["n1", "n2", "y", "n99"]);
  });

  test("treat an undefined property as absent, and a small bigint as an int", () => {
    const program = compile("!has(object.a) && object == {'b': 1} && {1: true}[object.b] && object.b + 1 == 2");
    expect(program.evaluate({ object: { a: undefined, b: 1n } }).value).toBe(true);
  });
});

describe("observe", () => {
  const source = "object.a && (object.b ? object.c : false) && object.d == 1";
  const object = { a: true, b: true, c: true, d: 2 };

  test("sees operands, branches and the links of a chain, and changes no cost", () => {
    const seen = [];
    const observe = (node) => (value) => void seen.push([node.field ?? node.operator ?? node.kind, value]);
    expect(compile(source, { observe }).evaluate({ object })).toEqual(compile(source).evaluate({ object }));
    expect(seen).toEqual([
      ["a", true],
      ["b", true],
      ["c", true],
      ["conditional", true],
      ["&&", true],
      ["d", 2],
      ["literal", 1],
      ["==", false],
      ["&&", false],
    ]);
  });

  test("can replace a result", () => {
    const observe = (node) => (node.operator === "==" ? () => true : undefined);
    expect(compile(source, { observe }).evaluate({ object }).value).toBe(true);
  });
});

describe("authorizer", () => {
  const request = {
    userInfo: { username: "dev" },
    resource: { group: "apps", resource: "deployments" },
    namespace: "a",
  };
  const permissions = [
    { verb: "get", group: "apps", resource: "*", namespace: "a" },
    { user: "system:serviceaccount:a:robot", path: "/healthz" },
  ];

  test.each([
    ["authorizer.requestResource.check('get')", true],
    ["authorizer.requestResource.check('delete')", false],
    ["authorizer.group('apps').resource('daemonsets').namespace('a').check('get')", true],
    ["authorizer.group('apps').resource('daemonsets').check('get')", false],
    ["authorizer.path('/healthz').check('get')", false],
    ["authorizer.serviceAccount('a', 'robot').path('/healthz').check('get')", true],
    ["authorizer.serviceAccount('a', 'robot').group('apps').resource('x').namespace('a').check('get')", false],
  ])("%s", (check, allowed) => {
    expect(compile(`${check}.allowed()`).evaluate({ request, permissions }).value).toBe(allowed);
  });
});

describe("JSON", () => {
  test("numbers are typed by their text", () => {
    const values = parseJsonValue('[1, 1.0, 1e3, 9223372036854775807, 9223372036854775808, "1", "a\\": 1"]') as any[];
    expect(values.map(typeName)).toEqual(["int", "double", "double", "int", "double", "string", "string"]);
    expect(toJson(values)).toEqual([1, 1, 1000, 9223372036854775807n, 2 ** 63, "1", 'a": 1']);
  });

  test("values that JSON lacks become text", () => {
    const { value } = compile(
      "{1: [dyn(b'a'), dyn(duration('1m')), dyn(optional.none()), dyn(2u), dyn(1.0/0.0)]}",
    ).evaluate({});
    expect(toJson(value)).toEqual({ 1: ["YQ==", "60s", null, 2, "+Inf"] });
  });
});
