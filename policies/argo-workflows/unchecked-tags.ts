import {
  allOf,
  anyOf,
  check,
  choose,
  flags,
  forbid,
  has,
  listOf,
  msg,
  not,
  passes,
  rule,
  textOf,
  unless,
  untyped,
  when,
  type Bool,
  type Check,
  type Checks,
  type Str,
} from "vapsmith";
import { HYPHENATED } from "./conditions.ts";
import { cronWorkflow, withSteps, workflow, workflowTemplate } from "./samples.ts";
import type { Template, WorkflowSpec } from "./shapes.generated.ts";
import { printing, prints, specPrinting } from "./tag-samples.ts";
import { tagsIn } from "./tags.ts";
import { isWorkflowParameter } from "./workflow-variables.ts";
import { CronWorkflow, isLibrary, isSelfContained, mentions, workflowSpecs } from "./workflow.ts";

// Tags that Argo's validator passes over, and that stay as text or fail once the workflow runs.

const region = { arguments: { parameters: [{ name: "region", value: "eu" }] } };
const claim = (name: string): object => ({
  volumes: [{ name: "work", persistentVolumeClaim: { claimName: `{{${name}}}` } }],
});

const specVariable = rule({
  id: "spec-variable",
  description: "A tag outside `templates` names only workflow parameters that are declared.",
  severity: "warn",
  source: "workflow/controller/operator.go: substituteGlobalVariables",
  on: workflowSpecs,
  check: (spec, context) =>
    when(
      allOf(isSelfContained(spec, context), mentions(spec, "workflow.parameters.")),
      untyped(spec)
        .asDict()
        .each((field, key) =>
          unless(
            key.eq("templates"),
            tagsIn(textOf(field)).each((tag) =>
              check(
                tag.startsWith("workflow.parameters.").implies(isWorkflowParameter(tag.after("parameters."), spec)),
                msg`{{${tag}}} names no parameter of the workflow, and stays as text; declare it under arguments.parameters`,
              ),
            ),
          ),
        ),
    ),
  fixtures: [
    flags(
      "in a volume",
      workflow({ ...region, ...claim("workflow.parameters.zone") }),
      "spec.volumes: {{workflow.parameters.zone}} names no",
    ),
    passes("a declared one", workflow({ ...region, ...claim("workflow.parameters.region") })),
    passes(
      "all of them",
      workflow({ ...region, podMetadata: { annotations: { all: "{{workflow.parameters.json}}" } } }),
    ),
    passes(
      "an input, which each pod fills in",
      workflow({ ...region, ...claim("inputs.parameters.zone}}-{{workflow.parameters.region") }),
    ),
    passes("one of the defaults", workflow(claim("workflow.parameters.zone")), {
      siteLists: { defaultParameters: ["zone"] },
    }),
    passes("a library", workflowTemplate(claim("workflow.parameters.zone"))),
    passes(
      "a referenced template's",
      workflow({ templates: [], workflowTemplateRef: { name: "library" }, ...claim("workflow.parameters.zone") }),
    ),
    passes("in a template", prints("{{workflow.parameters.zone}}"), { despite: ["var-workflow-parameter"] }),
  ],
});

