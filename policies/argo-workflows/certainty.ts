import {
  allOf,
  anyOf,
  choose,
  edit,
  has,
  isSet,
  listOf,
  not,
  passes,
  rule,
  text,
  textOf,
  unlessSurelyValid,
} from "vapsmith";
import type { Bool, Checks, Condition, Context, Fixture, List, Rule, Str } from "vapsmith";
import { container } from "./samples.ts";
import type { Template, WorkflowSpec } from "./shapes.generated.ts";
import { allTemplates, callsOf, isLibrary, isPodTemplate, workflowSpecs, type Call } from "./workflow.ts";

// Argo starts a workflow with these faults, and fails only when it meets one. So each is denied where it is sure to be
// met, and is a warning elsewhere.

/** How many calls below the entrypoint a template can be sure to run. */
const DEEPEST = 3;

/** A task of the DAG may be left out, or fail without failing it. */
export const branches = ({ dag }: Template): Bool =>
  anyOf(
    isSet(dag.target),
    dag.tasks.some(({ depends, continueOn }) => anyOf(depends.matches(/[^-\w\s&()]/), has(continueOn))),
  );

const alwaysRuns = (call: Call): Bool =>
  not(isSet(call.when), isSet(call.withParam), has(call.withSequence), has(call.continueOn), has(call.inline));

const isAmong = ({ name }: Template, names: Str): Bool => allOf(isSet(name), names.contains(text`<${name}>`));

/** The names, each in angle brackets, of the templates that every successful run passes through. */
function namesSureToRun(spec: WorkflowSpec, context: Context<unknown>): Str {
  const callers = spec.templates
    .filter((template) => anyOf(has(template.steps), allOf(has(template.dag), not(branches(template)))))
    .map((template) => ({
      name: text`<${template.name}>`,
      callees: callsOf(template)
        .filter(alwaysRuns)
        .map((call) => text`<${call.template}>`)
        .join(""),
    }))
    .shared("callers");
  let names = text`<${spec.entrypoint}><${spec.onExit}>`;
  for (let level = 0; level < DEEPEST; level++) {
    const known = names;
    const called = callers.filter(({ name }) => known.contains(name)).map(({ callees }) => callees);
    names = known.plus(called.join(""));
  }
  // Any template of a library can be used without the others.
  const only = spec.templates.onlyIf(spec.templates.size().eq(1)).map(({ name }) => text`<${name}>`);
  return choose(isLibrary(context), only.join(""), names);
}

/** Of those, the ones that make a pod which neither a patch nor `templateDefaults` can mend. */
function namesOfSurePods(spec: WorkflowSpec, context: Context<unknown>): Str {
  const mayMend = textOf(spec.templateDefaults).matches(/[cC]ontainer|script|sidecars|volumes|podSpecPatch/);
  return spec.templates
    .onlyIf(not(isSet(spec.podSpecPatch), mayMend))
    .filter((template) =>
      allOf(
        isAmong(template, namesSureToRun(spec, context)),
        isPodTemplate(template),
        not(isSet(template.podSpecPatch)),
      ),
    )
    .map(({ name }) => text`<${name}>`)
    .join("");
}

/** What a rule knows of the run, and which of its faults it is to report. */
export interface Run {
  /** This is the rule that denies, not the one that warns. */
  readonly denies: boolean;
  /** A fault is this rule's to report, given whether it is sure to be met. */
  readonly reports: (isSure: Condition) => Bool;
  /** The test holds, which makes a fault surer to be met. */
  readonly surely: (test: () => Bool) => Bool;
  /** The templates in which it may have something to report. An inline one is never taken as sure to run. */
  readonly templates: List<Template>;
  readonly reaches: (template: Template) => Bool;
  /** The template is reached, and makes its pod as written. */
  readonly makesPod: (template: Template) => Bool;
  /** The fields beside `templates` count. A `templateRef` does not read those of a library. */
  readonly readsSpec: Bool;
  /** Some pod is sure to get the spec's value of a setting that a template could replace. */
  readonly inherits: (isReplacedBy: (template: Template) => Bool) => Bool;
  /** The spec, if this rule reports its faults. */
  readonly ownSpec: List<WorkflowSpec>;
  readonly context: Context<unknown>;
}

