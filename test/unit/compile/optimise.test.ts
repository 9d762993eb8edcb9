import { expect, test } from "vitest";
import { anyOf, check, has, isSet, msg, shapeRules, textOf, unlessSurelyValid, untyped, when } from "vapsmith";
import { compilePack } from "../../../src/compile/index.ts";
import { Widget, admissionOf, kindOf, linesOf, packOf, ruleOn, widget } from "./harness.ts";

function compiled(...checks) {
  const pack = compilePack(packOf(checks.map((rule, index) => ruleOn(rule, { id: `r${index}` }))));
  const admission = admissionOf(pack);
  const { matchConditions } = pack.policies[0].resource.spec as any;
  return { screen: matchConditions[0].expression, admit: (spec) => admission.admit({ object: widget(spec) }) };
}

const occurrences = (text: string, part: string) => text.split(part).length - 1;
const takesSlowWay = ({ spending }) => spending.some(({ total }) => total > 0);

test("a list is computed once, whether a rule builds it inside a loop over the same items or outside", () => {
  const names = (spec) => spec.parts.map(({ name }) => name);
  const { screen } = compiled(
    ({ spec }) => check(spec.text.in(names(spec)), "is no part"),
    ({ spec }) => spec.parts.each(({ child }) => check(child.name.in(names(spec)), "is no part")),
  );
  expect(occurrences(screen, ".map(part")).toBe(1);
});

test("a value of unknown type stands to the right of a scalar, where 1.37 does not fail on it", () => {
  const { screen } = compiled(({ spec }) =>
    untyped(spec.parts)
      .asList()
      .each((part) => check(anyOf(part.eq("a"), part.asString().eq("b"), part.get("child").asBool()), "is odd")),
  );
  for (const scalar of ["'a'", "'b'", "true"]) expect(screen).toMatch(new RegExp(`${scalar} ==\\s`));
  expect(screen).not.toMatch(/==\s+('[ab]'|true)/);
});

test("a hint keeps checks out of the screen, and they still run", () => {
  const { screen, admit } = compiled(({ spec }) =>
    unlessSurelyValid(
      spec.spares.isEmpty(),
      spec.spares.each(({ name }) => check(isSet(name), "is required")),
    ),
  );
  expect(screen).not.toContain(".name");
  expect(takesSlowWay(admit({ parts: [{ name: "a" }] }))).toBe(false);
  expect(admit({ spares: [{ name: "a" }] }).verdict).toBe("allow");
  expect(linesOf(admit({ spares: [{}] }))).toEqual(["spec.spares[0].name: is required"]);
});

test("a screen tests no type that the walk has proved, and leaves a null to the slower way", () => {
  const named = ruleOn(({ spec }) =>
    spec.parts.each(({ child }) => when(has(child), check(isSet(child.name), "is required"))),
  );
  const pack = compilePack(packOf([...shapeRules(Widget), named]));
  const [{ expression }] = (pack.policies[0].resource.spec as any).matchConditions;
  expect(expression).toContain("has(part.child)");
  expect(expression).not.toContain("type(part");
  const admit = (child) => admissionOf(pack).admit({ object: widget({ parts: [{ child }] }) });
  expect([{ name: "a" }, null].map(admit).map((result) => [result.verdict, takesSlowWay(result)])).toEqual([
    ["allow", false],
    ["allow", true],
  ]);
  expect(linesOf(admit({ name: null }))).toEqual(["spec.parts[0].child.name: is required"]);
});

test("a rule that reads the text of the spec has it from the measure of its size", () => {
  const rules = [ruleOn(({ spec }) => when(textOf(spec).contains("secret"), check(isSet(spec.text), "is required")))];
  const pack = compilePack(packOf(rules, { skippable: true }));
  expect((pack.policies[0].resource.spec as any).matchConditions[0].expression).toContain("text.contains('secret')");
  expect(linesOf(admissionOf(pack).admit({ object: widget({ other: "secret" }) }))).toEqual(["spec.text: is required"]);
});

test("a pattern stays where it is matched, so that the server compiles it once", () => {
  const pattern = `^(${"long|".repeat(100)}a)$`;
  const { screen } = compiled(({ spec }) =>
    [spec.text, spec.other, spec.size].map((text) => check(text.matches(pattern), "")),
  );
  expect(occurrences(screen, `.matches('${pattern}')`)).toBe(3);
});

