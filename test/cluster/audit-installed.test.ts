import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { check, definePack, forbid, msg, rule, siteList, when, has } from "vapsmith";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { workflowKinds } from "../../policies/argo-workflows/kinds.ts";
import { workflow } from "../../policies/argo-workflows/samples.ts";
import { Client } from "../../src/cluster/client.ts";
import { auditCluster } from "../../src/commands/audit/audit-cluster.ts";
import { sumLogs } from "../../src/commands/audit/sum-log.ts";
import { loadPolicies } from "../../src/input/policy-set.ts";
import { readYaml } from "../../src/input/read-yaml.ts";
import { withOptions, withOptionsExpression } from "../../src/output/options.ts";
import { describeMissingLists } from "../../src/report/audit-report.ts";
import { crdOf } from "../../src/schema/crd-of.ts";
import { type ApiServer, startApiServer } from "../../src/testing/api-server.ts";
import { BuiltPack } from "../../src/testing/built-pack.ts";
import { policyWithBinding } from "../unit/commands/audit/policy.ts";
import { must, RBAC, usersOf } from "./audit-users.ts";

const { Workflow, ClusterWorkflowTemplate } = workflowKinds();
const ADMISSION = "/apis/admissionregistration.k8s.io/v1";
const folder = mkdtempSync(join(tmpdir(), "audit-installed-"));
const log = join(folder, "audit.log");
let server: ApiServer;
let userWith: (...roles: string[]) => Promise<string>;

const accounts = siteList("accounts", "The service accounts that a run may use.");
const ruleOn = (id: string, check: any, rest = {}) =>
  rule({ id, description: "A rule.", on: Workflow, check, fixtures: [], ...rest });
const knownAccount = ruleOn("known-account", ({ spec }) =>
  when(has(spec.serviceAccountName), check(spec.serviceAccountName.in(accounts), msg`is ${spec.serviceAccountName}`)),
);
const lowPriority = ruleOn("low-priority", ({ spec }) => forbid(spec.priority.gt(5), msg`is ${spec.priority}`));
const fewPods = ruleOn("few-pods", ({ spec }) => forbid(spec.parallelism.gt(5), msg`is ${spec.parallelism}`));

function policiesOf(rules: any[], lists = { accounts: ["ci"] }): any[] {
  const { emitted } = new BuiltPack(
    definePack({ name: "runs", description: "A pack.", siteLists: [accounts], rules })(),
  );
  return [...emitted.manifests]
    .flatMap(([file, text]) => readYaml(text, file))
    .map((each: any) => withOptions(each, lists));
}

const send = (method: string, path: string, body?: any) => must(server, method, path, body);
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 120_000, interval: 100 });
const runs = (namespace = "default") => `/apis/argoproj.io/v1alpha1/namespaces/${namespace}/workflows`;
const install = async (resources: any[]) => {
  for (const each of resources)
    await send("POST", `${ADMISSION}/${each.kind.toLowerCase().replace(/y$/, "ie")}s`, each);
};
const configMap = (namespace: string, name: string, data: object, labels = {}) =>
  send("POST", `/api/v1/namespaces/${namespace}/configmaps`, { metadata: { name, labels }, data });

const STORED: Record<string, object> = {
  fine: { serviceAccountName: "ci" },
  stranger: { serviceAccountName: "root" },
  urgent: { priority: 9 },
  wide: { parallelism: 9 },
  both: { priority: 9, parallelism: 9 },
  banned: { entrypoint: "banned" },
};

/** What the server says of each stored run, were it new. */
async function serverVerdicts(): Promise<Record<string, string>> {
  const verdicts: Record<string, string> = {};
  for (const [name, spec] of Object.entries(STORED)) {
    const { ok, warnings } = await server.request("POST", `${runs()}?dryRun=All`, workflow(spec, `new-${name}`) as any);
    verdicts[name] = !ok ? "deny" : warnings.length > 0 ? "warn" : "allow";
  }
  return verdicts;
}