/** Other tools' tags are welcome, so a wrong root counts only before what Argo's own would have. */
const WRONG_ROOTS = ["input", "output", "step", "task", "workflows", "arguments"];
const ARGO_TAIL =
  /^(\w+\.(parameter|artifact)s?(\.|\[|$)|(step|task)\.[-\w]+\.(outputs\.|status$|exitCode$|ip$)|workflows\.(name|namespace|uid|status)$)/;
const hasWrongRoot = (variable: Str): Bool => allOf(variable.before(".").in(WRONG_ROOTS), variable.matches(ARGO_TAIL));

const variableRootTypo = rule({
  id: "variable-root-typo",
  description: "A tag that looks like one of Argo's starts with the right word, or it is left for another tool.",
  severity: "warn",
  source: "workflow/validate/validate.go: checkValidWorkflowVariablePrefix",
  on: workflowSpecs,
  check: (spec) =>
    when(
      textOf(spec).matches(`{{ *(${WRONG_ROOTS.join("|")})[.]`),
      spec.templates.each((template) =>
        tagsIn(textOf(template)).each((tag) =>
          forbid(
            hasWrongRoot(tag),
            msg`{{${tag}}} stays as text; Argo's variables start with inputs, outputs, steps, tasks or workflow`,
          ),
        ),
      ),
    ),
  fixtures: [
    ...[
      "input.parameters.region",
      "step.a.outputs.result",
      "task.a.status",
      "workflows.name",
      "arguments.parameters.region",
    ].map((tag) => flags(tag, prints(`{{ ${tag} }}`), `spec.templates[main]: {{${tag}}} stays as text`)),
    passes("the right root", prints("{{ workflow.name }}")),
    passes("other tools' tags", prints("{{ input.path }} {{ task.owner.name }} {{ job.parameters.region }}")),
  ],
});

/** A string literal, or a chain of names with one hyphenated tail or literal index. `textOf` may escape double quotes. */
const LITERAL = String.raw`'.*?'|\\?".*?\\?"`;
const TOKEN = String.raw`${LITERAL}|\\.|[\w.]+(-[-\w]+|\[(${LITERAL})\])?`;

/** Checks each variable, such as `inputs.parameters['a']`, of each `{{= }}` and `expression` that binds no names of its own. */
const eachVariable = (
  spec: WorkflowSpec,
  checks: (variable: Str, expression: Str, template: Template) => Checks,
): Check =>
  spec.templates
    .onlyIf(anyOf(textOf(spec).matches(/{{ *=/), mentions(spec, 'xpression":')))
    .map((template) => ({
      template,
      variables: textOf(template)
        .findAll(/{{ *=.*?}}|xpression":"(\\.|[^"\\])*/)
        .map((found) => found.replace('xpression":"', ""))
        .filter((tag) => not(tag.matches(/let |.{{/)))
        .flatMap((tag) => tag.findAll(TOKEN).map((variable) => ({ variable, tag }))),
    }))
    .shared("templateExpressions")
    .each(({ template, variables }) => variables.each((found) => checks(found.variable, found.tag, template)));

const inputs = { inputs: { parameters: ["count", "page-size"].map((name) => ({ name, default: "1" })) } };
const computing = (expression: string): object => prints(`{{= ${expression} }}`, inputs);

const expressionRootTypo = rule({
  id: "expression-root-typo",
  description: "A variable in `{{= }}` is spelt as Argo provides it, or the expression is never resolved.",
  severity: "warn",
  source: "util/template/expression_template.go",
  on: workflowSpecs,
  check: (spec) =>
    eachVariable(spec, (variable) =>
      forbid(
        anyOf(hasWrongRoot(variable), variable.matches(/^(inputs|workflow)\.(parameter|artifact)\b/)),
        msg`"${variable}" is never resolved; write inputs.parameters, workflow.parameters, steps or tasks`,
      ),
    ),
  fixtures: [
    flags(
      "a singular root",
      computing("asInt(input.parameters.count) + 1"),
      'spec.templates[main]: "input.parameters.count" is never resolved',
    ),
    flags("a singular section", computing("inputs.parameter['count']"), "inputs.parameter['count']"),
    flags("on a new line", computing("1 +\ninput.parameters.count"), '"input.parameters.count"'),
    passes("the right spelling", computing("asInt(inputs.parameters.count) + 1")),
    passes("string literals", computing(`'input.parameters.a' + "input.parameters.b"`)),
    passes("after a dot", computing("fromJSON(inputs.parameters.count).input.parameters.a")),
    passes("a name of its own", computing("let input = fromJSON(inputs.parameters.count); input.parameters.a")),
    passes("a plain tag", prints("{{input.parameters.count}}")),
  ],
});

const PARAMETER = /^(inputs|workflow)\.parameters[.[]/;
const parameterIn = (variable: Str): Str => variable.after("parameters").find(/[-\w]+/);

/** `name` is declared where `variable` looks for it. */
const isDeclared = (name: Str, variable: Str, template: Template, spec: WorkflowSpec): Bool =>
  choose(
    variable.startsWith("inputs"),
    name.in(template.inputs.parameters.map((input) => input.name)),
    isWorkflowParameter(name, spec),
  );

const expressionParameterDefined = rule({
  id: "expression-parameter-defined",
  description: "A parameter in `{{= }}` is declared, unless the expression allows for its absence.",
  severity: "warn",
  source: "util/template/expression_template.go",
  on: workflowSpecs,
  check: (spec, context) =>
    eachVariable(spec, (variable, expression, template) => {
      const name = parameterIn(variable);
      const mayComeFromElsewhere = choose(
        variable.startsWith("inputs"),
        anyOf(has(spec.templateDefaults.inputs.parameters), textOf(template).matches(/inline"?: ?{/)),
        isLibrary(context),
      );
      return when(
        variable.matches(PARAMETER),
        check(
          anyOf(
            // `count-1` is a subtraction.
            listOf(name, name.before("-")).some((candidate) => isDeclared(candidate, variable, template, spec)),
            expression.matches(/\?|\b(in|if|nil|default|coalesce|empty)\b/),
            mayComeFromElsewhere,
          ),
          msg`"${name}" is no declared parameter, so ${variable} is never resolved`,
          variable,
        ),
      );
    }),
  fixtures: [
    flags("an input", computing("inputs.parameters.total"), 'spec.templates[main]: "total" is no declared parameter'),
    flags("a workflow parameter", computing("workflow.parameters['count']"), '"count"'),
    flags("in double quotes", computing('inputs.parameters["page-count"]'), '"page-count"'),
    passes("declared inputs", computing("inputs.parameters.count + inputs.parameters['page-size']")),
    passes(
      "a declared workflow parameter",
      workflow(specPrinting("{{= workflow.parameters.region + workflow.parameters.json }}", region)),
    ),
    passes("a subtraction", computing("inputs.parameters.count-1")),
    passes("a fallback", computing("inputs.parameters.total ?? 0")),
    passes("a test", computing("'total' in inputs.parameters && inputs.parameters.total")),
    passes("a computed index", computing("inputs.parameters[workflow.name]")),
    passes("a name of its own", computing("let inputs = fromJSON('{}'); inputs.parameters.total")),
    passes(
      "an inline template's",
      withSteps({ name: "a", template: "", inline: { ...inputs, ...printing("{{= inputs.parameters.count }}") } }),
    ),
    passes(
      "one of templateDefaults",
      workflow(specPrinting("{{= inputs.parameters.count }}", { templateDefaults: inputs })),
    ),
    passes("one of the defaults", computing("workflow.parameters.zone"), {
      siteLists: { defaultParameters: ["zone"] },
    }),
    passes("a library", workflowTemplate(specPrinting("{{= workflow.parameters.zone }}"))),
  ],
});

const expressionHyphen = rule({
  id: "expression-hyphen",
  description:
    "In an expression, a step, task or parameter with a hyphen in its name is read with brackets, or the hyphen subtracts.",
  severity: "warn",
  source: "util/template/expression_template.go",
  on: workflowSpecs,
  check: (spec) =>
    eachVariable(spec, (variable) =>
      forbid(
        variable.matches(String.raw`(^|^(steps|tasks)\.\w+\.)${HYPHENATED}|^\.outputs\.\w+\.\w+-[a-zA-Z]`),
        msg`${variable} reads as a subtraction; put the name in brackets, as in ['${variable.find(/\w+-[-\w]*/)}']`,
      ),
    ),
  fixtures: [
    flags(
      "an input",
      computing("inputs.parameters.page-size"),
      "spec.templates[main]: inputs.parameters.page-size reads as a subtraction; put the name in brackets, as in ['page-size']",
    ),
    flags(
      "a workflow parameter",
      workflow(
        specPrinting("{{= workflow.parameters.page-size }}", {
          arguments: { parameters: [{ name: "page-size", value: "1" }] },
        }),
      ),
      "workflow.parameters.page-size",
    ),
    passes("brackets", computing("inputs.parameters['page-size']")),
    passes(
      "a subtraction",
      prints("{{= inputs.parameters.n-1 }}", {
        inputs: { parameters: ["n", "n-1"].map((name) => ({ name, default: "1" })) },
      }),
    ),
    flags("a step", computing("steps.count-rows.status"), "steps.count-rows reads"),
    flags("an output", computing("tasks['a'].outputs.parameters.row-count"), "['row-count']"),
    flags(
      "a hook",
      withSteps({ name: "a-b", hooks: { failed: { template: "run", expression: 'steps.a-b.status == "Failed"' } } }),
      "steps.a-b",
    ),
    passes("a field of a value", computing("fromJSON(inputs.parameters.count).steps.count-1")),
    passes("a plain tag", prints("{{inputs.parameters.page-size}}", inputs)),
  ],
});

export const cronWhenVariable = rule({
  id: "cron-when-variable",
  description: "A CronWorkflow's `when` has only `cronworkflow.` tags, or every tick fails.",
  source: "workflow/cron/operator.go: evalWhen",
  on: CronWorkflow,
  check: ({ spec }) =>
    tagsIn(spec.when).each((tag) =>
      check(
        anyOf(tag.startsWith("cronworkflow."), tag.startsWith("=")),
        msg`{{${tag}}} is not known before a workflow exists; use the cronworkflow variables`,
      ),
    ),
  fixtures: [
    flags(
      "a workflow parameter",
      cronWorkflow({ when: "{{workflow.parameters.enabled}} == true" }),
      "spec.when: {{workflow.parameters.enabled}} is not known",
    ),
    passes("its own variable", cronWorkflow({ when: "'{{ cronworkflow.name }}' != 'old'" })),
    passes("an expression", cronWorkflow({ when: "{{= cronworkflow.failed < 3 }}" })),
  ],
});

export const uncheckedTagRules = [
  specVariable,
  variableRootTypo,
  expressionRootTypo,
  expressionParameterDefined,
  expressionHyphen,
];
