import { expect, test } from "vitest";
import { workflowDefaults } from "../../../../policies/argo-workflows/defaults.ts";
import { suppliedBy } from "../../../../src/commands/audit/argo.ts";
import { newFindings } from "../../../../src/commands/audit/new-findings.ts";
import { onePerPack, siteListsIn } from "../../../../src/commands/audit/site-lists.ts";

test("workflowDefaults fill each site list of the pack", () => {
  const lists = suppliedBy([
    {
      metadata: { labels: { team: "a" }, annotations: { note: "b" } },
      spec: {
        entrypoint: "",
        onExit: "notify",
        priority: 0,
        templates: [{ name: "notify" }],
        templateDefaults: { script: { image: "tools" } },
        arguments: { parameters: [{ name: "zone" }], artifacts: [{ name: "data" }] },
        volumes: [{ name: "scratch" }],
        volumeClaimTemplates: [{ metadata: { name: "work" } }],
        workflowMetadata: { labels: { a: "" }, labelsFrom: { b: {} }, annotations: { c: "" } },
      },
    },
    { spec: { arguments: { parameters: [{ name: "region" }, {}, null] }, volumes: "text" } },
  ]);
  expect(Object.keys(lists)).toEqual(workflowDefaults.map(({ name }) => name));
  expect(lists).toEqual({
    defaultParameters: ["zone", "region"],
    defaultArtifacts: ["data"],
    defaultTemplates: ["notify"],
    defaultVolumes: ["scratch", "work"],
    defaultMetadata: ["team", "note", "a", "b", "c"],
    defaultFields: ["onExit", "priority", "image"],
  });
});

test("a site list is read as CEL, and holds what all of a pack's policies have", () => {
  const policy = (pack: string, expression: string) => ({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingAdmissionPolicy",
    metadata: { labels: { "vapsmith/options": pack } },
    spec: { variables: [{ name: "options", expression }] },
  });
  const lists = siteListsIn([policy("a", '{"x":["1","2"]}'), policy("a", "{'x': ['2']}"), policy("b", "{")]);
  expect(Object.fromEntries(lists)).toEqual({ a: { x: ["2"] }, b: {} });
});

test("what a pack lacks for two causes is one line to paste", () => {
  const missing = (pack: string, entry: string) => ({
    pack,
    lacking: [entry],
    cause: entry,
    lists: { x: ["own", entry] },
  });
  expect(onePerPack([missing("a", "1"), missing("b", "2"), missing("a", "3")])).toEqual([
    { pack: "a", lacking: ["1", "3"], cause: "1. 3", lists: { x: ["own", "1", "3"] } },
    missing("b", "2"),
  ]);
});

const finding = (rest = {}): any => ({ policy: "p", rule: "r", severity: "deny", path: "a", message: "m", ...rest });

test.each<[string, any[], any[], number[]]>([
  ["a rule that moved and was reworded", [finding()], [finding({ policy: "q", path: "b", message: "n" })], []],
  ["one more of a rule", [finding({ path: "b" }), finding()], [finding()], [0]],
  ["a graver one", [finding()], [finding({ severity: "warn" })], [0]],
  ["a milder one", [finding({ severity: "warn" })], [finding()], []],
  [
    "another message of a policy without rules",
    [finding({ rule: undefined })],
    [finding({ rule: undefined, message: "n" })],
    [0],
  ],
])("new findings: %s", (_, found, known, positions) => {
  expect(newFindings(found, known)).toEqual(positions.map((position) => found[position]));
});
