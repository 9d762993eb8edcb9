import { at, check, choose, forbid, listOf, msg, rule } from "vapsmith";
import { describe, expect, test } from "vitest";
import { compilePack } from "../../../src/compile/index.ts";
import { admissionOf, findings, kindOf, linesOf, list, object, packOf, ruleOn, widget } from "./harness.ts";

const [light, heavy] = [
  { name: "light", weight: 1 },
  { name: "heavy", weight: 9 },
];
const edited = { ...heavy, needs: ["light"] };
const weighs = ({ weight }) => check(weight.lte(5), msg`is ${weight}`);

/** Each way to reach the items: where they are put, and the rule. */
const WAYS = {
  "a loop": [(parts) => ({ parts }), ({ spec }) => spec.parts.each(weighs)],
  "lists put together": [(spares) => ({ spares }), ({ spec }) => spec.parts.concat(spec.spares).each(weighs)],
  "a shared list": [(parts) => ({ parts }), ({ spec }) => spec.parts.concat(spec.spares).shared("all").each(weighs)],
  "a choice": [(spares) => ({ spares }), ({ spec }) => choose(spec.on, spec.parts, spec.spares).each(weighs)],
  "a list with a field": [(parts) => ({ parts }), ({ spec }) => listOf(spec.main).concat(spec.parts).each(weighs)],
  "computed values": [
    (parts) => ({ parts }),
    ({ spec }) =>
      spec.parts
        .map(({ weight }) => weight.plus(0))
        .concat(spec.spares.map(({ weight }) => weight.plus(0)))
        .each((weight) => weighs({ weight })),
  ],
  "a search": [(parts) => ({ parts }), ({ spec }) => weighs(spec.parts.find(({ name }) => name.eq("heavy")))],
};

describe.each(Object.entries(WAYS))("an old fault in an item that is reached by %s", (_, [specOf, rule]: any) => {
  const enforcing = findings(rule);
  const old = specOf([light, heavy]);

  test("stays while the item is left alone", () => {
    expect(enforcing(old)).toHaveLength(1);
    expect(enforcing({ ...old, replicas: 3 }, old)).toEqual([]);
    expect(enforcing(specOf([heavy, { ...light, weight: 2 }, { name: "new" }]), old)).toEqual([]);
  });

  test("must be mended by an update that edits the item", () => {
    expect(enforcing(specOf([light, edited]), old)).toEqual([expect.stringContaining("[heavy].weight: is 9")]);
    expect(enforcing(specOf([light, { ...edited, weight: 5 }]), old)).toEqual([]);
  });

  test.each([{ skippable: true }, { oldFaults: "tolerated" }])("stays through an edit in a pack with %j", (traits) => {
    expect(findings(rule, {}, traits)(specOf([light, edited]), old)).toEqual([]);
  });

  test("stops every update in a pack that refuses old faults", () => {
    const strict = findings(rule, {}, { oldFaults: "refused" });
    expect(strict({ ...old, replicas: 3 }, old)).toHaveLength(1);
    expect(strict(old, old)).toEqual([]);
    expect(strict(specOf([light]), old)).toEqual([]);
  });
});

test("the outermost item counts", () => {
  const found = findings(({ spec }) => spec.steps.each(({ parts }) => parts.each(weighs)));
  const old = { steps: [{ parts: [heavy] }, { weight: 1 }] };
  expect(found({ steps: [{ parts: [heavy], weight: 1 }, { weight: 1 }] }, old)).toHaveLength(1);
  expect(found({ steps: [{ weight: 2 }, { parts: [heavy] }] }, old)).toEqual([]);
});

test("a copy of a faulty item is a new fault", () => {
  const found = findings(({ spec }) => spec.parts.each(weighs));
  expect(found({ parts: [heavy, heavy] }, { parts: [heavy] })).toHaveLength(1);
});

test("a fault outside of any item stays", () => {
  const found = findings(({ spec }) => listOf(spec.main).concat(spec.parts).each(weighs));
  expect(found({ main: edited }, { main: heavy })).toEqual([]);
});

test.each([
  ["example.com", () => undefined, 1],
  ["example.com", (kind) => [kind], 0],
  ["argoproj.io", () => undefined, 0],
  ["kibana.k8s.elastic.co", () => undefined, 0],
  ["argoproj.io", () => [], 1],
])(
  "a controller's writing back of a kind in %s is an edit unless it is known to be none (%#)",
  (group, rewritten, count) => {
    const on = kindOf("Widget", undefined, { group });
    const pack = packOf([ruleOn(({ spec }) => spec.parts.each(weighs), { on })], { rewritten: rewritten(on) });
    const [object, oldObject] = [{ ...heavy, tags: {} }, heavy].map((part) =>
      widget({ parts: [part] }, { apiVersion: `${group}/v1` }),
    );
    expect(linesOf(admissionOf(compilePack(pack)).admit({ object, oldObject }))).toHaveLength(count);
  },
);

