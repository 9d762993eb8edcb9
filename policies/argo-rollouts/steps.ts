import {
  anyOf,
  check,
  countOf,
  flags,
  has,
  msg,
  not,
  passes,
  rule,
  untyped,
  when,
  withDefault,
  type Check,
  type List,
} from "vapsmith";
import { canary, rolloutSpec, strategyAnalyses } from "./kinds.ts";
import { routed, routers, withBlueGreen, withCanary, withExperiment, withSteps } from "./samples.ts";
import type { PostPromotionAnalysisArg } from "./shapes.generated.ts";

const source = "pkg/apis/rollouts/validation/validation.go, ValidateRolloutStrategyCanary";

const templates = [{ templateName: "errors" }];
const stepExperiment = { duration: "5m", templates: [{ name: "base", specRef: "stable" }] };

const stepEmpty = rule({
  id: "ro-step-empty",
  description: "Every canary step does something.",
  source,
  on: canary,
  // The server prunes what its CRD does not know, so any map that is left is an action, also one of a later release.
  check: ({ steps }) =>
    steps.each((step) =>
      check(
        has(step.setWeight).or(
          untyped(step)
            .asDict()
            .values()
            .some((value) => value.isMap()),
        ),
        "has no action; check its spelling and indentation, and write an endless pause as `pause: {}`",
        step,
      ),
    ),
  fixtures: [
    flags("an empty step", withSteps({ setWeight: 5 }, {}), "steps[1]: has no action"),
    flags("a pause without a value", withSteps({ pause: null }), "steps[0]: has no action"),
    flags("a duration beside its pause", withSteps({ pause: null, duration: "1m" }), "has no action"),
    passes("zero values", withSteps({ setWeight: 0 }, { pause: {} }, { plugin: { name: "example/step" } })),
    passes("no steps", withSteps()),
  ],
});

const stepOneAction = rule({
  id: "ro-step-one-action",
  description: "A canary step has at most one of setWeight, pause, experiment and analysis.",
  source: "pkg/apis/rollouts/validation/validation.go, hasMultipleStepsType",
  on: canary,
  check: ({ steps }) =>
    steps.each((step) =>
      check(
        countOf(has(step.setWeight), has(step.pause), has(step.experiment), has(step.analysis)).lte(1),
        "has more than one of setWeight, pause, experiment and analysis; start each with a dash of its own",
        step,
      ),
    ),
  fixtures: [
    flags("a weight and a pause", withSteps({ setWeight: 0, pause: {} }), "steps[0]: has more than one"),
    flags(
      "an experiment and an analysis",
      withSteps({ experiment: stepExperiment, analysis: { templates } }),
      "more than one",
    ),
    passes("a step each", withSteps({ setWeight: 10 }, { pause: {} })),
    passes("a weight and a scale", routed(routers.smi, { steps: [{ setWeight: 10, setCanaryScale: { weight: 50 } }] })),
  ],
});

const finelyWeighted = (setWeight: number): object =>
  routed({ ...routers.nginx, maxTrafficWeight: 1000 }, { steps: [{ setWeight }] });

const stepWeightRange = rule({
  id: "ro-step-weight-range",
  description: "A step's weight is between 0 and maxTrafficWeight, which is 100 by default.",
  source,
  on: canary,
  check: ({ steps, trafficRouting }) => {
    const most = withDefault(trafficRouting.maxTrafficWeight, 100);
    return steps.each(({ setWeight }) =>
      when(has(setWeight), check(setWeight.between(0, most), msg`is ${setWeight}; use 0 to ${most}`)),
    );
  },
  fixtures: [
    ...[-1, 101].map((setWeight) =>
      flags(`${setWeight}`, withSteps({ setWeight }), `setWeight: is ${setWeight}; use 0 to 100`),
    ),
    flags("above the maximum", finelyWeighted(1001), "use 0 to 1000"),
    passes("down again", withSteps({ setWeight: 100 }, { pause: {} }, { setWeight: 0 })),
    passes(
      "no weight below a negative maximum",
      routed({ ...routers.nginx, maxTrafficWeight: -1 }, { steps: [{ pause: {} }] }),
    ),
    passes("at the maximum", finelyWeighted(1000)),
  ],
});

// The controller counts whole seconds in 32 bits, so it takes "-5ms" for 0.
const OUT_OF_RANGE = /^-0*([1-9]\d*([.]\d*)?($|s)|([1-9]\d*[.]?|[.][1-9])\d*(h|m($|[^s])))|^[1-9]\d{10,}$/;

