import {
  allOf,
  anyOf,
  check,
  flags,
  has,
  isSet,
  listOf,
  msg,
  not,
  passes,
  rule,
  unless,
  unlessSurelyValid,
  type Bool,
  type List,
  type Str,
  type Checks,
  type Context,
  type Check,
} from "vapsmith";
import { calleeOf, templateNamed, validatedCalls } from "./callees.ts";
import { GIVEN_ELSEWHERE, defaultArtifacts, defaultParameters, defaultTemplates } from "./defaults.ts";
import { container, cronWorkflow, withTemplate, workflow, workflowTemplate } from "./samples.ts";
import type { Arguments, Artifact, Parameter, Template, WorkflowSpec } from "./shapes.generated.ts";
import { hasTag, isLibrary, workflowSpecs } from "./workflow.ts";

const hasValue = ({ value, valueFrom }: Parameter): Bool => anyOf(has(value), has(valueFrom.configMapKeyRef));

const hasLocation = ({ s3, git, http, artifactory, hdfs, raw, oss, gcs, azure, plugin }: Artifact): Bool =>
  anyOf(isSet(http.url), ...[s3, git, artifactory, hdfs, raw, oss, gcs, azure, plugin].map(has));

/** A name with a tag in it may become any name. */
const mayBeAmong = (name: Str, names: List<Str>): Bool => anyOf(name.in(names), names.some(hasTag));

const namesOf = (items: List<{ readonly name: Str }>): List<Str> => items.map(({ name }) => name);

/** The input parameters of `callee` that get no value. An argument replaces the input's own value and default. */
export const parametersLacking = (callee: Template, { parameters }: Arguments): List<Parameter> =>
  callee.inputs.parameters.filter((input) =>
    not(
      // An argument with no source at all is left to argument-value-required.
      mayBeAmong(input.name, namesOf(parameters.filter((given) => anyOf(hasValue(given), not(has(given.valueFrom)))))),
      allOf(anyOf(has(input.default), hasValue(input)), not(input.name.in(namesOf(parameters)))),
      hasTag(input.name),
    ),
  );

/** The input artifacts of `callee` that are needed and come from nowhere. */
export const artifactsLacking = (callee: Template, { artifacts }: Arguments): List<Artifact> =>
  callee.inputs.artifacts.filter((input) =>
    not(mayBeAmong(input.name, namesOf(artifacts)), input.optional, hasLocation(input), hasTag(input.name)),
  );

export const getsEachParameter = ({ inputs }: Template, { parameters }: Arguments): Bool =>
  has(inputs.parameters).implies(
    allOf(
      parameters.every(hasValue),
      inputs.parameters.every((input) =>
        anyOf(input.name.in(namesOf(parameters)), has(input.default), hasValue(input)),
      ),
    ),
  );

const getsEachArtifact = ({ inputs }: Template, { artifacts }: Arguments): Bool =>
  inputs.artifacts.every((input) => anyOf(input.name.in(namesOf(artifacts)), input.optional, hasLocation(input)));

/** Checks the inputs of whatever is called: by a step or task, or as the entrypoint or exit handler. */
function inputsSupplied(
  spec: WorkflowSpec,
  context: Context<unknown>,
  lacking: (callee: Template, given: Arguments) => List<{ readonly name: Str }>,
  isPlain: (callee: Template, given: Arguments) => Bool,
  noun: string,
  defaults: List<Str>,
  elsewhere: string,
): Checks {
  const supplied = (callee: Template, given: Arguments, isDefault: (name: Str) => Bool | boolean, remedy = ""): Check =>
    unlessSurelyValid(
      isPlain(callee, given),
      lacking(callee, given).each(({ name }) =>
        check(
          anyOf(callee.name.in(defaultTemplates), isDefault(name)),
          msg`the template "${callee.name.orElse("inline")}" needs the ${noun} "${name}"; pass it here${remedy}`,
          given,
        ),
      ),
    );
  return [
    validatedCalls(spec).each((call) => supplied(calleeOf(call, spec), call.arguments, () => false)),
    unless(
      isLibrary(context),
      listOf(spec.entrypoint, spec.onExit).each((name) =>
        supplied(templateNamed(name, spec), spec.arguments, (input) => input.in(defaults), `. ${elsewhere}`),
      ),
    ),
  ];
}

const calling = (inputs: object, given: object = {}, call: object = {}): object =>
  withTemplate(
    { steps: [[{ name: "a", template: "needy", arguments: given, ...call }]] },
    { name: "needy", inputs, container },
  );
const entered = (inputs: object): object => ({ templates: [{ name: "main", inputs, container }] });
const region = (fields: object = {}): object => ({ parameters: [{ name: "region", ...fields }] });
const configMap = { valueFrom: { configMapKeyRef: { name: "settings", key: "region" } } };