function runOf(spec: WorkflowSpec, context: Context<unknown>, denies: boolean, surely: Run["surely"]): Run {
  const reports = (isSure: Condition): Bool => (denies ? allOf(isSure) : not(isSure));
  const reaches = (template: Template): Bool => surely(() => isAmong(template, namesSureToRun(spec, context)));
  const makesPod = (template: Template): Bool => surely(() => isAmong(template, namesOfSurePods(spec, context)));
  const inherits: Run["inherits"] = (isReplacedBy) =>
    surely(() =>
      allOf(not(isLibrary(context)), isSet(namesOfSurePods(spec, context)), not(spec.templates.some(isReplacedBy))),
    );
  // Getters, as a rule must use whatever it computes.
  return {
    denies,
    reports,
    surely,
    reaches,
    makesPod,
    inherits,
    context,
    get readsSpec() {
      return not(isLibrary(context));
    },
    get ownSpec() {
      return listOf(spec).onlyIf(reports(this.readsSpec));
    },
    get templates() {
      return denies ? spec.templates : allTemplates(spec);
    },
  };
}

/** An object that has the fault nowhere is valid, so the screen need not work out what runs. */
const checksOf = (check: RunRule["check"], spec: WorkflowSpec, context: Context<unknown>, denies: boolean): Checks =>
  unlessSurelyValid(
    () =>
      check(
        spec,
        runOf(spec, context, denies, () => allOf(denies)),
      ),
    check(
      spec,
      runOf(spec, context, denies, (test) => test()),
    ),
  );

/** A rule about a fault that a run may never meet. */
export interface RunRule {
  readonly id: string;
  readonly description: string;
  readonly source: string;
  readonly essential?: boolean;
  readonly check: (spec: WorkflowSpec, run: Run) => Checks;
  /** For the rule that denies. What it flags in a Workflow must be a warning in a library. */
  readonly fixtures: readonly Fixture[];
  /** Faults that get only the warning. */
  readonly warns?: readonly Fixture[];
}

function inLibrary(fixture: Fixture): Fixture[] {
  const { kind, spec } = fixture.object as { kind: string; spec: { templates?: readonly object[] } };
  if (kind !== "Workflow") return [];
  const templates = [...(spec.templates ?? []), { name: "spare", container }];
  const object = edit(fixture.object, { kind: "WorkflowTemplate", "spec.templates": templates });
  return [{ ...fixture, name: `${fixture.name}, in a library`, object }];
}

const isFlagged = ({ findings }: Fixture): boolean => findings.length > 0;
const passing = (fixture: Fixture): Fixture => ({ ...fixture, findings: [] });

/** The rule that denies a fault that is sure to be met. */
export const denied = ({ check, fixtures, warns = [], ...rest }: RunRule): Rule =>
  rule({
    ...rest,
    on: workflowSpecs,
    check: (spec, context) => checksOf(check, spec, context, true),
    fixtures: [...fixtures, ...[...warns, ...fixtures.filter(isFlagged).flatMap(inLibrary).slice(0, 1)].map(passing)],
  });

/** One rule that warns of all that these do not deny. */
export function warned(id: string, description: string, rules: readonly RunRule[]): Rule {
  const fixtures = rules.flatMap(({ id: denial, fixtures: own, warns = [] }) =>
    [
      ...warns,
      ...own.flatMap((fixture) => (isFlagged(fixture) ? inLibrary(fixture) : [])),
      ...own.flatMap((fixture) => (isFlagged(fixture) ? [] : inLibrary({ ...fixture, despite: "any" }))),
      ...own.slice(0, 1).map(({ object }) => passes("what is denied", object, { despite: [denial] })),
    ].map((fixture) => ({ ...fixture, name: `${denial}: ${fixture.name}` })),
  );
  return rule({
    id,
    description,
    severity: "warn",
    on: workflowSpecs,
    check: (spec, context) => rules.map(({ check }) => checksOf(check, spec, context, false)),
    fixtures,
  });
}
