import {
  anyOf,
  at,
  check,
  choose,
  flags,
  forbid,
  has,
  isSet,
  listOf,
  passes,
  rule,
  unique,
  untyped,
  when,
} from "vapsmith";
import type { List, Str, Target } from "vapsmith";
import { analysesOf, experiments, templateSpec } from "./kinds.ts";
import {
  analysisRun,
  analysisTemplate,
  experiment,
  withBlueGreen,
  withCanary,
  withExperiment,
  withSteps,
} from "./samples.ts";
import { AnalysisTemplate, ClusterAnalysisTemplate, Experiment, Rollout } from "./shapes.generated.ts";

const templateKinds = [AnalysisTemplate, ClusterAnalysisTemplate];

const twice = [{ metricName: "errors" }, { metricName: "errors" }];
const analysis = { name: "errors", templateName: "errors" };

/** Whatever an AnalysisRun is made from. */
const runSources: Target<List<object>>[] = [
  at(Rollout, ({ spec }): List<object> => analysesOf(spec)),
  at(Experiment, ({ spec }): List<object> => listOf(spec).onlyIf(isSet(spec.analyses))),
  at(templateKinds, ({ spec }): List<object> => listOf(spec)),
];

const patternUnique = rule({
  id: "an-pattern-unique",
  description: "No dryRun or measurementRetention pattern is repeated, or no AnalysisRun can be made.",
  source: "utils/analysis/helpers.go, validateDryRunMetrics and validateMeasurementRetentionMetrics",
  on: runSources,
  check: (all) =>
    all.each((source) =>
      listOf("dryRun", "measurementRetention").each((field) =>
        unique(untyped(source).get(field).asList(), (item) => item.get("metricName").asString()),
      ),
    ),
  fixtures: [
    flags("in a template", analysisTemplate({ dryRun: twice }), "spec.dryRun[0].metricName"),
    flags("in the background", withCanary({ analysis: { measurementRetention: twice } }), "more than once"),
    flags("in an experiment step", withExperiment({ analyses: [analysis], dryRun: twice }), "experiment.dryRun[0]"),
    flags("in an Experiment", experiment({ analyses: [analysis], dryRun: twice }), "spec.dryRun[0]"),
    passes("one in each list", analysisTemplate({ dryRun: [twice[0]], measurementRetention: [twice[0]] })),
    passes("two patterns", analysisTemplate({ dryRun: [{ metricName: "errors" }, { metricName: "latency" }] })),
    passes("an Experiment without analyses", experiment({ dryRun: twice })),
    passes("an experiment step without analyses", withExperiment({ dryRun: twice })),
    passes("a run, which is not merged", analysisRun({ dryRun: twice })),
  ],
});

const valued = (...values: readonly (string | undefined)[]): object =>
  analysisTemplate({ args: values.map((value) => ({ name: "n", value })) });

const argConflict = rule({
  id: "an-arg-conflict",
  description: "A template does not give one argument two different values, or no AnalysisRun can be made.",
  source: "utils/analysis/helpers.go, flattenArgs",
  on: templateSpec,
  check: ({ args }) => {
    const given = args.filter(({ value }) => has(value));
    return given.each(({ name, value }) =>
      forbid(given.lookup((first) => first.name, name).value.neq(value), "has another value too; keep one", value),
    );
  },
  fixtures: [
    flags("two values", valued("a", ""), "args[n].value: has another value"),
    passes("one value twice, and none", valued("a", undefined, "a")),
    passes("two arguments", analysisTemplate({ args: ["a", "b"].map((name) => ({ name, value: name })) })),
  ],
});

const analysisNameUnique = rule({
  id: "ex-analysis-name-unique",
  description: "Each analysis of an experiment has a name of its own, under which its result is kept.",
  severity: "warn",
  source: "experiments/experiment.go, reconcileAnalysisRun",
  on: experiments,
  check: (all) => all.each(({ analyses }) => unique<{ readonly name: Str }>(analyses, ({ name }) => name)),
  fixtures: [
    flags("in a step", withExperiment({ analyses: [analysis, analysis] }), '"errors" is used more than once'),
    flags("in an Experiment", experiment({ analyses: [analysis, analysis] }), "more than once"),
    passes("two names", experiment({ analyses: [analysis, { ...analysis, name: "latency" }] })),
  ],
});

const from = (valueFrom: object): { args: object[] } => ({ args: [{ name: "n", valueFrom }] });
const fieldRef = { fieldRef: { fieldPath: "metadata.name" } };
const secretKeyRef = { secretKeyRef: { name: "monitoring", key: "token" } };

const argSource = rule({
  id: "an-arg-source",
  description: "An argument takes its value from a source that is read at that place; any other is ignored.",
  severity: "warn",
  source:
    "utils/analysis/factory.go, BuildArgumentsForRolloutAnalysisRun; experiments/experiment.go, ResolveAnalysisRunArgs",
  on: [
    at(Rollout, ({ spec }): List<object> =>
      (analysesOf(spec) as List<object>).concat(spec.strategy.canary.steps.flatMap((step) => step.experiment.analyses)),
    ),
    at(Experiment, ({ spec }): List<object> => spec.analyses),
    at(templateKinds, ({ spec }): List<object> => listOf(spec)),
  ],
  check: (holders, context) =>
    holders.each((holder) =>
      untyped(holder)
        .get("args")
        .asList()
        .each((arg) => {
          const source = arg.get("valueFrom");
          const hash = source.get("podTemplateHashValue");
          const isRead = anyOf(
            context.is(...templateKinds).and(has(source.get("secretKeyRef"))),
            context
              .is(Rollout)
              .and(choose(has(hash), hash.asString().in(["Latest", "Stable"]), has(source.get("fieldRef")))),
          );
          return when(
            has(source),
            check(
              isRead,
              "is ignored; a template reads secretKeyRef, a Rollout fieldRef or podTemplateHashValue (Latest or Stable), an Experiment nothing",
              source,
            ),
          );
        }),
    ),
  fixtures: [
    flags("a field in a template", analysisTemplate(from(fieldRef)), "spec.args[0].valueFrom: is ignored"),
    flags("a Secret in a Rollout", withSteps({ analysis: from(secretKeyRef) }), "steps[0].analysis.args[0].valueFrom"),
    flags(
      "lower case",
      withBlueGreen({ prePromotionAnalysis: from({ podTemplateHashValue: "latest", ...fieldRef }) }),
      "is ignored",
    ),
    flags(
      "none in an experiment step",
      withExperiment({ analyses: [{ ...analysis, ...from({}) }] }),
      "analyses[errors].args[0]",
    ),
    flags("any in an Experiment", experiment({ analyses: [{ ...analysis, ...from(secretKeyRef) }] }), "is ignored"),
    passes("a Secret in a template", analysisTemplate(from(secretKeyRef))),
    passes("a field in a Rollout", withCanary({ analysis: from(fieldRef) })),
    passes("a hash", withSteps({ analysis: from({ podTemplateHashValue: "Stable" }) })),
    passes("a value", valued("a")),
  ],
});

export const mergedListRules = [patternUnique, argConflict, analysisNameUnique, argSource];
