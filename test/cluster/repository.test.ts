import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { bundledPolicies } from "../../src/input/policy-set.ts";
import { readYaml } from "../../src/input/read-yaml.ts";
import { findTool } from "../../src/testing/api-server.ts";
import { checkIn, template } from "../unit/commands/check/repository.ts";
import { folderOf } from "../unit/folder.ts";

/** A folder for PATH with only these tools. */
async function toolsOf(...names: Parameters<typeof findTool>[0][]) {
  const folder = folderOf({ kubeconfig: "" });
  for (const name of names) symlinkSync(await findTool(name), join(folder, name));
  vi.stubEnv("KUBECONFIG", join(folder, "kubeconfig"));
  return folder;
}

beforeEach(async () => void vi.stubEnv("PATH", (await toolsOf("kustomize", "helm")) + delimiter + process.env.PATH));
afterEach(() => vi.unstubAllEnvs());

const base = (callee?) => ({ "base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": template("a", callee) });
const target = "target: {kind: WorkflowTemplate}";
const callee = "/spec/templates/0/steps/0/0/template";

describe("Kustomize", () => {
  test("a fault in a base is told once, at its line, and denies in every overlay", async () => {
    const folder = folderOf({
      ...base("absent"),
      "prod/kustomization.yaml": "resources: [../base]\nnamePrefix: prod-",
      "test/kustomization.yaml": "resources: [../base]\nnamespace: test",
    });
    expect(await checkIn(folder)).toMatchObject({
      findings: ["base/a.yaml:10 deny call-template-defined"],
      results: [
        { name: "prod-a", verdict: "deny" },
        { namespace: "test", verdict: "deny", repeated: 1 },
      ],
    });
  });

  test("a base that its overlay completes is not judged alone, and kubectl renders as well", async () => {
    const patch = `patches: [{${target}, patch: '- {op: replace, path: ${callee}, value: work}'}]`;
    const folder = folderOf({ ...base("absent"), "prod/kustomization.yaml": `resources: [../base]\n${patch}` });
    vi.stubEnv("PATH", await toolsOf("kubectl"));
    expect(await checkIn(folder)).toMatchObject({ names: ["a"], findings: [], status: 0 });
  });

  test.each([
    ["a merge patch", "patches: [{path: p.yaml}]", template("a", "absent"), "prod/p.yaml:10"],
    [
      "a JSON patch",
      `patches: [{${target}, path: p.yaml}]`,
      `- op: replace\n  path: ${callee}\n  value: absent`,
      "prod/p.yaml:3",
    ],
    [
      "an inline patch",
      `patches:\n- ${target}\n  patch: |\n    - op: replace\n      path: ${callee}\n      value: absent`,
      "",
      "prod/kustomization.yaml:7",
    ],
    ["a component", "components: [../extra]", "", "extra/p.yaml:10"],
    ["a setting", "namespace: Prod", "", "prod/kustomization.yaml:2"],
    ["a value that no file has", "nameSuffix: _prod", "", "prod/kustomization.yaml:1"],
  ])("a fault from %s is placed there", async (_, kustomization, patch, place) => {
    const folder = folderOf({
      ...base(),
      "prod/kustomization.yaml": `resources: [../base]\n${kustomization}`,
      "prod/p.yaml": patch,
      "extra/kustomization.yaml":
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: [{path: p.yaml}]",
      "extra/p.yaml": template("a", "absent"),
    });
    expect((await checkIn(folder)).findings).toEqual([expect.stringContaining(`${place} deny`)]);
  });

  test("a file from another folder needs --load-restrictor", async () => {
    const folder = folderOf({ "a.yaml": template("a"), "prod/kustomization.yaml": "resources: [../a.yaml]" });
    expect((await checkIn(folder)).errors).toEqual([expect.stringContaining("add --load-restrictor")]);
    expect(await checkIn(folder, ["."], { loadRestrictor: "LoadRestrictionsNone" })).toMatchObject({
      names: ["a"],
      status: 0,
    });
  });

  test("a base in another repository is fetched when asked", async () => {
    const remote = folderOf(base());
    commit(remote);
    const folder = folderOf({ "kustomization.yaml": `resources: ["file://${remote}//base"]` });
    expect(await checkIn(folder)).toMatchObject({ names: [], status: 2 });
    expect(await checkIn(folder, ["."], { fetchRemote: true })).toMatchObject({ names: ["a"], status: 0 });
  });

  test("--policies takes an overlay", async () => {
    const policies = [join(bundledPolicies(), "overlays", "warn")];
    const { findings } = await checkIn(folderOf({ "a.yaml": template("a", "absent") }), ["."], { policies });
    expect(findings).toEqual(["a.yaml:10 warn call-template-defined"]);
  });
});

