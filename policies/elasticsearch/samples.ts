import { edit } from "vapsmith";

// Small valid objects for fixtures to start from.

const VALID = {
  apiVersion: "elasticsearch.k8s.elastic.co/v1",
  kind: "Elasticsearch",
  metadata: { name: "logs" },
  spec: { version: "8.15.0", nodeSets: [{ name: "main", count: 1 }] },
};

/** A cluster with values set at these paths. */
export const cluster = (changes: Readonly<Record<string, unknown>> = {}): object => edit(VALID, changes);

export const ofVersion = (version: string, changes: object = {}): object =>
  cluster({ "spec.version": version, ...changes });

/** A cluster with these node sets, which are called main, second and third and have one node unless they say otherwise. */
export const withNodeSets = (...nodeSets: readonly object[]): object =>
  cluster({
    "spec.nodeSets": nodeSets.map((set, index) => ({ name: ["main", "second", "third"][index], count: 1, ...set })),
  });

export const withConfigs = (...configs: readonly object[]): object =>
  withNodeSets(...configs.map((config) => ({ config })));

export const annotated = (key: string, value: string, changes: object = {}): object =>
  cluster({ [`metadata.annotations[${key}]`]: value, ...changes });

export const claim = (name = "elasticsearch-data", spec: object = {}): object => ({
  metadata: { name },
  spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "10Gi" } }, ...spec },
});

export const withClaims = (...volumeClaimTemplates: readonly object[]): object =>
  withNodeSets({ volumeClaimTemplates });

const sampleOf =
  (apiVersion: string, kind: string, valid: object) =>
  (spec: object = {}): object => ({
    apiVersion,
    kind,
    metadata: { name: "logs" },
    spec: JSON.parse(JSON.stringify({ version: "8.15.0", ...valid, ...spec })) as object,
  });

// Each takes fields of its spec, of which `undefined` removes one.
export const kibana = sampleOf("kibana.k8s.elastic.co/v1", "Kibana", { count: 1 });
export const apmServer = sampleOf("apm.k8s.elastic.co/v1", "ApmServer", { count: 1 });
export const beat = sampleOf("beat.k8s.elastic.co/v1beta1", "Beat", { type: "filebeat", daemonSet: {} });
export const agent = sampleOf("agent.k8s.elastic.co/v1alpha1", "Agent", { daemonSet: {} });
export const logstash = sampleOf("logstash.k8s.elastic.co/v1alpha1", "Logstash", { count: 1 });

/** Every kind but Elasticsearch. */
export const OTHERS = Object.entries({ kibana, apmServer, beat, agent, logstash });

export const fleetAgent = (spec: object = {}): object => agent({ mode: "fleet", policyID: "default", ...spec });
export const fleetServer = (spec: object = {}): object => fleetAgent({ fleetServerEnabled: true, ...spec });
export const statefulAgent = (statefulSet: object): object => agent({ daemonSet: undefined, statefulSet });

export const named = (name: string, object: object): object => edit(object, { "metadata.name": name });
