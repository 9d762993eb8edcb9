import {
  allOf,
  anyOf,
  check,
  flags,
  forbid,
  has,
  isSet,
  msg,
  passes,
  resolves,
  rule,
  unless,
  when,
  type Check,
  type Dict,
  type Str,
} from "vapsmith";
import type { RunRule } from "./certainty.ts";
import { defaultTemplates, isDefaulted } from "./defaults.ts";
import { LABEL_KEY, LABEL_VALUE, checkLabelKey, checkLabelValue } from "./labels.ts";
import {
  container,
  cronWorkflow,
  ownedBy,
  referring,
  withSteps,
  withTasks,
  workflow,
  workflowTemplate,
} from "./samples.ts";
import type { LifecycleHook, WorkflowSpec } from "./shapes.generated.ts";
import {
  ClusterWorkflowTemplate,
  isSelfContained,
  oneOf,
  templateNames,
  validatedTemplates,
  whereUsed,
  Workflow,
  workflowSpecs,
  WorkflowTemplate,
} from "./workflow.ts";

const source = "workflow/validate/validate.go: Workflow";

const nameLength = rule({
  id: "name-length",
  description: "The name of a Workflow or a template has at most 63 characters, as it becomes a label.",
  source,
  on: [Workflow, WorkflowTemplate, ClusterWorkflowTemplate],
  essential: true,
  check: ({ metadata: { name } }) => check(name.size().lte(63), msg`has ${name.size()} characters; shorten it to 63`),
  fixtures: [
    flags("64 characters", workflow({}, "a".repeat(64)), "metadata.name: has 64 characters"),
    flags("a template", workflowTemplate({}, "a".repeat(64)), "has 64 characters"),
    passes("63 characters", workflow({}, "a".repeat(63))),
  ],
});

const entrypointRequired = rule({
  id: "entrypoint-required",
  description: "A workflow names the template to start with.",
  source,
  on: workflowSpecs,
  essential: true,
  check: (spec, context) =>
    forbid(
      allOf(spec.entrypoint.isEmpty(), isSelfContained(spec, context), isDefaulted("entrypoint").not()),
      "is required; name the template to start with",
    ),
  fixtures: [
    flags("none", workflow({ entrypoint: "" }), "spec.entrypoint: is required"),
    flags("a CronWorkflow", cronWorkflow({ workflowSpec: {} }), "spec.workflowSpec.entrypoint: is required"),
    flags("another owner", ownedBy("argoproj.io/v1alpha1", "Workflow", workflow({ entrypoint: "" })), "is required"),
    flags(
      "an owner of another group",
      ownedBy("example.com/v1", "CronWorkflow", workflow({ entrypoint: "" })),
      "is required",
    ),
    passes("an entrypoint", workflow()),
    passes("a library", workflowTemplate({ entrypoint: "" })),
    passes("a referenced template", referring()),
    passes("workflowDefaults", workflow({ entrypoint: "" }), { siteLists: { defaultFields: ["entrypoint"] } }),
  ],
});

const namesTemplate = (spec: WorkflowSpec, name: Str): Check =>
  unless(
    anyOf(has(spec.workflowTemplateRef), name.in(defaultTemplates)),
    resolves(name, templateNames(spec), "template"),
  );

const definedRule = (id: string, field: "entrypoint" | "onExit"): RunRule => ({
  id,
  description: `\`${field}\` names a template that the object defines.`,
  source,
  essential: true,
  check: (spec, run) => when(run.reports(run.readsSpec), namesTemplate(spec, spec[field])),
  fixtures: [
    flags("a typo", workflow({ [field]: "mian" }), `spec.${field}: no template named "mian"`),
    passes("a defined template", workflow({ [field]: "main" })),
    passes("none", workflowTemplate({ [field]: "" })),
    passes("a referenced template", referring({ [field]: "other" })),
    passes("workflowDefaults", workflow({ [field]: "other" }), { siteLists: { defaultTemplates: ["other"] } }),
  ],
});

