import {
  at,
  choose,
  has,
  isSet,
  listOf,
  untyped,
  type Bool,
  type List,
  type Str,
  type Target,
  type Unknown,
} from "vapsmith";
import {
  AnalysisRun,
  AnalysisTemplate,
  ClusterAnalysisTemplate,
  Experiment,
  Rollout,
  shapes,
  type AnalysisRunSpec,
  type AnalysisTemplateSpec,
  type ExperimentSpec,
  type Metric,
  type PostPromotionAnalysis,
  type RolloutSpec,
  type StepExperiment,
  type TrafficRouting,
} from "./shapes.generated.ts";

// The words that the rules of this pack are written in.

/** The controller adds it to the pods and the selector of each ReplicaSet. */
export const HASH_LABEL = "rollouts-pod-template-hash";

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

/** These fields of the canary or the blue-green strategy. */
export const inStrategy = ({ strategy }: RolloutSpec, ...fields: readonly string[]): List<Unknown> =>
  untyped(strategy)
    .asDict()
    .values()
    .flatMap((own) => listOf(...fields).map((field) => own.get(field)));

const ANALYSIS = shapes.type("PostPromotionAnalysis");

/** A Rollout's background and promotion analyses. */
export const strategyAnalyses = (spec: RolloutSpec): List<PostPromotionAnalysis> =>
  inStrategy(spec, "analysis", "prePromotionAnalysis", "postPromotionAnalysis")
    .map((analysis) => analysis.as(ANALYSIS))
    .shared("strategyAnalyses");

/** What a Rollout says of the AnalysisRuns that it makes, itself or through an Experiment. */
export const analysesOf = (spec: RolloutSpec): List<PostPromotionAnalysis> =>
  strategyAnalyses(spec)
    .concat(
      spec.strategy.canary.steps.map((step) =>
        untyped(step)
          .get(choose(isSet(step.experiment.analyses), "experiment", "analysis"))
          .as(ANALYSIS),
      ),
    )
    .shared("analyses");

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
