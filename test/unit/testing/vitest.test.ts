import { cel, check, definePack, rule } from "vapsmith";
import { admissionOf, testPack } from "vapsmith/vitest";
import { expect, test } from "vitest";
import { Widget, widget, widgets } from "./widgets.ts";

testPack(widgets, { coverage: true, mutantsKilled: 1 });

const admit = admissionOf(widgets({ colours: ["blue"] }));

test("the matchers tell denials, warnings and admissions apart", () => {
  expect(admit(widget({ replicas: 6 }))).toBeDeniedBy("replicas-limit", "6 is over");
  expect(admit(widget({ replicas: 6 }))).not.toBeDeniedBy("replicas-limit", "7 is over");
  expect(admit(widget({ replicas: 6 }))).not.toBeWarnedBy("replicas-limit");
  expect(admit(widget({ replicas: 6 }))).not.toBeAdmitted();
  expect(admit(widget({ parts: [{}] }))).toBeWarnedBy("part-named");
  expect(admit(widget({ parts: [{}] }))).toBeAdmitted();
  expect(admit(widget({ replicas: 6, size: 1 }), { old: widget({ replicas: 6 }) })).toBeAdmitted();
});

test("a request meets the pack's site lists, unless it gives others", () => {
  expect(admit(widget({ colour: "blue" }))).toBeAdmitted();
  expect(admit(widget({ colour: "blue" }), { siteLists: { colours: [] } })).toBeDeniedBy("colour-known");
});

test("a matcher that fails lists what was found", () => {
  expect(() => expect(admit(widget({ replicas: 6, parts: [{}] }))).toBeDeniedBy("colour-known", "teal")).toThrow(
    [
      '- expected  denied by colour-known with "teal"',
      "+ found     deny  spec.replicas: 6 is over 5 [replicas-limit]",
      "+ found     warn  spec.parts[0].name: has no name [part-named]",
    ].join("\n"),
  );
  expect(() => expect(admit(widget())).not.toBeAdmitted()).toThrow(
    "- expected  not admitted\n+ found     (no findings)",
  );
});

test("a misspelt id, a plain object and an evaluation error fail under `not` too", () => {
  expect(() => expect(admit(widget())).not.toBeDeniedBy("replica-limit")).toThrow('Did you mean "replicas-limit"?');
  expect(() => expect(widget()).not.toBeAdmitted()).toThrow("admissionOf(pack)");
  const divides = ({ spec }) => check(cel`10 / ${spec.size} > 1`, "no");
  const rules = [rule({ id: "divides", description: "Fails on zero.", on: Widget, check: divides, fixtures: [] })];
  const failing = admissionOf(definePack({ name: "failing", description: "A pack.", rules }));
  expect(() => expect(failing(widget())).not.toBeAdmitted()).toThrow("division by zero");
});
