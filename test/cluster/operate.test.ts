import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { build } from "../../src/commands/build/build.ts";
import { projectOf } from "../../src/commands/project/project.ts";
import { status, type StatusFlags } from "../../src/commands/status.ts";
import { readYaml } from "../../src/input/read-yaml.ts";
import { crdOf } from "../../src/schema/crd-of.ts";
import { type ApiServer, startApiServer } from "../../src/testing/api-server.ts";
import { shipped } from "../packs/shipped.ts";
import { replicasLimit, Widget, widget, widgets } from "../unit/testing/widgets.ts";
import { isExhaustive } from "./exhaustive.ts";
import { printed, shellOf } from "./operator.ts";

const RELEASE = "545729b80ae7f73aa794cc56c21fa62662a05b45";
const KINDS = "validatingadmissionpolicybindings,validatingadmissionpolicies";

const folder = mkdtempSync(join(tmpdir(), "vapsmith-operate-"));
const write = (name: string, text: string) => writeFileSync(join(folder, name), text);
let server: ApiServer;
let sh: (script: string) => Promise<string>;

async function statusOf(flags: Partial<StatusFlags> = {}) {
  const printout = await status({ kubeconfig: server.kubeconfig, format: "json", timeout: 600, ...flags });
  return { status: printout.status, ...JSON.parse(printout.text) };
}
const modes = async () => Object.fromEntries((await statusOf()).packs.map(({ name, mode }) => [name, mode]));
const stored = (options = "") => sh(`kubectl get ${KINDS} ${options} -o name`);

async function verdictOf(object) {
  const path = "/apis/example.com/v1/namespaces/default/widgets?dryRun=All";
  const { ok, warnings } = await server.request("POST", path, object);
  return ok ? (warnings.length > 0 ? "warn" : "allow") : "deny";
}

beforeAll(async () => {
  server = await startApiServer();
  sh = await shellOf(folder, server.kubeconfig);
  symlinkSync(shipped.output, join(folder, "dist-manifests"));
  await server.installCrd(crdOf(Widget, { schema: false }));
  for (const [output, config] of [
    ["older", {}],
    ["newer", { rules: { [replicasLimit.id]: "audit" }, namespaceModes: false }],
  ] as const) {
    const settings = { format: 1, name: "sample", packs: [widgets], output, ...config };
    await build(projectOf(settings, join(folder, "vapsmith.config.ts")));
  }
});
afterEach(async () => {
  for (const kind of KINDS.split(",")) await server.request("DELETE", `/apis/admissionregistration.k8s.io/v1/${kind}`);
});
afterAll(async () => {
  await server?.stop();
  rmSync(folder, { recursive: true });
});

describe("status", () => {
  test("once --wait ends, the very next request meets what was applied", async () => {
    expect(await statusOf({ wait: true })).toEqual({ status: 1, packs: [] });
    for (const [path, mode] of [
      ["older", "deny"],
      ["older/overlays/warn", "warn"],
    ]) {
      await sh(`kubectl apply -k ${path}`);
      const report = await statusOf({ wait: true });
      expect(await verdictOf(widget({ replicas: 6 }))).toBe(mode);
      expect(report).toMatchObject({ status: 0, packs: [{ name: "widgets", partOf: "sample", mode, enforced: true }] });
      expect(readFileSync(join(folder, "older/widgets/README.md"), "utf8")).toContain(report.packs[0].version);
    }
    expect(await stored("-l vapsmith/probe")).toBe("");
  });

  test("the manual's rights are enough, and the first rule alone for all but --wait", async () => {
    const [role] = readYaml(printed("commands.md", "Rights", "yaml"), "commands.md") as any[];
    const kubeconfigIn = async (group: string, rules: object[]) => {
      write("role.json", JSON.stringify({ ...role, metadata: { name: group }, rules }));
      await sh(
        `kubectl create -f role.json; kubectl create clusterrolebinding ${group} --clusterrole ${group} --group ${group}`,
      );
      const config = JSON.parse(readFileSync(server.kubeconfig, "utf8"));
      Object.assign(config.users[0].user, { as: "ann", "as-groups": [group] });
      write(group, JSON.stringify(config));
      return join(folder, group);
    };
    const reader = await kubeconfigIn("readers", role.rules.slice(0, 1));
    const waiter = await kubeconfigIn("waiters", role.rules);
    await sh("kubectl apply -k older");
    expect(await statusOf({ kubeconfig: reader })).toMatchObject({ status: 0, packs: [{ mode: "deny" }] });
    await expect(statusOf({ kubeconfig: reader, wait: true })).rejects.toThrow("cannot send the probe");
    expect(await statusOf({ kubeconfig: waiter, wait: true })).toMatchObject({ packs: [{ enforced: true }] });
  });
});

