import {
  allOf,
  anyOf,
  check,
  choose,
  edit,
  flags,
  forbid,
  has,
  isSet,
  msg,
  not,
  passes,
  rule,
  textOf,
  unlessSurelyValid,
  untyped,
  type Bool,
  type Check,
  type Str,
} from "vapsmith";
import { GIVEN_ELSEWHERE, defaultMetadata, defaultParameters, defaultTemplates, isDefaulted } from "./defaults.ts";
import { container, cronWorkflow, withSteps, withTemplate, workflow, workflowTemplate } from "./samples.ts";
import type { WorkflowSpec } from "./shapes.generated.ts";
import { printing, prints, specPrinting } from "./tag-samples.ts";
import { afterSecondWord, eachTag, secondWord } from "./tags.ts";
import { allTemplates, CronWorkflow, hasTag, isLibrary, workflowSpecs } from "./workflow.ts";

// A spec with `workflowTemplateRef` has no templates, so these rules need no exemption for it.

const source = "workflow/validate/validate.go: resolveAllVariables";

/** `name` is a parameter of the workflow, or is `json`, which stands for all of them. */
export const isWorkflowParameter = (name: Str, spec: WorkflowSpec): Bool =>
  anyOf(
    name.in(spec.arguments.parameters.map((parameter) => parameter.name)),
    name.in(defaultParameters),
    name.eq("json"),
  );

const region = { arguments: { parameters: [{ name: "region", value: "eu" }] } };
const zone = "{{workflow.parameters.zone}}";

const varWorkflowParameter = rule({
  id: "var-workflow-parameter",
  description: "`{{workflow.parameters.x}}` names a parameter of `spec.arguments`.",
  source,
  on: workflowSpecs,
  check: (spec, context) =>
    eachTag(spec, context, "workflow.parameters.", (tag) =>
      check(
        anyOf(isWorkflowParameter(tag.after("parameters."), spec), isLibrary(context)),
        msg`{{${tag}}} names no parameter of the workflow; declare it under arguments.parameters. ${GIVEN_ELSEWHERE}`,
      ),
    ),
  fixtures: [
    flags("another name", workflow(specPrinting(zone, region)), `spec.templates[main]: ${zone} names no parameter`),
    flags("in a step's condition", withSteps({ name: "a", when: `${zone} == a` }), `steps[a]: ${zone}`),
    flags("in a CronWorkflow", cronWorkflow({ workflowSpec: specPrinting(zone) }), "spec.workflowSpec.templates[main]"),
    flags(
      "in a DAG's target",
      withTemplate({ dag: { target: zone, tasks: [{ name: "a", template: "run" }] } }),
      "spec.templates[main].dag",
    ),
    passes("a declared one", workflow(specPrinting("{{workflow.parameters.region}}", region))),
    passes("all of them", workflow(specPrinting("{{workflow.parameters}} {{workflow.parameters.json}}", region))),
    passes("one of the defaults", prints(zone), { siteLists: { defaultParameters: ["zone"] } }),
    passes("a library, which sees its caller's", workflowTemplate(specPrinting(zone))),
  ],
});

const team = { "example.com/team": "data" };
const label = "{{workflow.labels.example.com/team}}";
const annotation = "{{workflow.annotations.example.com/team}}";

