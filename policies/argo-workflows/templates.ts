import {
  allOf,
  anyOf,
  check,
  countOf,
  flags,
  forbid,
  has,
  msg,
  not,
  passes,
  rule,
  textOf,
  unique,
  unlessSurelyValid,
  when,
} from "vapsmith";
import { defaultTemplates } from "./defaults.ts";
import { container, http, inline, ofType, withTemplate, workflow } from "./samples.ts";
import {
  allTemplates,
  callsOf,
  deepestTemplates,
  hasTag,
  isInline,
  isStepsOrDag,
  mentions,
  NAME,
  notName,
  oneOf,
  TEMPLATE_TYPES,
  templateSettings,
  validatedTemplates,
  workflowSpecs,
} from "./workflow.ts";

const source = "workflow/validate/validate.go: validateTemplate";

const named = (name: string): object => withTemplate({ container }, { name, container });

const templateName = rule({
  id: "template-name",
  description: "A template has a name of up to 128 letters, digits and hyphens.",
  source: "workflow/validate/validate.go: validateWorkflowFieldNames",
  on: workflowSpecs,
  check: (spec) => spec.templates.each(({ name }) => check(name.matches(NAME), notName(name))),
  fixtures: [
    flags("an underscore", named("load_rows"), 'spec.templates[load_rows].name: "load_rows" is no valid name'),
    ...["", "-a", "a.b", "a".repeat(129)].map((name) =>
      flags(`"${name.slice(0, 9)}"`, named(name), "is no valid name"),
    ),
    passes("capitals and a leading digit", named("1st-Run")),
    passes("128 characters", named("a".repeat(128))),
    passes("an inline template", inline({ container })),
  ],
});

const templateNameUnique = rule({
  id: "template-name-unique",
  description: "No two templates share a name.",
  source: "workflow/validate/validate.go: validateWorkflowFieldNames",
  on: workflowSpecs,
  check: (spec) => unique(spec.templates, ({ name }) => name),
  fixtures: [
    flags("a repeated name", named("main"), 'spec.templates[main].name: "main" is used more than once'),
    passes("another case", named("Main")),
  ],
});

const templateOneType = rule({
  id: "template-one-type",
  description: "A template has exactly one type, such as `container` or `dag`.",
  source: "workflow/validate/validate.go: validateTemplateType",
  on: workflowSpecs,
  check: (spec) =>
    allTemplates(spec).each((template) => {
      const types = countOf(...TEMPLATE_TYPES.map((type) => has(template[type])));
      return check(
        anyOf(types.eq(1), allOf(types.eq(0), template.name.in(defaultTemplates))),
        msg`has ${types} types; give it exactly one of ${TEMPLATE_TYPES.join(", ")}`,
        template,
      );
    }),
  fixtures: [
    flags("none", withTemplate({}), "spec.templates[main]: has 0 types"),
    flags("two", withTemplate({ container, suspend: {} }), "has 2 types", {
      siteLists: { defaultTemplates: ["main"] },
    }),
    flags("an inline template", inline({}), "steps[a].inline: has 0 types"),
    flags(
      "an inline template within another",
      inline({
        dag: {
          tasks: [
            { name: "b", template: "run" },
            { name: "c", inline: {} },
          ],
        },
      }),
      "steps[a].inline.dag.tasks[c].inline: has 0 types",
    ),
    ...TEMPLATE_TYPES.map((type) => passes(type, ofType(type))),
    passes("null", withTemplate({ container, script: null })),
    passes("templateDefaults", workflow({ templateDefaults: { container, http } })),
    passes("workflowDefaults", withTemplate({}), { siteLists: { defaultTemplates: ["main"] } }),
  ],
});

const pluginOneKey = rule({
  id: "plugin-one-key",
  description: "`plugin` has exactly one key, or the controller cannot decode the object.",
  source: "pkg/apis/workflow/v1alpha1/plugin_types.go: UnmarshalJSON",
  on: workflowSpecs,
  check: (spec) =>
    templateSettings(spec).each(({ plugin }) =>
      when(has(plugin), check(plugin.size().eq(1), msg`has ${plugin.size()} keys; give it one, the plugin's name`)),
    ),
  fixtures: [
    flags("none", withTemplate({ plugin: {} }), "spec.templates[main].plugin: has 0 keys"),
    flags("two", workflow({ templateDefaults: { plugin: { a: {}, b: {} } } }), "has 2 keys"),
    passes("one", ofType("plugin")),
  ],
});

const RETRY_POLICIES = ["Always", "OnFailure", "OnError", "OnTransientError"];
const retrying = (retryPolicy: string): object => ({ container, retryStrategy: { retryPolicy } });

const retryPolicy = rule({
  id: "retry-policy",
  description: "A template's `retryPolicy` is one that Argo knows.",
  source: "workflow/validate/validate.go: validateTemplateHolder",
  on: workflowSpecs,
  check: (spec) =>
    allTemplates(spec).each((template) => {
      const policy = template.retryStrategy.retryPolicy;
      return when(
        allOf(has(policy), not(allOf(hasTag(policy), isInline(template, spec)))),
        oneOf(policy, RETRY_POLICIES),
      );
    }),
  fixtures: [
    flags("another", inline(retrying("Never")), 'retryStrategy.retryPolicy: "Never" is not one of'),
    flags("a tag", withTemplate(retrying("{{workflow.name}}")), "is not one of"),
    ...["", ...RETRY_POLICIES].map((policy) => passes(`"${policy}"`, withTemplate(retrying(policy)))),
    passes("a tag in an inline template", inline(retrying("{{workflow.name}}"))),
  ],
});

const parallelismStepsOrDagOnly = rule({
  id: "parallelism-steps-or-dag-only",
  description: "Only a steps or dag template has `parallelism`.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each((template) =>
      forbid(
        allOf(has(template.parallelism), not(isStepsOrDag(template))),
        "is only for steps and dag templates; move it to the caller, or use a semaphore",
      ),
    ),
  fixtures: [
    flags("a container", ofType("container", { parallelism: 0 }), "spec.templates[main].parallelism: is only for"),
    passes("steps", ofType("steps", { parallelism: 2 })),
    passes("a dag", ofType("dag", { parallelism: 2 })),
    passes("templateDefaults", workflow({ templateDefaults: { parallelism: 2 } })),
  ],
});

const nestedInline = (levels: number, innermost: object = { container }): object =>
  levels === 0 ? innermost : { steps: [[{ name: "a", inline: nestedInline(levels - 1, innermost) }]] };

const inlineDepth = rule({
  id: "inline-depth",
  description: "Inline templates are nested at most two deep, as no rule looks further.",
  severity: "warn",
  on: workflowSpecs,
  check: (spec) =>
    unlessSurelyValid(
      () => spec.templates.flatMap(callsOf).each(({ inline }) => forbid(textOf(inline).contains("inline"), "")),
      deepestTemplates(spec)
        .onlyIf(mentions(spec, "inline"))
        .flatMap(callsOf)
        .each((call) => forbid(has(call.inline), "is nested too deeply to be checked; make it a named template")),
    ),
  fixtures: [
    flags(
      "three levels",
      withTemplate(nestedInline(3)),
      "inline.steps[a].inline.steps[a].inline: is nested too deeply",
    ),
    passes("two levels", withTemplate(nestedInline(2))),
    passes("a call within two levels", withTemplate(nestedInline(2, { steps: [[{ name: "a", template: "run" }]] }))),
  ],
});

export const templateRules = [
  templateName,
  templateNameUnique,
  templateOneType,
  pluginOneKey,
  retryPolicy,
  parallelismStepsOrDagOnly,
  inlineDepth,
];
