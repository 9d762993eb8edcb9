import {
  allOf,
  anyOf,
  check,
  edit,
  flags,
  isSet,
  listOf,
  msg,
  passes,
  rule,
  text,
  unlessSurelyValid,
  type Bool,
  type Str,
} from "vapsmith";
import { callVariableRules } from "./call-variables.ts";
import { container, withSteps, withTasks, withTemplate } from "./samples.ts";
import type { Inputs } from "./shapes.generated.ts";
import { passing, printing, prints, withUncalled } from "./tag-samples.ts";
import { eachTag } from "./tags.ts";
import { workflowVariableRules } from "./workflow-variables.ts";
import { isPodTemplate, workflowSpecs, type Call } from "./workflow.ts";

const source = "workflow/validate/validate.go: resolveAllVariables";

const region = { inputs: { parameters: [{ name: "region", default: "eu" }] } };
const inlined = (inline: object): object => ({ steps: [[{ name: "a", inline }]] });
const fetching = (fields: object): object => ({
  container,
  inputs: { artifacts: [{ name: "data", path: "/data", ...fields }] },
});
const zoned = { s3: { key: "{{inputs.parameters.zone}}" } };

const varInputParameter = rule({
  id: "var-input-parameter",
  description: "`{{inputs.parameters.x}}` names an input parameter of its template.",
  source,
  on: workflowSpecs,
  check: (spec, context) =>
    eachTag(spec, context, "inputs.", (tag, { template, call }) => {
      const isAmong = ({ parameters }: Inputs): Bool =>
        tag.in(parameters.map(({ name }) => text`inputs.parameters.${name}`));
      return unlessSurelyValid(
        anyOf(isAmong(template.inputs), tag.startsWith("inputs.artifacts."), tag.eq("inputs.parameters")),
        check(
          isAmong(call.inline.inputs),
          msg`{{${tag}}} names no input of the template; declare it under inputs.parameters`,
        ),
      );
    }),
  fixtures: [
    flags(
      "in a leaf",
      prints("{{ inputs.parameters.zone }}", region),
      "spec.templates[main]: {{inputs.parameters.zone}} names no input",
    ),
    flags(
      "in a step",
      withSteps({ name: "a", when: "{{inputs.parameters.zone}} == a" }),
      "spec.templates[main].steps[a]: {{",
    ),
    flags("a missing brace", prints("{{inputs.parameters.region}", region), "{{inputs.parameters.region}"),
    flags("a singular", prints("{{inputs.parameter.region}}", region), "{{inputs.parameter.region}}"),
    flags(
      "in a default",
      prints("", { inputs: { parameters: [{ name: "a", default: "{{inputs.parameters.zone}}" }] } }),
      "zone",
    ),
    flags("in an inline template", withTemplate(inlined(printing("{{inputs.parameters.zone}}"))), "steps[a]: {{"),
    flags(
      "in an artifact's path",
      withUncalled(fetching({ path: "/{{inputs.parameters.zone}}" })),
      "spec.templates[job]: {{",
    ),
    flags("in the location of the entrypoint's artifact", withTemplate(fetching(zoned)), "spec.templates[main]: {{"),
    passes("a location that an argument may replace", withUncalled(fetching(zoned))),
    passes(
      "one that the workflow's argument replaces",
      edit(withTemplate(fetching(zoned)), { "spec.arguments.artifacts": [{ name: "data", raw: { data: "1" } }] }),
    ),
    passes("one that workflowDefaults replace", withTemplate(fetching(zoned)), {
      siteLists: { defaultArtifacts: ["data"] },
    }),
    passes("that of a library's entrypoint", edit(withTemplate(fetching(zoned)), { kind: "WorkflowTemplate" })),
    passes(
      "an unused default of steps",
      withUncalled({
        steps: [[{ name: "a", template: "run" }]],
        inputs: { parameters: [{ name: "a", default: "{{inputs.parameters.zone}}" }] },
      }),
    ),
    passes("a declared one, and all of them", prints("{{inputs.parameters.region}} {{inputs.parameters}}", region)),
    passes(
      "an artifact",
      prints("{{inputs.artifacts.data.path}}", {
        inputs: { artifacts: [{ name: "data", path: "/data", optional: true }] },
      }),
    ),
    passes(
      "an inline template's own",
      withTemplate(inlined({ ...region, ...printing("{{inputs.parameters.region}}") })),
    ),
    passes(
      "that of the template around an inline one",
      withTemplate({ ...region, ...inlined(printing("{{inputs.parameters.region}}")) }),
    ),
    passes("a name that is made of a tag", prints("{{inputs.parameters.{{workflow.name}}}}")),
    passes("another tool's tag, and an expression", prints("{{ .Values.inputs.a }} {{=inputs.parameters.zone ?? 1}}")),
    passes(
      "a value that an argument may replace",
      withUncalled({ container, inputs: { parameters: [{ name: "a", value: "{{inputs.parameters.zone}}" }] } }),
    ),
    passes(
      "a field of steps that Argo does not search",
      withTemplate({
        steps: [[{ name: "a", template: "run" }]],
        metadata: { annotations: { zone: "{{inputs.parameters.zone}}" } },
      }),
    ),
  ],
});

const data = (fields: object = {}): object => ({
  inputs: { artifacts: [{ name: "data", optional: true, ...fields }] },
});
const forwarding = (from: string): object =>
  withTemplate({
    ...data(),
    steps: [[{ name: "a", template: "run", arguments: { artifacts: [{ name: "data", from }] } }]],
  });

