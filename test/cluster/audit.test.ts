import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { podSources as rolloutPods } from "../../policies/argo-rollouts/pod-sources.ts";
import { AnalysisTemplate, Experiment, Rollout } from "../../policies/argo-rollouts/shapes.generated.ts";
import { workflowKinds } from "../../policies/argo-workflows/kinds.ts";
import { podSources as eckPods } from "../../policies/elasticsearch/pod-sources.ts";
import { Elasticsearch, Kibana } from "../../policies/elasticsearch/shapes.generated.ts";
import { loadPolicies } from "../../src/input/policy-set.ts";
import { auditCluster } from "../../src/commands/audit/audit-cluster.ts";
import { Client } from "../../src/cluster/client.ts";
import { podChecks } from "../../src/commands/check/pod-checks.ts";
import { runImport } from "../../src/commands/import.ts";
import { crdOf } from "../../src/schema/crd-of.ts";
import { serializeKinds } from "../../src/schema/serialize.ts";
import { type ApiServer, startApiServer } from "../../src/testing/api-server.ts";
import { policyWithBinding } from "../unit/commands/audit/policy.ts";
import { must, RBAC, usersOf } from "./audit-users.ts";

const { Workflow, WorkflowTemplate, ClusterWorkflowTemplate } = workflowKinds();
const INSTALLED = [Rollout, Workflow, WorkflowTemplate, ClusterWorkflowTemplate];
const folder = mkdtempSync(join(tmpdir(), "audit-"));
const policies = join(folder, "policies");
let server: ApiServer;
let userWith: (...roles: string[]) => Promise<string>;

const send = (method: string, path: string, body?: any) => must(server, method, path, body);

const pathOf = (kind: any, name = "", namespace = "default") =>
  `/apis/argoproj.io/v1alpha1/${kind.scope === "Cluster" ? "" : `namespaces/${namespace}/`}${kind.plural}/${name}`;
const store = (kind: any, name: string, spec: unknown, namespace?: string) =>
  send("POST", pathOf(kind, "", namespace), {
    apiVersion: "argoproj.io/v1alpha1",
    kind: kind.kind,
    metadata: { name },
    spec,
  });
const conditions = async (kind: any, name: string) => (await send("GET", pathOf(kind, name))).status?.conditions;
const setConditions = (name: string, list: unknown[]) =>
  send("PATCH", pathOf(Rollout, `${name}/status`), { status: { conditions: list } });
const events = async () =>
  (await send("GET", "/api/v1/events?fieldSelector=reason=InvalidSpec")).items
    .map((event: any) => event.involvedObject.name)
    .sort();

async function audit(roles: string[], options = {}, prepare = (client: Client): unknown => client) {
  const client = await Client.connect({ kubeconfig: await userWith(...roles) });
  prepare(client);
  const report = await auditCluster(client, await loadPolicies([policies]), { shapeWarnings: false, ...options });
  client.close();
  const verdicts = Object.fromEntries(report.results.map(({ name, verdict }) => [name, verdict]));
  return { ...report, verdicts, errors: report.errors?.map(({ message }) => message) };
}
const record = (prepare?: (client: Client) => unknown) =>
  audit(["audit", "record-events", "record-conditions"], { record: ["events", "conditions"] }, prepare);

function vapsmith(...words: string[]) {
  const child = spawn(process.execPath, ["--import", "tsx", "src/cli/main.ts", ...words, "--policies", policies]);
  const run = { child, stdout: "", stderr: "", status: once(child, "close").then(([status]) => status) };
  child.stdout.on("data", (data) => (run.stdout += data));
  child.stderr.on("data", (data) => (run.stderr += data));
  return run;
}
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 120_000, interval: 100 });

beforeAll(async () => {
  mkdirSync(policies);
  const resources = [...INSTALLED, Experiment].map(({ plural }) => plural);
  writeFileSync(
    join(policies, "policy.yaml"),
    policyWithBinding("argoproj.io", resources)
      .map((each) => JSON.stringify(each))
      .join("\n---\n"),
  );
  const kinds = [...INSTALLED, Experiment, AnalysisTemplate, Elasticsearch, Kibana];
  writeFileSync(join(policies, "shapes.json"), serializeKinds(kinds, [...rolloutPods(), ...eckPods()]));

  server = await startApiServer();
  const freeForm = { "x-kubernetes-preserve-unknown-fields": true };
  const fields = ["type", "status", "reason", "message", "lastTransitionTime", "lastUpdateTime"];
  const condition = {
    type: "object",
    required: fields,
    properties: Object.fromEntries(fields.map((name) => [name, { type: "string" }])),
  };
  const statuses: any = {
    Rollout: {
      type: "object",
      properties: { phase: { type: "string" }, conditions: { type: "array", items: condition } },
    },
    Workflow: { type: "object", ...freeForm },
  };
  await Promise.all(
    INSTALLED.map((kind) => {
      const crd: any = crdOf(kind, { schema: false });
      crd.spec.versions[0].schema.openAPIV3Schema = {
        type: "object",
        properties: { spec: freeForm, status: statuses[kind.kind] },
      };
      return server.installCrd(crd);
    }),
  );
  userWith = await usersOf(server, folder);
  await send("POST", "/api/v1/namespaces", { metadata: { name: "exempt", labels: { "vapsmith/mode": "off" } } });
  await eventually(async () => {
    const published = Object.keys((await send("GET", "/openapi/v3/apis/argoproj.io/v1alpha1")).components.schemas);
    expect(published).toEqual(expect.arrayContaining(INSTALLED.map(({ kind }) => `io.argoproj.v1alpha1.${kind}`)));
  });
});

