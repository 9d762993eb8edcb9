import { join, resolve } from "node:path";
import ts from "typescript";
import { flags, forbid, passes, rule } from "vapsmith";
import { Deployment, Eviction, operatorKinds, Pod, PodExec, podTemplates, Rollout, Service } from "vapsmith/kinds";
import { describe, expect, test } from "vitest";
import { compilePack } from "../../../src/compile/index.ts";
import { parseKinds, serializeKinds } from "../../../src/schema/serialize.ts";
import { BuiltPack } from "../../../src/testing/built-pack.ts";
import { coverageOf } from "../../../src/testing/coverage.ts";
import { runGate } from "../../../src/testing/gate.ts";
import { admissionOf, linesOf, packOf } from "../compile/harness.ts";
import { folderOf } from "../folder.ts";

const of = (apiVersion, kind, rest) => ({ apiVersion, kind, metadata: { name: "sample" }, ...rest });
const argo = (kind, spec) => of("argoproj.io/v1alpha1", kind, { spec });
const search = (nodeSets) => of("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", { spec: { nodeSets } });
const kibana = (spec) => of("kibana.k8s.elastic.co/v1", "Kibana", { spec });

/** For each kind: where its template is, and an object around one. */
const PLACES: Record<string, [string, (template) => object]> = {
  Pod: ["", (template) => of("v1", "Pod", template)],
  PodTemplate: ["template.", (template) => of("v1", "PodTemplate", { template })],
  CronJob: [
    "spec.jobTemplate.spec.template.",
    (template) => of("batch/v1", "CronJob", { spec: { jobTemplate: { spec: { template } } } }),
  ],
  ...Object.fromEntries(
    Object.entries({
      Deployment: "apps/v1",
      StatefulSet: "apps/v1",
      DaemonSet: "apps/v1",
      ReplicaSet: "apps/v1",
      ReplicationController: "v1",
      Job: "batch/v1",
      Rollout: "argoproj.io/v1alpha1",
    }).map(([kind, api]) => [kind, ["spec.template.", (template) => of(api, kind, { spec: { template } })]]),
  ),
  Experiment: [
    "spec.templates[a].template.",
    (template) => argo("Experiment", { templates: [{ name: "a", template }] }),
  ],
  ...Object.fromEntries(
    ["AnalysisRun", "AnalysisTemplate", "ClusterAnalysisTemplate"].map((kind) => [
      kind,
      [
        "spec.metrics[a].provider.job.spec.template.",
        (template) => argo(kind, { metrics: [{ name: "a", provider: { job: { spec: { template } } } }] }),
      ],
    ]),
  ),
  Elasticsearch: ["spec.nodeSets[a].podTemplate.", (podTemplate) => search([{ name: "a", podTemplate }])],
  Kibana: ["spec.podTemplate.", (podTemplate) => kibana({ podTemplate })],
  ApmServer: [
    "spec.podTemplate.",
    (podTemplate) => of("apm.k8s.elastic.co/v1", "ApmServer", { spec: { podTemplate } }),
  ],
  Logstash: [
    "spec.podTemplate.",
    (podTemplate) => of("logstash.k8s.elastic.co/v1alpha1", "Logstash", { spec: { podTemplate } }),
  ],
  Beat: [
    "spec.daemonSet.podTemplate.",
    (podTemplate) => of("beat.k8s.elastic.co/v1beta1", "Beat", { spec: { daemonSet: { podTemplate } } }),
  ],
  Agent: [
    "spec.statefulSet.podTemplate.",
    (podTemplate) => of("agent.k8s.elastic.co/v1alpha1", "Agent", { spec: { statefulSet: { podTemplate } } }),
  ],
};

const ruleOn = (on, check, fixtures = []) => rule({ id: "r", description: "A rule.", on, check, fixtures });
const judgeBy = (on, check) => {
  const admission = admissionOf(compilePack(packOf([ruleOn(on, check)])), { kubernetes: "1.30" });
  return (object) => linesOf(admission.admit({ object }));
};
const template = (word) => ({
  metadata: { name: "sample", annotations: { note: word } },
  spec: { containers: [{ name: "app", image: word }] },
});
const noBadWords = (pods) =>
  pods.each(({ metadata, spec }) => [
    forbid(metadata.annotations.get("note").eq("bad"), "no"),
    spec.containers.each(({ image }) => forbid(image.eq("bad"), "no")),
  ]);
const namesIn = (on) => ruleOn(on, noBadWords).kinds.map(({ kind }) => kind);

