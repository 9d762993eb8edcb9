import {
  allOf,
  anyOf,
  check,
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
  unless,
  when,
  type Bool,
  type Checks,
  type Context,
  type List,
} from "vapsmith";
import type { Run, RunRule } from "./certainty.ts";
import { validatedCalls } from "./callees.ts";
import { GIVEN_ELSEWHERE, defaultArtifacts, defaultParameters } from "./defaults.ts";
import { referring, withSteps, workflow, workflowTemplate } from "./samples.ts";
import type { Arguments, Artifact, Parameter, WorkflowSpec } from "./shapes.generated.ts";
import { PARAMETER_NAME, hasTag, isLibrary, notParameterName, workflowSpecs } from "./workflow.ts";

const source = "workflow/validate/validate.go: validateArguments";

interface Holder {
  readonly given: Arguments;
  readonly isCall: Bool;
}

/** The arguments of the spec, and of each step and task. */
const argumentsOf = (spec: WorkflowSpec): List<Holder> =>
  listOf(spec.arguments)
    .map((given) => ({ given, isCall: not(true) }))
    .concat(
      validatedCalls(spec)
        .filter((call) => has(call.arguments))
        .map((call) => ({ given: call.arguments, isCall: not(false) })),
    )
    .shared("argumentLists");

/** Whoever uses a library may replace its arguments, or not read them, so their faults are warnings. */
const reportedBy = (spec: WorkflowSpec, run: Run): List<Holder> =>
  run.denies
    ? argumentsOf(spec).filter(({ isCall }) => anyOf(isCall, run.readsSpec))
    : run.ownSpec.map(() => ({ given: spec.arguments, isCall: not(true) }));

const eachParameter = (holders: List<Holder>, checks: (parameter: Parameter, holder: Holder) => Checks): Checks =>
  holders.each((holder) => holder.given.parameters.each((parameter) => checks(parameter, holder)));

const eachArtifact = (holders: List<Holder>, checks: (artifact: Artifact, holder: Holder) => Checks): Checks =>
  holders.each((holder) => holder.given.artifacts.each((artifact) => checks(artifact, holder)));

/** An argument of the spec may get its value on submission, or from the controller. */
const comesLater = (holder: Holder, isDefault: Bool, context: Context<unknown>): Bool =>
  allOf(not(holder.isCall), anyOf(isLibrary(context), isDefault));

const parameters = (...list: object[]): object => ({ arguments: { parameters: list } });
const artifacts = (...list: object[]): object => ({ arguments: { artifacts: list } });
const inStep = (given: object): object => withSteps({ name: "a", ...given });
const inLibraryStep = (given: object): object => ({ ...inStep(given), kind: "WorkflowTemplate" });
const configMapKeyRef = { name: "settings", key: "a" };
const raw = { data: "text" };

const argumentName: RunRule = {
  id: "argument-name",
  description: "An argument has a name of letters, digits, `-` and `_`.",
  source,
  check: (spec, run) =>
    [eachParameter, eachArtifact].map((each) =>
      each(reportedBy(spec, run), ({ name }, holder) =>
        check(anyOf(name.matches(PARAMETER_NAME), allOf(holder.isCall, hasTag(name))), notParameterName(name)),
      ),
    ),
  fixtures: [
    flags("a dot", workflow(parameters({ name: "a.b", value: "" })), 'parameters[a.b].name: "a.b" is no valid name'),
    flags("no name", inLibraryStep(parameters({ value: "" })), "steps[a].arguments.parameters[0].name"),
    flags("an artifact", inLibraryStep(artifacts({ name: "a b", raw })), "steps[a].arguments.artifacts"),
    flags("a tag in the spec", workflow(parameters({ name: "{{workflow.name}}", value: "" })), "is no valid name"),
    flags(
      "a tag for an artifact of the spec",
      workflow(artifacts({ name: "{{workflow.name}}", raw })),
      "no valid name",
    ),
    passes(
      "valid names",
      workflow({ arguments: { parameters: [{ name: "_A-1", value: "" }], artifacts: [{ name: "b", raw }] } }),
    ),
    passes("a tag in a call", inStep(parameters({ name: "{{workflow.name}}", value: "" }))),
    passes("a tag for an artifact of a call", inStep(artifacts({ name: "{{workflow.name}}", raw }))),
  ],
};

const twice = parameters({ name: "a", value: "1" }, { name: "a", value: "2" });

