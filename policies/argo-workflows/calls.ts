import { anyOf, flags, has, passes, resolves, rule, unless } from "vapsmith";
import { container, withSteps, withTasks } from "./samples.ts";
import { allTemplates, callsOf, hasTag, templateNames, workflowSpecs } from "./workflow.ts";

const callTemplateDefined = rule({
  id: "call-template-defined",
  description: "A step or task calls a template that the object defines.",
  source: "workflow/validate/validate.go",
  on: workflowSpecs,
  essential: true,
  check: (spec) =>
    allTemplates(spec)
      .flatMap(callsOf)
      .each(({ template, inline }) =>
        unless(anyOf(hasTag(template), has(inline)), resolves(template, templateNames(spec), "template")),
      ),
  fixtures: [
    flags(
      "a task",
      withTasks({ name: "send", template: "uplaod" }),
      'spec.templates[main].dag.tasks[send].template: no template named "uplaod"',
    ),
    flags("a step", withSteps({ name: "send", template: "uplaod" }), "spec.templates[main].steps[send].template"),
    flags(
      "a step of an inline template",
      withTasks({ name: "a", inline: { steps: [[{ name: "b", template: "gone" }]] } }),
      "tasks[a].inline.steps[b].template",
    ),
    passes("a defined template", withTasks({ name: "send" })),
    passes("a tag", withSteps({ name: "send", template: "{{workflow.name}}" })),
    passes("an inline template, which wins", withSteps({ name: "send", template: "gone", inline: { container } })),
  ],
});

export const callRules = [callTemplateDefined];