afterEach(async () => {
  for (const kind of INSTALLED)
    for (const namespace of ["default", "exempt"]) await send("DELETE", pathOf(kind, "", namespace));
  await send("DELETE", "/api/v1/namespaces/default/events");
});

afterAll(async () => {
  await server?.stop();
  rmSync(folder, { recursive: true });
});

const BAD = { fault: "yes" };
const theirs = (type: string) => ({
  type,
  status: "True",
  reason: "R",
  message: "theirs",
  lastTransitionTime: "t",
  lastUpdateTime: "t",
});
const OURS = expect.objectContaining({
  type: "InvalidSpec",
  status: "True",
  message: "vapsmith: the fault is yes [no-fault]",
});

describe("audit", () => {
  test("judges every page and namespace, and needs only the right to list", async () => {
    for (const name of ["a", "b", "c"]) await store(Workflow, name, {});
    await store(Workflow, "malformed", { fault: ["no", "string"] });
    await store(Workflow, "z", BAD);
    await store(Workflow, "exempt", BAD, "exempt");
    await store(ClusterWorkflowTemplate, "shared", BAD);
    const { verdicts, errors, notes } = await audit(["audit"], { chunkSize: 2 });
    expect(verdicts).toEqual({
      a: "allow",
      b: "allow",
      c: "allow",
      malformed: "deny",
      z: "deny",
      exempt: "allow",
      shared: "deny",
    });
    expect([errors, notes]).toEqual([[], ["skipped, as the cluster does not have them: experiments.argoproj.io"]]);
    expect((await audit(["audit"], { namespace: "exempt" })).verdicts).toEqual({ exempt: "allow" });
  });

  test("names a kind that may not be listed, reports the rest, and exits with 2", async () => {
    const rules = [{ apiGroups: ["argoproj.io"], resources: ["workflows"], verbs: ["list"] }];
    await send("POST", `${RBAC}/clusterroles`, { metadata: { name: "vapsmith-narrow" }, rules });
    await store(Workflow, "bad", BAD);
    const run = vapsmith("audit", "--kubeconfig", await userWith("narrow"), "--format", "json");
    expect(await run.status).toBe(2);
    expect(JSON.parse(run.stdout).results).toMatchObject([
      { kind: "Workflow", namespace: "default", name: "bad", verdict: "deny" },
    ]);
    expect(run.stderr).toContain("rollouts.argoproj.io: cannot list them: ");
  });
});

