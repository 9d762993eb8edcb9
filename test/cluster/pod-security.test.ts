import fc from "fast-check";
import { edit } from "vapsmith";
import { Rollout } from "vapsmith/kinds";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { podSecurity } from "../../policies/pod-security/index.ts";
import { deployment, level, replicated, rollout, template, workload } from "../../policies/pod-security/samples.ts";
import { readYaml } from "../../src/input/read-yaml.ts";
import { crdOf } from "../../src/schema/crd-of.ts";
import { type ApiServer, startApiServer } from "../../src/testing/api-server.ts";
import { BuiltPack, DEFAULT_SETTINGS } from "../../src/testing/built-pack.ts";
import { isExhaustive } from "./exhaustive.ts";
import { newest } from "./newest.ts";

const SEED = Number(process.env.POD_SEED ?? 1);
const COUNT = Number(process.env.POD_COUNT ?? 150);

const inEither = (field: string, ...values: unknown[]) => ({
  [`securityContext.${field}`]: values,
  [`web.securityContext.${field}`]: values,
});
const SETTINGS = {
  hostNetwork: [true, false],
  hostPID: [true],
  hostIPC: [true],
  hostUsers: [false],
  volumes: [{ hostPath: { path: "/" } }, { nfs: { server: "a", path: "/" } }, { csi: { driver: "a" } }, {}].map(
    (source) => [{ name: "data", ...source }],
  ),
  initContainers: [
    [{ name: "setup", image: "a" }],
    [{ name: "setup", image: "a", securityContext: { privileged: true } }],
  ],
  "securityContext.sysctls": [
    "tcp_syncookies",
    "ip_local_reserved_ports",
    "tcp_fin_timeout",
    "tcp_rmem",
    "tcp_sack",
  ].map((name) => [{ name: `net.ipv4.${name}`, value: "1" }]),
  ...inEither("runAsUser", 0, 1000),
  ...inEither("runAsNonRoot", true, false, undefined),
  ...inEither("seccompProfile", undefined, { type: "Unconfined" }, { type: "Localhost", localhostProfile: "a" }),
  ...inEither("appArmorProfile", { type: "Unconfined" }, { type: "RuntimeDefault" }),
  ...inEither("seLinuxOptions", { type: "spc_t" }, { type: "container_engine_t" }, { role: "a" }, { level: "s0" }),
  "web.securityContext.allowPrivilegeEscalation": [true, undefined],
  "web.securityContext.capabilities.drop": [undefined, ["all"], ["KILL", "ALL"]],
  "web.securityContext.capabilities.add": [["NET_BIND_SERVICE"], ["CHOWN"], ["NET_RAW"], ["CAP_CHOWN"]],
  "web.securityContext.procMount": ["Default", "Unmasked"],
  "web.ports": [[{ containerPort: 80, hostPort: 80 }], [{ containerPort: 80 }]],
  "web.lifecycle.preStop.httpGet": [{ host: "a", port: 80 }, { port: 80 }],
};
const ALLOWED_LATER = /hostUsers|tcp_rmem|container_engine_t/;
const setting = fc.constantFrom(...Object.entries(SETTINGS).flatMap(([path, all]) => all.map((one) => [path, one])));

const minors = [...(isExhaustive ? [30, 32] : []), Number(newest.split(".")[1])];