describe("upgrade.sh", () => {
  test.each([
    ["overlays/audit", "audit", ""],
    ["overlays/strict", "strict", "--server-side"],
    ["widgets", "deny", ""],
  ])("after %s it keeps the mode %s and leaves nothing behind %s", async (path, mode, how) => {
    await sh(`kubectl apply ${how} -k older/${path}`);
    expect(await stored()).toContain("warned-namespaces");
    // The comparison fails if any field of the older version is left.
    await sh(`sh newer/upgrade.sh; kubectl diff ${how} -k newer/${path}`);
    expect(await statusOf()).toMatchObject({ status: 0, packs: [{ mode, leftOver: [] }] });
  });

  test("it changes nothing in a dry run, or where it would lose a site list or a pack", async () => {
    const patch = readFileSync(join(folder, "older/widgets/site-lists.patch.yaml"), "utf8");
    const site = (base: string) =>
      write(
        "site/kustomization.yaml",
        `resources: [../${base}]\npatches: [{path: patch, target: {labelSelector: vapsmith/options}}]`,
      );
    await sh("mkdir site");
    write("site/patch", patch.replace('"colours":[]', '"colours":["teal"]'));
    site("older");
    await sh("kubectl apply -k site");
    site("newer");
    const before = await statusOf();
    await expect(sh("sh newer/upgrade.sh")).rejects.toThrow(
      "widgets: the cluster has site lists that this would reset",
    );
    await expect(sh("sh newer/upgrade.sh -k dist-manifests/gitlab")).rejects.toThrow("widgets: it cannot be read from");
    expect(await sh("sh newer/upgrade.sh --dry-run -k site")).toContain('warned-namespaces" deleted (server dry run)');
    expect(await statusOf()).toEqual(before);
    await sh("sh newer/upgrade.sh -k site; kubectl diff -k site");
    expect(await stored()).not.toContain("warned-namespaces");
  });
});

