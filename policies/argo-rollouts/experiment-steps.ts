import { check, flags, forbid, has, isSet, msg, not, passes, rule, when } from "vapsmith";
import { canary, hasPlugin } from "./kinds.ts";
import { routed, routers, withCanary, withExperiment, withSteps } from "./samples.ts";

const source = "pkg/apis/rollouts/validation/validation.go, ValidateRolloutStrategyCanary";

const weighted = {
  steps: [{ experiment: { duration: "5m", templates: [{ name: "base", specRef: "stable", weight: 0 }] } }],
};

const experimentWeightRouter = rule({
  id: "ro-experiment-weight-router",
  description: "A template of an experiment step has a weight only with a router that can send it traffic.",
  source,
  on: canary,
  check: ({ steps, trafficRouting: routing }) =>
    steps.each((step) =>
      step.experiment.templates.each(({ weight }) =>
        forbid(
          has(weight).and(not(has(routing.alb), has(routing.smi), has(routing.istio), hasPlugin(routing))),
          "works only with trafficRouting by alb, smi, istio or a plugin; remove it",
        ),
      ),
    ),
  fixtures: [
    flags("no router", withCanary(weighted), "templates[base].weight: works only"),
    flags("nginx", routed(routers.nginx, weighted), "works only"),
    ...(["alb", "smi", "istio", "plugins"] as const).map((router) => passes(router, routed(routers[router], weighted))),
    passes("no weight", withExperiment()),
  ],
});

const experimentSpecRef = rule({
  id: "ro-experiment-spec-ref",
  description: "A template of an experiment step takes its pods from the canary or the stable revision.",
  source: "rollout/experiment.go, GetExperimentFromTemplate",
  on: canary,
  check: ({ steps }) =>
    steps.each((step) =>
      step.experiment.templates.each(({ specRef }) =>
        check(specRef.in(["canary", "stable"]), msg`is "${specRef}"; use canary or stable`),
      ),
    ),
  fixtures: [
    flags("a capital", withExperiment({ "templates[0].specRef": "Canary" }), 'templates[base].specRef: is "Canary"'),
    passes("both", withExperiment({ "templates[1]": { name: "new", specRef: "canary" } })),
  ],
});

const endingWith = (requiredForCompletion: boolean): object =>
  withExperiment({
    duration: undefined,
    analyses: [{ name: "errors", templateName: "errors", requiredForCompletion }],
  });

const experimentNeverEnds = rule({
  id: "ro-experiment-never-ends",
  description:
    "An experiment step has a duration or an analysis that ends it, unless it is meant to be stopped by hand.",
  severity: "warn",
  source: "experiments/experiment.go, calculateStatus",
  on: canary,
  check: ({ steps }) =>
    steps.each(({ experiment }) =>
      when(
        has(experiment),
        check(
          isSet(experiment.duration).or(experiment.analyses.some((analysis) => analysis.requiredForCompletion)),
          "runs until someone stops it; set a duration, or requiredForCompletion on an analysis",
          experiment,
        ),
      ),
    ),
  fixtures: [
    flags("no duration", withExperiment({ duration: undefined }), "steps[0].experiment: runs until"),
    flags("an analysis that is not required", endingWith(false), "runs until"),
    passes("a duration", withExperiment()),
    passes("a required analysis", endingWith(true)),
    passes("another step", withSteps({ pause: {} })),
  ],
});

export const experimentStepRules = [experimentWeightRouter, experimentSpecRef, experimentNeverEnds];
