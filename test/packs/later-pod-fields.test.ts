import { expect, test } from "vitest";
import { PodTemplateSpec } from "../../kinds/index.ts";
import { rollout } from "../../policies/argo-rollouts/samples.ts";
import { withTemplate } from "../../policies/argo-workflows/samples.ts";
import { withNodeSets } from "../../policies/elasticsearch/samples.ts";
import { kindsOfPack } from "../../src/output/base.ts";
import { findShapeFaults } from "../../src/schema/faults.ts";
import { BuiltPack } from "../../src/testing/built-pack.ts";
import { submissionOf } from "../../src/testing/fixture-request.ts";
import { passes } from "../../src/index.ts";
import { shipped } from "./shipped.ts";

// What Kubernetes 1.35 to 1.37 added to a pod.
const items = [{ key: "a", path: "a", mode: 0o400, user: 1000 }];
const sources = [
  { serviceAccountToken: { path: "token", user: 1000 } },
  { clusterTrustBundle: { name: "a", path: "bundle", user: 1000 } },
  {
    podCertificate: { signerName: "example.com/a", keyType: "ED25519", user: 1000, userAnnotations: { "a.b/c": "d" } },
  },
];
const volumes = [
  { name: "scratch", emptyDir: { mode: 0o1777 } },
  { name: "secret", secret: { secretName: "a", defaultUser: 1000, items } },
  { name: "settings", configMap: { name: "a", defaultUser: 1000, items } },
  { name: "projected", projected: { defaultUser: 1000, sources } },
  {
    name: "facts",
    downwardAPI: { defaultUser: 1000, items: [{ path: "a", fieldRef: { fieldPath: "metadata.name" }, user: 1000 }] },
  },
];
const container = {
  name: "main",
  image: "registry.example.com/app:1",
  volumeMounts: [{ name: "scratch", mountPath: "/scratch", bindMountOptions: ["noexec"] }],
  livenessProbe: { grpc: { port: 80, mode: "TLS" } },
  readinessProbe: { httpGet: { port: 80, protocol: "HTTP2" } },
  lifecycle: { preStop: { httpGet: { port: 80, protocol: "HTTP1" } } },
};
const tolerations = [{ key: "example.com/tier", operator: "Gt", value: "3" }];
const template = {
  metadata: { labels: { app: "web" } },
  spec: {
    containers: [container],
    volumes,
    tolerations,
    workloadRef: { name: "a", podGroup: "b", podGroupReplicaKey: "c" },
    schedulingGroup: { podGroupName: "a" },
    evictionResponders: [{ name: "example.com/drain", priority: 1000 }],
  },
};

test("the built-in pod template has the later fields", () => {
  expect(findShapeFaults(template, PodTemplateSpec.shape)).toEqual([]);
});

test.each<[string, any]>([
  ["argo-rollouts", rollout({ template })],
  ["argo-workflows", withTemplate({ container, volumes, tolerations, sidecars: [{ ...container, name: "side" }] })],
  ["elasticsearch", withNodeSets({ podTemplate: template })],
])("%s finds no fault in them", (name, object) => {
  const pack = shipped.packs.find((pack) => pack.name === name)!;
  const { shape } = kindsOfPack(pack).find(({ kind }) => kind === object.kind)!;
  expect(findShapeFaults(object, shape)).toEqual([]);
  const built = new BuiltPack(pack, shipped.settings);
  expect(built.admit(submissionOf(passes(name, object), built.kinds)).findings).toEqual([]);
});