describe("podTemplates", () => {
  const judge = judgeBy(podTemplates, noBadWords);

  test("has these kinds", () => expect(namesIn(podTemplates).sort()).toEqual(Object.keys(PLACES).sort()));

  test.each(Object.entries(PLACES))("finds the template of a %s", (_, [path, around]) => {
    expect(judge(around(template("good")))).toEqual([]);
    expect(judge(around(template("bad")))).toEqual([
      `${path}metadata.annotations.note: no`,
      `${path}spec.containers[app].image: no`,
    ]);
  });

  test("gives no template where the object has none that counts", () => {
    const count = judgeBy(podTemplates, (pods) => forbid(pods.size().gt(0), "has one"));
    const without = [
      argo("Rollout", { workloadRef: { name: "web" }, template: { spec: { containers: null } } }),
      argo("AnalysisTemplate", { metrics: [{ name: "a", provider: { web: {} } }] }),
      search([{ name: "a" }]),
      kibana({}),
    ];
    expect(without.flatMap(count)).toEqual([]);
    expect(count(kibana({ podTemplate: {} }))).toHaveLength(1);
  });

  test("leaves out the kinds that it is told to, and refuses what is no kind", () => {
    const left = namesIn(podTemplates.except(Pod, Deployment).except(...operatorKinds));
    expect(left.sort().join()).toBe("CronJob,DaemonSet,Job,PodTemplate,ReplicaSet,ReplicationController,StatefulSet");
    expect(() => podTemplates.except("Pod" as any)).toThrow('expected a kind, got "Pod"');
  });

  test("adds no condition for a user's fixtures to cover", () => {
    const [, pod] = PLACES.Pod;
    const fixtures = [flags("bad", pod(template("bad")), ["note", "image"]), passes("good", pod(template("good")))];
    const gate = runGate(new BuiltPack(packOf([ruleOn(podTemplates, noBadWords, fixtures)])));
    const files = coverageOf(gate).map(({ position }) => position.file);
    expect([...new Set(files)]).toEqual([import.meta.filename]);
  });
});

test("one rule reads what different kinds share", () => {
  const judge = judgeBy([Pod, Deployment, Service, Rollout], ({ metadata }) =>
    forbid(metadata.name.eq("sample"), "no"),
  );
  for (const object of [of("v1", "Service", {}), of("apps/v1", "Deployment", {}), argo("Rollout", {})]) {
    expect(judge(object)).toEqual(["metadata.name: no"]);
  }
});

test("where a kind is sent is stored with its shape", () => {
  expect(parseKinds(serializeKinds([PodExec, Eviction])).kinds).toEqual([PodExec, Eviction]);
});

test("tsc takes a list of different kinds, and only the fields that they share", () => {
  const folder = folderOf({
    "use.mts": `import { at, check, rule, type On, type Str } from "vapsmith";
    import { Deployment, Pod, podTemplates, Service, StatefulSet } from "vapsmith/kinds";
    const rest = { id: "r", description: "A rule.", fixtures: [] };
    rule({ ...rest, on: [Pod, Deployment, Service], check: ({ metadata }) => check(metadata.labels.has("a"), "") });
    rule({ ...rest, on: [Deployment, StatefulSet], check: ({ spec }, { old }) => check(spec.replicas.lte(old.spec.replicas), "") });
    rule({ ...rest, on: at([Deployment, StatefulSet], ({ spec }) => spec.template), check: ({ spec }) => check(spec.hostPID, "") });
    rule({ ...rest, on: podTemplates.except(Pod), check: (pods) => pods.each(({ spec }) => check(spec.hostPID, "")) });
    export const named = <T extends { readonly name: Str }>(on: On<T>) => rule<T>({ ...rest, on, check: ({ name }) => check(name.eq(""), "") });
    // @ts-expect-error
    rule({ ...rest, on: [Pod, Deployment], check: ({ spec }) => check(spec.replicas.eq(1), "") });
    // @ts-expect-error
    rule({ ...rest, on: "Pod", check: () => [] });`,
  });
  const program = ts.createProgram([join(folder, "use.mts")], {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    types: [],
    allowImportingTsExtensions: true,
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2023,
    paths: { vapsmith: [resolve("src/index.ts")], "vapsmith/kinds": [resolve("kinds/index.ts")] },
  });
  const errors = program.getSemanticDiagnostics(program.getSourceFile(join(folder, "use.mts")));
  expect(errors.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, " "))).toEqual([]);
});
