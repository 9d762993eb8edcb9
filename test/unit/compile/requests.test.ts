import { allOf, cel, flags, forbid, inTopic, passes, rule, siteList } from "vapsmith";
import { ConfigMap, Namespace, PodExec } from "vapsmith/kinds";
import { expect, test } from "vitest";
import { compilePack } from "../../../src/compile/index.ts";
import { BuiltPack } from "../../../src/testing/built-pack.ts";
import { coverageOf, isCovered } from "../../../src/testing/coverage.ts";
import { runCase, runGate } from "../../../src/testing/gate.ts";
import { clusterPack, deployment, limits, mostReplicas, privileged, unprivileged } from "./cluster-pack.ts";
import { Widget, packOf, ruleOn } from "./harness.ts";

const built = new BuiltPack(clusterPack());
const gate = runGate(built);

test("the fixtures of every kind of request hold, and cover their rules", () => {
  expect(gate.cases.flatMap(({ fixture, difference }) => difference.map((line) => `${fixture.name}: ${line}`))).toEqual(
    [],
  );
  const conditions = coverageOf(gate);
  expect(new Set(conditions.flatMap(({ rules }) => rules))).toContain("delete-protection");
  expect(conditions.filter((each) => !isCovered(each)).map(({ position }) => position.line)).toEqual([]);
});

test("policies are named after what sets them apart", () => {
  expect(built.emitted.policies.map(({ name }) => name.replace("vapsmith-cluster", ""))).toEqual([
    "",
    "-params",
    "-host-access",
    "-pause",
    "-audit",
    "-status",
    "-delete",
    "-subresources",
    "-scale-deployments-params",
    "-scale-deployments-audit",
    "-params-required",
  ]);
});

test("someone else in an exempt service account's namespace is judged", () => {
  const fixture = flags("another", privileged, "is set", { user: { username: "system:serviceaccount:ci:other" } });
  expect(runCase(built, { rule: unprivileged, fixture }).difference).toEqual([]);
});

test.each([
  ["the rule does not run", undefined],
  ["the param is a Deployment", deployment],
])("a fixture of a rule that reads params does not pass where %s", (message, params) => {
  const { difference } = runCase(built, { rule: mostReplicas, fixture: passes("any", deployment, { params }) });
  expect(difference[0]).toContain(message);
});

test("a fixture's param need not be named or placed", () => {
  const fixture = flags("any", deployment, "is over 0", { params: limits(undefined, {}, "elsewhere") });
  expect(runCase(built, { rule: mostReplicas, fixture }).difference).toEqual([]);
});

test("each answer of the authorizer may lead to other checks", () => {
  const either = ruleOn(({ spec }, { can }) => [
    forbid(allOf(can("get", Widget), spec.on), "a"),
    forbid(allOf(can("get", Widget).not(), spec.count.gt(1)), "b"),
  ]);
  const policies = compilePack(packOf([either])).policies as any[];
  expect(policies.map(({ name, resource }) => [name, /"([ab])"|'([ab])'/.exec(JSON.stringify(resource))?.[2]])).toEqual(
    [
      ["vapsmith-p-r-cannot", "b"],
      ["vapsmith-p-r-can", "a"],
    ],
  );
});

const reading = ruleOn((_, { params }) => forbid(params(ConfigMap).data.isEmpty(), "a"));
const from = (from, kind = ConfigMap) => ({ params: { kind, from } });
const about = (on, rest = {}) => rule({ id: "r", description: "A rule.", on, check: () => [], fixtures: [], ...rest });
const names = siteList("names", "Names.");

test.each([
  [
    "about each item",
    () => packOf([ruleOn(({ spec }, { can }) => spec.words.each((name) => forbid(can("get", Widget, { name }), "a")))]),
  ],
  [
    "3 questions",
    () => packOf([ruleOn((_, { can }) => forbid(allOf(...["a", "b", "c"].map((verb) => can(verb, Widget))), "a"))]),
  ],
  [
    "about the Namespace or a site list",
    () =>
      packOf([ruleOn((_, { can }) => forbid(can("get", Widget, { name: names.first() }), "a"))], {
        siteLists: [names],
      }),
  ],
  [
    "for more than yes or no",
    () => packOf([ruleOn(() => forbid(cel.string`authorizer.path('/').check('get').reason()`.eq(""), "a"))]),
  ],
  ["can() needs a resource", () => packOf([ruleOn((_, { can }) => forbid(can("get", "pods"), "a"))])],
  ["has no params of the kind ConfigMap", () => packOf([reading])],
  ["has no params of the kind ConfigMap", () => packOf([reading], from({ name: "a" }, Widget))],
  ["lists a twice", () => packOf([reading], from([{ name: "a" }, { name: "a" }]))],
  ['unknown key "selector"', () => packOf([reading], from({ name: "a", selector: {} }))],
  ["Namespace is cluster-scoped", () => packOf([], from({ name: "a", namespace: "b" }, Namespace))],
  ["a Namespace has none", () => packOf([about(Namespace, { check: reading.definition.check })], from({ name: "a" }))],
  ["namespaceSelector.team", () => packOf([], { namespaceSelector: { team: "a" } })],
  [
    "objectSelector.matchExpressions[0]",
    () => ({ ...packOf([]), objectSelector: { matchExpressions: [{ key: "a", operator: "Is" }] } }),
  ],
  ["no PodExecOptions can match", () => packOf([about(PodExec)], { objectSelector: { matchLabels: { a: "b" } } })],
  ['"deployer" is no service account', () => packOf([], { exemptSubjects: { serviceAccounts: ["deployer"] } })],
  ["oldFaults is", () => packOf([], { oldFaults: "none" })],
  ["never meets a CONNECT of Widget", () => packOf([about(Widget, { operations: ["CONNECT"] })])],
  ["never meets a DELETE of PodExecOptions", () => packOf([about(PodExec, { operations: ["DELETE"] })])],
  ['the subresource "status" of Widget', () => packOf([about(Widget, { subresource: "status" })])],
  ["both stored objects and", () => packOf([about([Widget, PodExec])])],
  [
    "two policies named vapsmith-p-delete",
    () => packOf([about(Widget, { operations: ["DELETE"] }), ...inTopic("delete", [about(Widget, { id: "s" })])]),
  ],
])("refuses with %s", (message, pack) => expect(() => compilePack(pack())).toThrow(message));
