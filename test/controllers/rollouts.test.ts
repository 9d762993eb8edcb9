import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { freePorts } from "../../src/testing/api-server-process.ts";
import { ofKind } from "./argo-objects.ts";
import { BLOCKED } from "./blocking-policy.ts";
import { faultyFixtures } from "./faulty-fixtures.ts";
import { findProgram, Stage } from "./stage.ts";

const [experiment, analysisRun, analysisTemplate, clusterTemplate] = [
  "Experiment",
  "AnalysisRun",
  "AnalysisTemplate",
  "ClusterAnalysisTemplate",
].map(ofKind);

// The controller writes these quantities back in another form.
const pods = (app: string, cpu = "0.5") => ({
  selector: { matchLabels: { app } },
  template: {
    metadata: { labels: { app } },
    spec: {
      containers: [
        {
          name: "app",
          image: "app:1",
          ports: [{ containerPort: 80 }],
          resources: { requests: { cpu, memory: "1024Mi" }, limits: { cpu: 1 } },
        },
      ],
    },
  },
});
const rollout = (name: string, strategy: object, more = {}) =>
  ofKind("Rollout")(name, { ...pods(name), strategy, ...more });
const service = (name: string, app: string) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { name },
  spec: { selector: { app }, ports: [{ port: 80 }] },
});

// A job is the one provider that calls no other host.
const job = (image: string, restartPolicy = "Never") => ({
  metrics: [
    {
      name: "check",
      provider: {
        job: {
          spec: { backoffLimit: 0, template: { spec: { restartPolicy, containers: [{ name: "check", image }] } } },
        },
      },
    },
  ],
});
const analysis = (templateName: string, more = {}) => ({ templates: [{ templateName, ...more }] });
const trial = (name: string, more = {}) => ({
  experiment: {
    duration: "2s",
    templates: [
      { name, specRef: "canary" },
      { name: "base", specRef: "stable", service: {} },
    ],
    ...more,
  },
});

const faulty = {
  weight: rollout("old-weight", { canary: { steps: [{ setWeight: 150 }] } }),
  request: rollout("old-request", { canary: {} }, pods("old-request", "2000m")),
  step: rollout("old-step", { canary: { steps: [{ pause: {} }, trial("trial", { duration: "soon" })] } }),
  template: analysisTemplate("old-template", job("succeeds", "Always")),
  run: analysisRun("old-run", job("succeeds", "Always")),
  experiment: experiment("old-experiment", {
    templates: ["a", "a"].map((name) => ({ name, ...pods("old-experiment") })),
  }),
};

const stage = new Stage();
let fixtures: any[];
const isIn = (object, phase: string) =>
  stage.reaches(
    object,
    ({ metadata, status }) => status.phase === phase && status.observedGeneration === String(metadata.generation),
  );
const isAborted = (object) => stage.reaches(object, ({ status }) => status.abort && status.phase === "Degraded");
const deploy = async (object) => isIn(await stage.create(object), "Healthy");
const release = (object, image: string) => stage.set(object, "/spec/template/spec/containers/0/image", image);
// What `kubectl argo rollouts` sends.
const command = (object, status: object) => stage.patch(object, { status }, "/status");
const promote = (object) => command(object, { pauseConditions: null });
const isPaused = (object) => stage.reaches(object, ({ status }) => status.pauseConditions?.length > 0);
const madeBy = async ({ metadata }, type) =>
  (await stage.list(type("", {}))).filter((each) => each.metadata.ownerReferences?.[0].name === metadata.name);

beforeAll(async () => {
  const controller = findProgram("rollouts-controller");
  await stage.open(/^(rollouts|experiments|.*analysis.*)\.argoproj\.io$/);
  for (const object of Object.values(faulty)) await stage.create(object);
  // The controller sets absent replicas by writing the whole Rollout back, if it finds no fault itself.
  const flagged = faultyFixtures("argo-rollouts", ["Rollout"]);
  fixtures = await stage.store(flagged.map((each) => ({ ...each, spec: { ...each.spec, replicas: undefined } })));
  await stage.enforce("argo-rollouts");
  await stage.create(analysisTemplate("passes", job("succeeds")));
  await stage.create(analysisTemplate("fails", job("fails")));
  await stage.create(clusterTemplate("takes-hash", { args: [{ name: "hash" }], ...job("succeeds") }));
  const [health, metrics] = await freePorts(2);
  stage.start(controller, [
    `--kubeconfig=${stage.server.kubeconfig}`,
    "--leader-elect=false",
    `--healthzPort=${health}`,
    `--metricsPort=${metrics}`,
  ]);
});
afterAll(() => stage.close());