test("the manual's upgrade and its step to Helm, from the released manifests", async ({ skip }) => {
  skip(spawnSync("git", ["cat-file", "-e", RELEASE]).status !== 0, "this clone lacks the release's commit");
  // The smallest pack with a renamed policy, and the smallest of all.
  const packs = ["argo-rollouts", ...(isExhaustive ? ["argo-workflows", "elasticsearch"] : []), "gitlab"];
  const inMode = (mode: string) => Object.fromEntries(packs.map((pack) => [pack, mode]));
  await sh(`mkdir released; git -C "${dirname(shipped.output)}" archive ${RELEASE}:dist-manifests | tar -xC released`);
  await sh(`kubectl apply -k released/overlays/warn -l 'app.kubernetes.io/name in (${packs.join()})'`);
  expect(await stored()).toContain("vapsmith-argo-rollouts-shape");

  const [all, one] = printed("rollout.md", "Upgrades").split("\n");
  const others = () => sh(`kubectl get ${KINDS} -l app.kubernetes.io/name!=gitlab -o json`);
  const before = await others();
  await sh(one!);
  expect(await others()).toBe(before);
  expect((await statusOf()).packs.filter(({ version }) => version)).toMatchObject([{ name: "gitlab", mode: "warn" }]);

  await sh(all!);
  expect(await stored()).not.toMatch(/-(shape|\d)$/m);
  expect([(await statusOf()).status, await modes()]).toEqual([0, inMode("warn")]);

  // Each further step compiles every policy again.
  const dropped = isExhaustive ? [] : ["argo-rollouts", "argo-workflows", "elasticsearch"];
  if (!isExhaustive) await sh(`kubectl delete ${KINDS} -l app.kubernetes.io/name=${packs.shift()}`);
  write("values.yaml", `mode: warn\npacks: {${dropped.map((pack) => `${pack}: {enabled: false}`).join()}}`);
  await sh(printed("rollout.md", "From kubectl to Helm"));
  expect(await stored("-l app.kubernetes.io/managed-by=Helm")).toBe(await stored());
  expect(await modes()).toEqual(inMode("warn"));
  await expect(sh(all!)).rejects.toThrow("Helm manages it");
  await sh(printed("rollout.md", "Upgrades with Helm").replace(/\n$/, " --set mode=deny"));
  expect([(await statusOf()).status, await modes()]).toEqual([0, inMode("deny")]);
});

test("the chart's alerts select the server's counters of denials and errors", async () => {
  expect(await sh("helm template sample older/chart")).not.toContain("PrometheusRule");
  write("alerts.yaml", printed("rollout.md", "Metrics and alerts", "yaml"));
  const rendered = await sh("helm template sample older/chart -f alerts.yaml -s templates/alerts.yaml");
  const [{ metadata, spec }] = readYaml(rendered, "alerts.yaml") as any;
  expect(metadata.labels).toEqual({ "app.kubernetes.io/part-of": "sample", release: "kube-prometheus-stack" });

  await sh("kubectl apply -k older");
  const broken = [{ expression: "dyn(object).absent == 1" }];
  for (const [name, spec] of Object.entries({
    warnings: { matchConditions: [{ name: "broken", ...broken[0] }] },
    size: { matchConditions: null, validations: broken },
  })) {
    const path = `/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/vapsmith-widgets-${name}`;
    expect((await server.request("PATCH", path, { spec })).ok).toBe(true);
  }
  await statusOf({ wait: true });
  expect(await verdictOf(widget({ replicas: 6 }))).toBe("deny");

  const metrics = await sh("kubectl get --raw /metrics");
  expect(Object.fromEntries(spec.groups[0].rules.map(({ alert, expr }) => [alert, selected(expr, metrics)]))).toEqual({
    AdmissionPolicyDenials: ["vapsmith-widgets"],
    AdmissionPolicyErrors: ["vapsmith-widgets-size", "vapsmith-widgets-warnings"],
  });
  const manual = readFileSync(new URL("../../docs/rollout.md", import.meta.url), "utf8");
  for (const name of manual.match(/apiserver_\w+/g)!) expect(metrics).toContain(`# TYPE ${name} `);
});

/** The policies of the series that the selectors in some PromQL match. */
function selected(query: string, metrics: string): string[] {
  const policies = [...query.matchAll(/(apiserver_\w+)\{(.*?)\}/g)].flatMap(([, metric, selector]) =>
    metrics.split("\n").flatMap((line) => {
      const label = (name?: string) => new RegExp(`[{,]${name}="(.*?)"`).exec(line)?.[1] ?? "";
      const holds = ([, name, operator, value]: RegExpExecArray) =>
        new RegExp(`^(${value})$`).test(label(name)) !== (operator === "!=");
      const isMatch = line.startsWith(`${metric}{`) && [...selector!.matchAll(/(\w+)(=~?|!=)"(.*?)"/g)].every(holds);
      return isMatch ? [label("policy") || label("name")] : [];
    }),
  );
  return [...new Set(policies)].sort();
}
