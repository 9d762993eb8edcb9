import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { createApplyJudge } from "../../../../src/commands/check/server-findings.ts";
import { judgeChange } from "../../../../src/commands/check/since.ts";
import { bundledPolicies, loadPolicies } from "../../../../src/input/policy-set.ts";
import { readYaml } from "../../../../src/input/read-yaml.ts";
import { binding, policy, thing } from "../../admission/builders.ts";
import { THINGS } from "../../admission/refusal-cases.ts";
import { folderOf } from "../../folder.ts";
import { checkIn, template } from "./repository.ts";

// No renderer is to be found. The cluster tests have the real ones.
beforeEach(() => void vi.stubEnv("PATH", folderOf({})));
afterEach(() => vi.unstubAllEnvs());

describe("the search", () => {
  const files = {
    ".git/a.yaml": template("git"),
    ".gitignore": "build/\n*.local.yaml\n",
    ".argo/a.yaml": template("hidden"),
    "apps/.gitignore": "!kept.local.yaml\n",
    "apps/a.yaml": template("app"),
    "apps/a.local.yaml": template("local"),
    "apps/kept.local.yaml": template("kept"),
    "apps/old/a.yaml": template("old"),
    "build/a.yaml": template("built"),
    "dist-manifests/.vapsmith.json": "{}",
    "dist-manifests/kustomization.yaml": "resources: []",
  };

  test.each([
    [["."], [], ["hidden", "app", "kept", "old"]],
    [["apps"], [], ["app", "kept", "old"]],
    [["build"], [], ["built"]],
    [["apps/a.local.yaml"], [], ["local"]],
    [["."], ["old", ".*"], ["app", "kept"]],
    [["apps"], ["apps/*.yaml"], ["old"]],
    [["."], ["./apps/"], ["hidden"]],
    [["apps/a.yaml", "apps/old/a.yaml"], ["old/"], ["app"]],
  ])("of %j without %j finds %j", async (paths, exclude, names) => {
    expect((await checkIn(folderOf(files), paths, { exclude })).names).toEqual(names);
  });

  test("skips and counts what is no manifest, and tells of templates", async () => {
    const report = await checkIn(
      folderOf({
        "a.yaml": template("a"),
        "hosts.yaml": "{% for host in hosts %}\n- kind: {{ host }}\n{% endfor %}",
        "mkdocs.yml": "index: !!python/name:material.emoji\nkind: site",
        "tsconfig.json": '{ // comment\n "kind": 1, }',
        "playbook.yaml": "- k8s:\n    definition:\n      apiVersion: v1\n      kind: {{ kind }}\n",
        "catalog-info.yaml": "apiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {name: My_App}",
        "talos.yaml": "apiVersion: v1alpha1\nkind: WatchdogTimerConfig",
        "jinja.yaml": template("{{ name }}"),
      }),
    );
    expect(report).toMatchObject({ names: ["a"], skipped: 7, status: 0 });
    expect(report.notes).toEqual([expect.stringMatching(/^not checked: templates .*: jinja.yaml$/)]);
  });

  test.each([
    ["a.yaml", template("a").replace("  name: a", "\tname: a"), "a tab is used"],
    ["a.yaml", template("a", "{{inputs.parameters.name}}"), "Quote the value"],
    ["a.yaml", `${template("a", '"{{ .Name }}"')} extra: 1`, "indented wrongly"],
    ["a.yaml", template("a").replace("apiVersion", "ApiVersion").replace("kind", "Kind"), "it has no apiVersion"],
    ["a.json", '{"apiVersion": "v1", "kind": "Pod"', "unexpected end"],
  ])("takes a broken manifest for an error: %#", async (name, text, problem) => {
    expect(await checkIn(folderOf({ [name]: text }))).toMatchObject({
      errors: [expect.stringContaining(problem)],
      status: 2,
    });
  });
});

