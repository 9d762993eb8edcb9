import { anyOf, at, has, not, textOf, type Bool, type Context, type List, type Str } from "vapsmith";
import { workflowKinds } from "./kinds.ts";
import type { DAGTask, Template, WorkflowSpec, WorkflowStep } from "./shapes.generated.ts";

// The words that the rules of this pack are written in.

export const { Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow } = workflowKinds();

/** The workflow spec of each of the four kinds. */
export const workflowSpecs = [
  at([Workflow, WorkflowTemplate, ClusterWorkflowTemplate], (workflow) => workflow.spec),
  at(CronWorkflow, (cron) => cron.spec.workflowSpec),
];

/** A step or a DAG task. */
export type Call = DAGTask | WorkflowStep;

/** Templates nested deeper than this in `inline` are not checked. */
const INLINE_DEPTH = 2;

export const callsOf = (template: Template): List<Call> =>
  template.dag.tasks.concat(template.steps.flat()).onlyIf(anyOf(has(template.dag), has(template.steps)));

/** The named templates, and the inline ones within them. */
export function allTemplates(spec: WorkflowSpec): List<Template> {
  const inlineIn = (templates: List<Template>): List<Template> =>
    templates
      .flatMap(callsOf)
      .filter((call) => has(call.inline))
      .map((call) => call.inline)
      .shared("inlineTemplates");
  const below = (templates: List<Template>, depth: number): List<Template> =>
    depth === 1 ? inlineIn(templates) : inlineIn(templates).concat(below(inlineIn(templates), depth - 1));
  const inline = below(spec.templates, INLINE_DEPTH).onlyIf(textOf(spec).contains('"inline"'));
  return spec.templates.concat(inline).shared("templates");
}

export const templateNames = (spec: WorkflowSpec): List<Str> => spec.templates.map((template) => template.name);

/** Argo replaces tags before most of its checks, so such a value could become anything. */
export const hasTag = (value: Str): Bool => value.contains("{{");

/** A template gets its arguments, labels and volumes from whoever uses it. */
export const isLibrary = (context: Context<unknown>): Bool => context.is(WorkflowTemplate, ClusterWorkflowTemplate);

/** Nothing that the spec lacks can come from a referenced template or from a caller. */
export const isSelfContained = (spec: WorkflowSpec, context: Context<unknown>): Bool =>
  not(anyOf(has(spec.workflowTemplateRef), isLibrary(context)));
