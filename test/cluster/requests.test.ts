import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { anyOf, definePack, edit, flags, forbid, isSet, passes, rule, same, untyped } from "vapsmith";
import { ConfigMap, Service } from "vapsmith/kinds";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { build } from "../../src/commands/build/build.ts";
import { projectOf } from "../../src/commands/project/project.ts";
import { readYaml } from "../../src/input/read-yaml.ts";
import { writeYaml } from "../../src/output/write-yaml.ts";
import { type ApiServer, findTool, startApiServer } from "../../src/testing/api-server.ts";
import { BuiltPack } from "../../src/testing/built-pack.ts";
import { runGate } from "../../src/testing/gate.ts";
import { replayOn } from "../../src/testing/replay.ts";
import * as sample from "../unit/compile/cluster-pack.ts";
import { isExhaustive } from "./exhaustive.ts";
import { newest } from "./newest.ts";

const { limits, privileged, replicas } = sample;

test.for(isExhaustive ? ["1.30", newest] : [newest])(
  "every kind of request gets the local answer on %s",
  async (kubernetes) => {
    const { cases } = await replayOn({ kubernetes, schema: false }, [runGate(new BuiltPack(sample.clusterPack()))]);
    const problems = cases.flatMap(({ fixture, difference, refusal }) =>
      [...difference, ...(refusal ? [refusal] : [])].map((line) => `${fixture.name}: ${line}`),
    );
    expect(problems).toEqual(kubernetes === "1.30" ? [expect.stringContaining("a resize")] : []);
  },
);

test(`an untyped map or list of a built-in kind can be compared with a scalar on ${newest}`, async () => {
  const service = {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: "web" },
    spec: { selector: { a: "b" }, ports: [{ port: 80 }] },
  };
  const plain = rule({
    id: "plain",
    description: "No setting is unusual.",
    on: Service,
    check: ({ metadata, spec }) =>
      untyped(spec)
        .asDict()
        .each((value) => {
          const isSame = same(value, untyped(metadata.name));
          const holdsOne = isSet(value).and(value.asList().some((item) => item.eq("x")));
          return forbid(
            anyOf(value.eq("NodePort"), value.asBool(), value.asInt().eq(7), isSame, holdsOne),
            "is unusual",
          );
        }),
    fixtures: [
      flags("a boolean", edit(service, { "spec.publishNotReadyAddresses": true }), "is unusual"),
      passes("a map and a list", service),
    ],
  });
  const pack = definePack({ name: "services", description: "A pack.", rules: [plain] })();
  const { cases } = await replayOn({ kubernetes: newest, schema: false }, [runGate(new BuiltPack(pack))]);
  expect(cases.map(({ difference, refusal }) => [difference, refusal])).toEqual([
    [[], undefined],
    [[], undefined],
  ]);
});