const pauseDuration = rule({
  id: "ro-pause-duration",
  description: "A pause lasts a whole number of seconds or a Go duration, and not a negative one.",
  source: "pkg/apis/rollouts/v1alpha1/types.go, DurationSeconds",
  on: canary,
  check: ({ steps }) =>
    steps.each(({ pause: { duration } }) => {
      const written = duration.asText();
      return when(
        has(duration),
        check(
          anyOf(written.isDuration(), written.isInteger()).and(not(written.matches(OUT_OF_RANGE))),
          msg`"${written}" is no length of time; use seconds, or the units s, m and h as in 1h30m`,
        ),
      );
    }),
  fixtures: [
    ...["1d", "", "1.5", "10 m", -1, "-1m", "-0.5h", "99999999999"].map((duration) =>
      flags(JSON.stringify(duration), withSteps({ pause: { duration } }), `pause.duration: "${duration}" is no length`),
    ),
    passes(
      "every form",
      withSteps(...[30, "30", 0, "1h30m", "1.5h", "-5ms", undefined].map((duration) => ({ pause: { duration } }))),
    ),
  ],
});

const subscript = (domain: string): string => `(\\['(${domain}+/)?[^\\W_]([-\\w.]*[^\\W_])?'\\])?`;

/** Only the domain of an annotation may have capitals. */
const METADATA_PATH = `^metadata[.](name|namespace|uid|labels${subscript("[-a-z0-9.]")}|annotations${subscript("[-\\w.]")})$`;

const fieldPathsAreKnown = (args: List<PostPromotionAnalysisArg>): Check =>
  args.each(
    ({
      valueFrom: {
        fieldRef: { fieldPath },
      },
    }) =>
      when(
        fieldPath.startsWith("metadata"),
        check(
          fieldPath.matches(METADATA_PATH),
          msg`"${fieldPath}" cannot be read; use metadata.name, .namespace, .uid, .labels['key'] or .annotations['key']`,
        ),
      ),
  );

const reading = (...paths: readonly string[]): object => ({
  args: paths.map((fieldPath, index) => ({ name: `arg${index}`, valueFrom: { fieldRef: { fieldPath } } })),
});

const argFieldPath = rule({
  id: "ro-arg-field-path",
  description: "An argument of a step reads only those parts of the Rollout's metadata that the downward API offers.",
  source,
  on: canary,
  check: ({ steps }) =>
    fieldPathsAreKnown(
      steps
        .flatMap((step) => step.analysis.args)
        .concat(steps.flatMap((step) => step.experiment.analyses).flatMap(({ args }) => args)),
    ),
  fixtures: [
    flags(
      "a capital in a label's domain",
      withSteps({ analysis: reading("metadata.labels['Example.com/a']") }),
      "cannot be read",
    ),
    flags("no label key", withSteps({ analysis: reading("metadata.labels['-app']") }), "cannot be read"),
    flags(
      "a label after a dot",
      withSteps({ analysis: reading("metadata.labels.app") }),
      'fieldPath: "metadata.labels.app"',
    ),
    flags(
      "double quotes, in an experiment",
      withExperiment({ analyses: [{ name: "errors", templateName: "errors", ...reading('metadata.labels["app"]') }] }),
      "analyses[errors].args[arg0]",
    ),
    passes(
      "paths that can be read",
      withSteps({
        analysis: reading(
          "metadata.name",
          "metadata.labels",
          "metadata.annotations['Example.com/Team']",
          "spec.replicas",
        ),
      }),
    ),
  ],
});

const analysisFieldPath = rule({
  id: "ro-analysis-field-path",
  description:
    "An argument of a background or promotion analysis reads only such metadata too, or the run cannot be created.",
  severity: "warn",
  source: "utils/analysis/factory.go, BuildArgumentsForRolloutAnalysisRun",
  on: rolloutSpec,
  check: (spec) => fieldPathsAreKnown(strategyAnalyses(spec).flatMap(({ args }) => args)),
  fixtures: [
    flags(
      "in the background",
      withCanary({ analysis: reading("metadata.generation") }),
      '"metadata.generation" cannot be read',
    ),
    ...["prePromotionAnalysis", "postPromotionAnalysis"].map((name) =>
      flags(name, withBlueGreen({ [name]: reading("metadata.labels.app") }), `${name}.args[arg0]`),
    ),
    passes(
      "paths that can be read",
      withCanary({ analysis: reading("metadata.labels['app']", "status.currentPodHash") }),
    ),
  ],
});

export const stepRules = [stepEmpty, stepOneAction, stepWeightRange, pauseDuration, argFieldPath, analysisFieldPath];