/** Changes the mode of the pack, and waits until the server follows. */
async function setActions(validationActions: string[], verdict: string): Promise<void> {
  await send("PATCH", `${ADMISSION}/validatingadmissionpolicybindings/vapsmith-runs`, { spec: { validationActions } });
  await eventually(async () => expect((await serverVerdicts()).urgent).toBe(verdict));
}

async function audit(options: object, resources: any[] = [], roles = ["audit", "installed", "params"]) {
  const client = await Client.connect({ kubeconfig: await userWith(...roles) });
  const report = await auditCluster(client, { resources, kinds: [], pods: [] }, { namespace: "default", ...options });
  client.close();
  const each = (valueOf: (result: any) => unknown) =>
    Object.fromEntries(report.results.map((result) => [result.name, valueOf(result)]));
  return {
    ...report,
    errors: report.errors?.map(({ message }) => message),
    verdicts: each(({ verdict }) => verdict),
    rules: each(({ findings }) => findings.map(({ severity, rule, policy }) => `${severity} ${rule ?? policy}`).join()),
  };
}

function vapsmith(...words: string[]) {
  return spawnSync(process.execPath, ["--import", "tsx", "src/cli/main.ts", "audit", ...words], { encoding: "utf8" });
}

beforeAll(async () => {
  const rules = [{ level: "Metadata", resources: [{ group: "argoproj.io" }] }];
  writeFileSync(join(folder, "audit.yaml"), JSON.stringify({ apiVersion: "audit.k8s.io/v1", kind: "Policy", rules }));
  server = await startApiServer({ flags: [`--audit-policy-file=${folder}/audit.yaml`, `--audit-log-path=${log}`] });
  // Nothing in this name says that it is cluster-scoped.
  const Library = { ...ClusterWorkflowTemplate, kind: "Library", plural: "libraries" };
  await Promise.all([Workflow, Library].map((kind) => server.installCrd(crdOf(kind, { schema: false }))));
  userWith = await usersOf(server, folder);
  await send("POST", `${RBAC}/clusterroles`, {
    metadata: { name: "vapsmith-params" },
    rules: [{ apiGroups: ["", "argoproj.io"], resources: ["configmaps", "libraries"], verbs: ["list"] }],
  });
  for (const name of ["argo", "team", "logged"]) await send("POST", "/api/v1/namespaces", { metadata: { name } });
  for (const [name, spec] of Object.entries(STORED)) await send("POST", runs(), workflow(spec, name));
});

afterAll(async () => {
  await server?.stop();
  rmSync(folder, { recursive: true });
});

