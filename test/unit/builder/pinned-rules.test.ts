import { expect, test } from "vitest";
import { check, flags, passes, pinnedRules } from "vapsmith";
import { kindOf, object, ruleOn, widget } from "../compile/harness.ts";

const pinned = kindOf(
  "Widget",
  object("Spec", { text: { kind: "string" } }, { retired: new Map([["other", "removed in 2"]]) }),
);
const ruleWith = (id, fixtures) => ruleOn(() => check(true, ""), { id, fixtures });

test("fixtures with a field of another version go, and so does a rule that flags no other", () => {
  const rules = pinnedRules(
    [pinned],
    [
      ruleWith("mixed", [
        flags("current", widget({ text: "a" }), ""),
        flags("misspelt", widget({ txet: "a" }), ""),
        flags("old", widget({ other: "a" }), ""),
        passes("old", widget({ other: "b" })),
      ]),
      ruleWith("outdated", [flags("old", widget({ other: "a" }), ""), passes("current", widget({}))]),
      ruleWith("untested", []),
    ],
  );
  expect(rules.map(({ id, fixtures }) => [id, fixtures.map(({ name }) => name)])).toEqual([
    ["mixed", ["current", "misspelt"]],
    ["untested", []],
  ]);
});
