import {
  allOf,
  at,
  check,
  flags,
  forbid,
  has,
  isSet,
  msg,
  not,
  passes,
  rule,
  unless,
  when,
  type Bool,
  type Checks,
  type Dict,
  type Str,
} from "vapsmith";
import { isLabelValue, isQualifiedName } from "../pod/index.ts";
import { HASH_LABEL, experimentSpec, rolloutSpec } from "./kinds.ts";
import { experiment, referring, rollout } from "./samples.ts";
import { Experiment, Rollout, type LabelSelector, type SelectorRequirement } from "./shapes.generated.ts";

/** Whether the requirement is well-formed is left to `ro-selector-syntax`. */
function isMet({ key, operator, values }: SelectorRequirement, labels: Dict<Str>): Bool {
  const isFound = labels.has(key).and(values.isEmpty().or(labels.get(key).in(values)));
  return operator.contains("Not").eq(not(isFound));
}

function selects(selector: LabelSelector, labels: Dict<Str>, isJudged: (key: Str) => Bool | true = () => true): Checks {
  return [
    selector.matchLabels.each((value, key) =>
      when(
        isJudged(key),
        check(
          labels.has(key).and(labels.get(key).eq(value)),
          msg`the pod template lacks the label ${key}: "${value}"; add it there, or change the selector`,
          value,
        ),
      ),
    ),
    selector.matchExpressions.each((term) =>
      when(
        isJudged(term.key),
        check(
          isMet(term, labels),
          msg`"${term.key} ${term.operator} (${term.values})" does not select the pod template's labels`,
          term,
        ),
      ),
    ),
  ];
}

const isEmpty = (selector: LabelSelector): Bool => not(isSet(selector.matchLabels), isSet(selector.matchExpressions));

const requiring = (key: string, operator: string, values?: readonly string[]): object =>
  rollout({ selector: { matchExpressions: [{ key, operator, values }] } });

const selectorRequired = rule({
  id: "ro-selector-required",
  description: "A Rollout without a workloadRef has a selector that is not empty.",
  source: "pkg/apis/rollouts/validation/validation.go, ValidateRolloutSpec",
  on: rolloutSpec,
  check: (spec) =>
    unless(
      has(spec.workloadRef),
      forbid(
        isEmpty(spec.selector),
        "is missing or empty; set matchLabels to the pod template's labels",
        spec.selector,
      ),
    ),
  fixtures: [
    flags("no selector", rollout({ selector: undefined }), "spec.selector: is missing"),
    flags("empty matchLabels", rollout({ selector: { matchLabels: {} } }), "spec.selector: is missing"),
    passes("labels", rollout()),
    passes("expressions", requiring("app", "Exists")),
    passes("a workloadRef", referring()),
  ],
});

const selectorSyntax = rule({
  id: "ro-selector-syntax",
  description: "The match expressions of a Rollout or Experiment are well-formed, also beside a workloadRef.",
  source: "k8s.io/apimachinery/pkg/apis/meta/v1, LabelSelectorAsSelector",
  on: [
    at(Rollout, ({ spec }) => spec.selector.matchExpressions),
    at(Experiment, ({ spec }) => spec.templates.flatMap(({ selector }) => selector.matchExpressions)),
  ],
  check: (terms) =>
    terms.each((term) => {
      const { key, operator, values } = term;
      return check(
        allOf(
          operator.in(["In", "NotIn", "Exists", "DoesNotExist"]),
          operator.endsWith("In").eq(isSet(values)),
          isQualifiedName(key),
          values.every(isLabelValue),
        ),
        msg`"${key} ${operator} (${values})" is malformed; use a label key with In or NotIn and label values, or with Exists or DoesNotExist and none`,
        term,
      );
    }),
  fixtures: [
    flags("NotIn, without values", requiring("tier", "NotIn"), 'matchExpressions[0]: "tier NotIn ()" is malformed'),
    flags("Exists, with values", requiring("app", "Exists", ["web"]), "app Exists"),
    flags("no label key", requiring("my tier", "DoesNotExist"), "my tier"),
    flags("no label value", requiring("app", "NotIn", ["my api"]), "my api"),
    flags(
      "beside a workloadRef",
      referring({ "selector.matchExpressions": [{ key: "app", operator: "exists" }] }),
      "app exists",
    ),
    flags(
      "in an Experiment",
      experiment({ "templates[0].selector.matchExpressions": [{ key: "app", operator: "In" }] }),
      "templates[base].selector.matchExpressions[0]",
    ),
    passes("In", requiring("app", "In", ["web"])),
    passes("NotIn", requiring("app", "NotIn", ["api"])),
    passes("Exists", requiring("app", "Exists")),
    passes("DoesNotExist", requiring("tier", "DoesNotExist")),
  ],
});

