import { check, flags, forbid, has, isSet, msg, not, passes, rule, text, unless, when, withDefault } from "vapsmith";
import { rolloutSpec } from "./kinds.ts";
import { container, podTemplate, referring, rollout } from "./samples.ts";

const VALIDATION = "pkg/apis/rollouts/validation/validation.go, ValidateRolloutSpec";
const RESOLVER = "rollout/templateref.go, Resolve";

const COUNTS = ["replicas", "minReadySeconds", "revisionHistoryLimit", "progressDeadlineSeconds"] as const;

const nonNegative = rule({
  id: "ro-non-negative",
  description: "A Rollout's replicas, history limit and timings are not negative.",
  source: VALIDATION,
  on: rolloutSpec,
  check: (spec) => COUNTS.map((name) => check(spec[name].gte(0), msg`is ${spec[name]}; use 0 or more`)),
  fixtures: [
    ...COUNTS.map((name) => flags(`negative ${name}`, rollout({ [name]: -1 }), `spec.${name}: is -1`)),
    passes("zeros", rollout({ replicas: 0, minReadySeconds: 0, revisionHistoryLimit: 0 })),
    passes("scaling to zero", rollout({ replicas: 0 }), { old: rollout({ replicas: 2 }), subresource: "scale" }),
  ],
});

const deadlineAboveMinReady = rule({
  id: "ro-deadline-above-min-ready",
  description: "A Rollout's progress deadline, 600 seconds by default, is longer than its minReadySeconds.",
  source: VALIDATION,
  on: rolloutSpec,
  check: ({ progressDeadlineSeconds, minReadySeconds }) => {
    const deadline = withDefault(progressDeadlineSeconds, 600);
    return check(deadline.gt(minReadySeconds), msg`is ${deadline}; raise it above minReadySeconds, ${minReadySeconds}`);
  },
  fixtures: [
    flags("the default deadline", rollout({ minReadySeconds: 600 }), "spec.progressDeadlineSeconds: is 600"),
    flags("a deadline of 0", rollout({ progressDeadlineSeconds: 0 }), "is 0"),
    passes("just below the default", rollout({ minReadySeconds: 599 })),
    passes("a longer deadline", rollout({ minReadySeconds: 600, progressDeadlineSeconds: 601 })),
  ],
});

const templateRequired = rule({
  id: "ro-template-required",
  description: "A Rollout without a workloadRef has a pod template with a container.",
  source: VALIDATION,
  on: rolloutSpec,
  check: (spec) =>
    unless(
      has(spec.workloadRef),
      check(isSet(spec.template.spec.containers), "has no container; add one, or set spec.workloadRef"),
    ),
  fixtures: [
    flags("no template", rollout({ template: undefined }), "spec.template.spec.containers: has no container"),
    flags("an empty list", rollout({ "template.spec.containers": [] }), "has no container"),
    passes("a container", rollout()),
    passes("a workloadRef", referring()),
  ],
});

const workloadRefTemplate = rule({
  id: "ro-workloadref-template",
  description: "A Rollout with a workloadRef has no pod labels or annotations of its own.",
  source: RESOLVER,
  on: rolloutSpec,
  check: ({ workloadRef, template: { metadata } }) =>
    when(
      has(workloadRef),
      forbid(
        isSet(metadata.labels).or(isSet(metadata.annotations)),
        "cannot be combined with workloadRef; set labels and annotations in the referenced workload",
        metadata,
      ),
    ),
  fixtures: [
    flags(
      "labels",
      referring({ template: podTemplate }),
      "spec.template.metadata: cannot be combined with workloadRef",
    ),
    flags("annotations", referring({ "template.metadata.annotations.team": "a" }), "cannot be combined"),
    passes(
      "what a Go client writes",
      referring({ selector: null, template: { metadata: {}, spec: { containers: null } } }),
    ),
    passes("empty maps", referring({ "template.metadata": { labels: {}, annotations: {} } })),
    passes("no workloadRef", rollout()),
  ],
});

const workloadRefTemplateIgnored = rule({
  id: "ro-workloadref-template-ignored",
  description: "A Rollout with a workloadRef has no containers of its own, as the workload's replace them.",
  severity: "warn",
  source: RESOLVER,
  on: rolloutSpec,
  check: ({ workloadRef, template }) =>
    when(
      has(workloadRef),
      forbid(isSet(template.spec.containers), "is ignored beside workloadRef; remove one of the two"),
    ),
  fixtures: [
    flags(
      "a container",
      referring({ "template.spec.containers": [container] }),
      "spec.template.spec.containers: is ignored",
    ),
    passes("an empty list", referring({ "template.spec.containers": [] })),
    passes("no workloadRef", rollout()),
  ],
});