test.each(["findings", "fitsAllRules", "newFindings", "a"])("a shared list may be called %s", (name) => {
  const parts = (spec) => spec.parts.concat(spec.spares).shared(name);
  const rules = [
    ruleOn(({ spec }) => parts(spec).each((part) => check(isSet(part.name), "is required")), {
      id: "a",
      essential: true,
    }),
    ruleOn(({ spec }) => parts(spec).each((part) => check(part.weight.lt(2), "is heavy")), { id: "b" }),
  ];
  const result = admissionOf(compilePack(packOf(rules))).admit({ object: widget({ spares: [{}] }) });
  expect(linesOf(result)).toEqual(["spec.spares[0].name: is required"]);
});

test.each([
  ["a condition", (spec) => spec.spares.isEmpty()],
  ["checks", (spec) => spec.spares.each(({ name }) => check(name.eq("a"), ""))],
])("%s from a function stand in the screen alone", (_, cheap) => {
  const { screen, admit } = compiled(({ spec }) =>
    unlessSurelyValid(
      () => cheap(spec),
      spec.spares.each(({ name }) => check(name.startsWith("a"), "is wrong")),
    ),
  );
  expect(screen).not.toContain("startsWith");
  const results = [[], [{ name: "ab" }], [{ name: "b" }]].map((spares) => admit({ spares }));
  expect(results.map(takesSlowWay)).toEqual([false, true, true]);
  expect(results.map(linesOf)).toEqual([[], [], ["spec.spares[b].name: is wrong"]]);
});

test("reads below a parent that has a name hold for a parent of any type", () => {
  const rules = ["name", "weight", "needs", "tags"].map((name) =>
    ruleOn(({ spec }) => check(isSet(spec.main.child.child[name]), "is required"), { id: name }),
  );
  const pack = compilePack(packOf(rules));
  expect(pack.policies[0].resource.spec.variables.map(({ name }) => name)).toContain("child");
  const counts = [[], null, "a", { child: [] }, { child: { name: "a", weight: 1 } }].map(
    (child) => linesOf(admissionOf(pack).admit({ object: widget({ main: { child } }) })).length,
  );
  expect(counts).toEqual([4, 4, 4, 4, 2]);
});

test("a test of the kind is named after it, also if the kind has a hyphen", () => {
  const Odd = kindOf("Odd-One");
  const rules = Array.from({ length: 12 }, (_, index) =>
    ruleOn(({ spec }) => check(spec.count.neq(index), "is taken"), { id: `r${index}`, on: Odd }),
  );
  const pack = compilePack(packOf([...rules, ruleOn(({ spec }) => check(isSet(spec.text), "is required"))]));
  expect(pack.policies[0].resource.spec.variables.map(({ name }) => name)).toContain("isOddOne");
  expect(linesOf(admissionOf(pack).admit({ object: widget({}, { kind: "Odd-One" }) }))).toEqual([
    "spec.count: is taken",
  ]);
});

test("a scan that a message repeats stays behind the test that limits it", () => {
  const inLoop = ruleOn(({ spec }) =>
    spec.parts.each(({ weight, needs }) => {
      const text = needs.join(",").replace("a", "b").replace("c", "d");
      return [when(weight.gt(0), check(text.eq(""), "has needs")), check(weight.lt(9), msg`is heavy with ${text}`)];
    }),
  );
  const admission = admissionOf(compilePack(packOf([inLoop], { screen: false })));
  const costWith = (needs) => admission.admit({ object: widget({ parts: [{ weight: 0, needs }] }) }).spending[0].total;
  expect(costWith(Array(1000).fill("word"))).toBe(costWith([]));
});

test("a value that a test and its message both use is read once", () => {
  const inOrder = ruleOn(({ spec }) => check(spec.count.lte(spec.ratio), msg`${spec.count} is above ${spec.ratio}`));
  const { variables } = compilePack(packOf([inOrder])).policies[0].resource.spec;
  expect(variables[1].expression.match(/\.count : 0/g)).toHaveLength(1);
});
