import { join } from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { cel, check, definePack, flags, passes, rule } from "vapsmith";
import { describe, expect, test } from "vitest";
import { BuiltPack, DEFAULT_SETTINGS } from "../../../src/testing/built-pack.ts";
import { unmatched } from "../../../src/testing/expectation.ts";
import { runCase, runGate } from "../../../src/testing/gate.ts";
import { folderOf } from "../folder.ts";
import { awkwardText } from "../output/awkward-text.ts";
import { colourKnown, globe, partNamed, replicasLimit, Widget, widget, widgets } from "./widgets.ts";

const built = new BuiltPack(widgets());
const differenceOf = (rule, fixture, pack = built) => runCase(pack, { rule, fixture }).difference;
const failures = (pack) => runGate(pack).cases.flatMap(({ difference }) => difference);
const packOf = (...rules) => definePack({ name: "sample", description: "A pack.", rules })();
const ruleOf = (parts) =>
  rule({ id: "sample", description: "A rule.", on: Widget, check: () => check(false, "no"), fixtures: [], ...parts });

test("every kind of fixture holds on the sample pack", () => {
  const { cases, errors } = runGate(built);
  expect(cases.flatMap(({ difference }) => difference)).toEqual([]);
  expect(errors).toEqual([]);
  expect(cases.filter(({ rule }) => rule === undefined)).toHaveLength(1);
});

describe("a fixture fails", () => {
  test("if the finding is another", () => {
    expect(differenceOf(replicasLimit, flags("", widget({ replicas: 7 }), "6 is over"))).toEqual([
      "- expected  6 is over",
      "+ found     spec.replicas: 7 is over 5",
    ]);
  });

  test("if only another rule finds something", () => {
    expect(differenceOf(replicasLimit, flags("", widget({ colour: "teal" }), "teal"))).toEqual([
      "- expected  teal",
      "  the rule found nothing",
      '  other rule: deny  spec.colour: "teal" is no {{colour}} [colour-known]',
    ]);
  });

  test("if there are more findings or fewer", () => {
    expect(differenceOf(partNamed, flags("", widget({ parts: [{}, { size: 1 }] }), "no name"))).toEqual([
      "+ found     spec.parts[1].name: has no name",
    ]);
    expect(differenceOf(partNamed, flags("", widget({ parts: [{}] }), ["no name", "no name"]))).toEqual([
      "- expected  no name",
    ]);
  });

  test("if it should pass and another rule denies it, unless `despite` names that", () => {
    const teal = widget({ colour: "teal" });
    expect(differenceOf(replicasLimit, passes("", teal))).toEqual([
      '+ denied    spec.colour: "teal" is no {{colour}} [colour-known]',
      '  Mend the object, or allow this with { despite: ["colour-known"] }.',
    ]);
    expect(differenceOf(undefined, passes("", teal))).toHaveLength(2);
    expect(differenceOf(replicasLimit, passes("", teal, { despite: ["colour-known"] }))).toEqual([]);
    expect(differenceOf(colourKnown, passes("", teal, { despite: "any" }))).toHaveLength(1);
  });

  test("if an expression cannot be evaluated", () => {
    const dividing = ruleOf({ check: ({ spec }) => check(cel`10 / ${spec.size} > 1`, "no") });
    const [line] = differenceOf(dividing, passes("", widget(), { despite: "any" }), new BuiltPack(packOf(dividing)));
    expect(line).toMatch(/^evaluation error: .*division by zero$/);
  });

  test.each([
    [passes("", { ...widget(), kind: "Widgit" }), "no rule of the pack is about Widgit (example.com/v1)"],
    [passes("", { spec: {} }), "this is no Kubernetes object"],
    [passes("", widget(), { old: globe() }), "the old object is of another kind"],
    [passes("", widget(), { subresource: "scale" }), "a subresource can only be updated"],
    [passes("", globe(), { old: globe(), subresource: "scale" }), 'Globe has no subresource "scale"'],
    [passes("", widget(), { old: widget(), subresource: "resize" }), 'Widget has no subresource "resize"'],
    [passes("", widget(), { old: widget(), operation: "DELETE" }), "a DELETE has one object, and no subresource"],
    [passes("", widget(), { operation: "UPDATE" } as any), 'the operation cannot be "UPDATE"'],
    [passes("", widget(), { name: "b" }), "Widget has a name of its own"],
    [passes("", widget(), { permissions: [{ verbs: "get" }] } as any), 'a permission has no field "verbs"'],
    [
      passes("", widget(), { permissions: [{ resource: "a/b" }] }),
      "a permission names one resource and one subresource",
    ],
    [passes("", widget(), { params: { data: {} } }), "this is no Kubernetes object"],
    [passes("", widget(), { siteLists: { colors: [] } }), 'there is no site list in pack widgets named "colors"'],
    [passes("", widget(), { oldObject: widget() } as any), 'there is no fixture option "oldObject"'],
  ])("if it cannot be sent (%#)", (fixture, problem) => {
    expect(differenceOf(replicasLimit, fixture)[0]).toBe(problem);
  });
});