describe("--record", () => {
  test("writes once, leaves other conditions alone, and removes its own", async () => {
    await store(Rollout, "web", BAD);
    await setConditions("web", [theirs("Available")]);
    for (const kind of [Workflow, WorkflowTemplate, ClusterWorkflowTemplate]) await store(kind, kind.plural, BAD);
    expect((await record()).errors).toEqual([]);
    expect(await conditions(Rollout, "web")).toEqual([theirs("Available"), OURS]);
    expect(await conditions(Workflow, "workflows")).toEqual([OURS]);
    expect(await conditions(WorkflowTemplate, "workflowtemplates")).toBeUndefined();

    const before = await send("GET", pathOf(Rollout, "web"));
    await record();
    expect(await send("GET", pathOf(Rollout, "web"))).toEqual(before);
    expect(await events()).toEqual(["clusterworkflowtemplates", "web", "workflows", "workflowtemplates"]);

    await send("PATCH", pathOf(Rollout, "web"), { spec: { fault: null } });
    expect((await audit(["audit", "record-conditions"], { record: ["conditions"] })).errors).toEqual([]);
    expect(await conditions(Rollout, "web")).toEqual([theirs("Available")]);
  });

  test("does not fight a controller that drops or owns the condition", async () => {
    await store(Rollout, "dropped", BAD);
    await store(Rollout, "owned", BAD);
    await setConditions("owned", [theirs("InvalidSpec")]);
    await record();
    await setConditions("dropped", []);
    await send("PATCH", pathOf(Rollout, "owned"), { spec: { fault: null } });
    await record();
    expect([await conditions(Rollout, "dropped"), await conditions(Rollout, "owned")]).toEqual([
      [],
      [theirs("InvalidSpec")],
    ]);

    await send("PATCH", pathOf(Rollout, "dropped"), { spec: { replicas: 2 } });
    await record();
    expect(await conditions(Rollout, "dropped")).toEqual([OURS]);
    expect(await events()).toEqual(["dropped", "dropped", "owned"]);
  });

  test.each([
    ["a condition is kept", () => setConditions("web", [theirs("Racing")]), [theirs("Racing"), OURS]],
    ["a mended spec is not marked", () => send("PATCH", pathOf(Rollout, "web"), { spec: { fault: null } }), undefined],
  ])("with a write just before ours, %s", async (_, race, expected) => {
    await store(Rollout, "web", BAD);
    const races = [race];
    await record((client) => {
      const call = client.call.bind(client);
      client.call = async (method, ...rest) => {
        if (method === "PATCH") await races.pop()?.();
        return call(method, ...rest);
      };
    });
    expect([races, await conditions(Rollout, "web")]).toEqual([[], expected]);
  });

  test("a missing right is reported once, and costs neither the Events nor a later condition", async () => {
    for (const name of ["a", "b"]) await store(Rollout, name, BAD);
    expect((await audit(["audit", "record-events"], { record: ["events"] })).errors).toEqual([]);
    const { errors } = await audit(["audit", "record-events"], { record: ["events", "conditions"] });
    expect(errors).toEqual([expect.stringContaining("rollouts.argoproj.io: cannot write a condition: ")]);
    expect(await events()).toEqual(["a", "b"]);
    await record();
    expect(await conditions(Rollout, "a")).toEqual([OURS]);
  });
});

describe("--dry-run-pods", () => {
  const container = { name: "main", image: "tools:1" };
  const BAD_ALIAS = { hostAliases: [{ ip: "not-an-address", hostnames: ["a"] }] };
  const mounts = (...names: string[]) => ({ volumeMounts: names.map((name) => ({ name, mountPath: `/${name}` })) });
  const of = (kind: any, spec: object) => ({ apiVersion: `${kind.group}/${kind.version}`, kind: kind.kind, spec });
  const search = (spec: object, nodeSet = {}) =>
    of(Elasticsearch, { nodeSets: [{ name: "hot", podTemplate: { spec }, ...nodeSet }] });
  const rollout = (spec: object, more = {}) => of(Rollout, { template: { spec }, ...more });

  async function dryRun(object: any, namespace = "default", roles = ["dry-run-pods"]) {
    const notes: string[] = [];
    const { extraJudge } = await podChecks({ kubeconfig: await userWith(...roles) }, (note) => notes.push(note));
    const { findings } = await extraJudge([...rolloutPods(), ...eckPods()])(object, {
      kind: object.kind,
      namespace,
      name: "x",
      verdict: "allow",
      matched: true,
      findings: [],
    });
    return { paths: findings.map(({ path }) => path), notes };
  }

  test.each<[string, object, string[]]>([
    ["a bad address", search(BAD_ALIAS), ["spec.nodeSets[hot].podTemplate.spec.hostAliases[0].ip"]],
    [
      "a sidecar without image",
      search({ containers: [{ name: "proxy" }] }),
      ["spec.nodeSets[hot].podTemplate.spec.containers[proxy].image"],
    ],
    [
      "what ECK injects",
      search(
        {
          initContainers: [{ name: "setup", ...mounts("elasticsearch-data", "elastic-internal-scripts", "fast") }],
          containers: [{ name: "elasticsearch" }, { name: "filebeat", ...mounts("filebeat-data") }],
        },
        { volumeClaimTemplates: [{ metadata: { name: "fast" } }] },
      ),
      [],
    ],
    [
      "a limit that the node set raises",
      search(
        { containers: [{ name: "elasticsearch", resources: { requests: { cpu: 2 }, limits: { cpu: 1 } } }] },
        { resources: { limits: { cpu: 4 } } },
      ),
      [],
    ],
    [
      "a node set's own request above its limit",
      search({}, { resources: { requests: { cpu: 2 }, limits: { cpu: 1 } } }),
      ["spec.nodeSets[hot].resources.requests"],
    ],
    [
      "Kibana",
      of(Kibana, {
        podTemplate: {
          metadata: { labels: { a: "b c" } },
          spec: { containers: [{ name: "kibana", ...mounts("kibana-data") }] },
        },
      }),
      ["spec.podTemplate.metadata.labels"],
    ],
    [
      "a stray mount",
      rollout({ containers: [{ ...container, ...mounts("gone") }] }),
      ["spec.template.spec.containers[main].volumeMounts[gone].name"],
    ],
    ["a template that workloadRef replaces", rollout(BAD_ALIAS, { workloadRef: { name: "a" } }), []],
    [
      "an Experiment",
      of(Experiment, { templates: [{ name: "b", template: { spec: {} } }] }),
      ["spec.templates[b].template.spec.containers"],
    ],
  ])("%s", async (_, object, paths) => {
    expect(await dryRun(object)).toEqual({ paths, notes: [] });
  });

  const job = { spec: { template: { spec: { containers: [container], serviceAccountName: "{{args.account}}" } } } };
  test.each<[string, () => Promise<any>, string]>([
    ["no right", () => dryRun(search(BAD_ALIAS), "default", ["audit"]), "is forbidden"],
    ["no namespace", () => dryRun(search(BAD_ALIAS), "absent"), 'namespaces "absent" not found'],
    ["a pod that cannot be decoded", () => dryRun(search({ volumes: "text" })), "cannot unmarshal"],
    [
      "a tag",
      () => dryRun(of(AnalysisTemplate, { metrics: [{ provider: { job } }] })),
      "the operator fills in a tag first",
    ],
  ])("%s is no verdict", async (_, run, reason) => {
    expect(await run()).toEqual({ paths: [], notes: [expect.stringContaining(reason)] });
  });

  test("check points into the file, audit finds it too, and no Pod is made", async () => {
    const spec = { template: { spec: { containers: [container], ...BAD_ALIAS } } };
    writeFileSync(
      join(folder, "web.json"),
      JSON.stringify({ ...of(Rollout, spec), metadata: { name: "web" } }, null, 2),
    );
    const run = vapsmith(
      "check",
      join(folder, "web.json"),
      "--dry-run-pods",
      "--kubeconfig",
      await userWith("dry-run-pods"),
      "--format",
      "json",
    );
    expect(await run.status).toBe(1);
    expect(JSON.parse(run.stdout).results[0].findings).toMatchObject([{ rule: "pod-dry-run", line: 15, column: 19 }]);

    await store(Rollout, "web", spec);
    await store(Rollout, "exempt", spec, "exempt");
    expect((await audit(["audit", "dry-run-pods"], { dryRunPods: true })).verdicts).toEqual({
      web: "deny",
      exempt: "allow",
    });
    expect((await send("GET", "/api/v1/pods")).items).toEqual([]);
  });

  test("another policy's 422 is no verdict", async () => {
    const [policy, binding] = policyWithBinding("", ["pods"], "false");
    await send("POST", "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies", policy);
    await send("POST", "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings", binding);
    await eventually(async () => {
      expect(await dryRun(search({}))).toEqual({
        paths: [],
        notes: [expect.stringContaining("ValidatingAdmissionPolicy 'no-fault'")],
      });
    });
  });
});

