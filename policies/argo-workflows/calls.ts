import {
  allOf,
  anyOf,
  check,
  countOf,
  flags,
  forbid,
  has,
  isSet,
  msg,
  passes,
  rule,
  unique,
  unless,
  type List,
} from "vapsmith";
import { callInputRules } from "./call-inputs.ts";
import { isCallName, isFilledIn, namesTemplate, validatedCalls } from "./callees.ts";
import { hookTargetRules } from "./hook-targets.ts";
import { container, withSteps, withTasks, withTemplate } from "./samples.ts";
import { validatedTemplates, workflowSpecs, type Call } from "./workflow.ts";

const templateRef = { name: "library", template: "run" };

const callTargetRequired = rule({
  id: "call-target-required",
  description: "A step or task says which template it runs.",
  source: "workflow/templateresolution/context.go: GetTemplate",
  on: workflowSpecs,
  check: (spec) =>
    validatedCalls(spec).each((call) =>
      check(
        anyOf(isSet(call.template), has(call.templateRef), has(call.inline)),
        "runs nothing; set template, templateRef or inline",
        call,
      ),
    ),
  fixtures: [
    flags("a step with a name alone", withSteps({ name: "a", template: undefined }), "steps[a]: runs nothing"),
    flags("an empty template name", withTasks({ name: "a", template: "" }), "tasks[a]: runs nothing"),
    passes(
      "each of the three",
      withSteps(
        { name: "a" },
        { name: "b", template: "", templateRef },
        { name: "c", template: null, inline: { container } },
      ),
    ),
  ],
});

const callTemplateOrRef = rule({
  id: "call-template-or-ref",
  description: "A step or task does not have both `template` and `templateRef`.",
  source: "workflow/validate/validate.go: validateTemplateHolder",
  on: workflowSpecs,
  check: (spec) =>
    validatedCalls(spec).each(({ template, templateRef }) =>
      forbid(
        allOf(has(templateRef), isSet(template)),
        msg`"${template}" is set beside templateRef; remove one of them`,
        template,
      ),
    ),
  fixtures: [
    flags("both", withTasks({ name: "a", templateRef }), 'tasks[a].template: "run" is set beside templateRef'),
    passes("one each", withTasks({ name: "a", templateRef: null }, { name: "b", template: "", templateRef })),
    passes("an inline template beside a name", withTasks({ name: "a", inline: { container } })),
  ],
});

const referring = (reference: object): object => withSteps({ name: "a", template: undefined, templateRef: reference });

const callTemplateRefFields = rule({
  id: "call-template-ref-fields",
  description: "A `templateRef` names both a WorkflowTemplate and a template in it.",
  source: "workflow/validate/validate.go: validateTemplateHolder",
  on: workflowSpecs,
  check: (spec) =>
    validatedCalls(spec).each(({ templateRef }) =>
      check(
        has(templateRef).implies(allOf(isSet(templateRef.name), isSet(templateRef.template))),
        "needs both name and template",
      ),
    ),
  fixtures: [
    flags("no name", referring({ template: "run" }), "steps[a].templateRef: needs both"),
    flags("no template", referring({ name: "library" }), "steps[a].templateRef: needs both"),
    passes("both", referring(templateRef)),
    passes("tags", referring({ name: "{{workflow.name}}", template: "{{workflow.name}}" })),
    passes("no reference", withSteps({ name: "a" })),
  ],
});

const callTemplateDefined = rule({
  id: "call-template-defined",
  description: "A step or task calls a template that the object defines.",
  source: "workflow/validate/validate.go: validateTemplateHolder",
  on: workflowSpecs,
  essential: true,
  check: (spec) =>
    validatedTemplates(spec).each((caller) =>
      [caller.dag.tasks, caller.steps.flat()].map((calls: List<Call>) =>
        calls.each(({ template }) => unless(isFilledIn(template, caller), namesTemplate(template, spec))),
      ),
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
    flags(
      "a name beside an inline template",
      withSteps({ name: "send", template: "gone", inline: { container } }),
      '"gone"',
    ),
    flags(
      "an item, which is known too late",
      withSteps({ name: "send", template: "{{item}}", withItems: ["run"] }),
      '"{{item}}"',
    ),
    passes(
      "an item within an inline template",
      withSteps({ name: "a", withItems: ["run"], inline: { steps: [[{ name: "b", template: "{{item}}" }]] } }),
    ),
    passes("a defined template", withTasks({ name: "send" })),
    passes("a template that calls itself", withSteps({ name: "again", template: "main" })),
    passes("no name", referring(templateRef)),
    passes("a tag", withSteps({ name: "send", template: "{{workflow.name}}" })),
    passes("a template of the defaults", withSteps({ name: "send", template: "notify" }), {
      siteLists: { defaultTemplates: ["notify"] },
    }),
  ],
});