const argumentNameUnique: RunRule = {
  id: "argument-name-unique",
  description: "No two parameters, and no two artifacts, of one `arguments` share a name.",
  source,
  check: (spec, run) =>
    reportedBy(spec, run).each(({ given }) =>
      // Merging with the referenced template's arguments drops the repeats.
      unless(
        has(spec.workflowTemplateRef),
        unique(given.parameters, ({ name }) => name),
        unique(given.artifacts, ({ name }) => name),
      ),
    ),
  fixtures: [
    flags("parameters", workflow(twice), 'spec.arguments.parameters[a].name: "a" is used more than once'),
    flags("artifacts", workflow(artifacts({ name: "a", raw }, { name: "a", raw })), "spec.arguments.artifacts[a]"),
    flags("in a library's call", inLibraryStep(twice), "steps[a].arguments.parameters[a]"),
    passes("two parameters", workflow(parameters({ name: "a", value: "" }, { name: "b", value: "" }))),
    passes("two artifacts", workflow(artifacts({ name: "a", raw }, { name: "b", raw }))),
    passes(
      "one of each",
      workflow({ arguments: { parameters: [{ name: "a", value: "" }], artifacts: [{ name: "a", raw }] } }),
    ),
    passes("a referenced template", referring(twice)),
  ],
};

const supplied = { siteLists: { defaultParameters: ["a"], defaultArtifacts: ["a"] } };

const argumentValueRequired = rule({
  id: "argument-value-required",
  description:
    "A parameter in `arguments` has `value` or `valueFrom`, which for a Workflow's own must be a ConfigMap key.",
  source,
  on: workflowSpecs,
  check: (spec, context) =>
    eachParameter(argumentsOf(spec), ({ name, value, valueFrom }, holder) =>
      check(
        anyOf(
          has(value),
          has(valueFrom.configMapKeyRef),
          allOf(holder.isCall, has(valueFrom)),
          comesLater(holder, name.in(defaultParameters), context),
        ),
        `is required, or valueFrom.configMapKeyRef; default counts only in inputs. ${GIVEN_ELSEWHERE}`,
      ),
    ),
  fixtures: [
    flags(
      "a default",
      workflow(parameters({ name: "a", default: "1" })),
      "spec.arguments.parameters[a].value: is required",
    ),
    flags("null", workflow(parameters({ name: "a", value: null })), "is required"),
    flags("a call in a library", inLibraryStep(parameters({ name: "a" })), "steps[a].arguments.parameters[a].value"),
    passes(
      "zero values",
      workflow(parameters({ name: "a", value: "" }, { name: "b", value: 0 }, { name: "c", value: false })),
    ),
    flags(
      "a source that a Workflow does not read",
      workflow(parameters({ name: "a", valueFrom: { event: "b" } })),
      "argo submit -p",
    ),
    passes("a ConfigMap", workflow(parameters({ name: "a", valueFrom: { configMapKeyRef } }))),
    passes("a call's valueFrom", inStep(parameters({ name: "a", valueFrom: { supplied: {} } }))),
    passes("a call without arguments", inStep({})),
    passes("a library", workflowTemplate(parameters({ name: "a" }))),
    passes("workflowDefaults", workflow(parameters({ name: "a" })), supplied),
  ],
});

const takenFrom = (valueFrom: object): object => workflow(parameters({ name: "a", value: "", valueFrom }));

const argumentValueFrom: RunRule = {
  id: "argument-value-from",
  description:
    "An argument's `valueFrom` is a ConfigMap key, an event or `supplied`; the other sources are for outputs.",
  source,
  check: (spec, run) =>
    eachParameter(reportedBy(spec, run), ({ valueFrom: from }) =>
      when(
        has(from),
        check(
          allOf(
            anyOf(has(from.configMapKeyRef), isSet(from.event), has(from.supplied)),
            from.path.plus(from.jsonPath, from.parameter, from.expression).isEmpty(),
          ),
          "an argument takes only configMapKeyRef, event or supplied here; to pass on an output, put its tag in value",
          from,
        ),
      ),
    ),
  fixtures: [
    flags(
      "a default alone",
      takenFrom({ default: "1" }),
      "spec.arguments.parameters[a].valueFrom: an argument takes only",
    ),
    ...["path", "jsonPath", "parameter", "expression"].map((key) =>
      flags(key, takenFrom({ configMapKeyRef, [key]: "a" }), "takes only"),
    ),
    passes("a ConfigMap key with a default", takenFrom({ configMapKeyRef, default: "1" })),
    passes("an event", takenFrom({ event: "payload.a" })),
    passes("supplied", takenFrom({ supplied: {} })),
    passes("a value", workflow(parameters({ name: "a", value: "" }))),
  ],
};

const argumentEnumNotEmpty = rule({
  id: "argument-enum-not-empty",
  description: "An argument's `enum` lists at least one value.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    eachParameter(argumentsOf(spec), ({ enum: choices }) =>
      forbid(allOf(has(choices), choices.isEmpty()), "is empty; list a value, or remove it"),
    ),
  fixtures: [
    flags("an empty list", workflow(parameters({ name: "a", value: "", enum: [] })), "parameters[a].enum: is empty"),
    passes("a value", workflow(parameters({ name: "a", value: "x", enum: ["x"] }))),
    passes("null", workflow(parameters({ name: "a", value: "", enum: null }))),
  ],
});