const selectorMatchesLabels = rule({
  id: "ro-selector-matches-labels",
  description: "A Rollout's selector selects the labels of its pod template.",
  source: "pkg/apis/rollouts/validation/validation.go, ValidateRolloutSpec",
  on: rolloutSpec,
  check: (spec) => unless(has(spec.workloadRef), selects(spec.selector, spec.template.metadata.labels)),
  fixtures: [
    flags("another value", rollout({ "selector.matchLabels.app": "api" }), 'lacks the label app: "api"'),
    flags(
      "an empty value for no label",
      rollout({ "selector.matchLabels.tier": "" }),
      "spec.selector.matchLabels.tier",
    ),
    flags("In, with other values", requiring("app", "In", ["api"]), '"app In (api)"'),
    flags("In, for no label", requiring("tier", "In", [""]), '"tier In ()"'),
    flags("NotIn, with the value", requiring("app", "NotIn", ["web"]), "app NotIn"),
    flags("Exists, for no label", requiring("tier", "Exists"), "tier Exists"),
    flags("DoesNotExist, for a label", requiring("app", "DoesNotExist"), "app DoesNotExist"),
    passes("more labels than selected", rollout({ "template.metadata.labels.tier": "front" })),
    passes("In", requiring("app", "In", ["api", "web"])),
    passes("NotIn", requiring("app", "NotIn", ["api"])),
    passes("NotIn, for no label", requiring("tier", "NotIn", [""])),
    passes("Exists", requiring("app", "Exists")),
    passes("DoesNotExist", requiring("tier", "DoesNotExist")),
    passes("a workloadRef", referring({ selector: { matchLabels: { app: "web" } } })),
  ],
});

/** The controller writes a Rollout back without its empty lists and maps, which is no change. */
function isSame(a: LabelSelector, b: LabelSelector): Bool {
  const termsOf = ({ matchExpressions }: LabelSelector): Str =>
    matchExpressions.map(({ key, operator, values }) => key.plus(" ", operator, " ", values.join(","))).join(";");
  return allOf(
    a.matchLabels.size().eq(b.matchLabels.size()),
    a.matchLabels.keys().every((key) => b.matchLabels.get(key).eq(a.matchLabels.get(key))),
    termsOf(a).eq(termsOf(b)),
  );
}

const selectorImmutable = rule({
  id: "ro-selector-immutable",
  description: "A Rollout's selector does not change, or its ReplicaSets are orphaned.",
  severity: "warn",
  source: "manifests/crds/rollout-crd.yaml",
  on: rolloutSpec,
  check: ({ selector }, { old }) =>
    unless(
      isEmpty(selector).or(isEmpty(old.selector)),
      check(isSame(selector, old.selector), "has changed; create a new Rollout instead", selector),
    ),
  fixtures: [
    flags("another value", rollout({ "selector.matchLabels.app": "api" }), "spec.selector: has changed", {
      old: rollout(),
    }),
    flags("a label less", rollout(), "has changed", { old: rollout({ "selector.matchLabels.tier": "front" }) }),
    flags("another expression", requiring("app", "In", ["web"]), "has changed", { old: requiring("app", "Exists") }),
    passes("an empty list dropped", requiring("app", "Exists"), { old: requiring("app", "Exists", []) }),
    passes("more replicas", rollout({ replicas: 3 }), { old: rollout() }),
    passes("a first selector", rollout(), { old: referring() }),
    passes("a selector from the workload", referring(), { old: rollout() }),
  ],
});