describe("Helm", () => {
  const chart = {
    "chart/Chart.yaml": "apiVersion: v2\nname: other-name\nversion: 1.0.0",
    "chart/values.yaml": "callee: work",
    "chart/templates/a.yaml": `{{- /* A comment. */}}\n${template("{{ .Release.Name }}", "{{ .Values.callee }}")}`,
    "prod.yaml": "callee: absent",
  };

  test("a chart is checked with its values, and a finding names the template", async () => {
    const folder = folderOf(chart);
    const findings = ["chart/templates/a.yaml:11 deny call-template-defined"];
    expect(await checkIn(folder)).toMatchObject({ names: ["release-name"], status: 0 });
    expect((await checkIn(folder, ["chart"], { values: [join(folder, "prod.yaml")] })).findings).toEqual(findings);
    expect((await checkIn(folder, ["chart/templates/a.yaml"], { set: ["callee=absent"] })).findings).toEqual(findings);
  });

  test("a missing dependency is no pass", async () => {
    const needy = `${chart["chart/Chart.yaml"]}\ndependencies: [{name: redis, version: 1.0.0}]`;
    expect(await checkIn(folderOf({ ...chart, "chart/Chart.yaml": needy }))).toMatchObject({
      errors: [
        "chart: not checked: it depends on redis\n  Run `helm dependency build chart`, or leave the chart out with --exclude.",
      ],
      status: 2,
    });
  });
});

function git(folder, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  return execFileSync("git", ["-C", folder, ...identity, ...args], { encoding: "utf8" }).trim();
}

function commit(folder) {
  git(folder, "init", "--quiet");
  git(folder, "add", "--all");
  git(folder, "commit", "--quiet", "--message", "Change");
  return git(folder, "rev-parse", "HEAD");
}

describe("--since", () => {
  const faulty = {
    ...base("absent"),
    "prod/kustomization.yaml": "resources: [../base]",
    "loose.yaml": template("Old_Name", "absent"),
    "broken.yaml": `${template("broken")}\tx: 1`,
  };

  test("old faults pass, also after a move, and new ones fail", async () => {
    const folder = folderOf(faulty);
    commit(folder);
    renameSync(join(folder, "loose.yaml"), join(folder, "moved.yaml"));
    const before = git(folder, "status", "--short");
    expect(await checkIn(folder, ["."], { since: "HEAD" })).toMatchObject({
      findings: [],
      notes: [expect.stringContaining("not checked, as before: broken.yaml")],
      status: 0,
    });
    expect(git(folder, "status", "--short")).toBe(before);

    writeFileSync(join(folder, "base/a.yaml"), template("a", "other"));
    writeFileSync(join(folder, "new.yaml"), template("new", "absent"));
    expect((await checkIn(folder, ["."], { since: "HEAD" })).findings).toEqual([
      "new.yaml:10 deny call-template-defined",
      "base/a.yaml:10 deny call-template-defined",
    ]);
  });

  test("a ref that the clone lacks is refused", async () => {
    const folder = folderOf(faulty);
    commit(folder);
    await expect(checkIn(folder, ["."], { since: "origin/main" })).rejects.toThrow('"origin/main" must name a commit');
  });

  test("the GitHub Action fetches the base of a shallow clone, and passes its inputs on as text", () => {
    const origin = folderOf({ "a.yaml": "" });
    const first = commit(origin);
    writeFileSync(join(origin, "b.yaml"), "");
    commit(origin);
    const clone = folderOf({});
    git(clone, "clone", "--quiet", "--depth=1", `file://${origin}`, ".");
    const action = folderOf({ "lib/src/cli/main.js": "console.log(JSON.stringify(process.argv.slice(2)))" });
    const [{ runs }]: any = readYaml(readFileSync(new URL("../../action.yml", import.meta.url), "utf8"), "action.yml");
    const env = {
      ...process.env,
      GITHUB_ACTION_PATH: action,
      SINCE: first,
      PATHS: "my apps\n$(id)\n",
      ARGS: "--set=a=*",
    };
    const { stdout } = spawnSync("bash", ["-eo", "pipefail", "-c", runs.steps.at(-1).run], {
      cwd: clone,
      env,
      encoding: "utf8",
    });
    expect(JSON.parse(stdout)).toEqual([
      "check",
      "--format=github",
      "--since=FETCH_HEAD",
      "--set=a=*",
      "--",
      "my apps",
      "$(id)",
    ]);
    expect(git(clone, "rev-parse", "FETCH_HEAD")).toBe(first);
  });
});
