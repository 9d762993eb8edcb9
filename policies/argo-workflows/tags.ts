import {
  allOf,
  choose,
  isSet,
  listOf,
  not,
  text,
  textOf,
  when,
  type Check,
  type Checks,
  type Context,
  type List,
  type Str,
} from "vapsmith";

import type { Template, WorkflowSpec } from "./shapes.generated.ts";
import { callsOf, hasTag, isLibrary, isStepsOrDag, type Call } from "./workflow.ts";

/** What stands between `{{` and `}}`. A tag with another in it is known only later, and is left out. */
export const tagsIn = (source: Str, pattern: RegExp = /{{.*?}}/): List<Str> =>
  source
    .findAll(pattern)
    .map((tag) => tag.after("{{").before("}}").trim())
    .filter((tag) => not(hasTag(tag)));

/** Checks that have nothing to say about a spec without tags. */
export const whereTagged = (spec: WorkflowSpec, checks: Check): Check => when(hasTag(textOf(spec)), checks);

/** Where a tag stands. The body of an inline template belongs to its call, and Argo resolves it in that scope. */
export interface Scope {
  readonly template: Template;
  /** The step or task; outside one, a part of the template, in which the fields of a call read as absent. */
  readonly call: Call;
}

interface Place {
  readonly call: Call;
  readonly source: Str;
}

/**
 * A leaf as Argo's validator sees it. It has put stand-ins for the inputs, of which only defaults and paths are left;
 * the entrypoint alone gets the real arguments.
 */
function leafText(leaf: Template, spec: WorkflowSpec, context: Context<unknown>): Str {
  const { parameters, artifacts } = leaf.inputs;
  const keepsArtifacts = allOf(leaf.name.eq(spec.entrypoint), not(isLibrary(context), isSet(spec.arguments.artifacts)));
  return textOf(leaf)
    .replace(text`"inputs":${textOf(leaf.inputs)}`, "")
    .plus(
      parameters.map((input) => input.default).join("\n"),
      choose(keepsArtifacts, textOf(artifacts), artifacts.map(({ path }) => path).join("\n")),
    );
}

/** Argo resolves the tags of a whole leaf, but of steps and DAGs only those in calls, outputs and the target. */
function placesIn(template: Template, spec: WorkflowSpec, context: Context<unknown>): List<Place> {
  const { outputs, dag } = template;
  const part: object = choose(isStepsOrDag(template), outputs, template);
  const source = choose(isStepsOrDag(template), textOf(outputs), leafText(template, spec, context));
  return callsOf(template)
    .map((call) => ({ call, source: textOf(call) }))
    .concat(listOf({ call: part as Call, source }, { call: dag as object as Call, source: dag.target }));
}

/** Of `steps.build.outputs.result`, the second word, "build". */
export const secondWord = (tag: Str): Str => tag.after(".").before(".");

/** Of `steps.build.outputs.result`, the rest, "outputs.result". */
export const afterSecondWord = (tag: Str): Str => tag.after(".").after(".");

/**
 * Checks each tag that starts with `prefix`, wherever Argo's validator resolves it. All rules share one scan.
 *
 * @example eachTag(spec, context, "pod.", (tag, { template }) => check(tag.eq("pod.name"), …))
 */
export const eachTag = (
  spec: WorkflowSpec,
  context: Context<unknown>,
  prefix: string,
  checks: (tag: Str, scope: Scope) => Checks,
): Check =>
  whereTagged(
    spec,
    spec.templates.each((template) =>
      placesIn(template, spec, context).each(({ call, source }) =>
        // Argo refuses one of its own tags that is left open, whether or not later braces happen to close it.
        tagsIn(source.plus("}}")).each((tag) => when(tag.startsWith(prefix), checks(tag, { template, call }))),
      ),
    ),
  );
