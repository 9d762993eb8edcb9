import { expect, test } from "vitest";
import { check, isSet, textOf, when } from "vapsmith";
import { compilePack } from "../../../src/compile/index.ts";
import { admissionOf, linesOf, packOf, ruleOn, widget } from "./harness.ts";

function compiled(...checks) {
  const pack = compilePack(packOf(checks.map((rule, index) => ruleOn(rule, { id: `r${index}` }))));
  const admission = admissionOf(pack);
  const { matchConditions } = pack.policies[0].resource.spec as any;
  return { gate: matchConditions[0].expression, admit: (spec) => admission.admit({ object: widget(spec) }) };
}

const occurrences = (text: string, part: string) => text.split(part).length - 1;
const isSearched = ({ spending }) => spending.some(({ total }) => total > 0);

test("a list is computed once, whether a rule builds it inside a loop over the same items or outside", () => {
  const names = (spec) => spec.parts.map(({ name }) => name);
  const { gate } = compiled(
    ({ spec }) => check(spec.text.in(names(spec)), "is no part"),
    ({ spec }) => spec.parts.each(({ child }) => check(child.name.in(names(spec)), "is no part")),
  );
  expect(occurrences(gate, ".map(part")).toBe(1);
});

test("a list that only a search of the text turns on is left out of the gate, and is still checked", () => {
  const { gate, admit } = compiled(({ spec }) =>
    spec.parts
      .concat(spec.spares.onlyIf(textOf(spec).contains('"spares"')))
      .each(({ name }) => check(isSet(name), "is required")),
  );
  expect(gate).not.toContain(".spares");
  expect(isSearched(admit({ parts: [{ name: "a" }] }))).toBe(false);
  expect(admit({ spares: [{ name: "a" }] }).verdict).toBe("allow");
  expect(linesOf(admit({ spares: [{}] }))).toEqual(["spec.spares[0].name: is required"]);
});

test("a search of one part goes by the gate's text, which may only send more objects the slower way", () => {
  const { gate, admit } = compiled(({ spec }) =>
    when(textOf(spec.main).contains("secret"), check(isSet(spec.text), "is required")),
  );
  expect(occurrences(gate, "format(")).toBe(1);
  expect(admit({ other: "secret" }).verdict).toBe("allow");
  expect(linesOf(admit({ main: { name: "secret" } }))).toEqual(["spec.text: is required"]);
});

test("a pattern stays where it is matched, so that the server compiles it once", () => {
  const pattern = `^(${"long|".repeat(100)}a)$`;
  const { gate } = compiled(({ spec }) =>
    [spec.text, spec.other, spec.size].map((text) => check(text.matches(pattern), "")),
  );
  expect(occurrences(gate, `.matches('${pattern}')`)).toBe(3);
});

test.each(["findings", "isSmall", "newFaults"])("a shared list may be called %s", (name) => {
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