const choice = (parameter: object): object => parameters({ name: "a", enum: ["1", true], ...parameter });

const argumentEnumValue = rule({
  id: "argument-enum-value",
  description: "An argument with an `enum` has one of its values.",
  source,
  on: workflowSpecs,
  check: (spec, context) =>
    eachParameter(argumentsOf(spec), ({ name, value, valueFrom, enum: choices }, holder) =>
      when(
        isSet(choices),
        when(
          has(value),
          check(
            anyOf(value.in(choices), allOf(holder.isCall, anyOf(hasTag(value), choices.some(hasTag)))),
            msg`"${value}" is not one of ${choices}`,
          ),
        ),
        forbid(
          allOf(not(has(value)), has(valueFrom), not(comesLater(holder, name.in(defaultParameters), context))),
          "is required beside enum",
        ),
      ),
    ),
  fixtures: [
    flags("another value", workflowTemplate(choice({ value: "2" })), 'parameters[a].value: "2" is not one of 1, true'),
    flags("in a call", inStep(choice({ value: "2" })), "is not one of"),
    flags("a tag in the spec", workflow(choice({ value: "{{workflow.name}}" })), "is not one of"),
    flags("valueFrom", workflow(choice({ valueFrom: { configMapKeyRef } })), "value: is required beside enum"),
    flags("valueFrom in a library's call", inLibraryStep(choice({ valueFrom: { configMapKeyRef } })), "is required"),
    passes("a number for its text", workflow(choice({ value: 1, valueFrom: { configMapKeyRef } }))),
    passes("text for a boolean", workflow(choice({ value: "true" }))),
    passes("a tag in a call", inStep(choice({ value: "{{workflow.name}}" }))),
    passes("a tag among a call's choices", inStep(choice({ value: "2", enum: ["1", "{{workflow.name}}"] }))),
    passes("a library", workflowTemplate(choice({ valueFrom: { configMapKeyRef } }))),
    passes("workflowDefaults", workflow(choice({ valueFrom: { configMapKeyRef } })), supplied),
    passes("no value at all", workflow(choice({})), { despite: ["argument-value-required"] }),
    passes("no enum", workflow(parameters({ name: "a", value: "2" }))),
  ],
});

const STORES = ["s3", "git", "http", "artifactory", "hdfs", "raw", "oss", "gcs", "azure", "plugin"] as const;

const argumentArtifactSource = rule({
  id: "argument-artifact-source",
  description: "An artifact in `arguments` has `from` or a location.",
  source,
  on: workflowSpecs,
  check: (spec, context) =>
    eachArtifact(argumentsOf(spec), (artifact, holder) =>
      check(
        anyOf(
          isSet(artifact.from),
          ...STORES.map((store) => has(artifact[store])),
          comesLater(holder, artifact.name.in(defaultArtifacts), context),
        ),
        "needs from, or a location such as s3 or raw",
        artifact,
      ),
    ),
  fixtures: [
    flags("a name alone", workflow(artifacts({ name: "a" })), "spec.arguments.artifacts[a]: needs from"),
    flags("fromExpression", inLibraryStep(artifacts({ name: "a", fromExpression: "b" })), "needs from"),
    passes("from", inStep(artifacts({ name: "a", from: "{{outputs.a}}" }))),
    ...STORES.map((store) => passes(store, workflow(artifacts({ name: "a", [store]: {} })))),
    passes("a library", workflowTemplate(artifacts({ name: "a" }))),
    passes("workflowDefaults", workflow(artifacts({ name: "a" })), supplied),
  ],
});

const argumentArtifactFromOnce: RunRule = {
  id: "argument-artifact-from-once",
  description: "An artifact in `arguments` does not have both `from` and `fromExpression`.",
  source,
  check: (spec, run) =>
    eachArtifact(reportedBy(spec, run), ({ from, fromExpression }) =>
      forbid(allOf(isSet(fromExpression), isSet(from)), "cannot stand beside from; remove one"),
    ),
  fixtures: [
    flags("both", workflow(artifacts({ name: "a", from: "b", fromExpression: "c" })), "fromExpression: cannot stand"),
    passes("either", inStep(artifacts({ name: "a", from: "b" }, { name: "b", fromExpression: "c", raw }))),
  ],
};

export const argumentRules = [argumentValueRequired, argumentEnumNotEmpty, argumentEnumValue, argumentArtifactSource];

export const ownArgumentRules = [argumentName, argumentNameUnique, argumentValueFrom, argumentArtifactFromOnce];