describe.each(minors)("pod-security on Kubernetes 1.%i", (minor) => {
  // A policy cannot tell the server's version, so the two agree in full where the label names one that the server has.
  const versions = [21, 22, 23, 26, 28, 30, 31, minor].filter((each) => each <= minor).map((each) => `v1.${each}`);
  const namespaces = ["baseline", "restricted"].flatMap((name) =>
    [...new Set([...versions, "latest"])].map((version) => ({
      name: `${name}-${version.replace(".", "-")}`,
      labels: level(name, version).namespaceLabels,
    })),
  );
  const PATHS = { Pod: "/api/v1", Rollout: "/apis/argoproj.io/v1alpha1" };
  const pathOf = ({ kind }: any, namespace: string) =>
    `${PATHS[kind] ?? "/apis/apps/v1"}/namespaces/${namespace}/${kind.toLowerCase()}s`;
  const tryOut = (object, namespace) => server.request("POST", `${pathOf(object, namespace)}?dryRun=All`, object);
  const stored = edit(deployment({ hostPID: true }), { "metadata.name": "stored" });
  let server: ApiServer;

  beforeAll(async () => {
    const flags = ["--disable-admission-plugins=ServiceAccount"];
    server = await startApiServer({ kubernetes: `1.${minor}`, flags });
    await server.installCrd(crdOf(Rollout, { schema: false }));
    for (const metadata of namespaces) await server.request("POST", "/api/v1/namespaces", { metadata });
    await server.request("POST", pathOf(stored, "baseline-latest"), stored);
    const severities = { "host-probes": minor >= 34 ? "deny" : "off" } as const;
    const { manifests } = new BuiltPack(podSecurity(), { ...DEFAULT_SETTINGS, severities }).emitted;
    for (const resource of [...manifests].flatMap(([file, text]) => readYaml(text, file) as any[])) {
      const plural = `${resource.kind}s`.toLowerCase().replace(/ys$/, "ies");
      await server.request("POST", `/apis/admissionregistration.k8s.io/v1/${plural}`, resource);
    }
    const isEnforced = async () => expect((await tryOut(stored, "restricted-latest")).status).toBe(403);
    await vi.waitFor(isEnforced, { timeout: 120_000, interval: 200 });
  });
  afterAll(() => server?.stop());

  test("a workload is refused if Pod Security Admission refuses its Pod, and only then", async () => {
    const cases = fc.tuple(fc.array(setting, { minLength: 1, maxLength: 2 }), fc.constantFrom(...namespaces));
    const judged = { admitted: 0, refused: 0 };
    for (const [settings, { name }] of fc.sample(cases, { seed: SEED, numRuns: COUNT, unbiased: true })) {
      const changes = Object.fromEntries(settings);
      const pod = await tryOut(workload("v1", "Pod", (template(changes) as any).spec), name);
      if (pod.status === 422) continue;
      if (!pod.ok) expect(pod.body.message).toContain("violates PodSecurity");
      judged[pod.ok ? "admitted" : "refused"]++;
      for (const object of [deployment(changes), rollout(changes)]) {
        const { status, body } = await tryOut(object, name);
        const isLenient =
          (name.endsWith("latest") && ALLOWED_LATER.test(JSON.stringify(changes))) ||
          (body.kind === "Rollout" && /procMount/.test(`${pod.body.message}`));
        if (pod.ok || !isLenient)
          expect(status, JSON.stringify([name, changes, pod.body.message, body.message])).toBe(pod.status);
      }
    }
    expect(Math.min(judged.admitted, judged.refused)).toBeGreaterThan(COUNT / 5);
  });

  test("a stored workload can be scaled and get its ReplicaSets, but no new image", async () => {
    const path = `${pathOf(stored, "baseline-latest")}/stored`;
    const patch = async (change, suffix = "") => (await server.request("PATCH", path + suffix, change)).status;
    expect(await patch({ spec: { replicas: 2 } })).toBe(200);
    expect(await patch({ spec: { replicas: 0 } }, "/scale")).toBe(200);
    expect(await patch({ spec: { template: { spec: { containers: [{ name: "web", image: "b" }] } } } })).toBe(403);

    const bare = workload("apps/v1", "ReplicaSet", replicated({ hostPID: true }));
    const owner = { apiVersion: "apps/v1", kind: "Deployment", name: "web", uid: "1", controller: true };
    expect((await tryOut(edit(bare, { "metadata.ownerReferences": [owner] }), "baseline-latest")).status).toBe(201);
    expect((await tryOut(bare, "baseline-latest")).status).toBe(403);
    expect((await tryOut(bare, "default")).status).toBe(201);
  });
});