const inputParameterSupplied = rule({
  id: "input-parameter-supplied",
  description: "Each input parameter of a called template gets a value, from an argument or from its own default.",
  source: "workflow/common/util.go: ProcessArgs",
  on: workflowSpecs,
  check: (spec, context) =>
    inputsSupplied(
      spec,
      context,
      parametersLacking,
      getsEachParameter,
      "parameter",
      defaultParameters,
      GIVEN_ELSEWHERE,
    ),
  fixtures: [
    flags(
      "a step without it",
      calling(region()),
      'steps[a].arguments: the template "needy" needs the parameter "region"',
    ),
    flags("another name", calling(region(), { parameters: [{ name: "zone", value: "a" }] }), '"region"'),
    flags(
      "an inline template",
      calling({}, {}, { template: "", inline: { inputs: region(), container } }),
      'the template "inline" needs',
    ),
    flags(
      "an argument that only replaces the default",
      calling(region({ default: "eu" }), region({ valueFrom: { supplied: {} } })),
      '"region"',
    ),
    flags(
      "the entrypoint",
      workflow(entered(region())),
      'spec.arguments: the template "main" needs the parameter "region"; pass it here. Pass a workflow parameter with argo submit -p',
    ),
    flags(
      "a CronWorkflow's entrypoint",
      cronWorkflow({ workflowSpec: { entrypoint: "main", ...entered(region()) } }),
      "spec.workflowSpec.arguments",
    ),
    flags(
      "the exit handler",
      workflow({
        onExit: "end",
        templates: [
          { name: "main", container },
          { name: "end", inputs: region(), container },
        ],
      }),
      '"end"',
    ),
    passes("an empty value", calling(region(), region({ value: "" }))),
    passes("an argument from a ConfigMap", calling(region(), region(configMap))),
    passes("an argument without a value", calling(region(), region()), { despite: ["argument-value-required"] }),
    passes("a default", calling(region({ default: "eu" }), { parameters: [{ name: "extra", value: "a" }] })),
    passes(
      "a default beside an argument without a value",
      calling(region({ default: "eu" }), { parameters: [{ name: "extra" }] }),
      { despite: ["argument-value-required"] },
    ),
    passes("a value of its own", calling(region({ value: 3 }))),
    passes("a ConfigMap of its own", calling(region(configMap))),
    passes(
      "a tag in the argument's name",
      calling(region(), { parameters: [{ name: "{{workflow.name}}", value: "a" }] }),
    ),
    passes(
      "a tag in the input's name",
      calling({}, {}, { template: "", inline: { inputs: { parameters: [{ name: "{{workflow.name}}" }] }, container } }),
    ),
    passes(
      "a template in another object",
      calling(region(), {}, { template: "", templateRef: { name: "library", template: "needy" } }),
    ),
    passes("a template that the defaults complete", calling(region()), { siteLists: { defaultTemplates: ["needy"] } }),
    passes("the workflow's argument", workflow({ ...entered(region()), arguments: region({ value: "eu" }) })),
    passes("an argument of the defaults", workflow(entered(region())), {
      siteLists: { defaultParameters: ["region"] },
    }),
    passes("a library's entrypoint", workflowTemplate(entered(region()))),
  ],
});

const data = (fields: object = {}): object => ({ artifacts: [{ name: "data", path: "/data", ...fields }] });
const raw = { raw: { data: "1" } };
const locations = {
  ...raw,
  s3: { key: "a" },
  git: { repo: "https://example.com/a.git" },
  http: { url: "https://example.com/a" },
  artifactory: { url: "https://example.com/a" },
  hdfs: { addresses: ["hdfs:8020"], path: "/a", hdfsUser: "root" },
  oss: { key: "a" },
  gcs: { key: "a" },
  azure: { blob: "a" },
  plugin: { name: "store", key: "a" },
};

const inputArtifactSupplied = rule({
  id: "input-artifact-supplied",
  description: "Each input artifact of a called template is passed as an argument, has a location, or is optional.",
  source: "workflow/common/util.go: ProcessArgs",
  on: workflowSpecs,
  check: (spec, context) =>
    inputsSupplied(
      spec,
      context,
      artifactsLacking,
      getsEachArtifact,
      "artifact",
      defaultArtifacts,
      "If workflowDefaults supply it, add it to the site list defaultArtifacts",
    ),
  fixtures: [
    flags("a step without it", calling(data()), 'steps[a].arguments: the template "needy" needs the artifact "data"'),
    flags("another name", calling(data(), data({ name: "date", ...raw })), '"data"'),
    flags("an empty URL", calling(data({ http: { url: "" } })), '"data"'),
    flags("the entrypoint", workflow(entered(data())), 'spec.arguments: the template "main" needs'),
    passes("an argument", calling(data(), data(raw))),
    passes("an optional one", calling(data({ optional: true }))),
    passes(
      "each kind of location",
      calling({
        artifacts: Object.entries(locations).map(([name, location]) => ({ name, path: `/${name}`, [name]: location })),
      }),
    ),
    passes("a tag in the argument's name", calling(data(), data({ name: "{{workflow.name}}", ...raw }))),
    passes(
      "a tag in the input's name",
      calling({}, {}, { template: "", inline: { inputs: data({ name: "{{workflow.name}}" }), container } }),
    ),
    passes("a template that the defaults complete", calling(data()), { siteLists: { defaultTemplates: ["needy"] } }),
    passes("an argument of the defaults", workflow(entered(data())), { siteLists: { defaultArtifacts: ["data"] } }),
    passes("a library's entrypoint", workflowTemplate(entered(data()))),
  ],
});

export const callInputRules = [inputParameterSupplied, inputArtifactSupplied];
