import { at, flags, passes, shapeRules, type Kind, type Target } from "vapsmith";
import { shapes as podShapes } from "vapsmith/kinds";
import type { Analysis } from "./kinds.ts";
import { experiment, job, rollout, withMetric } from "./samples.ts";
import { shapes, type PodTemplateSpec } from "./shapes.generated.ts";

/** The CRDs have no schema for some parts of a pod, and lack the fields of later releases of Kubernetes. */
const decoded = shapes.override({ PodTemplateSpec: { spec: podShapes.type("PodSpec") } });

type Part = (template: PodTemplateSpec) => object;

/** The server checks the rest of a pod template. Older CRDs have no schema for its metadata either. */
const PARTS: readonly Part[] = [
  ({ metadata }) => metadata.labels,
  ({ metadata }) => metadata.annotations,
  ({ spec }) => spec.volumes,
  ...(["containers", "initContainers"] as const).flatMap((containers) =>
    (["limits", "requests"] as const).map(
      (amounts): Part =>
        ({ spec }) =>
          spec[containers].map(({ resources }) => resources[amounts]),
    ),
  ),
];

const analysisKinds: Kind<Analysis>[] = [
  decoded.kind("AnalysisRun"),
  decoded.kind("AnalysisTemplate"),
  decoded.kind("ClusterAnalysisTemplate"),
];

const targets = PARTS.flatMap((part): Target<unknown>[] => [
  at(decoded.kind("Rollout"), ({ spec }) => part(spec.template)),
  at(decoded.kind("Experiment"), ({ spec }) => spec.templates.map(({ template }) => part(template))),
  at(analysisKinds, ({ spec }) => spec.metrics.map(({ provider }) => part(provider.job.spec.template))),
]);

const withVolume = (volume: object): object => rollout({ "template.spec.volumes": [{ name: "data", ...volume }] });

export const podShapeRules = shapeRules(targets, {
  fieldTypes: {
    id: "pod-field-types",
    description: "A pod's labels, annotations, volumes, requests and limits have types that the controller can decode.",
    fixtures: [
      flags("a number as a label", rollout({ "template.metadata.labels.build": 7 }), "labels.build: expected a string"),
      flags(
        "a boolean as an annotation",
        experiment({ "templates[0].template.metadata.annotations.scrape": true }),
        "annotations.scrape: expected a string",
      ),
      flags(
        "a map of volumes",
        withMetric({ provider: job({ "spec.volumes": { name: "data" } }) }),
        "volumes: expected a list",
      ),
      flags("a quoted mode", withVolume({ secret: { secretName: "a", defaultMode: "0400" } }), "defaultMode: expected"),
      passes(
        "decimals and null",
        rollout({ "template.spec.containers[0].resources": { limits: { cpu: 0.5 }, requests: null } }),
      ),
    ],
  },
  // Each release of Kubernetes adds fields, so a field that is unknown here may be valid.
  unknownField: {
    severity: "warn",
    description: "Every field of a pod's volume is known; the controller drops a misspelt one.",
    fixtures: [flags("a misspelt source", withVolume({ configmap: { name: "a" } }), 'did you mean "configMap"')],
  },
});
