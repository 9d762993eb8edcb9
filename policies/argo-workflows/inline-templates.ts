import { check, flags, has, passes, rule, unless, when } from "vapsmith";
import type { Fixture } from "vapsmith";
import { isFilledIn, namesTemplate } from "./callees.ts";
import { hasImage } from "./containers.ts";
import { container, withSteps } from "./samples.ts";
import { allTemplates, callsOf, isValidated, workflowSpecs } from "./workflow.ts";

const afterAnother = (inline: object): object =>
  withSteps(...[{ container }, inline].map((each, index) => ({ name: `s${index}`, template: "", inline: each })));
const calling = (template: string): object => ({ steps: [[{ name: "a", template }]] });

export const inlineIfRun = rule({
  id: "inline-if-run",
  description:
    "One of several nameless inline templates, which Argo may not validate, has its image and calls templates that exist.",
  severity: "warn",
  source: "workflow/validate/validate.go: validateTemplate",
  on: workflowSpecs,
  check: (spec) =>
    allTemplates(spec).each((template) =>
      unless(
        isValidated(template, spec),
        (["container", "script"] as const).map((type) =>
          when(has(template[type]), check(hasImage(template, type, spec), "is missing")),
        ),
        callsOf(template).each((call) =>
          unless(isFilledIn(call.template, template), namesTemplate(call.template, spec)),
        ),
      ),
    ),
  fixtures: [
    flags("no image", afterAnother({ container: {} }), "steps[s1].inline.container.image: is missing"),
    flags("a script without one", afterAnother({ script: { source: "true" } }), "inline.script.image: is missing"),
    flags("an unknown template", afterAnother(calling("gone")), 'no template named "gone"'),
    passes("a known template", afterAnother(calling("run"))),
    passes("a tag", afterAnother(calling("{{workflow.name}}"))),
    passes("a name of its own", afterAnother({ name: "own", container: {} }), { despite: ["image-required"] }),
  ],
});

const HARMLESS = {
  "parallelism on a leaf": { container, parallelism: 2 },
  "a deadline on steps": { ...calling("run"), activeDeadlineSeconds: 60 },
  "an underscore in a step's name": { steps: [[{ name: "a_b", template: "run" }]] },
  "a metric without help": { container, metrics: { prometheus: [{ name: "a", counter: { value: "1" } }] } },
  "an odd retry policy further down": {
    steps: [[{ name: "a", inline: { container, retryStrategy: { retryPolicy: "Never" } } }]],
  },
  "a dot in an output's name": { container, outputs: { parameters: [{ name: "a.b", value: "1" }] } },
};

/** `argo lint` passes these. */
export const inLaterInlineTemplates: Fixture[] = Object.entries(HARMLESS).map(([name, inline]) =>
  passes(`${name}, in a second inline template`, afterAnother(inline)),
);
