import { readFileSync } from "node:fs";
import type { Server } from "node:https";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { BLOCKED } from "./blocking-policy.ts";
import { startStandIn } from "./elasticsearch-stand-in.ts";
import { faultyFixtures } from "./faulty-fixtures.ts";
import { findProgram, Stage } from "./stage.ts";

const STAND_IN_PORT = "ELASTICSEARCH_STAND_IN_PORT";
const VERSION = "8.19.0";

const ofKind = (kind: string, api: string) => (name: string, spec: object) => ({
  apiVersion: api.replace("/", ".k8s.elastic.co/"),
  kind,
  metadata: { name },
  spec: { version: VERSION, ...spec },
});
const cluster = (name: string, ...nodeSets: object[]) =>
  ofKind("Elasticsearch", "elasticsearch/v1")(name, { nodeSets });
const kibana = ofKind("Kibana", "kibana/v1");

// The operator writes these quantities back in another form, and adds empty fields to the templates.
const podTemplate = (name: string, memory = "1024Mi") => ({
  spec: { containers: [{ name, resources: { requests: { memory, cpu: 0.5 }, limits: { memory: "2048Mi" } } }] },
});
const nodeSet = (name: string, roles: string[], memory?: string) => ({
  name,
  count: 1,
  config: { "node.roles": roles, node: { store: { allow_mmap: false } } },
  podTemplate: podTemplate("elasticsearch", memory),
  volumeClaimTemplates: [
    {
      metadata: { name: "elasticsearch-data" },
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1024Mi" } } },
    },
  ],
});
const all = (memory?: string) => nodeSet("all", ["master", "data"], memory);

const elasticsearchRef = { name: "backend" };
const faulty = {
  refused: cluster("old-refused", nodeSet("data", ["data"])),
  request: cluster("old-request", all("4096Mi")),
  kibana: kibana("old-kibana", { count: 1, elasticsearchRef, podTemplate: podTemplate("kibana", "4096Mi") }),
};

const stage = new Stage();
let fixtures: any[];
let standIn: Server | undefined;
const isReady = (object, nodes: number, version = VERSION) =>
  stage.reaches(
    object,
    ({ metadata, status }) =>
      status.observedGeneration === metadata.generation &&
      status.phase === "Ready" &&
      status.availableNodes === nodes &&
      status.version === version,
  );
/** The operator records a reference in an annotation, by an update of the whole object. */
const isAssociated = (object) =>
  stage.reaches(object, ({ metadata }) =>
    Object.keys(metadata.annotations ?? {}).some((key) => key.startsWith("association.")),
  );

beforeAll(async () => {
  const operator = findProgram("elastic-operator");
  if (!readFileSync(operator).includes(STAND_IN_PORT)) {
    throw new Error(
      `${operator} does not read ${STAND_IN_PORT}, so it would look up the names of services. docs/controllers.md says how it must be built.`,
    );
  }
  await stage.open(/\.k8s\.elastic\.co$/);
  for (const object of Object.values(faulty)) await stage.create(object);
  // The operator takes off a finalizer of its early releases by writing the whole object back, before it validates it.
  const finalizers = ["finalizer.elasticsearch.k8s.elastic.co/observer"];
  const flagged = faultyFixtures("elasticsearch", ["Elasticsearch", "Kibana", "ApmServer"]);
  fixtures = await stage.store(flagged.map((each) => ({ ...each, metadata: { ...each.metadata, finalizers } })));
  for (const object of fixtures) await stage.remove(object, "Background");
  await stage.enforce("elasticsearch");
  await stage.create(cluster(elasticsearchRef.name, all()));
  standIn = await startStandIn(stage);
  const flags = [
    "--operator-namespace=default",
    "--enable-webhook=false",
    "--enable-leader-election=false",
    "--disable-telemetry",
    // Port 0 does not turn metrics off, but picks any port.
    "--metrics-host=127.0.0.1",
    "--metrics-port=0",
    "--elasticsearch-observation-interval=2s",
  ];
  stage.start(operator, ["manager", ...flags], {
    [STAND_IN_PORT]: (standIn.address() as AddressInfo).port,
    // Even with tracing off, a logged error starts the tracer, which asks a cloud's metadata service where it runs.
    ELASTIC_APM_ACTIVE: "false",
    ELASTIC_APM_CLOUD_PROVIDER: "none",
  });
});
afterAll(async () => {
  standIn?.close();
  await stage.close();
});