const pointingAt = (apiVersion: string | undefined, kind: string, changes: object = {}): object =>
  referring({ workloadRef: { apiVersion, kind, name: "web" }, ...changes });

const workloadRefKind = rule({
  id: "ro-workloadref-kind",
  description: "A workloadRef names a Deployment, a ReplicaSet or a PodTemplate.",
  source: RESOLVER,
  on: rolloutSpec,
  check: ({ workloadRef }) => {
    const { apiVersion, kind, name } = workloadRef;
    return when(
      has(workloadRef),
      check(
        text`${apiVersion} ${kind}`.matches("^(apps/[^/]* (Deployment|ReplicaSet)|/?[^/]* PodTemplate)$"),
        msg`kind "${kind}" of apiVersion "${apiVersion}" is not supported; use an apps/v1 Deployment or ReplicaSet, or a v1 PodTemplate`,
        workloadRef,
      ),
      check(isSet(name), "is missing; name the workload"),
    );
  },
  fixtures: [
    flags("a StatefulSet", pointingAt("apps/v1", "StatefulSet"), 'spec.workloadRef: kind "StatefulSet"'),
    flags("a Deployment without its group", pointingAt("v1", "Deployment"), 'apiVersion "v1"'),
    flags("no apiVersion", pointingAt(undefined, "Deployment"), 'apiVersion ""'),
    flags("a PodTemplate in apps", pointingAt("apps/v1", "PodTemplate"), "is not supported"),
    flags("no name", referring({ "workloadRef.name": undefined }), "spec.workloadRef.name: is missing"),
    passes("a Deployment", referring()),
    passes("a ReplicaSet of another version", pointingAt("apps/v2", "ReplicaSet")),
    passes("a PodTemplate", pointingAt("v1", "PodTemplate")),
    passes("no workloadRef", rollout()),
  ],
});

const workloadRefSelector = rule({
  id: "ro-workloadref-selector",
  description: "A Rollout that refers to a PodTemplate has a selector, as a PodTemplate has none to lend.",
  severity: "warn",
  source: RESOLVER,
  on: rolloutSpec,
  check: ({ workloadRef, selector }) =>
    when(
      workloadRef.kind.eq("PodTemplate"),
      forbid(
        not(isSet(selector.matchLabels), isSet(selector.matchExpressions)),
        "is missing, and a PodTemplate has none to lend; set matchLabels",
        selector,
      ),
    ),
  fixtures: [
    flags("no selector", pointingAt("v1", "PodTemplate"), "spec.selector: is missing"),
    passes("labels", pointingAt("v1", "PodTemplate", { "selector.matchLabels.app": "web" })),
    passes(
      "expressions",
      pointingAt("v1", "PodTemplate", { "selector.matchExpressions": [{ key: "app", operator: "Exists" }] }),
    ),
    passes("a Deployment", referring()),
  ],
});

const SCALE_DOWN = ["", "never", "onsuccess", "progressively"];

const workloadRefScaleDown = rule({
  id: "ro-workloadref-scale-down",
  description: "A workloadRef's scaleDown is never, onsuccess or progressively; any other value is ignored.",
  severity: "warn",
  source: "rollout/sync.go; rollout/replicaset.go",
  on: rolloutSpec,
  check: ({ workloadRef: { scaleDown } }) =>
    check(scaleDown.in(SCALE_DOWN), msg`"${scaleDown}" is ignored; use never, onsuccess or progressively`),
  fixtures: [
    flags("camel case", referring({ "workloadRef.scaleDown": "onSuccess" }), 'scaleDown: "onSuccess" is ignored'),
    ...SCALE_DOWN.map((value) => passes(`"${value}"`, referring({ "workloadRef.scaleDown": value }))),
  ],
});

export const rolloutRules = [
  nonNegative,
  deadlineAboveMinReady,
  templateRequired,
  workloadRefTemplate,
  workloadRefTemplateIgnored,
  workloadRefKind,
  workloadRefSelector,
  workloadRefScaleDown,
];
