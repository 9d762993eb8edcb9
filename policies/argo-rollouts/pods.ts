import { at, check, edit, flags, forbid, has, listOf, msg, not, passes, rule, type List, type Target } from "vapsmith";
import { podTemplateRules } from "../pod/index.ts";
import { analysisKinds, type Analysis } from "./kinds.ts";
import { TAG, container, experiment, job, referring, rollout, withMetric } from "./samples.ts";
import { Experiment, Rollout, type PodTemplateSpec } from "./shapes.generated.ts";

/** The pod templates that become ReplicaSets. With a workloadRef, the workload's replaces the Rollout's own. */
const replicaSetTemplates: Target<List<PodTemplateSpec>>[] = [
  at(Rollout, ({ spec }) => listOf(spec.template).onlyIf(not(has(spec.workloadRef)))),
  at(Experiment, ({ spec }) => spec.templates.map(({ template }) => template)),
];

const jobTemplates = at<Analysis, List<PodTemplateSpec>>(analysisKinds, ({ spec }) =>
  spec.metrics.filter(({ provider }) => has(provider.job)).map(({ provider }) => provider.job.spec.template),
);

const NOT_IN_REPLICA_SET = "is not allowed in a ReplicaSet's pods; remove it";

const replicaSetLimits = rule({
  id: "ro-template-replicaset-limits",
  description: "The pods of a Rollout or Experiment always restart, and have no deadline and no ephemeral containers.",
  source: "k8s.io/kubernetes/pkg/apis/apps/validation, ValidatePodTemplateSpecForReplicaSet",
  on: replicaSetTemplates,
  check: (templates) =>
    templates.each(({ spec }) => [
      check(spec.restartPolicy.in(["", "Always"]), msg`is "${spec.restartPolicy}"; a ReplicaSet needs Always`),
      forbid(has(spec.activeDeadlineSeconds), NOT_IN_REPLICA_SET),
      check(spec.ephemeralContainers.isEmpty(), NOT_IN_REPLICA_SET),
    ]),
  fixtures: [
    flags("no restarts", rollout({ "template.spec.restartPolicy": "Never" }), 'spec.restartPolicy: is "Never"'),
    flags(
      "a deadline",
      experiment({ "templates[0].template.spec.activeDeadlineSeconds": 60 }),
      "activeDeadlineSeconds: is not",
    ),
    flags(
      "a debugger",
      rollout({ "template.spec.ephemeralContainers": [{ ...container, name: "debug" }] }),
      "ephemeralContainers",
    ),
    passes(
      "the defaults",
      rollout({ "template.spec.restartPolicy": "Always", "template.spec.ephemeralContainers": [] }),
    ),
    passes("an Experiment", experiment()),
    passes("a workloadRef", referring({ "template.spec.restartPolicy": "Never" })),
  ],
});

const withoutImage = { "spec.containers[0].image": undefined };

export const podRules = [
  replicaSetLimits,
  ...podTemplateRules({
    on: [...replicaSetTemplates, jobTemplates],
    sample: (template) => rollout({ template, "selector.matchLabels.app": "sample" }),
    placeholders: {
      marker: "{{",
      kinds: analysisKinds,
      tag: TAG,
      sample: (template) =>
        withMetric({ provider: { job: { spec: { template: edit(template, { "spec.restartPolicy": "Never" }) } } } }),
    },
    fixtures: {
      "pod-container-image": [
        flags(
          "in an Experiment",
          experiment({ "templates[0].template.spec.containers[0].image": undefined }),
          "spec.templates[base].template.spec.containers[web].image",
        ),
        flags(
          "in a job",
          withMetric({ provider: job(withoutImage) }),
          "spec.metrics[errors].provider.job.spec.template",
        ),
        passes("another provider", withMetric({})),
        passes("a workloadRef", referring({ "template.spec.containers": [{ name: "web" }] })),
      ],
      // A quantity is decoded before arguments are put in.
      "pod-quantity-syntax": [
        flags(
          "a tag in a job",
          withMetric({ provider: job({ "spec.containers[0].resources.limits.cpu": TAG }) }),
          "is no quantity",
        ),
      ],
      "pod-pull-policy": [
        flags(
          "a tag outside a metric",
          rollout({ "template.spec.containers[0].imagePullPolicy": TAG }),
          "imagePullPolicy",
        ),
      ],
    },
  }),
];
