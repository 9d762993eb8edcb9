import {
  anyOf,
  check,
  flags,
  has,
  isSet,
  msg,
  passes,
  rule,
  text,
  unique,
  unless,
  withDefault,
  type Str,
} from "vapsmith";
import { experimentSpec, experiments, hasTag, nameInTag } from "./kinds.ts";
import { experiment, ownedBy, withExperiment, withSteps } from "./samples.ts";

const VERIFY = "utils/conditions/experiments.go, VerifyExperimentSpec";

/** The end of a DNS subdomain: the name follows the Experiment's own and a hyphen. */
const NAME_SUFFIX = /^[-a-z0-9]*[a-z0-9]([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const NAME_REMEDY = "use lower-case letters, digits and inner hyphens";

const templateNameUnique = rule({
  id: "ex-template-name-unique",
  description: "Each template of an experiment has a name of its own.",
  source: VERIFY,
  on: experiments,
  check: (all) =>
    all.each(({ templates }) => [
      templates.each(({ name }) => check(isSet(name), "is missing; name the template")),
      unique<{ readonly name: Str }>(templates, ({ name }) => name),
    ]),
  fixtures: [
    flags("an empty name", experiment({ "templates[0].name": "" }), "name: is missing"),
    flags(
      "a name twice",
      withExperiment({ "templates[1]": { name: "base", specRef: "canary" } }),
      '"base" is used more than once',
    ),
    passes("two names", withExperiment({ "templates[1]": { name: "new", specRef: "canary" } })),
    passes("one template", experiment()),
    passes("another step", withSteps({ pause: {} })),
  ],
});

const templateRequired = rule({
  id: "ex-template-required",
  description: "Each template of an Experiment has a container, or its ReplicaSet cannot be created.",
  source: "experiments/replicaset.go, createReplicaSet",
  on: experimentSpec,
  check: ({ templates }) =>
    templates.each(({ template }) => check(isSet(template.spec.containers), "has no container; add one")),
  fixtures: [
    flags(
      "no pod spec",
      experiment({ "templates[0].template.spec": undefined }),
      "[base].template.spec.containers: has no",
    ),
    passes("a container", experiment()),
  ],
});

const misnamed = experiment({ "templates[0].name": "oldBuild" });

const templateNameLowercase = rule({
  id: "ex-template-name-lowercase",
  description: "The name of an experiment's template can end the name of a ReplicaSet.",
  source: "experiments/replicaset.go, newReplicaSetFromTemplate",
  on: experiments,
  check: (all) =>
    all.each(({ templates }) =>
      templates.each(({ name }) =>
        check(
          name.isEmpty().or(name.matches(NAME_SUFFIX)),
          msg`"${name}" cannot end a ReplicaSet's name; ${NAME_REMEDY}`,
        ),
      ),
    ),
  fixtures: [
    flags(
      "a capital",
      withExperiment({ "templates[0].name": "oldBuild" }),
      'templates[oldBuild].name: "oldBuild" cannot end',
    ),
    ...["old_build", "old-"].map((name) => flags(name, experiment({ "templates[0].name": name }), `"${name}"`)),
    flags("another group's", ownedBy(misnamed, "example.com/v1", "Rollout"), "cannot end"),
    flags(
      "an owner that is not the controller",
      ownedBy(misnamed, "argoproj.io/v1alpha1", "Rollout", false),
      "cannot end",
    ),
    passes("a Rollout's", ownedBy(misnamed, "argoproj.io/v1alpha1", "Rollout")),
    passes("a digit first, and a dot", experiment({ "templates[0].name": "1.2-rc" })),
    passes("an empty name", experiment({ "templates[0].name": "" }), { despite: ["ex-template-name-unique"] }),
  ],
});

const analysis = (fields: object): Record<string, unknown> => ({
  analyses: [{ name: "errors", templateName: "errors", ...fields }],
});

const analysisNameLowercase = rule({
  id: "ex-analysis-name-lowercase",
  description: "The name of an experiment's analysis can end the name of an AnalysisRun.",
  source: "experiments/experiment.go, newAnalysisRun",
  on: experiments,
  check: (all) =>
    all.each(({ analyses }) =>
      analyses.each(({ name }) =>
        check(name.matches(NAME_SUFFIX), msg`"${name}" cannot end an AnalysisRun's name; ${NAME_REMEDY}`),
      ),
    ),
  fixtures: [
    flags("a capital", withExperiment(analysis({ name: "errorRate" })), 'name: "errorRate" cannot end'),
    flags("an empty name", experiment(analysis({ name: "" })), '"" cannot end'),
    passes("hyphens", experiment(analysis({ name: "error-rate" }))),
  ],
});

const duration = rule({
  id: "ex-duration",
  description: "An experiment that no analysis ends has a duration that Go can read, or it never runs out.",
  source: "utils/experiment/experiment.go, PassedDurations",
  on: experiments,
  check: (all) =>
    all.each(({ duration, analyses }) =>
      check(
        anyOf(
          duration.isEmpty(),
          duration.isDuration(),
          analyses.some((one) => one.requiredForCompletion),
        ),
        msg`"${duration}" is no duration; use the units s, m and h, as in 1h30m`,
      ),
    ),
  fixtures: [
    flags("no unit", withExperiment({ duration: "300" }), 'experiment.duration: "300" is no duration'),
    flags("days", experiment({ duration: "1d", ...analysis({}) }), 'spec.duration: "1d"'),
    passes("an analysis that ends it", experiment({ duration: "1d", ...analysis({ requiredForCompletion: true }) })),
    ...["1h30m", "0", undefined].map((duration) => passes(duration ?? "none", experiment({ duration }))),
  ],
});

const passing = (value: string, fields: object = {}): Record<string, unknown> =>
  analysis({ args: [{ name: "hash", value, ...fields }] });

const argPlaceholder = rule({
  id: "ex-arg-placeholder",
  description: "A tag in the argument of an experiment's analysis names something that the experiment has.",
  source: "utils/template/template.go, ResolveExperimentArgsValue",
  on: experiments,
  check: (all) =>
    all.each(({ analyses, templates, duration }) =>
      analyses.each(({ args }) =>
        args.each(({ value, valueFrom }) =>
          // In a step, `valueFrom` replaces the value.
          unless(
            has(valueFrom).or(hasTag(value).not()),
            value.findAll(/{{.*?(}}|$)/s).each((tag) => {
              const name = nameInTag(tag);
              const isKnown = anyOf(
                name.eq("experiment.availableAt"),
                name.eq("experiment.finishedAt").and(isSet(duration)),
                ...["podTemplateHash", "replicaset.name"].map((field) =>
                  name.in(templates.map((template) => text`templates.${template.name}.${field}`)),
                ),
              );
              return check(
                tag.endsWith("}}").and(isKnown),
                msg`${tag} cannot be resolved; use templates.NAME.podTemplateHash, templates.NAME.replicaset.name, experiment.availableAt or, with a duration, experiment.finishedAt`,
              );
            }),
          ),
        ),
      ),
    ),
  fixtures: [
    flags(
      "another template",
      withExperiment(passing("{{templates.new.podTemplateHash}}")),
      "args[hash].value: {{templates.new",
    ),
    flags("another field", experiment(passing("{{templates.base.name}}")), "cannot be resolved"),
    flags("an argument", experiment(passing("{{args.hash}}")), "{{args.hash}} cannot"),
    flags("a tag that is not closed", experiment(passing("{{experiment.availableAt")), "cannot be resolved"),
    flags(
      "an end without a duration",
      experiment({ ...passing("{{experiment.finishedAt}}"), duration: undefined }),
      "cannot",
    ),
    passes(
      "the template's",
      experiment(passing("{{ templates.base.podTemplateHash }}/{{templates.base.replicaset.name}}")),
    ),
    passes("the times", withExperiment(passing("{{experiment.availableAt}} to {{experiment.finishedAt}}"))),
    passes("no tag", experiment(passing("5d8f"))),
    passes(
      "a value that is replaced",
      withExperiment(passing("{{hash}}", { valueFrom: { podTemplateHashValue: "Latest" } })),
    ),
  ],
});

const minReady = rule({
  id: "ex-min-ready",
  description: "A template's minReadySeconds fits within the Experiment's progress deadline, 600 seconds by default.",
  source: VERIFY,
  on: experimentSpec,
  check: ({ templates, progressDeadlineSeconds }) => {
    const deadline = withDefault(progressDeadlineSeconds, 600);
    return templates.each(({ minReadySeconds }) =>
      check(
        minReadySeconds.lte(deadline),
        msg`${minReadySeconds} exceeds progressDeadlineSeconds, ${deadline}; raise that`,
      ),
    );
  },
  fixtures: [
    flags("above the default", experiment({ "templates[0].minReadySeconds": 601 }), "minReadySeconds: 601 exceeds"),
    passes("at the default", experiment({ "templates[0].minReadySeconds": 600 })),
    passes("a longer deadline", experiment({ "templates[0].minReadySeconds": 601, progressDeadlineSeconds: 900 })),
  ],
});

export const experimentRules = [
  templateNameUnique,
  templateRequired,
  templateNameLowercase,
  analysisNameLowercase,
  duration,
  argPlaceholder,
  minReady,
];