const workflowTemplateRefExcludesTemplates = rule({
  id: "workflow-template-ref-excludes-templates",
  description: "A spec with `workflowTemplateRef` has no templates of its own.",
  source: "workflow/validate/validate.go: WorkflowTemplateRefFields",
  on: workflowSpecs,
  check: (spec) =>
    forbid(
      allOf(has(spec.workflowTemplateRef), isSet(spec.templates)),
      "cannot stand beside templates; remove them, or call the other object with templateRef",
    ),
  fixtures: [
    flags("both", workflow({ workflowTemplateRef: { name: "shared" } }), "spec.workflowTemplateRef: cannot stand"),
    passes("an empty list", referring({ templates: [] })),
    passes("templates alone", workflow()),
  ],
});

const workflowTemplateRefName = rule({
  id: "workflow-template-ref-name",
  description: "`workflowTemplateRef` has a name.",
  source,
  on: workflowSpecs,
  check: ({ workflowTemplateRef: reference }) => when(has(reference), check(isSet(reference.name), "is required")),
  fixtures: [
    flags("none", referring({ workflowTemplateRef: {} }), "spec.workflowTemplateRef.name: is required"),
    passes("a name", referring()),
    passes("no reference", workflow()),
  ],
});

const checkHooks = (hooks: Dict<LifecycleHook>): Check =>
  hooks.each(({ expression }, name) =>
    check(anyOf(isSet(expression), name.eq("exit")), 'is required, unless the hook is named "exit"'),
  );

const hookExpressionRequired: RunRule = {
  id: "hook-expression-required",
  description: "A hook of the spec or of a step, other than `exit`, has an expression that says when it runs.",
  source: "workflow/validate/validate.go: validateHooks",
  check: (spec, run) => [
    when(run.reports(run.readsSpec), checkHooks(spec.hooks)),
    run.denies ? validatedTemplates(spec).each(({ steps }) => steps.flat().each(({ hooks }) => checkHooks(hooks))) : [],
  ],
  fixtures: [
    flags("of the spec", workflow({ hooks: { failed: { template: "main" } } }), "spec.hooks.failed.expression: is"),
    flags(
      "of a library's step",
      { ...withSteps({ name: "a", hooks: { failed: { template: "run" } } }), kind: "WorkflowTemplate" },
      "steps[a].hooks.failed",
    ),
    passes("an expression", workflow({ hooks: { failed: { template: "main", expression: "true" } } })),
    passes("the exit hook", workflow({ hooks: { exit: { template: "main" } } })),
    passes("of a task, which Argo lets pass", withTasks({ name: "a", hooks: { failed: { template: "run" } } })),
  ],
};

const POD_GC_STRATEGIES = ["OnPodCompletion", "OnPodSuccess", "OnWorkflowCompletion", "OnWorkflowSuccess"];

const podGcStrategy: RunRule = {
  id: "pod-gc-strategy",
  description: "`podGC.strategy` is one that Argo knows.",
  source,
  check: ({ podGC }, run) => when(run.reports(run.readsSpec), oneOf(podGC.strategy, POD_GC_STRATEGIES)),
  fixtures: [
    flags("another", workflow({ podGC: { strategy: "Never" } }), 'spec.podGC.strategy: "Never" is not one of'),
    flags("a tag", workflow({ podGC: { strategy: "{{workflow.name}}" } }), "is not one of"),
    ...["", ...POD_GC_STRATEGIES].map((strategy) => passes(`"${strategy}"`, workflow({ podGC: { strategy } }))),
  ],
};

const selecting = (labelSelector: object): object => workflow({ podGC: { labelSelector } });
const requiring = (operator: string, values: string[], key = "app"): object =>
  selecting({ matchExpressions: [{ key, operator, values }] });