describe("an old fault in a pod template", () => {
  const [string, flag, integer] = [{ kind: "string" }, { kind: "boolean" }, { kind: "integer" }];
  const texts = { kind: "map", values: string };
  const PodSpec = object("PodSpec", {
    hostPID: flag,
    nodeName: string,
    containers: list(object("Container", { name: string, image: string, privileged: flag, cpu: integer })),
  });
  const Template = object("Template", {
    metadata: object("Meta", { labels: texts, annotations: texts }),
    spec: PodSpec,
  });
  const Set = kindOf("Set", object("SetSpec", { replicas: integer, template: Template }));
  const Group = object("Group", { name: string, replicas: integer, template: Template });
  const Fleet = kindOf("Fleet", object("FleetSpec", { groups: list(Group) }));
  const Pod = kindOf("Pod", PodSpec, { group: "" });

  const on = [
    at(Set, ({ spec }: any) => listOf(spec.template.spec)),
    at(Fleet, ({ spec }: any) => spec.groups.map(({ template }) => template.spec)),
    at(Pod, ({ spec }: any) => listOf(spec)),
  ];
  const confined = (specs) =>
    specs.each(({ hostPID, containers }) => [
      forbid(hostPID, "is set"),
      containers.each(({ privileged }) => forbid(privileged, "is set")),
    ]);
  const admission = admissionOf(
    compilePack(packOf([rule({ id: "r", description: "A rule.", on, check: confined, fixtures: [] })])),
  );
  const count = (object, oldObject, subresource?) =>
    linesOf(admission.admit({ object, oldObject, subresource })).length;

  const main = { name: "main", image: "a", privileged: true };
  const spec = { hostPID: true, containers: [main, { name: "side", image: "a" }] };
  const withNewImage = { ...spec, containers: [main, { name: "side", image: "b" }] };
  const typed = (kind, spec) => ({
    apiVersion: kind === "Pod" ? "v1" : "example.com/v1",
    kind,
    metadata: { name: "a" },
    spec,
  });
  const HOLDERS = {
    Set: (part) => typed("Set", part),
    Fleet: (part) => typed("Fleet", { groups: [{ name: "first" }, { name: "second", ...part }] }),
  };

  test.each(Object.entries(HOLDERS))("of a %s must be mended if the template changes", (_, holding) => {
    const old = holding({ replicas: 1, template: { spec } });
    expect(count(holding({ replicas: 1, template: { spec: withNewImage } }), old)).toBe(2);
    expect(count(holding({ replicas: 1, template: { spec, metadata: { labels: { a: "b" } } } }), old)).toBe(2);
  });

  test.each(Object.entries(HOLDERS))("of a %s stays through scaling and a restart", (_, holding) => {
    const restarted = { spec, metadata: { annotations: { restartedAt: "now" } } };
    expect(count(holding({ replicas: 2, template: restarted }), holding({ replicas: 1, template: { spec } }))).toBe(0);
  });

  test("of a Pod stays unless its containers change, other than by a resize", () => {
    const [old, resized] = [typed("Pod", spec), { ...spec, containers: [{ ...main, cpu: 2 }, spec.containers[1]] }];
    expect(count(typed("Pod", withNewImage), old)).toBe(2);
    expect(count(typed("Pod", { ...spec, nodeName: "node" }), old)).toBe(0);
    expect(count(typed("Pod", resized), old, "resize")).toBe(0);
  });
});

describe.each([
  ["one finding", (check) => check],
  ["findings in nested lists", (check, spec) => [check, spec.rows.flat().each(weighs)]],
])("with %s, an old fault counts by its value", (_, beside) => {
  const always = (name) =>
    findings(({ spec }) => beside(forbid(true, "is wrong", spec[name]), spec), {}, { oldFaults: "tolerated" });

  test.each([
    ["count", undefined, 0],
    ["count", null, 0],
    ["on", false, undefined],
    ["text", "", null],
    ["text", 5, "5"],
    ["free", { a: 1 }, [2]],
  ])("%s: %j is the same as %j", (name, was, now) => {
    expect(always(name)({ [name]: now, other: "changed" }, { [name]: was })).toEqual([]);
  });

  test.each([
    ["count", 0, 1],
    ["on", undefined, true],
    ["text", "", "0"],
    ["free", null, "null"],
  ])("%s: %j is not the same as %j", (name, was, now) => {
    expect(always(name)({ [name]: now }, { [name]: was })).toEqual([`spec.${name}: is wrong`]);
  });
});