const loopOneSource = rule({
  id: "loop-one-source",
  description: "A step or task has at most one of `withItems`, `withParam` and `withSequence`.",
  source: "workflow/validate/validate.go: addItemsToScope",
  on: workflowSpecs,
  check: (spec) =>
    validatedCalls(spec).each((call) =>
      check(
        countOf(isSet(call.withItems), isSet(call.withParam), has(call.withSequence)).lte(1),
        "has several loops; keep one of withItems, withParam and withSequence",
        call,
      ),
    ),
  fixtures: [
    flags("items and a parameter", withSteps({ name: "a", withItems: [1], withParam: "[1]" }), "steps[a]: has several"),
    flags("items and a sequence", withTasks({ name: "a", withItems: [1], withSequence: {} }), "tasks[a]: has several"),
    passes(
      "empty loops beside one",
      withSteps({ name: "a", withItems: [], withParam: "", withSequence: { count: 2 } }),
    ),
    passes("items alone", withSteps({ name: "a", withItems: [1] })),
  ],
});

const counting = (withSequence: object): object => withSteps({ name: "a", withSequence });

const sequenceCountOrEnd = rule({
  id: "sequence-count-or-end",
  description: "A sequence does not have both `count` and `end`.",
  source: "workflow/validate/validate.go: addItemsToScope",
  on: workflowSpecs,
  check: (spec) =>
    validatedCalls(spec).each(({ withSequence }) =>
      forbid(allOf(has(withSequence.count), has(withSequence.end)), "has both count and end; remove one", withSequence),
    ),
  fixtures: [
    flags("both", counting({ count: 0, end: "5" }), "steps[a].withSequence: has both"),
    passes("a count", counting({ start: 1, count: 5 })),
    passes("an end", counting({ start: 1, end: 5 })),
  ],
});

const stepName = rule({
  id: "step-name",
  description: "A step's name is made of letters, digits and hyphens.",
  source: "workflow/validate/validate.go: isValidStepName",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each((template) => template.steps.flat().each(({ name }) => isCallName(name, template))),
  fixtures: [
    ...["load_rows", "-a", "a".repeat(129), "{{workflow.name}}.log", "load-{{item}}"].map((name) =>
      flags(`the name ${name.slice(0, 24)}`, withSteps({ name }), "is no valid name"),
    ),
    flags("no name", withSteps({}), 'steps[0].name: "" is no valid name'),
    passes(
      "an item within an inline template",
      withSteps({ name: "a", withItems: [1], inline: { steps: [[{ name: "b-{{item}}", template: "run" }]] } }),
    ),
    passes("capitals, digits and 128 characters", withSteps({ name: "1-Load-" }, { name: "a".repeat(128) })),
    passes("a tag, whose length does not count", withSteps({ name: `${"a".repeat(120)}-{{workflow.name}}` })),
  ],
});

const step = (name: string): object => ({ name, template: "run" });

const stepNameUnique = rule({
  id: "step-name-unique",
  description: "No two steps of a template share a name, even in different groups.",
  source: "workflow/validate/validate.go: validateSteps",
  on: workflowSpecs,
  check: (spec) => validatedTemplates(spec).each(({ steps }) => unique(steps.flat(), ({ name }) => name)),
  fixtures: [
    flags("in two groups", withSteps({ name: "a" }, { name: "a" }), 'steps[a].name: "a" is used more than once'),
    flags("in one group", withTemplate({ steps: [[step("a"), step("a")]] }), '"a" is used more than once'),
    passes(
      "in two templates",
      withTemplate({ steps: [[step("a"), step("b")]] }, { name: "other", steps: [[step("a")]] }),
    ),
  ],
});

export const callRules = [
  callTargetRequired,
  callTemplateOrRef,
  callTemplateRefFields,
  callTemplateDefined,
  loopOneSource,
  sequenceCountOrEnd,
  stepName,
  stepNameUnique,
  ...callInputRules,
  ...hookTargetRules,
];