describe("selectors, params and the audit log", () => {
  const folder = mkdtempSync(join(tmpdir(), "vapsmith-requests-"));
  let server: ApiServer;

  const labelled = (key, value) => ({ matchLabels: { [key]: value } });
  const packOf = (name, rest) =>
    definePack({ name, description: "A pack.", namespaceSelector: labelled("pack", name), ...rest })();
  const chosen = (object) => edit(object, { "metadata.labels.chosen": "yes" });
  const packs = [
    packOf("selected", {
      objectSelector: labelled("chosen", "yes"),
      rules: [sample.manyReplicas],
    }),
    packOf("teams", {
      params: {
        kind: ConfigMap,
        from: [
          { name: "limits", namespace: "policy", namespaceSelector: labelled("team", "a") },
          { name: "wide", namespace: "policy", namespaceSelector: labelled("kubernetes.io/metadata.name", "team-b") },
        ],
      },
      rules: [sample.mostReplicas],
    }),
    packOf("local", {
      params: { kind: ConfigMap, from: { name: "limits" } },
      rules: [sample.mostReplicas, sample.unprivileged],
    }),
  ];

  async function run(tool, ...args) {
    const env = { ...process.env, KUBECONFIG: server.kubeconfig, HOME: folder };
    return (await promisify(execFile)(await findTool(tool), args, { cwd: folder, env, maxBuffer: 1e8 })).stdout;
  }
  const deployments = (namespace) => `/apis/apps/v1/namespaces/${namespace}/deployments`;
  const answer = ({ ok, body }) => (ok ? "admitted" : String(body.message).replace(/.*denied request: /, ""));
  const creating = async (namespace, object) =>
    answer(await server.request("POST", `${deployments(namespace)}?dryRun=All`, object));
  const soon = (action, expected) =>
    vi.waitFor(async () => expect(await action()).toMatch(expected), { timeout: 120_000, interval: 100 });

  beforeAll(async () => {
    const rules = [{ level: "Metadata", resources: [{ group: "apps" }] }];
    writeFileSync(join(folder, "audit.yaml"), writeYaml({ apiVersion: "audit.k8s.io/v1", kind: "Policy", rules }));
    server = await startApiServer({
      flags: [`--audit-policy-file=${folder}/audit.yaml`, `--audit-log-path=${folder}/audit.log`],
    });
    const config = { format: 1, packs, excludedNamespaces: ["excluded"], output: "out" };
    expect((await build(projectOf(config, join(folder, "vapsmith.config.ts")))).changes).toBeDefined();
    for (const [name, labels] of Object.entries({
      policy: {},
      selected: { pack: "selected" },
      "team-a": { pack: "teams", team: "a" },
      "team-b": { pack: "teams" },
      "team-c": { pack: "teams" },
      own: { pack: "local" },
      bare: { pack: "local" },
    })) {
      await server.request("POST", "/api/v1/namespaces", { metadata: { name, labels } });
    }
    for (const param of [
      limits("limits", { replicas: "3" }),
      limits("wide", { replicas: "9" }),
      limits("limits", { replicas: "2" }, "own"),
    ]) {
      await server.request("POST", `/api/v1/namespaces/${param.metadata.namespace}/configmaps`, param);
    }
    await server.request("POST", deployments("bare"), edit(replicas(1), { "metadata.finalizers": ["example.com/a"] }));
    await run("kubectl", "apply", "-k", "out");
    await soon(() => creating("bare", replicas(1)), "no params found");
  });
  afterAll(async () => {
    await server?.stop();
    rmSync(folder, { recursive: true });
  });

  test("each team has its own param, and other namespaces are left alone", async () => {
    await soon(() => creating("team-a", replicas(4)), "spec.replicas: is over 3");
    expect(await creating("team-b", replicas(4))).toBe("admitted");
    expect(await creating("team-b", replicas(10))).toMatch("is over 9");
    expect(await creating("team-c", replicas(10))).toBe("admitted");
    expect(await creating("default", privileged)).toBe("admitted");
  });

  test("a param in each namespace counts as soon as it changes", async () => {
    await soon(() => creating("own", replicas(3)), "is over 2");
    await server.request("PATCH", "/api/v1/namespaces/own/configmaps/limits", { data: { replicas: "3" } });
    await soon(() => creating("own", replicas(3)), "admitted");
  });

  test("without its param, a stored object still meets the other rules, and can be scaled and deleted", async () => {
    const path = `${deployments("bare")}/web`;
    expect(answer(await server.request("PATCH", path, { spec: privileged.spec }))).toMatch("[unprivileged]");
    expect(answer(await server.request("PATCH", `${path}/scale`, { spec: { replicas: 2 } }))).toBe("admitted");
    expect(answer(await server.request("DELETE", path))).toBe("admitted");
    expect(answer(await server.request("PATCH", path, { metadata: { finalizers: null } }))).toBe("admitted");
  });

  test("an audit rule annotates the log for selected objects, and tells the client nothing", async () => {
    for (const [namespace, object] of [
      ["selected", replicas(60)],
      ["default", chosen(replicas(61))],
      ["selected", chosen(replicas(2))],
      ["selected", chosen(replicas(62))],
    ]) {
      expect(await server.request("POST", `${deployments(namespace)}?dryRun=All`, object)).toMatchObject({
        ok: true,
        warnings: [],
      });
    }
    const recorded = () =>
      readFileSync(join(folder, "audit.log"), "utf8").match(/"vapsmith-selected-audit\/[^}]*?": ?"[^"]*"/g);
    await vi.waitFor(
      () => expect(recorded()).toEqual(['"vapsmith-selected-audit/many-replicas":"spec.replicas: is 62"']),
      60_000,
    );
  });

  test.each(["deny", "warn"])("Helm renders what Kustomize does in mode %s", async (mode) => {
    const objectsOf = (yaml) => new Set(readYaml(yaml, "output"));
    const kustomized = await run("kustomize", "build", mode === "deny" ? "out" : `out/overlays/${mode}`);
    expect(objectsOf(await run("helm", "template", "release", "out/chart", "--set", `mode=${mode}`))).toEqual(
      objectsOf(kustomized),
    );
  });

  test("a missing param denies nothing while the policies only warn", async () => {
    await run("kubectl", "apply", "-k", "out/overlays/warn");
    await soon(() => creating("bare", replicas(1)), "admitted");
  });
});
