import { allOf, at, definePack, inTopic, passes, pinnedRules, shapeRules, type Kind } from "vapsmith";
import { argumentRules, ownArgumentRules } from "./arguments.ts";
import { artifactRules } from "./artifacts.ts";
import { callRules } from "./calls.ts";
import { denied, warned } from "./certainty.ts";
import { computeResourceRules } from "./compute-resources.ts";
import { conditionRules, cronWhenSyntax, expressionHyphenDenial } from "./conditions.ts";
import { containerSetRules } from "./container-sets.ts";
import { containerRules, sidecarName } from "./containers.ts";
import { cronRules } from "./cron.ts";
import { dagRules } from "./dags.ts";
import { workflowDefaults } from "./defaults.ts";
import { dependsSyntax } from "./dependencies.ts";
import { misspeltInSteps, refusedByArgoAlone } from "./differences.ts";
import { durationRules, durationSyntax } from "./durations.ts";
import { eventBindingRules } from "./event-bindings.ts";
import { inLaterInlineTemplates, inlineIfRun } from "./inline-templates.ts";
import { inputOutputRules } from "./inputs-outputs.ts";
import { decodable, workflowKinds } from "./kinds.ts";
import { labelSyntax } from "./labels.ts";
import { metricRules } from "./metrics.ts";
import { notChecked } from "./not-checked.ts";
import { parameterValueText } from "./parameter-values.ts";
import { mirroredMount, podAdditionClash } from "./pod-additions.ts";
import { podRules } from "./pods.ts";
import { resourceTemplateRules } from "./resource-templates.ts";
import { ownedBy, workflow } from "./samples.ts";
import { ownSpecRules, rareSpecRules, specRules } from "./spec.ts";
import { templateRules } from "./templates.ts";
import { cronWhenVariable, uncheckedTagRules } from "./unchecked-tags.ts";
import { variableRules } from "./variables.ts";
import { volumeClaimRules, volumeRules } from "./volumes.ts";
import { Workflow } from "./workflow.ts";

/** The CronWorkflow is stored already, and refusing its Workflow would stop the schedule where nobody looks. */
const startedByCron = at(Workflow, ({ metadata }) =>
  metadata.ownerReferences.some(({ kind, apiVersion }) =>
    allOf(kind.eq("CronWorkflow"), apiVersion.startsWith("argoproj.io/")),
  ),
);

const ownRules = [...ownSpecRules, ...ownArgumentRules, ...volumeClaimRules];
const allPodRules = [...podRules, mirroredMount, sidecarName, labelSyntax];
const nodeRules = [...conditionRules, dependsSyntax, durationSyntax];

const broken = workflow({ entrypoint: "gone" });

/**
 * The rules for Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow and WorkflowEventBinding.
 *
 * @example argoWorkflows({ version: "4.1", defaultVolumes: ["scratch"] })
 */
export const argoWorkflows = definePack({
  name: "argo-workflows",
  description: "What `argo lint` refuses, and what it lets through that breaks later.",
  covers: "Argo Workflows 3.7 and 4.1",
  skippable: true,
  createOnly: [Workflow],
  exempt: [startedByCron],
  notChecked,
  siteLists: workflowDefaults,
  settings: {
    version: { description: "Admit the fields of this version of Argo Workflows only.", values: ["any", "3.7", "4.1"] },
  },
  rules: (settings) => {
    const version = settings.version === "any" ? undefined : settings.version;
    const kinds = Object.values<Kind>({ ...workflowKinds(version, decodable) });
    const rules = [
      ...specRules,
      ...[...ownRules, ...rareSpecRules].map(denied),
      ...inTopic("triggers", [...cronRules, cronWhenVariable, cronWhenSyntax, ...eventBindingRules]),
      ...templateRules,
      inlineIfRun,
      ...callRules,
      ...dagRules,
      ...argumentRules,
      parameterValueText,
      ...inputOutputRules,
      ...artifactRules,
      ...containerRules(version),
      ...containerSetRules,
      ...resourceTemplateRules,
      ...computeResourceRules,
      ...volumeRules,
      podAdditionClash,
      ...durationRules,
      ...metricRules,
      // The main policy is full, and each further one would measure every object again.
      ...inTopic("runtime", [...variableRules, ...[...allPodRules, ...nodeRules].map(denied), expressionHyphenDenial]),
      warned(
        "library-spec",
        "The fields beside a library's `templates` are valid, or it serves only a `templateRef`.",
        ownRules,
      ),
      warned(
        "pod-if-run",
        "A pod that may never be made, or that a patch may mend, meets the rules for pods.",
        allPodRules,
      ),
      warned("fails-if-reached", "A condition, duration or cache key that a run may never read is valid.", nodeRules),
      ...uncheckedTagRules,
    ];
    return [...shapeRules(kinds, { unknownField: { fixtures: misspeltInSteps } }), ...pinnedRules(kinds, rules)];
  },
  fixtures: [
    passes("a Workflow that a stored CronWorkflow starts", ownedBy("argoproj.io/v1alpha1", "CronWorkflow", broken)),
    passes("the controller's rewrite of a running Workflow", broken, { old: workflow() }),
    passes(
      "a list as a parameter's value, which Argo decodes",
      workflow({ arguments: { parameters: [{ name: "a", value: [] }] } }),
    ),
    passes(
      "a list as a bucket, which Argo decodes",
      workflow({ metrics: { prometheus: [{ name: "a", help: "a", histogram: { value: "1", buckets: [[1]] } }] } }),
    ),
    ...refusedByArgoAlone,
    ...inLaterInlineTemplates,
  ],
});
