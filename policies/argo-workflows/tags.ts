import { choose, has, listOf, not, textOf, when, type Check, type Checks, type List, type Str } from "vapsmith";
import type { Template, WorkflowSpec } from "./shapes.generated.ts";
import { callsOf, hasTag, type Call } from "./workflow.ts";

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

/** Argo resolves the tags of a whole leaf, but of steps and DAGs only those in calls and outputs. */
function placesIn(template: Template): List<Call> {
  const { dag, steps, outputs } = template;
  const rest: List<object> = listOf(choose(not(has(dag), has(steps)), template, outputs));
  return callsOf(template).concat(rest as List<Call>);
}

/** Arguments replace these parts of the inputs before Argo looks, so the tags in them may never be used. */
const replaceableTags = ({ inputs: { parameters, artifacts } }: Template): List<Str> =>
  tagsIn(textOf(artifacts).plus(parameters.map(({ value, valueFrom }) => value.plus(textOf(valueFrom))).join("")));

/**
 * Checks each tag that starts with `prefix`, wherever Argo's validator resolves it. All rules share one scan.
 *
 * @example eachTag(spec, "pod.", (tag, { template }) => check(tag.eq("pod.name"), …))
 */
export const eachTag = (spec: WorkflowSpec, prefix: string, checks: (tag: Str, scope: Scope) => Checks): Check =>
  spec.templates.each((template) =>
    placesIn(template).each((call) =>
      tagsIn(textOf(call))
        .filter((tag) => not(tag.in(replaceableTags(template))))
        .each((tag) => when(tag.startsWith(prefix), checks(tag, { template, call }))),
    ),
  );