const varWorkflowMetadata = rule({
  id: "var-workflow-metadata",
  description: "`{{workflow.labels.k}}` and `{{workflow.annotations.k}}` name a key that the Workflow has.",
  source,
  on: workflowSpecs,
  check: (spec, context) =>
    eachTag(spec, context, "workflow.", (tag) => {
      const [section, key] = [secondWord(tag), afterSecondWord(tag)];
      const inherited = untyped(context.object(CronWorkflow).spec.workflowMetadata);
      const own = choose(context.is(CronWorkflow), inherited, untyped(context.metadata));
      return unlessSurelyValid(
        not(section.in(["labels", "annotations"])),
        check(
          anyOf(
            has(own.get(section, key)),
            has(untyped(spec.workflowMetadata).get(section, key)),
            allOf(section.eq("labels"), spec.workflowMetadata.labelsFrom.has(key)),
            key.in(["", "json"]),
            key.startsWith("workflows.argoproj.io/"),
            key.in(defaultMetadata),
            isLibrary(context),
          ),
          msg`{{${tag}}} names none of the workflow's ${section}; add the key to workflowMetadata`,
          tag,
        ),
      );
    }),
  fixtures: [
    flags("a missing label", prints(label), `spec.templates[main]: ${label} names none of the workflow's labels`),
    flags(
      "an annotation that is a label",
      workflow(
        specPrinting(annotation, {
          workflowMetadata: { labels: team, labelsFrom: { "example.com/team": { expression: "'a'" } } },
        }),
      ),
      annotation,
    ),
    flags(
      "a CronWorkflow's own label",
      edit(cronWorkflow({ workflowSpec: specPrinting(label) }), { "metadata.labels": team }),
      label,
    ),
    passes(
      "the Workflow's own",
      edit(prints(label + annotation), { "metadata.labels": team, "metadata.annotations": team }),
    ),
    passes(
      "those of workflowMetadata",
      workflow(specPrinting(annotation, { workflowMetadata: { annotations: team } })),
    ),
    passes(
      "a computed label",
      workflow(
        specPrinting(label, { workflowMetadata: { labelsFrom: { "example.com/team": { expression: "'a'" } } } }),
      ),
    ),
    passes(
      "one that a CronWorkflow passes on",
      cronWorkflow({ workflowMetadata: { labels: team }, workflowSpec: specPrinting(label) }),
    ),
    passes("all of them", prints("{{workflow.labels}} {{workflow.annotations.json}} {{workflow.creationTimestamp.Y}}")),
    passes("one of Argo's", prints("{{workflow.labels.workflows.argoproj.io/creator}}")),
    passes("one of the defaults", prints(label), { siteLists: { defaultMetadata: ["example.com/team"] } }),
    passes("a library, which sees its caller's", workflowTemplate(specPrinting(label))),
  ],
});

const FIELDS = ["name", "namespace", "uid", "serviceAccountName", "mainEntrypoint", "status", "priority", "failures"];
const SECTIONS = ["parameters", "labels", "annotations"];
/** Argo takes any tag that starts with one of the first three. */
const OPEN_ENDED = /^workflow\.(creationTimestamp|scheduledTime|duration|outputs\.(parameters|artifacts)\.)/;

const varWorkflowKnown = rule({
  id: "var-workflow-known",
  description: "A `workflow.` tag is one that Argo provides.",
  source,
  on: workflowSpecs,
  check: (spec, context) =>
    eachTag(spec, context, "workflow.", (tag) =>
      check(
        anyOf(secondWord(tag).in(SECTIONS), tag.after(".").in(FIELDS), tag.matches(OPEN_ENDED)),
        msg`{{${tag}}} is not a variable of the workflow; there are ${[...SECTIONS, "outputs", ...FIELDS].join(", ")} and its times`,
      ),
    ),
  fixtures: [
    ...["id", "parameter.region", "name.short", "outputs.result"].map((field) =>
      flags(
        `workflow.${field}`,
        prints(`{{workflow.${field}}}`),
        `spec.templates[main]: {{workflow.${field}}} is not a variable`,
      ),
    ),
    passes(
      "every variable",
      workflowTemplate(
        specPrinting(
          [
            ...FIELDS,
            ...SECTIONS,
            "creationTimestamp.RFC3339",
            "scheduledTime",
            "duration",
            "outputs.parameters.a",
            "outputs.artifacts.a",
          ]
            .map((field) => `{{workflow.${field}}}`)
            .join(" ") + "{{pod.name}}",
        ),
      ),
    ),
  ],
});

const [priority, failures] = ["{{workflow.priority}}", "{{workflow.failures}}"];