describe("without the tools", () => {
  const overlay = {
    "base/kustomization.yaml": "resources: [a.yaml]",
    "base/a.yaml": template("a"),
    "prod/patch.yaml": template("a", "absent"),
  };
  const kustomization = "resources: [../base]\npatches: [{path: patch.yaml}]";

  test("kustomizations and charts are named as not checked, and the rest is checked", async () => {
    const folder = folderOf({
      ...overlay,
      "prod/kustomization.yaml": kustomization,
      "prod/unused.yaml": template("unused", "absent"),
      "test/kustomization.yaml": "resources: [../base]",
      "extra/kustomization.yaml": "kind: Component",
      "chart/Chart.yaml": "name: chart",
      "chart/templates/a.yaml": template("{{ .Release.Name }}"),
      "loose.yaml": template("loose"),
    });
    expect(await checkIn(folder)).toMatchObject({
      names: ["loose"],
      errors: [
        "chart: not checked: a chart needs helm on PATH\n  Install it, or leave the chart out with --exclude.",
        expect.stringMatching(/^prod, test: not checked: a kustomization needs kustomize or kubectl on PATH/),
      ],
      notes: [
        expect.stringMatching(/does not list them.*: prod.unused.yaml$/),
        expect.stringMatching(/components.*: extra$/),
      ],
      status: 2,
    });
  });

  test("a patch that is named stands for its kustomization, and a whole object for itself", async () => {
    const folder = folderOf({ ...overlay, "prod/kustomization.yaml": kustomization });
    expect(await checkIn(folder, ["prod/patch.yaml"])).toMatchObject({
      names: [],
      errors: [expect.stringMatching(/^prod: not checked/)],
    });
    expect(await checkIn(folder, ["base/a.yaml"])).toMatchObject({ names: ["a"], status: 0 });
  });

  test.each([
    "resources: [https://example.com/a.yaml]",
    "bases: [example.com/org/repository//base?ref=v1]",
    "components: ['git@example.com:org/repository']",
    "patches: [{path: 'https://example.com/a.yaml'}]",
    "configMapGenerator: [{name: a, files: ['key=https://example.com/a']}]",
    "helmCharts: [{name: a, repo: 'oci://example.com/charts'}]",
    "transformers: [plugin.yaml]",
  ])("%s is not fetched, also in a base", async (text) => {
    const folder = folderOf({
      "prod/kustomization.yaml": "resources: [../base]",
      "base/kustomization.yaml": text,
      "base/plugin.yaml": "apiVersion: builtin\nkind: PatchTransformer\npath: https://example.com/a.yaml",
    });
    expect((await checkIn(folder, ["prod"])).errors).toEqual([
      expect.stringMatching(/example.com.* from the network\n.*--fetch-remote/),
    ]);
  });

  test("values without a chart are refused", async () => {
    await expect(checkIn(folderOf({ "a.yaml": template("a") }), ["."], { set: ["a=1"] })).rejects.toThrow(
      "there is none here",
    );
  });
});

describe("what the apply would refuse", () => {
  test.each([
    ["name: a", "name: Nightly_Export", "a.yaml:4 deny object-metadata"],
    ["name: a", "labels: {}", "a.yaml:3 deny object-metadata"],
    ["name: a", "name: a\n  labels:\n    version: 1.4", "a.yaml:6 deny field-types"],
    ["name: a", "name: a\n  lables: {a: b}", "a.yaml:5 deny unknown-field"],
    ["WorkflowTemplate", "workflowtemplate", "a.yaml:2 deny unknown-kind"],
    ["v1alpha1", "v1", "a.yaml:1 deny unknown-kind"],
    ["name: a", "name: ${APP}-build", "a.yaml:4 warn object-metadata"],
  ])("%j as %j", async (from, to, finding) => {
    expect((await checkIn(folderOf({ "a.yaml": template("a").replace(from, to) }))).findings).toEqual([finding]);
  });

  test("a kind that may be for some other tool only warns, unless its file is named", async () => {
    const folder = folderOf({ "a.yaml": [thing({}, { name: "My Thing" })] });
    expect((await checkIn(folder)).findings).toEqual(["a.yaml:4 warn object-metadata"]);
    expect((await checkIn(folder, ["a.yaml"])).findings).toEqual(["a.yaml:4 deny object-metadata"]);
  });

  test("a CRD counts from the inputs, wherever it stands, and from --crds", async () => {
    const folder = folderOf({ "a.yaml": [thing({ mode: "quick" })], "z.yaml": [THINGS] });
    const findings = ["a.yaml:6 deny crd-schema"];
    expect((await checkIn(folder)).findings).toEqual(findings);
    expect((await checkIn(folder, ["a.yaml"], { crds: [join(folder, "z.yaml")] })).findings).toEqual(findings);
    expect((await checkIn(folder, ["a.yaml"])).findings).toEqual([]);
    await expect(checkIn(folder, ["."], { crds: [join(folder, "a.yaml")] })).rejects.toThrow(
      "no CustomResourceDefinition",
    );
  });
});

describe("a change has only the findings that it adds", () => {
  const added = (policies, old, object) =>
    judgeChange(createApplyJudge(policies, {}), { object, isFound: false }, old).findings.map(({ message }) => message);

  test("also of a kind that is checked only on creation", async () => {
    const policies = await loadPolicies([bundledPolicies()]);
    const workflow = (callee, step = "first") =>
      readYaml(
        template("a", callee)
          .replace("WorkflowTemplate", "Workflow")
          .replace("spec:", "spec:\n  entrypoint: main")
          .replace("first", step),
        "a",
      )[0];
    expect(added(policies, workflow("gone"), workflow("gone", "renamed"))).toEqual([]);
    expect(added(policies, workflow("gone"), workflow("typo"))).toEqual([expect.stringContaining('"typo"')]);
  });

  test("also by a hand-written policy, whose rules for updates still hold", () => {
    const validations = [
      { expression: "object.spec.size < 5", message: "too large" },
      { expression: "oldObject == null || object.spec.size >= oldObject.spec.size", message: "shrunk" },
    ];
    const policies = { resources: [policy("p", { validations }), binding("p")], kinds: [], pods: [] };
    const resized = (from, to) => added(policies, thing({ size: from }), thing({ size: to }));
    expect([resized(7, 8), resized(1, 8), resized(8, 7)]).toEqual([[], ["too large"], ["shrunk"]]);
  });
});
