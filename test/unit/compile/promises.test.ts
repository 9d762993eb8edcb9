import { describe, expect, test } from "vitest";
import { at, check, forbid, has, msg, shapeRules, siteList, when } from "vapsmith";
import { compilePack } from "../../../src/compile/index.ts";
import { Widget, admissionOf, findings, kindOf, linesOf, object, packOf, ruleOn, widget } from "./harness.ts";

const light = ({ weight }) => check(weight.lt(10), msg`is ${weight}`);
const lightParts = ({ spec }) => [spec.parts.each(light), spec.steps.each(light)];
const admitting = (rules, traits = {}, options = {}) => admissionOf(compilePack(packOf(rules, traits, options)));

describe("updates", () => {
  const TOLERANT = { oldFaults: "tolerated" };
  const run = findings(lightParts, {}, TOLERANT);
  const old = { parts: [{ name: "a", weight: 10 }], steps: [{ weight: 11 }] };

  test("old faults are tolerated wherever they move", () => {
    expect(run({ parts: [{ name: "b" }, ...old.parts], steps: [{}, ...old.steps] }, old)).toEqual([]);
  });

  test("another value or one more of a fault is new, and another name around it is not", () => {
    expect(run({ ...old, parts: [{ name: "a", weight: 12 }] }, old)).toEqual(["spec.parts[a].weight: is 12"]);
    expect(run({ ...old, parts: [{ name: "b", weight: 10 }] }, old)).toEqual([]);
    expect(run({ ...old, steps: [{ weight: 11 }, { weight: 11, parts: [] }] }, old)).toContain(
      "spec.steps[1].weight: is 11",
    );
  });

  test("the value counts although the message leaves it out, and the wording does not", () => {
    const silent = findings(({ spec }) => check(spec.text.startsWith("ours/"), msg`is not ours (${spec.count})`));
    expect(silent({ text: "theirs/b" }, { text: "theirs/a" })).toEqual(["spec.text: is not ours (0)"]);
    expect(silent({ text: "theirs/a", count: 1 }, { text: "theirs/a" })).toEqual([]);
  });

  test("the value counts through shared lists, computed strings and free-form fields", () => {
    const named = findings(
      ({ spec }) =>
        spec.parts
          .concat(spec.rows.flat())
          .map(({ name }) => name.lower())
          .shared("names")
          .each((name) => check(name.eq("a"), "is not a")),
      {},
      TOLERANT,
    );
    expect(named({ rows: [[{ name: "b" }]] }, { parts: [{ name: "b" }] })).toEqual([]);
    expect(named({ parts: [{ name: "c" }] }, { parts: [{ name: "b" }] })).toEqual(["spec.parts[c].name: is not a"]);
    const free = findings(({ spec }) => forbid(has(spec.free), "is set"));
    expect(free({ free: "{b}" }, { free: "{a}" })).toEqual(["spec.free: is set"]);
    expect(free({ free: { b: 1 } }, { free: { a: 1 } })).toEqual([]);
  });

  test("a value with line breaks and tabs cannot pass for old ones", () => {
    const words = findings(({ spec }) => spec.rows.flat().each(({ name }) => check(name.eq("a"), "is not a")));
    const rows = (...names) => ({ rows: [names.map((name) => ({ name }))] });
    for (const forged of ["b\n", "b\t", "b c", "b\nr\tp\tm\tb"])
      expect(words(rows(forged), rows("b", "b", "b\tc"))).toHaveLength(1);
  });

  test("quantities count by amount", () => {
    const within = findings(({ spec }) => forbid(spec.request.gt(spec.limit), msg`${spec.request} > ${spec.limit}`));
    for (const [before, after] of [
      [1.5, "1500m"],
      ["0.3", "300m"],
      ["1Gi", "1024Mi"],
    ])
      expect(within({ request: after, limit: "200m" }, { request: before, limit: "100m" })).toEqual([]);
    expect(within({ request: "1501m", limit: 1 }, { request: 1.5, limit: 1 })).toHaveLength(1);
  });

  test("a finding at a list counts by its rule alone", () => {
    const few = findings(({ spec }) => check(spec.words.size().lt(2), msg`has ${spec.words}`));
    expect(few({ words: ["a", "b"] }, { words: ["c", "d", "e"] })).toEqual([]);
  });

  test("a write that leaves the spec alone costs next to nothing, and a pending deletion is no loophole", () => {
    const admission = admitting([ruleOn(lightParts)]);
    const deleting = {
      metadata: { deletionTimestamp: "2026-01-01T00:00:00Z", labels: { a: "b" } },
      status: { phase: "Failed" },
    };
    const result = admission.admit({ object: widget(old, deleting), oldObject: widget(old) });
    expect(result.verdict).toBe("allow");
    expect(Math.max(...result.spending.map(({ matchConditions, total }) => matchConditions + total))).toBeLessThan(20);
    expect(admission.admit({ object: widget(old, deleting), oldObject: widget({}, deleting) }).verdict).toBe("deny");
  });

  test("a rule that reads the old object applies to updates alone", () => {
    const shrinks = findings(({ spec }, { old }) => check(spec.count.gte(old.spec.count), msg`was ${old.spec.count}`));
    expect(shrinks({ count: -1 })).toEqual([]);
    expect(shrinks({ count: 1 }, { count: 2 })).toEqual(["spec.count: was 2"]);
  });

  test("create-only kinds and rules leave updates alone", () => {
    const request = { object: widget(old), oldObject: widget({}) };
    expect(admitting([ruleOn(lightParts)], { createOnly: [Widget] }).admit(request).matched).toBe(false);
    expect(admitting([ruleOn(lightParts, { operations: ["CREATE"] })]).admit(request).verdict).toBe("allow");
  });
});