describe.concurrent("elastic-operator", () => {
  test("creates, scales, upgrades and deletes a cluster", async () => {
    const search = await stage.create(cluster("search", nodeSet("master", ["master"]), nodeSet("data", ["data"])));
    const { metadata } = await isReady(search, 2);
    expect(metadata.annotations).toHaveProperty(["elasticsearch.k8s.elastic.co/cluster-uuid"], "uuid-of-search");
    await stage.set(search, "/spec/nodeSets/1/count", 2);
    await isReady(search, 3);
    await stage.set(search, "/spec/nodeSets/1/count", 1);
    await isReady(search, 2);
    await stage.set(search, "/spec/version", "9.1.0");
    await isReady(search, 2, "9.1.0");
    await stage.remove(search);
    await stage.isGone(search);
  });

  test("connects and scales a Kibana", async () => {
    const dashboards = await stage.create(
      kibana("dashboards", { count: 1, elasticsearchRef, podTemplate: podTemplate("kibana") }),
    );
    await isAssociated(dashboards);
    await stage.patch(dashboards, { spec: { replicas: 2 } }, "/scale");
    await stage.reaches(dashboards, ({ status }) => status.health === "green" && status.availableNodes === 2);
  });

  test.each([
    ofKind("ApmServer", "apm/v1")("traces", { count: 1, elasticsearchRef, podTemplate: podTemplate("apm-server") }),
    ofKind("Beat", "beat/v1beta1")("logs", {
      type: "filebeat",
      elasticsearchRef,
      deployment: { podTemplate: podTemplate("filebeat") },
    }),
    ofKind("Agent", "agent/v1alpha1")("agent", {
      elasticsearchRefs: [elasticsearchRef],
      deployment: { podTemplate: podTemplate("agent") },
    }),
    ofKind("Logstash", "logstash/v1alpha1")("pipes", {
      count: 1,
      elasticsearchRefs: [{ ...elasticsearchRef, clusterName: "main" }],
      podTemplate: podTemplate("logstash"),
    }),
  ])("connects and starts the kind $kind", async (object) => {
    await isAssociated(await stage.create(object));
    await stage.reaches(object, ({ status }) => status.availableNodes === 1);
  });
});

describe.concurrent("with a faulty object stored beforehand", () => {
  test("the controller writes back the object of each fixture", async () => {
    console.log(`${fixtures.length} fixtures`);
    expect(fixtures.length).toBeGreaterThan(50);
    await stage.sweep(fixtures, (stored) => stored === undefined);
  });

  test.each(Object.values(faulty))("$metadata.name could not be created now", async (object) => {
    expect(await stage.denialOf(object)).toContain("vapsmith-elasticsearch");
  });

  test("a cluster is marked invalid, and runs once it is mended", async () => {
    await stage.reaches(faulty.refused, ({ status }) => status.phase === "Invalid");
    await stage.set(faulty.refused, "/spec/nodeSets/-", nodeSet("master", ["master"]));
    await isReady(faulty.refused, 2);
  });

  test("a cluster with a faulty pod is rewritten, scaled, upgraded and mended", async () => {
    await stage.reaches(
      faulty.request,
      ({ spec }) => spec.nodeSets[0].podTemplate.spec.containers[0].resources.requests.memory === "4Gi",
    );
    await stage.set(faulty.request, "/spec/nodeSets/0/count", 2);
    await stage.set(faulty.request, "/spec/version", "8.19.1");
    await stage.set(faulty.request, "/spec/nodeSets/0/podTemplate", podTemplate("elasticsearch"));
    await isReady(faulty.request, 2, "8.19.1");
  });

  test("a Kibana is connected", () => isAssociated(faulty.kibana));
});

test("a policy that blocks the operator is noticed", async () => {
  const blocked = await stage.create({ ...cluster("", all()), metadata: BLOCKED });
  await expect(isReady(blocked, 1)).rejects.toThrow(/elastic-operator could not update elasticsearches\S* blocked/);
});