const EMPTY_PART = "is empty; remove it";

const selectorEmptyPart = rule({
  id: "ro-selector-empty-part",
  description:
    "A Rollout's selector has no empty list or map. The controller drops it, and the CRD then refuses the controller's write as a change.",
  source: "rollout/sync.go, setRolloutRevision; manifests/crds/rollout-crd.yaml",
  on: rolloutSpec,
  // Under a CRD that lets the controller drop it, each later apply would add it anew.
  operations: ["CREATE"],
  check: ({ selector: { matchLabels, matchExpressions } }) => [
    forbid(has(matchLabels).and(matchLabels.isEmpty()), EMPTY_PART),
    forbid(has(matchExpressions).and(matchExpressions.isEmpty()), EMPTY_PART),
    matchExpressions.each(({ values }) => forbid(has(values).and(values.isEmpty()), EMPTY_PART)),
  ],
  fixtures: [
    flags("expressions", rollout({ "selector.matchExpressions": [] }), "spec.selector.matchExpressions: is empty"),
    flags("labels", referring({ "selector.matchLabels": {} }), "matchLabels: is empty"),
    flags("values", requiring("app", "Exists", []), "values: is empty"),
    passes("labels alone", rollout()),
    passes("an empty value", requiring("tier", "NotIn", [""])),
    passes("no values", requiring("app", "Exists")),
    passes("nothing at all", referring({ selector: {} })),
    passes("an update", rollout({ "selector.matchExpressions": [] }), { old: rollout() }),
  ],
});

const experimentSelector = rule({
  id: "ex-selector",
  description: "Each template of an Experiment has a selector that selects its pod labels.",
  source: "utils/conditions/experiments.go, VerifyExperimentSpec; experiments/replicaset.go",
  on: experimentSpec,
  check: (spec) =>
    spec.templates.each(({ selector, template }) => [
      // The controller adds its hash label to the selector, so it takes even an empty `matchLabels`.
      check(
        has(selector.matchLabels).or(has(selector.matchExpressions)),
        "is missing or empty; set matchLabels to the pod template's labels",
        selector,
      ),
      selects(selector, template.metadata.labels, (key) => key.neq(HASH_LABEL)),
    ]),
  fixtures: [
    flags("an empty selector", experiment({ "templates[0].selector": {} }), "templates[base].selector: is missing"),
    flags("another value", experiment({ "templates[0].selector.matchLabels.app": "api" }), 'the label app: "api"'),
    flags("no such label", experiment({ "templates[0].selector.matchLabels.tier": "" }), 'the label tier: ""'),
    flags(
      "an expression",
      experiment({ "templates[0].selector": { matchExpressions: [{ key: "app", operator: "In", values: ["api"] }] } }),
      "app In (api)",
    ),
    passes("the pod's labels", experiment()),
    passes("empty matchLabels", experiment({ "templates[0].selector": { matchLabels: {} } })),
    passes("the hash label", experiment({ [`templates[0].selector.matchLabels.${HASH_LABEL}`]: "5d8f" })),
    passes(
      "expressions on a pod label and on the hash label",
      experiment({
        "templates[0].selector": { matchExpressions: ["app", HASH_LABEL].map((key) => ({ key, operator: "Exists" })) },
      }),
    ),
  ],
});

export const selectorRules = [
  selectorRequired,
  selectorSyntax,
  selectorMatchesLabels,
  selectorImmutable,
  selectorEmptyPart,
  experimentSelector,
];
