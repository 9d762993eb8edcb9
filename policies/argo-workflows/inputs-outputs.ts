import {
  allOf,
  anyOf,
  check,
  countOf,
  flags,
  forbid,
  has,
  isSet,
  listOf,
  msg,
  not,
  passes,
  rule,
  unique,
  when,
  type List,
} from "vapsmith";
import { container, inline, ofType } from "./samples.ts";
import type { Artifact, Parameter, Template, WorkflowSpec } from "./shapes.generated.ts";
import {
  allTemplates,
  hasTag,
  isInline,
  isStepsOrDag,
  isValidated,
  notParameterName,
  orTag,
  PARAMETER_NAME,
  validatedTemplates,
  workflowSpecs,
  type TemplateType,
} from "./workflow.ts";

const source = "workflow/validate/validate.go: validateOutputs";

const outputsOf = ({ outputs }: Template): List<Parameter | Artifact> => outputs.parameters.concat(outputs.artifacts);

const outputParameters = (spec: WorkflowSpec): List<Parameter> =>
  validatedTemplates(spec).flatMap(({ outputs }) => outputs.parameters);

/** Inputs or outputs with a parameter and an artifact of each name. */
const both = (...names: string[]): object => ({
  parameters: names.map((name) => ({ name, value: "" })),
  artifacts: names.map((name, index) => ({ name, path: `/tmp/${index}`, optional: true })),
});

const ioName = rule({
  id: "io-name",
  description: "An input or output has a name of letters, digits, `-` and `_`.",
  source: "workflow/validate/validate.go: validateWorkflowFieldNames",
  on: workflowSpecs,
  check: (spec) =>
    allTemplates(spec).each((template) => [
      template.inputs.parameters
        .concat(template.inputs.artifacts)
        .each(({ name }) =>
          check(
            anyOf(name.matches(PARAMETER_NAME), allOf(hasTag(name), isInline(template, spec))),
            notParameterName(name),
          ),
        ),
      outputsOf(template)
        .onlyIf(isValidated(template, spec))
        .each(({ name }) => check(name.matches(orTag(PARAMETER_NAME)), notParameterName(name))),
    ]),
  fixtures: [
    flags("inputs", inline({ container, inputs: both("a.b") }), [
      'inputs.parameters[a.b].name: "a.b" is no valid name',
      "inputs.artifacts[a.b]",
    ]),
    flags("outputs", ofType("container", { outputs: both("") }), ["outputs.parameters[", "outputs.artifacts["]),
    flags("a tag for an input", ofType("container", { inputs: both("{{workflow.name}}") }), [
      "parameters",
      "artifacts",
    ]),
    passes("valid names", ofType("container", { inputs: both("_A-1"), outputs: both("_A-1") })),
    passes("a tag for an output", ofType("container", { outputs: both("{{workflow.name}}") })),
    passes("a tag for an inline template's input", inline({ container, inputs: both("{{workflow.name}}") })),
  ],
});

const ioNameUnique = rule({
  id: "io-name-unique",
  description: "No name repeats within a list of inputs or outputs.",
  source: "workflow/validate/validate.go: validateWorkflowFieldNames",
  on: workflowSpecs,
  check: (spec) =>
    allTemplates(spec).each((template) => {
      const { inputs, outputs } = template;
      const validated = listOf(outputs.parameters, outputs.artifacts).filter(() => isValidated(template, spec));
      return listOf(inputs.parameters, inputs.artifacts)
        .concat(validated)
        .each((list) => unique<Parameter | Artifact>(list, ({ name }) => name));
    }),
  fixtures: [
    flags("in each list", ofType("container", { inputs: both("a", "a"), outputs: both("a", "a") }), [
      'inputs.parameters[a].name: "a" is used more than once',
      "inputs.artifacts[a]",
      "outputs.parameters[a]",
      "outputs.artifacts[a]",
    ]),
    passes("across lists", ofType("container", { inputs: both("a", "b"), outputs: both("a", "b") })),
  ],
});

const giving = (type: TemplateType, parameter: object): object =>
  ofType(type, { outputs: { parameters: [{ name: "a", ...parameter }] } });

