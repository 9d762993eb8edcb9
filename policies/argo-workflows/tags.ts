import { choose, has, listOf, not, text, textOf, when, type Check, type Checks, type List, type Str } from "vapsmith";
import type { DAGTemplate, Template, WorkflowSpec } from "./shapes.generated.ts";
import { callsOf, hasTag, isStepsOrDag, type Call } from "./workflow.ts";

/** What stands between `{{` and `}}`. A tag with another in it is known only later, and is left out. */
export const tagsIn = (source: Str): List<Str> =>
  source
    .findAll(/{{.*?}}/)
    .map((tag) => tag.after("{{").before("}}").trim())
    .filter((tag) => not(hasTag(tag)));

/** Where a tag stands. The body of an inline template belongs to its call, and Argo resolves it in that scope. */
export interface Scope {
  readonly template: Template;
  /** The step or task; outside one, a part of the template, in which the fields of a call read as absent. */
  readonly call: Call;
}

/** Argo resolves the tags of a whole leaf, but of steps and DAGs only those in calls, outputs and the target. */
function placesIn(template: Template): List<Call> {
  const rest: List<object> = listOf(choose(isStepsOrDag(template), template.outputs, template), template.dag);
  return callsOf(template).concat(rest as List<Call>);
}

/** Arguments replace the inputs before Argo looks, all but the parameters' defaults. */
function searchedText(place: Call, { inputs }: Template): Str {
  const { tasks, target } = place as object as DAGTemplate;
  const defaults = inputs.parameters.map((input) => input.default).join("\n");
  return choose(
    has(tasks),
    target,
    textOf(place)
      .replace(text`"inputs":${textOf(inputs)}`, "")
      .plus(defaults),
  );
}

/** Of `steps.build.outputs.result`, the second word, "build". */
export const secondWord = (tag: Str): Str => tag.after(".").before(".");

/** Of `steps.build.outputs.result`, the rest, "outputs.result". */
export const afterSecondWord = (tag: Str): Str => tag.after(".").after(".");

/**
 * Checks each tag that starts with `prefix`, wherever Argo's validator resolves it. All rules share one scan.
 *
 * @example eachTag(spec, "pod.", (tag, { template }) => check(tag.eq("pod.name"), …))
 */
export const eachTag = (spec: WorkflowSpec, prefix: string, checks: (tag: Str, scope: Scope) => Checks): Check =>
  spec.templates.each((template) =>
    placesIn(template).each((call) =>
      tagsIn(searchedText(call, template)).each((tag) => when(tag.startsWith(prefix), checks(tag, { template, call }))),
    ),
  );