describe("with no policy installed", () => {
  test("--installed is an error, and for --new-only all is new", async () => {
    expect((await audit({ installed: true })).errors).toEqual([
      expect.stringContaining("no bound ValidatingAdmissionPolicy"),
    ]);
    const { rules, notes } = await audit({ newOnly: true }, policiesOf([lowPriority]));
    expect([rules.urgent, notes]).toEqual(["deny low-priority", ["no policy is installed, so every finding is new"]]);
  });

  test("a finished Workflow is left out unless asked for, and is never marked", async () => {
    for (const phase of ["Succeeded", "Failed", "Error", "Running"]) {
      await send("POST", runs("team"), workflow({ priority: 9 }, phase.toLowerCase()));
      await send("PATCH", `${runs("team")}/${phase.toLowerCase()}`, { status: { phase } });
    }
    const policies = policiesOf([lowPriority]);
    const { verdicts, notes } = await audit({ namespace: "team" }, policies);
    expect([verdicts, notes]).toEqual([
      { running: "deny" },
      ["left out: finished Workflows (--include-finished judges them): 3"],
    ]);

    const options = { namespace: "team", includeFinished: true, record: ["events", "conditions"] };
    const all = await audit(options, policies, ["audit", "record-events", "record-conditions"]);
    expect([Object.values(all.verdicts), all.errors]).toEqual([["deny", "deny", "deny", "deny"], []]);
    const marked = (await send("GET", runs("team"))).items.filter(({ status }) => status.conditions);
    const events = (await send("GET", "/api/v1/namespaces/team/events")).items;
    expect([...marked.map(({ metadata }) => metadata.name), ...events.map((each) => each.involvedObject.name)]).toEqual(
      ["running", "running"],
    );
  });

  test("Argo's workflowDefaults give the site lists with which a file that relies on them passes", async () => {
    const { resources } = await loadPolicies(["dist-manifests/argo-workflows"]);
    const relying = { templates: [{ name: "main", container: { command: ["echo", "{{workflow.parameters.zone}}"] } }] };
    await send("POST", runs("argo"), workflow({ ...relying, entrypoint: "main" }, "relying"));
    const run = (resources: any, options = {}) => audit({ namespace: "argo", ...options }, resources, ["audit"]);
    expect((await run(resources)).notes).toContainEqual(expect.stringContaining("workflowDefaults are not known"));

    const workflowDefaults = "spec:\n  arguments:\n    parameters: [{ name: zone, value: a }]\n";
    await configMap("argo", "workflow-controller-configmap", { workflowDefaults });
    const config = "workflowDefaults: { spec: { templateDefaults: { container: { image: tools } } } }";
    await configMap("team", "argo-workflows-workflow-controller-configmap", { config });
    const before = await run(resources);
    expect([before.verdicts, before.missingLists]).toMatchObject([
      { relying: "deny" },
      [{ lacking: ["zone", "image"] }],
    ]);

    const { paste } = describeMissingLists(before.missingLists![0]!);
    const after = await run(resources.map((each) => withOptionsExpression(each, paste)));
    expect([after.verdicts, after.missingLists, after.errors]).toEqual([{ relying: "allow" }, [], []]);

    const named = await run(resources, {
      argoConfig: ["argo/workflow-controller-configmap", "team/workflow-controller-configmap"],
    });
    expect([named.missingLists![0]!.lacking, named.errors]).toEqual([
      ["zone"],
      ["--argo-config team/workflow-controller-configmap: there is no such ConfigMap"],
    ]);
  });
});

