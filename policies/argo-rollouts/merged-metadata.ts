import { allOf, anyOf, at, check, flags, forbid, has, isSet, listOf, msg, not, passes, rule, when } from "vapsmith";
import type { List } from "vapsmith";
import { LABEL_FORM, isLabelValue, isQualifiedName } from "../pod/index.ts";
import {
  HASH_LABEL,
  analysesOf,
  analysisKinds,
  canary,
  hasTag,
  inStrategy,
  rolloutSpec,
  type Analysis,
} from "./kinds.ts";
import {
  TAG,
  experiment,
  job,
  rollout,
  withBlueGreen,
  withCanary,
  withExperiment,
  withMetric,
  withSteps,
} from "./samples.ts";
import { Experiment, Rollout, shapes, type AnalysisRunMetadata, type RolloutSpec } from "./shapes.generated.ts";

type Metadata = Pick<AnalysisRunMetadata, "labels" | "annotations">;

/** What the controller puts on pods while they have a role. */
const roleMetadata = (spec: RolloutSpec): List<Metadata> =>
  inStrategy(spec, "canaryMetadata", "stableMetadata", "previewMetadata", "activeMetadata")
    .map((value) => value.as(shapes.type("AnalysisRunMetadata")))
    .shared("roleMetadata");

const labelled = (labels: object): object => ({ labels });
const spaced = labelled({ team: "web shop" });
const withJob = (metadata: object): object =>
  withMetric({ provider: { job: { ...(job() as { job: object }).job, metadata } } });
const analyses = [{ name: "errors", templateName: "errors" }];

const mergedMetadata = rule({
  id: "ro-merged-metadata",
  description: "The labels and annotations that the controller adds to pods, AnalysisRuns and Jobs are well-formed.",
  source: "rollout/ephemeralmetadata.go; rollout/analysis.go; rollout/experiment.go; metricproviders/job/job.go",
  on: [
    at(Rollout, ({ spec }) =>
      roleMetadata(spec).concat(
        analysesOf(spec).map((analysis): Metadata => analysis.analysisRunMetadata),
        spec.strategy.canary.steps
          .flatMap((step) => step.experiment.templates)
          .map(({ metadata }): Metadata => metadata),
      ),
    ),
    at(Experiment, ({ spec }): List<Metadata> => listOf(spec.analysisRunMetadata).onlyIf(isSet(spec.analyses))),
    at<Analysis, List<Metadata>>(analysisKinds, ({ spec }) =>
      spec.metrics.map(({ provider }) => provider.job.metadata),
    ),
  ],
  check: (all, context) =>
    all.each(({ labels, annotations }) => [
      labels.each((value, key) =>
        check(
          anyOf(
            isQualifiedName(key).and(isLabelValue(value)),
            hasTag(key.plus(value)).and(context.is(...analysisKinds)),
          ),
          msg`${key}: "${value}" is no label; on each side use ${LABEL_FORM}`,
          value,
        ),
      ),
      annotations
        .keys()
        .each((key) =>
          check(
            anyOf(isQualifiedName(key.lower()), hasTag(key).and(context.is(...analysisKinds))),
            "is no annotation key",
          ),
        ),
    ]),
  fixtures: [
    ...["canaryMetadata", "stableMetadata"].map((name) =>
      flags(name, withCanary({ [name]: spaced }), `${name}.labels.team: `),
    ),
    ...["previewMetadata", "activeMetadata"].map((name) =>
      flags(name, withBlueGreen({ [name]: spaced }), `${name}.labels.team`),
    ),
    flags("a tag in a Rollout", withCanary({ canaryMetadata: { labels: { a: TAG }, annotations: { [TAG]: "" } } }), [
      "is no label",
      "is no annotation key",
    ]),
    flags(
      "a run's",
      withSteps({ analysis: { analysisRunMetadata: labelled({ "my team": "a" }) } }),
      "steps[0].analysis.analysisRunMetadata",
    ),
    flags("a step's pods", withExperiment({ "templates[0].metadata": spaced }), "templates[base].metadata.labels.team"),
    flags("an Experiment's runs", experiment({ analyses, analysisRunMetadata: spaced }), '"web shop" is no label'),
    flags("a Job's", withJob({ ...spaced, annotations: { "a/b/c": "" } }), [
      "job.metadata.labels.team",
      "is no annotation key",
    ]),
    passes(
      "a role",
      withCanary({ canaryMetadata: { labels: { role: "canary" }, annotations: { "Example.com/a": "b c" } } }),
    ),
    passes("tags in a Job's", withJob({ labels: { team: TAG }, annotations: { [TAG]: "" } })),
    passes("an Experiment without runs", experiment({ analysisRunMetadata: spaced })),
  ],
});

const roleLabelInSelector = rule({
  id: "ro-role-label-selected",
  description: "The labels of canary, stable, preview and active pods do not change one that their ReplicaSet selects.",
  source: "utils/replicaset/canary.go, SyncReplicaSetEphemeralPodMetadata",
  on: rolloutSpec,
  check: (spec) => {
    const selected = spec.selector.matchLabels;
    return roleMetadata(spec).each(({ labels }) =>
      labels.each((value, key) =>
        forbid(
          allOf(selected.has(key), selected.get(key).neq(value)).or(key.eq(HASH_LABEL)),
          "would change a label that the ReplicaSet selects; use another key",
          value,
        ),
      ),
    );
  },
  fixtures: [
    flags(
      "another value",
      withCanary({ canaryMetadata: labelled({ app: "canary" }) }),
      "canaryMetadata.labels.app: would",
    ),
    flags("the hash", withBlueGreen({ activeMetadata: labelled({ [HASH_LABEL]: "a" }) }), "would change"),
    passes("the same value, and another key", withCanary({ stableMetadata: labelled({ app: "web", role: "stable" }) })),
    passes("none", rollout()),
  ],
});

const exists = { matchExpressions: [{ key: "app", operator: "Exists" }] };
const selecting = (selector: object | undefined, labels?: object): object =>
  withExperiment({ "templates[0].selector": selector, "templates[0].metadata": { labels } });

const stepSelector = rule({
  id: "ro-experiment-selector",
  description:
    "The selector of an experiment step's template is not empty, and has matchLabels to add the template's labels to.",
  source: "rollout/experiment.go, GetExperimentFromTemplate",
  on: canary,
  check: ({ steps }) =>
    steps.each((step) =>
      step.experiment.templates.each(({ selector, metadata }) =>
        when(
          has(selector),
          check(
            isSet(selector.matchLabels).or(allOf(isSet(selector.matchExpressions), not(isSet(metadata.labels)))),
            "needs matchLabels; add them, or remove the selector",
            selector,
          ),
        ),
      ),
    ),
  fixtures: [
    flags("an empty one", selecting({}), "templates[base].selector: needs matchLabels"),
    flags("labels to add", selecting(exists, { role: "base" }), "needs matchLabels"),
    passes("expressions alone", selecting(exists)),
    passes("labels", selecting({ matchLabels: { app: "web" } }, { role: "base" })),
    passes("none", selecting(undefined, { role: "base" })),
  ],
});

export const mergedMetadataRules = [mergedMetadata, roleLabelInSelector, stepSelector];