test("import reads the cluster's own types", async () => {
  const { kubeconfig } = server;
  const { types } = await runImport(["cluster:apps/v1"], { kubeconfig, kinds: ["Deployment"] });
  expect(types).toContain(
    'plural: "deployments", scope: "Namespaced", hasStatusSubresource: true, scalePath: ["spec", "replicas"]',
  );
  await expect(runImport(["cluster:absent.io/v1"], { kubeconfig })).rejects.toThrow(
    "the cluster does not serve absent.io/v1",
  );
});

test("--watch follows changes, yields to the controller, outlasts a restart and stops on SIGTERM", async () => {
  await store(Rollout, "early", BAD);
  const kubeconfig = await userWith("audit", "watch", "record-conditions");
  const run = vapsmith(
    "audit",
    "-A",
    "--watch",
    "--record",
    "conditions",
    "--format",
    "json",
    "--no-shape-warnings",
    "--kubeconfig",
    kubeconfig,
  );
  const marked = (name: string) => eventually(async () => expect(await conditions(Rollout, name)).toEqual([OURS]));
  try {
    await marked("early");
    await setConditions("early", []);
    await store(Rollout, "later", BAD);
    await marked("later");

    await server.restart();
    await eventually(() => store(Rollout, "last", BAD));
    await marked("last");
    await send("PATCH", pathOf(Rollout, "later"), { spec: { fault: null } });
    await eventually(async () => expect(await conditions(Rollout, "later")).toEqual([]));
    await eventually(() => expect(run.stdout).toContain('"allow"'));
    expect(await conditions(Rollout, "early")).toEqual([]);
  } finally {
    run.child.kill("SIGTERM");
  }
  expect([await run.status, run.stderr.match(/^error.*/gm)]).toEqual([0, null]);
  const told = run.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(told.map(({ name, verdict }) => `${name} ${verdict}`)).toEqual([
    "early deny",
    "later deny",
    "last deny",
    "later allow",
  ]);
});
