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

export const kibana = (spec: object = {}): object => ({
  apiVersion: "kibana.k8s.elastic.co/v1",
  kind: "Kibana",
  metadata: { name: "logs" },
  spec: { version: "8.15.0", count: 1, ...spec },
});