describe("with policies installed", () => {
  const installed = policiesOf([knownAccount, lowPriority]);
  const [banning, binding] = policyWithBinding(
    "argoproj.io",
    ["workflows"],
    "object.spec.entrypoint != params.data.name",
  );
  banning.spec.paramKind = { apiVersion: "v1", kind: "ConfigMap" };
  const matchExpressions = [
    { key: "bans", operator: "In", values: ["runs", "all"] },
    { key: "draft", operator: "DoesNotExist" },
  ];
  binding.spec.paramRef = { namespace: "argo", selector: { matchExpressions }, parameterNotFoundAction: "Deny" };

  beforeAll(async () => {
    await configMap("argo", "ban", { name: "banned" }, { bans: "runs" });
    await configMap("argo", "draft", { name: "main" }, { bans: "runs", draft: "yes" });
    await install([...installed, banning, binding]);
    await eventually(async () =>
      expect(await serverVerdicts()).toMatchObject({ fine: "allow", urgent: "deny", banned: "deny" }),
    );
  });

  test.each([
    [["Audit"], "allow", "audit"],
    [["Warn", "Audit"], "warn", "warn"],
    [["Deny"], "deny", "deny"],
  ])(
    "--installed answers as the server does for %s, site lists and params included",
    async (actions, verdict, severity) => {
      await setActions(actions, verdict);
      const { verdicts, rules, errors } = await audit({ installed: true });
      expect([verdicts, errors]).toEqual([await serverVerdicts(), []]);
      expect(rules).toMatchObject({ fine: "", stranger: `${severity} known-account`, banned: "deny no-fault" });
    },
  );

  test("params that may not be read leave their binding out, with status 2, and stop a record of conditions", async () => {
    const { stdout, stderr, status } = vapsmith(
      "--installed",
      "--format",
      "json",
      "--kubeconfig",
      await userWith("audit", "installed"),
    );
    const verdicts = Object.fromEntries(JSON.parse(stdout).results.map(({ name, verdict }) => [name, verdict]));
    expect([status, verdicts.banned, verdicts.urgent]).toEqual([2, "allow", "deny"]);
    expect(stderr).toMatch(
      /binding "no-fault": left out, as its params cannot be read: .*\n {2}Let this user list configmaps\./,
    );
    const recorded = await audit({ installed: true, record: ["conditions"] }, [], ["audit", "installed"]);
    expect([recorded.results, recorded.errors?.length]).toEqual([[], 1]);
  });

  test("--new-only lists what an upgrade adds", async () => {
    const { rules, notes, missingLists } = await audit({ newOnly: true }, [
      ...policiesOf([knownAccount, lowPriority, fewPods]),
      banning,
      binding,
    ]);
    expect(rules).toEqual({ fine: "", wide: "deny few-pods", both: "deny few-pods" });
    expect([notes, missingLists]).toEqual([
      ["left out: objects whose findings the installed policies report too: 3"],
      [],
    ]);
  });

  test("--new-only shows what a site list that is left behind would cost", async () => {
    const { rules, missingLists } = await audit({ newOnly: true }, policiesOf([knownAccount], { accounts: ["web"] }));
    expect([rules.fine, missingLists]).toMatchObject([
      "deny known-account",
      [{ pack: "runs", lists: { accounts: ["web", "ci"] } }],
    ]);
  });

  test("--new-only takes a warning that becomes a denial for new", async () => {
    await setActions(["Warn", "Audit"], "warn");
    expect((await audit({ newOnly: true }, installed)).verdicts).toMatchObject({
      stranger: "deny",
      urgent: "deny",
      both: "deny",
    });
  });

  test("--installed takes a kind's scope from the cluster, and notes a policy that asks who writes", async () => {
    await send("POST", "/apis/argoproj.io/v1alpha1/libraries", {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Library",
      metadata: { name: "shared" },
    });
    const [policy, binding] = policyWithBinding(
      "argoproj.io",
      ["libraries"],
      "has(request.namespace) && request.userInfo.username != ''",
    );
    policy.metadata = binding.metadata = { name: (binding.spec.policyName = "scoped") };
    await install([policy, binding]);
    const { verdicts, notes } = await audit({ installed: true, namespace: undefined });
    expect([verdicts.shared, notes![0]]).toEqual([
      "deny",
      "these ask who writes an object, and are told of a user with no rights: scoped",
    ]);
  });

  test("--log sums the server's own log, counting each request once", async () => {
    const create = (user: string, spec: object, name: string) =>
      server.request("POST", runs("logged"), workflow(spec, name) as any, undefined, {
        "Impersonate-User": user,
        "Impersonate-Group": "system:masters",
      });
    await setActions(["Audit"], "allow");
    await create("ann", { priority: 9, serviceAccountName: "root" }, "a");
    await create("ann", {}, "b");
    await create("bob", STORED.banned!, "c");
    await setActions(["Warn", "Audit"], "warn");
    await create("bob", STORED.urgent!, "d");
    await setActions(["Deny", "Audit"], "deny");
    await create("ann", STORED.urgent!, "e");
    await setActions(["Deny"], "deny");
    await create("ann", STORED.urgent!, "last");
    await eventually(() => expect(readFileSync(log, "utf8")).toContain('\\"last\\" is forbidden'));

    const { stdout, status } = vapsmith("--log", log, "-n", "logged", "--format", "json");
    expect([status, JSON.parse(stdout)]).toMatchObject([
      1,
      {
        summary: { denied: 3, warned: 1, audited: 1 },
        rules: [
          {
            name: "low-priority",
            denied: 2,
            warned: 1,
            audited: 1,
            example: "workflows logged/last: spec.priority: is 9",
          },
          { name: "known-account", denied: 0, warned: 0, audited: 1 },
          { name: "no-fault", denied: 1, warned: 0, audited: 0 },
        ],
        namespaces: [{ name: "logged" }],
        users: [
          { name: "ann", denied: 2, warned: 0, audited: 1 },
          { name: "bob", denied: 1, warned: 1, audited: 0 },
        ],
      },
    ]);
    expect((await sumLogs([log])).namespaces.map(({ name }) => name)).toEqual(["default", "logged"]);
  });
});