describe.concurrent("rollouts-controller", () => {
  test("takes a canary through analysis, an experiment and a promotion", async () => {
    const args = [{ name: "hash", valueFrom: { podTemplateHashValue: "Latest" } }];
    const steps = [
      { setWeight: 50 },
      { analysis: { ...analysis("takes-hash", { clusterScope: true }), args } },
      trial("trial", { analyses: [{ name: "compare", templateName: "passes", requiredForCompletion: true }] }),
      { pause: { duration: 1 } },
      { pause: {} },
    ];
    const canary = await deploy(
      rollout(
        "canary",
        { canary: { steps, analysis: analysis("passes"), canaryMetadata: { labels: { role: "canary" } } } },
        { replicas: 2 },
      ),
    );
    await release(canary, "app:2");
    await stage.reaches(canary, ({ status }) => status.currentStepIndex === 4 && status.pauseConditions);
    await promote(canary);
    await isIn(canary, "Healthy");
    const made = [...(await madeBy(canary, analysisRun)), ...(await madeBy(canary, experiment))];
    expect(made.map(({ status }) => status.phase)).toEqual(["Successful", "Successful", "Successful"]);
  });

  test("aborts on command, retries and promotes in full", async () => {
    const canary = await deploy(
      rollout("aborted", { canary: { steps: [{ setWeight: 20 }, trial("trial", { duration: "1h" })] } }),
    );
    await release(canary, "app:2");
    await stage.reaches(canary, ({ status }) => status.canary.currentExperiment);
    await command(canary, { abort: true });
    await isAborted(canary);
    await command(canary, { abort: false, promoteFull: true });
    await isIn(canary, "Healthy");
  });

  test("aborts when an analysis fails, and rolls back", async () => {
    const canary = await deploy(rollout("failing", { canary: { steps: [{ analysis: analysis("fails") }] } }));
    await release(canary, "app:2");
    await isAborted(canary);
    await release(canary, "app:1");
    await isIn(canary, "Healthy");
  });

  test("promotes and aborts a blue-green release", async () => {
    const active = await stage.create(service("active", "blue-green"));
    await stage.create(service("preview", "blue-green"));
    const blueGreen = {
      activeService: "active",
      previewService: "preview",
      autoPromotionEnabled: false,
      prePromotionAnalysis: analysis("passes"),
      postPromotionAnalysis: analysis("passes"),
    };
    const app = await deploy(rollout("blue-green", { blueGreen }));
    await release(app, "app:2");
    await isPaused(app);
    await promote(app);
    const { status } = await isIn(app, "Healthy");
    expect(status.stableRS).not.toBe(app.status.stableRS);
    await release(app, "app:3");
    await isPaused(app);
    await command(app, { abort: true });
    await isAborted(app);
    expect((await stage.get(active)).spec.selector["rollouts-pod-template-hash"]).toBe(status.stableRS);
  });

  test("scales, restarts and deletes a Rollout that refers to a Deployment", async () => {
    await stage.create({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "workload" },
      spec: pods("workload"),
    });
    const workloadRef = { apiVersion: "apps/v1", kind: "Deployment", name: "workload", scaleDown: "onsuccess" };
    const app = await deploy(ofKind("Rollout")("refers", { workloadRef, strategy: { canary: {} } }));
    await stage.patch(app, { spec: { replicas: 3 } }, "/scale");
    await stage.reaches(app, ({ status }) => status.availableReplicas === 3);
    await stage.patch(app, { spec: { restartAt: new Date().toISOString().replace(/\.\d+/, "") } });
    await stage.reaches(app, ({ status }) => status.restartedAt);
    await stage.remove(app);
    await stage.isGone(app);
  });
});

describe.concurrent("with a faulty object stored beforehand", () => {
  test("the controller answers the Rollout of each fixture", async () => {
    console.log(`${fixtures.length} fixtures`);
    expect(fixtures.length).toBeGreaterThan(50);
    await stage.sweep(fixtures, ({ status }) => status?.phase);
  });

  test.each(Object.values(faulty))("$metadata.name could not be created now", async (object) => {
    expect(await stage.denialOf(object)).toContain("vapsmith-argo-rollouts");
  });

  test.each([faulty.weight, faulty.request])(
    "$metadata.name gets its InvalidSpec, and can be deleted",
    async (object) => {
      await stage.reaches(object, ({ status }) => status.conditions?.some(({ type }) => type === "InvalidSpec"));
      await stage.remove(object);
      await stage.isGone(object);
    },
  );

  test("a Rollout goes on to its faulty step, and is promoted past it", async () => {
    await isIn(faulty.step, "Healthy");
    await release(faulty.step, "app:2");
    await isPaused(faulty.step);
    await promote(faulty.step);
    await stage.until("old-step", async () => (await madeBy(faulty.step, experiment))[0]?.status?.phase);
    await command(faulty.step, { abort: false, promoteFull: true });
    await isIn(faulty.step, "Healthy");
  });

  test("a faulty template ends in a clean abort", async () => {
    const canary = await deploy(rollout("borrows", { canary: { steps: [{ analysis: analysis("old-template") }] } }));
    await release(canary, "app:2");
    await isAborted(canary);
  });

  test("an AnalysisRun and an Experiment get their errors", async () => {
    await stage.reaches(faulty.run, ({ status }) => status.metricResults?.[0].error > 0);
    await stage.reaches(faulty.experiment, ({ status }) =>
      status.conditions?.some(({ type }) => type === "InvalidSpec"),
    );
  });
});

test("a policy that blocks the controller is noticed", async () => {
  const blocked = { ...rollout(BLOCKED.name, { canary: {} }), metadata: BLOCKED };
  await expect(deploy(blocked)).rejects.toThrow("rollouts-controller could not update rollouts blocked");
});
