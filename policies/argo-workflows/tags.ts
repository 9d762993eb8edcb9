import {
  allOf,
  anyOf,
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
import { defaultArtifacts } from "./defaults.ts";
import type { Template, WorkflowSpec } from "./shapes.generated.ts";
import { callsOf, hasTag, isLibrary, isStepsOrDag, type Call } from "./workflow.ts";

const TAG = /{{.*?}}/;

const insideOf = (tags: List<Str>): List<Str> =>
  tags.map((tag) => tag.after("{{").before("}}").trim()).filter((tag) => not(hasTag(tag)));

/** What stands between `{{` and `}}`. A tag with another in it is known only later, and is left out. */
export const tagsIn = (source: Str, pattern: RegExp = TAG): List<Str> => insideOf(source.findAll(pattern));

const EVERYWHERE = ["name", "namespace", "uid", "status", "creationTimestamp"].map((name) => `{{workflow.${name}}}`);
/** Argo's validator leaves expressions and other tools' tags alone. */
const OWN_ROOT = /^{{[^=\w]*(inputs|item|pod|steps|tasks|workflow)\./;

/** The tags of a text, but for those that are right wherever they stand in the template. Most tags are such. */
function doubtfulTags(source: Str, template: Template, spec: WorkflowSpec): List<Str> {
  const inputs = template.inputs.parameters.map(({ name }) => text`{{inputs.parameters.${name}}}`);
  const given = spec.arguments.parameters.map(({ name }) => text`{{workflow.parameters.${name}}}`);
  // Argo refuses one of its own tags that is left open, whether or not later braces happen to close it.
  return source
    .plus("}}")
    .findAll(TAG)
    .filter((tag) => allOf(not(tag.in(inputs), tag.in(given), tag.in(EVERYWHERE)), tag.matches(OWN_ROOT)));
}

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
    .replace(textOf(leaf.inputs), "")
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
  spec.templates
    .filter((template) => anyOf(isStepsOrDag(template), isSet(doubtfulTags(textOf(template), template, spec))))
    .map((template) => ({
      template,
      tags: placesIn(template, spec, context).flatMap(({ call, source }) =>
        insideOf(doubtfulTags(source, template, spec)).map((tag) => ({
          tag,
          call,
          artifact: template.inputs.artifacts
            .filter((input) => textOf(input).contains(tag))
            .map(({ name }) => name)
            .first(),
        })),
      ),
    }))
    .shared("taggedTemplates")
    .each(({ template, tags }) =>
      tags.each((found) =>
        // An artifact of workflowDefaults replaces the input of that name, with its tags.
        when(
          allOf(found.tag.startsWith(prefix), not(found.artifact.in(defaultArtifacts))),
          checks(found.tag, { template, call: found.call }),
        ),
      ),
    );
