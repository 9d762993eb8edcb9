import { expect, test } from "vitest";
import { cel, check, edit, has, msg, rule, siteList } from "vapsmith";
import { compilePack } from "../../../src/compile/index.ts";
import { Widget, packOf, ruleOn } from "../compile/harness.ts";

const HERE = /^test\/unit\/(builder\/errors\.test|compile\/harness)\.ts:\d+: /;

function errorOf(action) {
  try {
    action();
  } catch (error) {
    expect(error.name).toBe("InputError");
    expect(error.message).toMatch(HERE);
    return error.message.replace(HERE, "");
  }
  throw new Error("nothing was refused");
}

const compiling = (check) => () => compilePack(packOf([ruleOn(check)]));
const USE_METHODS =
  "JavaScript cannot see its value, as in an array's .some() or .includes(): use listOf(), .in(), anyOf() or when().";

test.each([
  [
    "a misspelt field",
    compiling(({ spec }) => check(has(spec.prats), "")),
    'rule r: Spec has no field "prats"\n  Did you mean "parts"?',
  ],
  [
    "an array's some",
    compiling(({ spec }) =>
      check(
        ["a", "b"].some((word) => spec.text.eq(word)),
        "",
      ),
    ),
    `rule r computes a value and does not use it\n  ${USE_METHODS}`,
  ],
  [
    "an array's includes",
    compiling(({ spec }) => check(["a", "b"].includes(spec.text), "")),
    `rule r computes a value and does not use it\n  ${USE_METHODS}`,
  ],
  [
    "a check that is dropped",
    compiling(({ spec }) => (check(spec.on, ""), [])),
    "rule r makes a check and does not return it\n  Return it, in an array if there are several.",
  ],
  [
    "a condition in place of a check",
    compiling(({ spec }) => spec.on),
    "rule r: expected a check, got an expression of the type Bool\n  Return check(condition, message), each(…), when(…) or an array of them.",
  ],
  [
    "a plain template string",
    compiling(({ spec }) => check(spec.on, `${spec.text}`)),
    "rule r: an expression is used as a JavaScript value\n  Its value is only known at admission: use its methods, such as .eq() and .plus(), text`…` for strings and msg`…` for messages.",
  ],
  [
    "a number compared with a string",
    compiling(({ spec }) => check(spec.text.eq(spec.count), "")),
    "rule r: expected a string, got an expression of the type Int\n  Convert it first, as with .asText().",
  ],
  [
    "an object in a message",
    compiling(({ spec }) => check(spec.on, msg`${spec.main}`)),
    "rule r: a message cannot hold an object\n  Use a string, or msg`…` with strings, numbers and lists of strings.",
  ],
  [
    "a rule that throws",
    compiling(({ spec }) => spec.parts.forEach(() => [])),
    "rule r threw: spec.parts.forEach is not a function\n  A rule runs at build time, on expressions: objects have only fields, and other values only the builder's methods.",
  ],
  [
    "a function newer than the target",
    compiling(({ spec }) => check(cel`isIP(${spec.text})`, "")),
    "rule r has CEL that Kubernetes 1.30 refuses: undeclared reference to 'isIP' (in container '')\n  It needs 1.31: raise the oldest version in the config, or do without it.",
  ],
  [
    "a site list that the pack lacks",
    compiling(({ spec }) => check(spec.text.in(siteList("names", "")), "")),
    "rule r reads the site list names, which pack p lacks\n  Add it to the pack's siteLists.",
  ],
  [
    "an option that the pack lacks",
    () => packOf([], {}, { colour: "red" }),
    'pack p has no option "colour"\n  It has none.',
  ],
  [
    "a bad rule id",
    () => rule({ id: "Name_Length", on: Widget } as any),
    '"Name_Length" is no rule id\n  Use lower-case words joined by hyphens, such as "name-length".',
  ],
  [
    "a misspelt key of a rule",
    () => ruleOn(() => [], { severty: "warn" }),
    'rule r has the unknown key "severty"\n  Its keys are id, description, severity, source, on, operations, subresource, essential, check, fixtures.',
  ],
  [
    "an edit of no item",
    () => edit({ parts: [] }, { "parts[a].name": "b" }),
    '"parts[a].name" picks no list item with [a]\n  Give an item\'s name or position.',
  ],
])("%s", (_, action, message) => expect(errorOf(action)).toBe(message));

test("an invalid RE2 pattern", () => {
  expect(errorOf(compiling(({ spec }) => check(spec.text.matches("a(?=b)"), "")))).toMatch(
    /^rule r: "a\(\?=b\)" is no RE2 pattern: .*\n {2}RE2 has no lookaround/,
  );
});

test("a duplicate id names both places", () => {
  expect(errorOf(() => compilePack(packOf([ruleOn(() => []), ruleOn(() => [])])))).toMatch(
    /^pack p has a second rule r; the first is at /,
  );
});

test("a newer function is accepted once the oldest version has it", () => {
  const { policies } = compilePack(packOf([ruleOn(({ spec }) => check(cel`isIP(${spec.text})`, ""))]), {
    oldestKubernetes: "1.31",
  });
  expect(JSON.stringify(policies[0].resource)).toContain("isIP(");
});

test("edit changes a copy", () => {
  const base = { spec: { parts: [{ name: "a", weight: 1 }, { name: "b" }] } };
  expect(
    edit(base, {
      "spec.parts[a].weight": undefined,
      "spec.parts[1]": undefined,
      "spec.labels[x.y/z]": "v",
      "spec.words[0]": "w",
    }),
  ).toEqual({
    spec: { parts: [{ name: "a" }], labels: { "x.y/z": "v" }, words: ["w"] },
  });
  expect(base.spec.parts).toEqual([{ name: "a", weight: 1 }, { name: "b" }]);
});