const varInputArtifact = rule({
  id: "var-input-artifact",
  description:
    "`{{inputs.artifacts.x}}` names an input artifact of its template, and only a leaf asks for its `.path`.",
  source,
  on: workflowSpecs,
  check: (spec, context) =>
    eachTag(spec, context, "inputs.artifacts.", (tag, { template }) =>
      check(
        template.inputs.artifacts.some(({ name, path }) =>
          anyOf(
            tag.eq(text`inputs.artifacts.${name}`),
            allOf(tag.eq(text`inputs.artifacts.${name}.path`), isSet(path)),
          ),
        ),
        msg`{{${tag}}} names no input artifact of the template, or a path that it lacks; declare it under inputs.artifacts`,
        tag,
      ),
    ),
  fixtures: [
    flags("another name", forwarding("{{inputs.artifacts.date}}"), "steps[a]: {{inputs.artifacts.date}} names no"),
    flags("a path outside a leaf", forwarding("{{inputs.artifacts.data.path}}"), "{{inputs.artifacts.data.path}}"),
    flags("the path of another name", prints("{{inputs.artifacts.date.path}}", data({ path: "/data" })), "date.path"),
    passes("a declared one", forwarding("{{inputs.artifacts.data}}")),
    passes("its path in a leaf", prints("{{inputs.artifacts.data.path}} {{pod.name}}", data({ path: "/data" }))),
  ],
});

const named = "{{pod.name}}";

const varPodName = rule({
  id: "var-pod-name",
  description: "The only `pod.` tag is `{{pod.name}}`, in a template that runs a pod.",
  source,
  on: workflowSpecs,
  check: (spec, context) =>
    eachTag(spec, context, "pod.", (tag, { template }) =>
      check(
        allOf(tag.eq("pod.name"), isPodTemplate(template)),
        msg`{{${tag}}} is not known here; there is only {{pod.name}}, in a named template that runs a pod`,
      ),
    ),
  fixtures: [
    flags("another field", prints("{{pod.namespace}}"), "spec.templates[main]: {{pod.namespace}} is not known"),
    flags("in a suspend template", withTemplate({ suspend: { duration: named } }), named),
    flags("in a plugin template", withTemplate({ plugin: { hello: { to: named } } }), named),
    flags("in an inline template", withTemplate(inlined(printing(named))), "steps[a]: {{pod.name}}"),
    flags("in a step", withSteps({ name: "a", ...passing(named) }), "steps[a]: {{pod.name}}"),
    flags("in an HTTP template", withTemplate({ http: { url: `https://example.com/${named}` } }), named),
    passes("a container", prints(`${named} {{workflow.name}}`)),
    passes(
      "a container set",
      withTemplate({ containerSet: { containers: [{ name: "main", ...container, args: [named] }] } }),
    ),
    passes("a script", withTemplate({ script: { ...container, source: `echo ${named}` } })),
    passes("a resource", withTemplate({ resource: { action: "get", flags: ["pod", named] } })),
    passes(
      "a data template",
      withTemplate({ data: { source: { artifactPaths: { name: "logs", s3: { key: named } } }, transformation: [] } }),
    ),
  ],
});

/** The items of a call's loop may have this key, or this position, written `[0]`. */
const loopsOver = (call: Call, key: Str): Bool =>
  anyOf(
    isSet(call.withParam),
    call.withItems.some((item) => anyOf(key.in(item.asDict().keys()), allOf(item.isList(), key.startsWith("[")))),
  );

const os = passing("{{item.os}}");

const varItem = rule({
  id: "var-item",
  description: "`{{item.k}}` stands in a loop whose items can have the key `k`.",
  source: "workflow/validate/validate.go: addItemsToScope",
  on: workflowSpecs,
  check: (spec, context) =>
    eachTag(spec, context, "item.", (tag, { template, call }) =>
      check(
        // Argo keeps the keys of one step's loop in scope for the steps after it.
        listOf(call)
          .concat(template.steps.flat())
          .some((other) => loopsOver(other, tag.after("."))),
        msg`{{${tag}}} names no key of an item; add it to withItems, or loop with withParam`,
        tag,
      ),
    ),
  fixtures: [
    flags(
      "a key that no item has",
      withTasks({ name: "a", ...os, withItems: [{ arch: "arm" }, "linux", ["linux"]] }),
      "tasks[a]: {{item.os}} names no key",
    ),
    flags(
      "a position in a map",
      withTasks({ name: "a", ...passing("{{item.[0]}}"), withItems: [{ os: "linux" }] }),
      "{{item.[0]}}",
    ),
    flags("another task's loop", withTasks({ name: "a", withParam: "[]" }, { name: "b", ...os }), "tasks[b]"),
    flags("in a leaf", prints("{{item.os}}"), "spec.templates[main]: {{item.os}}"),
    passes("a key of one item", withTasks({ name: "a", ...os, withItems: [{ arch: "arm" }, { os: null }] })),
    passes("a position in a list", withSteps({ name: "a", ...passing("{{item.[0]}}"), withItems: [["linux"]] })),
    passes("items that are known only later", withTasks({ name: "a", ...os, withParam: "{{workflow.name}}" })),
    passes("an earlier step's loop", withSteps({ name: "a", withParam: "[]" }, { name: "b", ...os })),
    passes("a bare item", prints("{{item}}")),
  ],
});

export const variableRules = [
  varInputParameter,
  varInputArtifact,
  varPodName,
  varItem,
  ...workflowVariableRules,
  ...callVariableRules,
];