const outputParameterValue = rule({
  id: "output-parameter-value",
  description: "An output parameter has either `value` or `valueFrom`.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    outputParameters(spec).each((parameter) =>
      forbid(has(parameter.value).eq(has(parameter.valueFrom)), "needs exactly one of value and valueFrom", parameter),
    ),
  fixtures: [
    flags("neither", giving("container", {}), "outputs.parameters[a]: needs exactly one"),
    flags("both", giving("container", { value: "", valueFrom: { path: "/a" } }), "needs exactly one"),
    passes("an empty value", giving("container", { value: "" })),
    passes("valueFrom", giving("container", { valueFrom: { path: "/a" } })),
  ],
});

const SOURCES = ["path", "jqFilter", "jsonPath", "parameter", "expression"] as const;

const outputParameterOneSource = rule({
  id: "output-parameter-one-source",
  description: "An output parameter's `valueFrom` has exactly one source.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    outputParameters(spec).each(({ valueFrom: from }) =>
      when(
        has(from),
        check(
          countOf(...SOURCES.map((key) => isSet(from[key])), has(from.supplied)).eq(1),
          msg`needs exactly one of ${SOURCES.join(", ")} and supplied`,
          from,
        ),
      ),
    ),
  fixtures: [
    flags("a default alone", giving("suspend", { valueFrom: { default: "1" } }), "valueFrom: needs exactly one of"),
    flags("two", giving("container", { valueFrom: { path: "/a", jsonPath: "b" } }), "needs exactly one of"),
    ...SOURCES.map((key) => passes(key, giving("suspend", { valueFrom: { [key]: "a", default: "1" } }))),
    passes("supplied", giving("suspend", { valueFrom: { supplied: {} } })),
    passes("a value", giving("suspend", { value: "" })),
  ],
});

const outputParameterSourceType = rule({
  id: "output-parameter-source-type",
  description: "An output parameter's source fits the type of its template.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each((template) =>
      template.outputs.parameters.each(({ valueFrom: from }) =>
        when(
          has(from),
          forbid(
            allOf(
              from.path.isEmpty(),
              anyOf(has(template.container), has(template.script), has(template.containerSet)),
            ),
            "is required: containers and scripts give outputs in files",
          ),
          forbid(
            allOf(has(template.resource), not(isSet(from.jqFilter), isSet(from.jsonPath))),
            "needs jsonPath or jqFilter in a resource template",
            from,
          ),
          forbid(
            allOf(isStepsOrDag(template), not(isSet(from.parameter), isSet(from.expression))),
            "needs parameter or expression in a steps or dag template",
            from,
          ),
        ),
      ),
    ),
  fixtures: [
    ...(["container", "script", "containerSet"] as const).map((type) =>
      flags(type, giving(type, { valueFrom: { parameter: "a" } }), "valueFrom.path: is required"),
    ),
    flags("resource", giving("resource", { valueFrom: { path: "/a" } }), "needs jsonPath or jqFilter"),
    flags("steps", giving("steps", { valueFrom: { path: "/a" } }), "needs parameter or expression"),
    flags("dag", giving("dag", { valueFrom: { path: "/a" } }), "needs parameter or expression"),
    passes("path", giving("script", { valueFrom: { path: "/a" } })),
    ...["jsonPath", "jqFilter"].map((key) => passes(key, giving("resource", { valueFrom: { [key]: "a" } }))),
    ...["parameter", "expression"].map((key) => passes(key, giving("dag", { valueFrom: { [key]: "a" } }))),
    passes("suspend", giving("suspend", { valueFrom: { supplied: {} } })),
    passes("a value", giving("container", { value: "" })),
  ],
});

const outputGlobalName = rule({
  id: "output-global-name",
  description: "An output's `globalName` is made of letters, digits, `-` and `_`.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each((template) =>
      outputsOf(template).each(({ globalName: name }) =>
        when(isSet(name), check(name.matches(orTag(PARAMETER_NAME)), notParameterName(name))),
      ),
    ),
  fixtures: [
    flags("a parameter", giving("container", { value: "", globalName: "a.b" }), 'globalName: "a.b" is no valid name'),
    flags(
      "an artifact",
      ofType("container", { outputs: { artifacts: [{ name: "a", path: "/a", globalName: "a b" }] } }),
      "artifacts[a].globalName",
    ),
    ...["", "a_B-1", "{{workflow.name}}"].map((globalName) =>
      passes(`"${globalName}"`, giving("container", { value: "", globalName })),
    ),
  ],
});

export const inputOutputRules = [
  ioName,
  ioNameUnique,
  outputParameterValue,
  outputParameterOneSource,
  outputParameterSourceType,
  outputGlobalName,
];