test("a fixture's file is read as kubectl reads it, and must hold one object", () => {
  const object = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: {replicas: 010}\n";
  const folder = folderOf({ "one.yaml": object, "two.yaml": `${object}---\n${object}` });
  const from = (name) => differenceOf(replicasLimit, flags("", pathToFileURL(join(folder, name)), "8 is over"));
  expect(from("one.yaml")).toEqual([]);
  expect(from("two.yaml")[0]).toMatch(/two.yaml: a fixture's file must hold exactly one object$/);
  expect(from("none.yaml")[0]).toMatch(/none.yaml: no such file or folder$/);
});

test("a part that fits two findings leaves the one that another part needs", () => {
  expect(unmatched(["a", "ab"], ["abc", "ax"])).toEqual({ parts: [], texts: [] });
});

test("what a site configures does not break a pack's fixtures", () => {
  const unnamed = passes("", widget({ parts: [{}] }));
  const configured = new BuiltPack(widgets({ colours: ["teal"] }), {
    ...DEFAULT_SETTINGS,
    excludedNamespaces: ["default"],
    severities: {
      "part-named": "deny",
      "colour-known": "off",
      "widgets/colour-known": "warn",
      "large-by-staff": "off",
    },
  });
  expect(failures(configured)).toEqual([]);
  expect(differenceOf(replicasLimit, unnamed, configured)).toEqual([]);
  expect(configured.emitted.rules.slice(2).map(({ id, severity }) => `${id} ${severity}`)).toEqual([
    "replicas-limit deny",
    "colour-known warn",
    "part-named deny",
  ]);
});

describe("a pack is refused, at the rule's line,", () => {
  const here = /^test\/unit\/testing\/gate.test.ts:\d+: /.source;

  test("for a rule without both kinds of fixture", () => {
    const check5 = ({ spec }) => check(spec.size.lt(5), "no");
    const problems = (...fixtures) =>
      runGate(new BuiltPack(packOf(ruleOf({ check: check5, fixtures })))).errors.map(({ problem }) => problem);
    const flagged = flags("", widget({ size: 5 }), "no");
    expect(problems()).toEqual(["rule sample has no fixture that it flags, and none that it passes"]);
    expect(problems(passes("", widget()))).toEqual(["rule sample has no fixture that it flags"]);
    expect(problems(flagged, passes("", globe()))).toEqual(["rule sample has no fixture that it passes"]);
  });

  test("for a duplicate id", () => {
    expect(() => new BuiltPack(packOf(ruleOf({}), ruleOf({})))).toThrow(
      new RegExp(`${here}pack sample has a second rule sample; the first is at test/`),
    );
  });

  test("for a function that is newer than the oldest target", () => {
    const pack = packOf(replicasLimit, ruleOf({ check: ({ spec }) => check(cel`isIP(${spec.colour})`, "no") }));
    expect(() => new BuiltPack(pack)).toThrow(new RegExp(`${here}rule sample .*isIP.*\n.*raise the oldest version`));
    const raised = { ...DEFAULT_SETTINGS, kubernetes: { oldest: "1.31", newest: "1.34" } };
    expect(new BuiltPack(pack, raised).emitted.rules).toHaveLength(2);
  });

  test("for an invalid pattern", () => {
    const pack = packOf(
      replicasLimit,
      ruleOf({ check: ({ spec }) => check(cel`${spec.colour}.matches('(?=a)')`, "") }),
    );
    expect(() => new BuiltPack(pack)).toThrow(new RegExp(`${here}rule sample.* (pattern|regex|matches)`));
  });
});

test("any text in a rule survives into CEL and YAML", () => {
  const texts = [...new Set(fc.sample(awkwardText, { seed: 2, numRuns: 150 }))].filter((text) => text !== "");
  const rules = texts.map((text, index) =>
    ruleOf({
      id: `text-${index}`,
      description: text,
      check: ({ spec }) => check(spec.colour.neq(text), `(${text})`),
      // A message must be one printable line.
      fixtures: [flags("", widget({ colour: text }), /[\p{C}\p{Zl}\p{Zp}]/u.test(text) ? "(" : `: (${text})`)],
    }),
  );
  expect(failures(new BuiltPack(packOf(...rules)))).toEqual([]);
});
