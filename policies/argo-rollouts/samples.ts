import { edit } from "vapsmith";

// Small valid objects for fixtures to start from.

type Changes = Readonly<Record<string, unknown>>;

const argo = (kind: string, spec: object): object => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind,
  metadata: { name: "sample" },
  spec,
});

/** `changes` has paths below `spec`. */
const changed = (kind: string, spec: object, changes: Changes): object => argo(kind, edit(spec, changes));

export const container = { name: "web", image: "registry.example.com/web:1" };

const selector = { matchLabels: { app: "web" } };

export const podTemplate = { metadata: { labels: { app: "web" } }, spec: { containers: [container] } };

export const rollout = (changes: Changes = {}): object =>
  changed("Rollout", { selector, template: podTemplate, strategy: { canary: {} } }, changes);

/** A Rollout that takes its selector and pod template from a Deployment. */
export const referring = (changes: Changes = {}): object =>
  changed(
    "Rollout",
    { workloadRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, strategy: { canary: {} } },
    changes,
  );

export const withCanary = (canary: object): object => rollout({ strategy: { canary } });

export const withBlueGreen = (blueGreen: object, changes: Changes = {}): object =>
  rollout({ strategy: { blueGreen: { activeService: "active", ...blueGreen } }, ...changes });

export const withSteps = (...steps: readonly object[]): object => withCanary({ steps });

/** A valid `trafficRouting` for each router. */
export const routers = {
  alb: { alb: { ingress: "web", rootService: "root", servicePort: 80 } },
  ambassador: { ambassador: { mappings: ["web"] } },
  apisix: { apisix: { route: { name: "web" } } },
  appMesh: { appMesh: { virtualService: { name: "web" } } },
  istio: { istio: { virtualService: { name: "web" } } },
  nginx: { nginx: { stableIngress: "web" } },
  plugins: { plugins: { "example/gateway": {} } },
  smi: { smi: {} },
  traefik: { traefik: { weightedTraefikServiceName: "web" } },
};

export type Router = keyof typeof routers;

/** A canary Rollout with both services and this `trafficRouting`. */
export const routed = (trafficRouting: object, canary: object = {}): object =>
  withCanary({ stableService: "stable", canaryService: "canary", trafficRouting, ...canary });

/** A Rollout with one experiment step. */
export const withExperiment = (changes: Changes = {}): object =>
  withSteps({ experiment: edit({ duration: "5m", templates: [{ name: "base", specRef: "stable" }] }, changes) });

export const experiment = (changes: Changes = {}): object =>
  changed("Experiment", { duration: "5m", templates: [{ name: "base", selector, template: podTemplate }] }, changes);

export const metric = { name: "errors", provider: { web: { url: "https://example.com/errors" } } };

export const analysisRun = (changes: Changes = {}): object => changed("AnalysisRun", { metrics: [metric] }, changes);

export const analysisTemplate = (changes: Changes = {}, kind = "AnalysisTemplate"): object =>
  changed(kind, { metrics: [metric] }, changes);

export const TAG = "{{args.n}}";

/** An AnalysisTemplate with one metric, which may use `TAG`. */
export const withMetric = (fields: object): object =>
  analysisTemplate({ args: [{ name: "n" }], metrics: [{ ...metric, ...fields }] });

/** The provider of a job metric. `changes` has paths below its pod template. */
export const job = (changes: Changes = {}): object => ({
  job: { spec: { template: edit({ spec: { restartPolicy: "Never", containers: [container] } }, changes) } },
});

/** The object as the controller of this kind and API version would have made it. */
export const ownedBy = (object: object, apiVersion: string, kind: string, controller = true): object =>
  edit(object, {
    "metadata.ownerReferences": [
      { apiVersion, kind, name: "parent", uid: "6f1d1c0e-3a52-4c7b-9d38-0b5f6a1e2c44", controller },
    ],
  });