test("a valid object pays for no variable and no message", () => {
  const { spending } = admitting([ruleOn(lightParts), ...shapeRules(Widget)]).admit({
    object: widget({ parts: [{ name: "a", weight: 1 }], rows: [[{}]] }),
  });
  expect(spending.map(({ total }) => total)).toEqual([0]);
});

test("one denial lists the findings, shape faults first, and counts those that do not fit", () => {
  const admission = admitting([ruleOn(lightParts), ...shapeRules(Widget)]);
  const deny = (spec) => admission.admit({ object: widget(spec) }).failures[0];
  expect(deny({ parts: [{ name: "a", weight: 10 }], text: 1 })).toMatchObject({
    reason: "Forbidden",
    message: "spec.text: expected a string, got 1; quote it [field-types]; spec.parts[a].weight: is 10 [r]",
  });
  const { message } = deny({
    parts: Array.from({ length: 300 }, (_, index) => ({ name: `${"é".repeat(70)}${index}`, weight: 10 })),
  });
  expect(Buffer.byteLength(message)).toBeLessThan(5120);
  expect(message.match(/\[r\]/g)!.length + Number(/; and (\d+) more$/.exec(message)![1])).toBe(300);
});

test("the skip annotation counts only where the pack opts in", () => {
  const object = widget({ parts: [{ weight: 10 }] }, { metadata: { annotations: { "vapsmith/skip": "other, r" } } });
  expect(admitting([ruleOn(lightParts)], { skippable: true }).admit({ object }).verdict).toBe("allow");
  expect(admitting([ruleOn(lightParts)]).admit({ object }).verdict).toBe("deny");
});

test("exempt objects are not judged", () => {
  const admission = admitting([ruleOn(lightParts)], {
    exempt: [at(Widget, (w: any) => w.metadata.labels.has("child"))],
  });
  expect(
    admission.admit({ object: widget({ parts: [{ weight: 10 }] }, { metadata: { labels: { child: "" } } }) }).verdict,
  ).toBe("allow");
  expect(admission.admit({ object: widget({ parts: [{ weight: 10 }] }) }).verdict).toBe("deny");
});

test("the screen lets through whatever a site list or the Namespace could flag", () => {
  const [allowed, banned] = [siteList("allowed", ""), siteList("banned", "")];
  const checks = ({ spec }, { namespace, request }) => [
    when(has(spec.text), check(spec.text.in(spec.words.concat(allowed)), "not allowed")),
    forbid(spec.other.in(banned), "banned"),
    forbid(spec.on.and(namespace.labels.has("strict"), request.userInfo.username.neq("admin")), "strict"),
  ];
  const admission = admitting(
    [ruleOn(checks)],
    { siteLists: [allowed, banned] },
    { allowed: ["a"], banned: ['it\'s "b"'] },
  );
  const namespaceObject = { metadata: { name: "default", labels: { strict: "" } } };
  expect(linesOf(admission.admit({ object: widget({ text: "a" }) }))).toEqual([]);
  expect(
    linesOf(admission.admit({ object: widget({ text: "c", other: 'it\'s "b"', on: true }), namespaceObject })),
  ).toEqual(["spec.on: strict", "spec.other: banned", "spec.text: not allowed"]);
});

test("a rule on replicas covers /scale as far as a Scale can tell", () => {
  const checks = ({ spec }) => [
    check(spec.replicas.between(1, 5), msg`is ${spec.replicas}`),
    check(spec.replicas.lte(spec.count), "above count"),
  ];
  const admission = admitting([ruleOn(checks)]);
  const scale = (replicas) => ({
    apiVersion: "autoscaling/v1",
    kind: "Scale",
    metadata: { name: "w" },
    spec: replicas ? { replicas } : {},
  });
  const run = (from, to) =>
    linesOf(
      admission.admit({
        object: scale(to),
        oldObject: scale(from),
        subresource: "scale",
        resource: { group: "example.com", version: "v1", resource: "widgets" },
      }),
    );
  expect([run(1, 5), run(1, 6), run(1, 0)]).toEqual([[], ["spec.replicas: is 6"], ["spec.replicas: is 0"]]);
  expect(compilePack(packOf([ruleOn(lightParts)])).policies.map(({ name }) => name)).not.toContain("vapsmith-p-scale");
});

test("one rule serves several kinds and paths", () => {
  const Box = kindOf("Box", object("BoxSpec", { widget: Widget.shape.fields.get("spec") }));
  const on = [at(Widget, (w: any) => w.spec), at(Box, (box: any) => box.spec.widget)];
  const admission = admitting([ruleOn((spec) => spec.parts.each(light), { on })]);
  const spec = { parts: [{ name: "a", weight: 10 }] };
  expect(linesOf(admission.admit({ object: widget(spec) }))).toEqual(["spec.parts[a].weight: is 10"]);
  expect(linesOf(admission.admit({ object: widget({ widget: spec }, { kind: "Box" }) }))).toEqual([
    "spec.widget.parts[a].weight: is 10",
  ]);
});

test("a config can turn rules to warnings, or off", () => {
  const verdict = (severity) =>
    admissionOf(compilePack(packOf([ruleOn(lightParts)]), { severities: { r: severity } })).admit({
      object: widget({ parts: [{ weight: 10 }] }),
    }).verdict;
  expect(["deny", "warn", "off"].map(verdict)).toEqual(["deny", "warn", "allow"]);
});
