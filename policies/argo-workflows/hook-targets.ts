import {
  allOf,
  anyOf,
  check,
  edit,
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
  when,
  type Context,
  type List,
} from "vapsmith";
import { artifactsLacking, getsEachParameter, parametersLacking } from "./call-inputs.ts";
import { allCalls, namesTemplate, templateNamed } from "./callees.ts";
import { defaultTemplates } from "./defaults.ts";
import { container, run, withSteps, withTasks, withTemplate, workflow, workflowTemplate } from "./samples.ts";
import type { WorkflowSpec } from "./shapes.generated.ts";
import { allTemplates, hasTag, isSelfContained, workflowSpecs, type Call } from "./workflow.ts";

// Argo's validator does not follow hooks, so these faults show only when a hook fires.

/** The hooks of a library's spec run in the Workflow that refers to it, whose defaults are not known. */
const hookOwners = (spec: WorkflowSpec, context: Context<unknown>): List<Call | WorkflowSpec> =>
  allCalls(spec).concat(listOf(spec).onlyIf(isSelfContained(spec, context)));

const exit = (hook: object): object => ({ hooks: { exit: hook } });

const hookTemplateDefined = rule({
  id: "hook-template-defined",
  description: "A hook, or the `onExit` of a step or task, names a template that the object defines.",
  severity: "warn",
  source: "workflow/controller/hooks.go",
  on: workflowSpecs,
  check: (spec, context) => [
    hookOwners(spec, context).each(({ hooks }) =>
      hooks.each(({ template }) => unless(hasTag(template), namesTemplate(template, spec))),
    ),
    allCalls(spec).each(({ onExit }) => unless(hasTag(onExit), namesTemplate(onExit, spec))),
  ],
  fixtures: [
    flags(
      "a step's hook",
      withSteps({ name: "a", ...exit({ template: "gone" }) }),
      'steps[a].hooks.exit.template: no template named "gone"',
    ),
    flags("a task's onExit", withTasks({ name: "a", onExit: "gone" }), 'tasks[a].onExit: no template named "gone"'),
    flags("the spec's hook", workflow(exit({ template: "gone" })), "spec.hooks.exit.template"),
    passes("defined templates", withSteps({ name: "a", ...exit({ template: "run" }) }, { name: "b", onExit: "run" })),
    passes(
      "tags",
      withSteps({ name: "a", ...exit({ template: "{{workflow.name}}" }) }, { name: "b", onExit: "{{workflow.name}}" }),
    ),
    passes("another object", workflow(exit({ templateRef: { name: "library", template: "gone" } }))),
    passes(
      "a template of the defaults",
      withSteps({ name: "a", ...exit({ template: "notify" }) }, { name: "b", onExit: "notify" }),
      { siteLists: { defaultTemplates: ["notify"] } },
    ),
    passes(
      "a referenced template's",
      workflow({ templates: [], workflowTemplateRef: { name: "library" }, ...exit({ template: "notify" }) }),
    ),
    passes("a library's spec", workflowTemplate(exit({ template: "notify" }))),
  ],
});

const notify = { name: "notify", inputs: { parameters: [{ name: "text" }] }, container };
const keep = { name: "keep", inputs: { artifacts: [{ name: "log", path: "/log" }] }, container };
const text = { parameters: [{ name: "text", value: "done" }] };
const log = { artifacts: [{ name: "log", raw: { data: "done" } }] };
const hooked = (fields: object): object =>
  withTemplate({ steps: [[{ name: "a", template: run.name, ...fields }]] }, notify, keep);

const hookInputsSupplied = rule({
  id: "hook-inputs-supplied",
  description: "A hook passes each input that its template needs.",
  severity: "warn",
  source: "workflow/controller/hooks.go",
  on: workflowSpecs,
  check: (spec, context) =>
    hookOwners(spec, context).each(({ hooks }) =>
      when(
        has(hooks),
        hooks.each((hook, event) => {
          const callee = templateNamed(hook.template, spec);
          // An exit hook without arguments gets those of the workflow.
          const inherits = allOf(
            event.eq("exit"),
            not(isSet(hook.arguments.parameters), isSet(hook.arguments.artifacts)),
          );
          return unless(
            anyOf(inherits, hook.template.in(defaultTemplates)),
            unlessSurelyValid(
              () => allOf(getsEachParameter(callee, hook.arguments), not(has(callee.inputs.artifacts))),
              parametersLacking(callee, hook.arguments)
                .concat(artifactsLacking(callee, hook.arguments))
                .each(({ name }) =>
                  check(
                    false,
                    msg`the template "${hook.template}" needs the input "${name}"; pass it here`,
                    hook.arguments,
                  ),
                ),
            ),
          );
        }),
      ),
    ),
  fixtures: [
    flags(
      "no arguments",
      hooked({ hooks: { running: { expression: "true", template: "notify" } } }),
      'hooks.running.arguments: the template "notify" needs the input "text"',
    ),
    flags("an exit hook without the parameter", hooked(exit({ template: "notify", arguments: log })), '"text"'),
    flags("an exit hook without the artifact", hooked(exit({ template: "keep", arguments: text })), '"log"'),
    passes("the parameter", hooked(exit({ template: "notify", arguments: text }))),
    passes("the artifact", hooked(exit({ template: "keep", arguments: log }))),
    passes("an exit hook that inherits", edit(hooked(exit({ template: "notify" })), { "spec.arguments": text })),
    passes("a template that the defaults complete", hooked(exit({ template: "keep", arguments: text })), {
      siteLists: { defaultTemplates: ["keep"] },
    }),
  ],
});

const taskHookExpression = rule({
  id: "task-hook-expression",
  description: "A task's hook, other than `exit`, has an expression that says when it fires.",
  severity: "warn",
  source: "workflow/controller/hooks.go: executeTmplLifeCycleHook",
  on: workflowSpecs,
  check: (spec) =>
    allTemplates(spec).each(({ dag }) =>
      dag.tasks.each(({ hooks }) =>
        hooks.each(({ expression }, event) =>
          check(anyOf(isSet(expression), event.eq("exit")), "is missing; only the hook named exit needs none"),
        ),
      ),
    ),
  fixtures: [
    flags(
      "none",
      withTasks({ name: "a", hooks: { failed: { template: "run" } } }),
      "tasks[a].hooks.failed.expression: is missing",
    ),
    passes("one", withTasks({ name: "a", hooks: { failed: { template: "run", expression: "true" } } })),
    passes("the exit hook", withTasks({ name: "a", ...exit({ template: "run" }) })),
  ],
});

export const hookTargetRules = [hookTemplateDefined, hookInputsSupplied, taskHookExpression];
