import { expect, test } from "vitest";
import { check, inTopic, msg, rule, shapeRules } from "vapsmith";
import { LONG_COMPILE_SECONDS, compileSecondsOf } from "../../../src/compile/compile-time.ts";
import { appliedBytes, compilePack } from "../../../src/compile/index.ts";
import { admissionOf, linesOf, packOf, ruleOn, Widget, widget } from "./harness.ts";

const namesOf = ({ policies }) => policies.map(({ name }) => name);
const variablesOf = ({ policies }) => policies[0].resource.spec.variables;
const hasText = (id, message = "is not a") => ruleOn(({ spec }) => check(spec.text.eq("a"), message), { id });
const wordy = (count) =>
  Array.from({ length: count }, (_, index) => hasText(`r${index}`, `${index} ${"long ".repeat(1000)}`));

test("one comparison takes a small policy, in which the rule is a variable of its name", () => {
  const inOrder = ruleOn(({ spec }) => check(spec.count.lte(spec.ratio), msg`${spec.count} is too high`), {
    id: "in-order",
  });
  const compiled = compilePack(packOf([inOrder]));
  expect(variablesOf(compiled).map(({ name }) => name)).toEqual(["objects", "inOrder", "findings", "newFindings"]);
  expect(variablesOf(compiled)[1].expression).toContain("['in-order', 'spec.count', '%s is too high'");
  expect(appliedBytes(compiled.policies[0].resource)).toBeLessThan(3000);
});

test("a pack without a screen holds its rules once, and finds the same", () => {
  const compiled = compilePack(packOf([hasText("r")], { screen: false }));
  expect(JSON.stringify(compiled.policies[0].resource.spec.matchConditions)).not.toContain("text");
  expect(["a", "b"].map((text) => admissionOf(compiled).admit({ object: widget({ text }) }).verdict)).toEqual([
    "allow",
    "deny",
  ]);
});

test("a topic has policies of its own, whose rules stand down on a new typo", () => {
  const warned = { ...hasText("w"), severity: "warn" };
  const compiled = compilePack(
    packOf([...shapeRules(Widget), ...inTopic("words", [hasText("r"), warned])], { skippable: true }),
  );
  expect(namesOf(compiled)).toEqual(["vapsmith-p", "vapsmith-p-words", "vapsmith-p-words-warnings", "vapsmith-p-size"]);
  const denying = (object, oldObject?) =>
    admissionOf(compiled)
      .admit({ object, oldObject })
      .failures.flatMap(({ policy, actions }) => (actions.includes("Deny") ? policy : []));
  expect(denying(widget({ txet: "a" }))).toEqual(["vapsmith-p"]);
  expect(denying(widget({ txet: "a" }), widget({ txet: "a", text: "a" }))).toEqual(["vapsmith-p-words"]);
  const skipping = { metadata: { annotations: { "vapsmith/skip": "unknown-field" } } };
  expect(denying(widget({ txet: "a" }, skipping))).toEqual(["vapsmith-p-words"]);
});

test.each(["Pods", "size", "pod-warnings", "part-2"])("%s is refused as a topic", (topic) => {
  expect(() => inTopic(topic, [])).toThrow("is no topic");
});

test("rules that do not fit move to a policy named after their file", () => {
  const compiled = compilePack(packOf([rule({ ...hasText("long", "long ".repeat(12_000)).definition }), ...wordy(41)]));
  expect(namesOf(compiled)).toEqual(["vapsmith-p", "vapsmith-p-harness-rules"]);
  expect(Math.max(...compiled.policies.map(({ resource }) => appliedBytes(resource)))).toBeLessThan(256 * 1024);
});

test("a file with more rules than fit is refused, with the remedy", () => {
  expect(() => compilePack(packOf(wordy(60)))).toThrow(/more rules than fit in the policy vapsmith-p\b.*inTopic/s);
});

test("one long expression is estimated to compile far slower than the same text in parts", () => {
  const policy = (parts, length) => ({
    resource: { spec: { variables: Array(parts).fill({ expression: "x".repeat(length) }) } },
  });
  expect(compileSecondsOf([policy(1, 92_000)])).toBeGreaterThan(5 * compileSecondsOf([policy(40, 2300)]));
  expect(compileSecondsOf([policy(5, 92_000)])).toBeGreaterThan(LONG_COMPILE_SECONDS);
});

test("a long rule is declared in parts, which find all that it finds", () => {
  const words = Array.from({ length: 12 }, (_, index) => `${index} ${"long ".repeat(200)}`.trim());
  const compiled = compilePack(packOf([ruleOn(({ spec }) => words.map((word) => check(spec.text.neq(""), word)))]));
  const parts = variablesOf(compiled).filter(({ name }) => /^r\d*$/.test(name));
  expect(parts.map(({ name }) => name)).toEqual(["r", "r2"]);
  expect(linesOf(admissionOf(compiled).admit({ object: widget({}) }))).toHaveLength(12);
});
