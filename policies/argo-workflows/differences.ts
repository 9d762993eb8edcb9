import { flags, passes, type Fixture } from "vapsmith";
import { container, cronWorkflow, withSteps, withTasks, withTemplate, workflow, workflowTemplate } from "./samples.ts";
import { passing, printing, specPrinting } from "./tag-samples.ts";

/**
 * One object for each kind of fault that `argo lint` refuses and the pack admits. They record the pack's bounds, which
 * docs/packs/argo-workflows-comparison.md explains; a rule that closes one takes its fixture over.
 */
export const refusedByArgoAlone: readonly Fixture[] = [
  passes("a tag that becomes the name of no template", withSteps({ name: "a", template: "{{workflow.uid}}" })),
  passes("a tag within a tag", withSteps({ name: "a", ...passing("{{steps.{{workflow.name}}.id}}") })),
  passes(
    "a tag that a parameter's value brings in",
    workflow(
      specPrinting("{{workflow.parameters.a}}", {
        arguments: { parameters: [{ name: "a", value: "{{steps.b.id}}" }] },
      }),
    ),
  ),
  passes("a tag that podMetadata brings in", workflow({ podMetadata: { annotations: { a: "{{steps.b.id}}" } } })),
  passes("a tag that is never closed", withSteps({ name: "a", withItems: [1], when: "{{item} == 1" })),
  passes("a label that a library's caller may have", workflowTemplate(specPrinting("{{workflow.labels.team}}"))),
  passes(
    "a global output that is read before it is set",
    withTemplate({
      ...printing("{{workflow.outputs.parameters.a}}"),
      outputs: { parameters: [{ name: "a", value: "1", globalName: "a" }] },
    }),
  ),
  passes("all parameters, where there are none", workflow(specPrinting("{{workflow.parameters}}"))),
  passes(
    "the item of a later step",
    withSteps({ name: "a", ...passing("{{item.os}}") }, { name: "b", withParam: "[]" }),
  ),
  passes(
    "a tag in the value of the entrypoint's input",
    withTemplate({ container, inputs: { parameters: [{ name: "a", value: "{{workflow.parameters.a}}" }] } }),
  ),
  passes(
    "the failures, read before the exit handler",
    workflow(specPrinting("{{workflow.failures}}", { onExit: "main" })),
  ),
  passes("parallelism beside no steps", withTemplate({ steps: [], parallelism: 1 })),
  passes("a whole number beyond 32 bits", workflow({ priority: 2 ** 31 })),
  passes("null as an item of a list", cronWorkflow({ schedules: ["0 * * * *", null] })),
  passes(
    "a store without a key",
    withTemplate({ container, inputs: { artifacts: [{ name: "a", path: "/a", s3: { key: "" } }] } }),
  ),
  passes("a manifest that is not YAML", withTemplate({ resource: { action: "apply", manifest: "a: [" } })),
  passes(
    "the items of a task without a loop, after its bare name",
    withTasks({ name: "a" }, { name: "b", depends: "a && a.AllFailed" }),
  ),
];

/** Argo decodes the keys of a step strictly, and ignores a misspelt field further down. */
export const misspeltInSteps: readonly Fixture[] = [
  flags("a task's field in a step", withSteps({ name: "a", dependencies: ["b"] }), "dependencies"),
  flags("a misspelt field below a step", withSteps({ name: "a", continueOn: { faild: true } }), "continueOn.faild"),
];