const podGcSelector: RunRule = {
  id: "pod-gc-selector",
  description: "`podGC.labelSelector` is a valid label selector.",
  source: "pkg/apis/workflow/v1alpha1/workflow_types.go: GetLabelSelector",
  check: ({ podGC: { labelSelector } }, run) => {
    const { matchLabels, matchExpressions } = labelSelector;
    return when(
      run.reports(run.readsSpec),
      whereUsed(
        labelSelector,
        matchLabels
          .keys()
          .concat(matchExpressions.map(({ key }) => key))
          .each((key) => checkLabelKey(key, LABEL_KEY)),
        matchLabels
          .values()
          .concat(matchExpressions.flatMap(({ values }) => values))
          .each((value) => checkLabelValue(value, LABEL_VALUE)),
        matchExpressions.each(({ operator, values }) =>
          check(
            anyOf(
              allOf(operator.in(["In", "NotIn"]), isSet(values)),
              allOf(operator.in(["Exists", "DoesNotExist"]), values.isEmpty()),
            ),
            msg`"${operator}" does not fit; use In or NotIn with values, and Exists or DoesNotExist without`,
          ),
        ),
      ),
    );
  },
  fixtures: [
    flags("another operator", requiring("Equals", ["a"]), 'operator: "Equals" does not fit'),
    flags("In without values", requiring("In", []), '"In" does not fit'),
    flags("Exists with values", requiring("Exists", ["a"]), '"Exists" does not fit'),
    flags("a bad requirement", requiring("In", ["a b"], "c d"), ['"c d" is no label key', '"a b" is no label value']),
    flags("a bad label", selecting({ matchLabels: { "c d": "a b" } }), ["is no label key", "is no label value"]),
    ...["In", "NotIn"].map((operator) => passes(operator, requiring(operator, ["a"]))),
    ...["Exists", "DoesNotExist"].map((operator) => passes(operator, requiring(operator, []))),
    passes("labels", selecting({ matchLabels: { app: "a" } })),
    passes("an empty selector", selecting({})),
    passes("no selector", workflow()),
  ],
};

const sidecar = {
  ...container,
  ports: [{ containerPort: 4355 }],
  resources: { requests: {}, limits: {} },
  securityContext: {},
};

const executorPluginComplete: RunRule = {
  id: "executor-plugin-complete",
  description: "An executor plugin has a name, and its container a port, requests, limits and a security context.",
  source: "pkg/apis/workflow/v1alpha1/workflow_types.go: AsExecutorPluginSpec",
  check: ({ executorPlugins }, run) =>
    executorPlugins.onlyIf(run.reports(run.readsSpec)).each(({ metadata, spec }) => {
      const { ports, resources, securityContext } = spec.sidecar.container;
      const needed = [
        isSet(metadata.name),
        isSet(ports),
        has(resources.requests),
        has(resources.limits),
        has(securityContext),
      ];
      return needed.map((isGiven) => check(isGiven, "is required"));
    }),
  fixtures: [
    flags("nothing", workflow({ executorPlugins: [{}] }), [
      "metadata.name: is required",
      "container.ports: is required",
      "resources.requests: is required",
      "resources.limits: is required",
      "securityContext: is required",
    ]),
    passes(
      "everything",
      workflow({ executorPlugins: [{ metadata: { name: "a" }, spec: { sidecar: { container: sidecar } } }] }),
    ),
    passes("no plugins", workflow()),
  ],
};

export const specRules = [
  nameLength,
  entrypointRequired,
  workflowTemplateRefExcludesTemplates,
  workflowTemplateRefName,
];

/** A library with such a fault still serves a `templateRef`. */
export const ownSpecRules = [
  definedRule("entrypoint-defined", "entrypoint"),
  definedRule("on-exit-defined", "onExit"),
  hookExpressionRequired,
  podGcStrategy,
];

/** Rare and large, so a library gets no warning of these. */
export const rareSpecRules = [podGcSelector, executorPluginComplete];
