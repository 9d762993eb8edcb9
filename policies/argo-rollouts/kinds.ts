import { at, has, isSet, listOf, type Bool, type List, type Str, type Target } from "vapsmith";
import {
  AnalysisRun,
  AnalysisTemplate,
  ClusterAnalysisTemplate,
  Experiment,
  Rollout,
  type AnalysisRunSpec,
  type AnalysisTemplateSpec,
  type ExperimentSpec,
  type Metric,
  type StepExperiment,
  type TrafficRouting,
} from "./shapes.generated.ts";

// The words that the rules of this pack are written in.

export const rolloutSpec = at(Rollout, (rollout) => rollout.spec);

export const canary = at(Rollout, (rollout) => rollout.spec.strategy.canary);

export const experimentSpec = at(Experiment, (experiment) => experiment.spec);

/** An Experiment, or the experiment steps of a Rollout, each of which becomes one. */
export const experiments: Target<List<StepExperiment | ExperimentSpec>>[] = [
  at(Rollout, ({ spec }) =>
    spec.strategy.canary.steps.filter((step) => has(step.experiment)).map((step) => step.experiment),
  ),
  at(Experiment, ({ spec }) => listOf(spec)),
];

export const runSpec = at(AnalysisRun, (run) => run.spec);

export const templateSpec = at([AnalysisTemplate, ClusterAnalysisTemplate], (template) => template.spec);

export interface Analysis {
  readonly spec: AnalysisRunSpec | AnalysisTemplateSpec;
}

export const analysisKinds = [AnalysisRun, AnalysisTemplate, ClusterAnalysisTemplate];

/** The metrics of a run or of either kind of template. */
export const metrics = at<Analysis, List<Metric>>(analysisKinds, ({ spec }) => spec.metrics);

/** A plugin may support any feature, so the controller allows it all of them. */
export const hasPlugin = (routing: TrafficRouting): Bool => isSet(routing.plugins.asDict());

/** Arguments are put into a metric before it is validated, so such a value could become anything. */
export const hasTag = (value: Str): Bool => value.contains("{{");

/** What a tag such as `{{ args.host }}` refers to. */
export const nameInTag = (tag: Str): Str => tag.after("{{").before("}}").trim();