const varWorkflowConditional = rule({
  id: "var-workflow-conditional",
  description: "`{{workflow.priority}}` needs `spec.priority`, and `{{workflow.failures}}` needs `spec.onExit`.",
  source: "workflow/validate/validate.go: Workflow",
  on: workflowSpecs,
  check: (spec, context) =>
    eachTag(spec, context, "workflow.", (tag) => {
      const needs = (variable: string, field: "priority" | "onExit", isThere: Bool): Check =>
        forbid(
          allOf(tag.eq(`workflow.${variable}`), not(isThere, isDefaulted(field), isLibrary(context))),
          `{{workflow.${variable}}} is known only if the workflow sets ${field}`,
        );
      return [needs("priority", "priority", has(spec.priority)), needs("failures", "onExit", isSet(spec.onExit))];
    }),
  fixtures: [
    flags(
      "no priority",
      prints(priority),
      `spec.templates[main]: ${priority} is known only if the workflow sets priority`,
    ),
    flags("no exit handler", prints(failures), "sets onExit"),
    passes("a priority of 0", workflow(specPrinting(priority, { priority: 0 }))),
    passes(
      "an exit handler",
      edit(withTemplate({ container }, { name: "end", ...printing(failures) }), { "spec.onExit": "end" }),
    ),
    passes("the defaults' fields", prints(priority + failures), {
      siteLists: { defaultFields: ["priority", "onExit"] },
    }),
    passes("a library, which sees its caller's", workflowTemplate(specPrinting(priority + failures))),
  ],
});

const exporting = (tag: string, globalName: string, ...others: readonly object[]): object =>
  withTemplate(
    { steps: [[{ name: "a", template: "export" }], [{ name: "b", template: "use" }], ...others.map((step) => [step])] },
    {
      name: "export",
      container,
      outputs: {
        parameters: [{ name: "count", value: "1", globalName }],
        artifacts: [{ name: "log", path: "/log", globalName: "log" }],
      },
    },
    { name: "use", ...printing(`{{workflow.outputs.${tag}}}`) },
  );

const varGlobalOutput = rule({
  id: "var-global-output",
  description:
    "`{{workflow.outputs.parameters.x}}` and `{{workflow.outputs.artifacts.x}}` name the `globalName` of an output.",
  source: "workflow/validate/validate.go: addOutputsToScope",
  on: workflowSpecs,
  check: (spec, context) =>
    eachTag(spec, context, "workflow.outputs.", (tag) => {
      const [section, name] = [afterSecondWord(tag).before("."), afterSecondWord(tag).after(".")];
      const exports = (kind: "parameters" | "artifacts"): Bool => {
        const names = allTemplates(spec).flatMap(({ outputs }) => outputs[kind].map(({ globalName }) => globalName));
        return allOf(section.eq(kind), anyOf(name.in(names), hasTag(names.join(""))));
      };
      const mayComeFromElsewhere = anyOf(
        isLibrary(context),
        isSet(defaultTemplates),
        textOf(spec).matches(/templateRef"?: ?{/),
      );
      return unlessSurelyValid(
        not(section.in(["parameters", "artifacts"])),
        check(
          anyOf(mayComeFromElsewhere, exports("parameters"), exports("artifacts")),
          msg`{{${tag}}} names no global output; give one of the output ${section} that globalName`,
          tag,
        ),
      );
    }),
  fixtures: [
    flags(
      "another name",
      exporting("parameters.sum", "total"),
      "spec.templates[use]: {{workflow.outputs.parameters.sum}} names no",
    ),
    flags("an artifact's name", exporting("parameters.log", "total"), "{{workflow.outputs.parameters.log}}"),
    passes("a parameter", exporting("parameters.total", "total")),
    passes("an artifact", exporting("artifacts.log", "total")),
    passes("a tag in a global name", exporting("parameters.sum", "{{workflow.name}}")),
    passes(
      "a call to another object",
      exporting("parameters.sum", "total", { name: "c", templateRef: { name: "library", template: "sum" } }),
    ),
    passes("templates of the defaults", exporting("parameters.sum", "total"), {
      siteLists: { defaultTemplates: ["sum"] },
    }),
    passes(
      "a library, which sees its caller's",
      workflowTemplate(specPrinting("{{workflow.outputs.parameters.sum}} {{workflow.name}}")),
    ),
    passes("no such section", exporting("result", "total"), { despite: ["var-workflow-known"] }),
  ],
});

export const workflowVariableRules = [
  varWorkflowParameter,
  varWorkflowMetadata,
  varWorkflowKnown,
  varWorkflowConditional,
  varGlobalOutput,
];
