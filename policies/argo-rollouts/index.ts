import { at, definePack, type Bool } from "vapsmith";
import { podFaultsNotChecked } from "../pod/index.ts";
import { addressRules } from "./addresses.ts";
import { analysisRules } from "./analysis.ts";
import { conditionRules } from "./conditions.ts";
import { controllerWrites } from "./controller.fixtures.ts";
import { derivedNameRules } from "./derived-names.ts";
import { experimentStepRules } from "./experiment-steps.ts";
import { experimentRules } from "./experiments.ts";
import { mergedListRules } from "./merged-lists.ts";
import { mergedMetadataRules } from "./merged-metadata.ts";
import { metricRules } from "./metrics.ts";
import { podShapeRules } from "./pod-shapes.ts";
import { podSources } from "./pod-sources.ts";
import { podRules } from "./pods.ts";
import { providerRules } from "./providers.ts";
import { rolloutRules } from "./rollout.ts";
import { routeRules } from "./routes.ts";
import { routingRules } from "./routing.ts";
import { selectorRules } from "./selectors.ts";
import { AnalysisRun, Experiment, type ObjectMeta } from "./shapes.generated.ts";
import { stepRules } from "./steps.ts";
import { strategyRules } from "./strategy.ts";

/** Refusing one of these would turn a clean abort of its parent into an endless retry. */
const madeByController = at<{ readonly metadata: ObjectMeta }, Bool>([Experiment, AnalysisRun], ({ metadata }) =>
  metadata.ownerReferences.some((owner) => owner.controller.and(owner.apiVersion.startsWith("argoproj.io/"))),
);

export const argoRollouts = definePack({
  name: "argo-rollouts",
  description: "What the Argo Rollouts controller refuses only after a Rollout, Experiment or analysis is stored.",
  covers: "Argo Rollouts 1.8 to 1.10",
  skippable: true,
  // A spec changes seldom, and a screen would double the time that a starting server takes to compile the pack.
  screen: false,
  mostValues: 1200,
  exempt: [madeByController],
  pods: podSources(),
  rules: [
    ...podShapeRules,
    ...rolloutRules,
    ...selectorRules,
    ...strategyRules,
    ...routingRules,
    ...stepRules,
    ...experimentStepRules,
    ...routeRules,
    ...experimentRules,
    ...derivedNameRules,
    ...mergedMetadataRules,
    ...mergedListRules,
    ...analysisRules,
    ...metricRules,
    ...providerRules,
    ...addressRules,
    ...conditionRules,
    ...podRules,
  ],
  fixtures: controllerWrites,
  notChecked: [
    {
      id: "ro-references-exist",
      reason:
        "A Service, Ingress, VirtualService, mapping, analysis template or workload may be applied after the Rollout.",
    },
    {
      id: "ro-step-analysis-never-ends",
      reason:
        "A metric with an interval and no count is valid in the background, and a template does not know where it is used.",
    },
    {
      id: "ro-analysis-args-supplied",
      reason:
        "Whether every argument gets a value, and whether templates clash, depends on the templates that a Rollout names.",
    },
    ...podFaultsNotChecked,
  ],
});
