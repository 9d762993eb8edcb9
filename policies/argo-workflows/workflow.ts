import {
  anyOf,
  at,
  check,
  has,
  isSet,
  listOf,
  msg,
  not,
  textOf,
  unlessSurelyValid,
  untyped,
  type Bool,
  type Check,
  type Checks,
  type Context,
  type List,
  type Message,
  type Str,
} from "vapsmith";
import { decoded, workflowKinds } from "./kinds.ts";
import type { Container, DAGTask, Template, WorkflowSpec, WorkflowStep } from "./shapes.generated.ts";

// The words that the rules of this pack are written in.

export const { Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow } = workflowKinds();

/** The workflow spec of each of the four kinds. */
export const workflowSpecs = [
  at([Workflow, WorkflowTemplate, ClusterWorkflowTemplate], (workflow) => workflow.spec),
  at(CronWorkflow, (cron) => cron.spec.workflowSpec),
];

/** A step or a DAG task. */
export type Call = DAGTask | WorkflowStep;

/** The word is somewhere in the spec. */
export const mentions = (spec: WorkflowSpec, word: string): Bool => textOf(spec).contains(word);

export const callsOf = (template: Template): List<Call> =>
  template.dag.tasks.concat(template.steps.flat()).onlyIf(anyOf(has(template.dag), has(template.steps)));

const inlineIn = (templates: List<Template>): List<Template> =>
  templates
    .flatMap(callsOf)
    .filter((call) => has(call.inline))
    .map((call) => call.inline)
    .shared("inlineTemplates");

/** Argo remembers its visits by name, so of several inline templates without one it validates the body of only one. */
const hasOwnName = ({ name }: Template, among: List<Template>): Bool =>
  anyOf(
    isSet(name),
    among
      .filter((other) => other.name.isEmpty())
      .size()
      .lte(1),
  );

/** The inline templates within inline templates, where Argo is sure to visit them. Those within these are not checked. */
export function deepestTemplates(spec: WorkflowSpec): List<Template> {
  const outer = inlineIn(spec.templates);
  return inlineIn(outer.filter((template) => hasOwnName(template, outer)));
}

/** The named templates, and the inline ones within them. */
export function allTemplates(spec: WorkflowSpec): List<Template> {
  const inline = inlineIn(spec.templates).concat(deepestTemplates(spec));
  return spec.templates.concat(inline.onlyIf(mentions(spec, "inline"))).shared("allTemplates");
}

export const isValidated = (template: Template, spec: WorkflowSpec): Bool => hasOwnName(template, allTemplates(spec));

/** The templates for whose calls, containers, outputs and metrics Argo is sure to refuse a workflow. */
export const validatedTemplates = (spec: WorkflowSpec): List<Template> =>
  allTemplates(spec)
    .filter((template) => isValidated(template, spec))
    .shared("validatedTemplates");

export const templateNames = (spec: WorkflowSpec): List<Str> => spec.templates.map((template) => template.name);

/** Argo replaces tags before most of its checks, so such a value could become anything. */
export const hasTag = (value: Str): Bool => value.contains("{{");

/** A template gets its arguments, labels and volumes from whoever uses it. */
export const isLibrary = (context: Context<unknown>): Bool => context.is(WorkflowTemplate, ClusterWorkflowTemplate);

/** Nothing that the spec lacks can come from a referenced template or from a caller. */
export const isSelfContained = (spec: WorkflowSpec, context: Context<unknown>): Bool =>
  not(anyOf(has(spec.workflowTemplateRef), isLibrary(context)));

/**
 * Every place for a template's settings: the templates, `templateDefaults`, and the spec itself, which has
 * `retryStrategy`, `nodeSelector` and `podResources` in common with them.
 */
export const templateSettings = (spec: WorkflowSpec): List<Template> =>
  allTemplates(spec)
    .concat(listOf(spec.templateDefaults, untyped(spec).as<Template>(decoded.type("Template"))))
    .shared("settings");

/** The tags of an inline template are replaced by the template around it, before Argo looks at it. */
export const isInline = (template: Template, spec: WorkflowSpec): Bool => not(template.name.in(templateNames(spec)));

export const isStepsOrDag = (template: Template): Bool => anyOf(has(template.steps), has(template.dag));

/** A template that does work itself. */
export const isLeaf = (template: Template): Bool => not(isStepsOrDag(template), has(template.suspend));

/** A leaf that runs in a pod of its own. */
export const isPodTemplate = (template: Template): Bool =>
  isLeaf(template).and(not(has(template.http), has(template.plugin)));

export const containersOf = (template: Template): List<Container> =>
  listOf(template.container, template.script).concat<Container>(
    template.sidecars,
    template.initContainers,
    template.containerSet.containers,
  );

/** The pattern, or else any text with a tag. One match costs less than two. */
export const orTag = (pattern: string): string => `${pattern}|[{][{]`;

/** The name of a template, a step, a task or a member of a container set. */
export const NAME = "^[a-zA-Z0-9][-a-zA-Z0-9]{0,127}$";
export const notName = (name: Str): Message =>
  msg`"${name}" is no valid name; use up to 128 letters, digits and "-", and no "-" first`;

/** The name of a parameter or an artifact. */
export const PARAMETER_NAME = String.raw`^[-\w]+$`;
export const notParameterName = (name: Str): Message =>
  msg`"${name}" is no valid name; use letters, digits, "-" and "_"`;

/** The value is empty or one of these. */
export const oneOf = (value: Str, allowed: readonly string[]): Check =>
  check(value.in(["", ...allowed]), msg`"${value}" is not one of ${allowed.join(", ")}`);

/** Checks of a field that few workflows use. The others pay only for seeing that it is absent. */
export const whereUsed = (field: object, ...checks: readonly Checks[]): Check =>
  unlessSurelyValid(not(has(field)), ...checks);

export const TEMPLATE_TYPES = [
  "container",
  "script",
  "containerSet",
  "steps",
  "dag",
  "resource",
  "suspend",
  "http",
  "data",
  "plugin",
] as const;
export type TemplateType = (typeof TEMPLATE_TYPES)[number];
