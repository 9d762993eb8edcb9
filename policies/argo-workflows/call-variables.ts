import {
  allOf,
  anyOf,
  check,
  choose,
  flags,
  has,
  isSet,
  msg,
  not,
  passes,
  rule,
  text,
  unless,
  unlessSurelyValid,
  when,
  type Bool,
  type List,
  type Str,
} from "vapsmith";
import { calleeOf } from "./callees.ts";
import { defaultTemplates } from "./defaults.ts";
import { mayBeTask, taskNamed, taskNames, waitsFor } from "./dependencies.ts";
import { container, withSteps, withTasks, withTemplate } from "./samples.ts";
import type { DAGTask, Template } from "./shapes.generated.ts";
import { passing, prints, returning } from "./tag-samples.ts";
import { afterSecondWord, eachTag, secondWord } from "./tags.ts";
import { hasTag, workflowSpecs, type Call } from "./workflow.ts";

// Tags such as `steps.build.outputs.result`, which read from another step or task.

/** Argo takes whatever starts with `steps.name` or `tasks.name` for the call's own name. */
const isOwnName = (tag: Str): Bool => secondWord(tag).startsWith("name");

const reads = (name: string, tag: string, fields: object = {}): object => ({
  name,
  template: "run",
  ...passing(`{{${tag}}}`),
  ...fields,
});

const varStepDefined = rule({
  id: "var-step-defined",
  description: "`{{steps.x.…}}` names an earlier step of its template.",
  source: "workflow/validate/validate.go: validateSteps",
  on: workflowSpecs,
  check: (spec, context) =>
    eachTag(spec, context, "steps.", (tag, { template, call }) => {
      const names = template.steps.flat().map((step) => step.name);
      const name = secondWord(tag);
      const isEarlier = anyOf(call.name.isEmpty(), names.indexOf(name).lt(names.indexOf(call.name)));
      const seesItself = anyOf(afterSecondWord(tag).eq("status"), call.hooks.has("exit"), isSet(call.onExit));
      return unlessSurelyValid(
        allOf(name.in(names), isEarlier),
        check(
          anyOf(allOf(name.in(names), name.eq(call.name), seesItself), isOwnName(tag), names.some(hasTag)),
          msg`{{${tag}}} names no earlier step of the template`,
        ),
      );
    }),
  fixtures: [
    flags(
      "a missing step",
      withSteps({ name: "a" }, reads("b", "steps.c.id")),
      "steps[b]: {{steps.c.id}} names no earlier step",
    ),
    flags("a later step", withSteps(reads("a", "steps.b.status"), { name: "b" }), "{{steps.b.status}}"),
    flags("its own output", withSteps(reads("a", "steps.a.outputs.result")), "{{steps.a.outputs.result}}"),
    flags("in a DAG", withTasks({ name: "a" }, reads("b", "steps.a.id", { depends: "a" })), "tasks[b]"),
    flags("in a leaf", prints("{{steps.a.id}}"), "spec.templates[main]: {{steps.a.id}}"),
    flags(
      "in the outputs",
      withTemplate({ steps: [[{ name: "a", template: "run" }]], ...returning("{{steps.b.id}}") }),
      "spec.templates[main].outputs",
    ),
    passes("an earlier group", withSteps({ name: "a" }, reads("b", "steps.a.id"))),
    passes(
      "earlier in its own group",
      withTemplate({ steps: [[{ name: "a", template: "run" }, reads("b", "steps.a.id")]] }),
    ),
    passes(
      "its own status and name",
      withSteps(reads("a", "steps.a.status"), reads("b", "steps.name"), reads("c", "workflow.name")),
    ),
    passes(
      "its own output, for an exit hook",
      withSteps(reads("a", "steps.a.exitCode", { hooks: { exit: { template: "run" } } })),
    ),
    passes("its own output, for onExit", withSteps(reads("a", "steps.a.exitCode", { onExit: "run" }))),
    passes(
      "the outputs, which see every step",
      withTemplate({ steps: [[{ name: "main", template: "run" }]], ...returning("{{steps.main.id}}") }),
    ),
    passes("a tag in a step's name", withSteps({ name: "{{workflow.name}}" }, reads("b", "steps.sample.id"))),
  ],
});

const varTaskDefined = rule({
  id: "var-task-defined",
  description: "`{{tasks.x.…}}` names a task of its DAG.",
  source: "workflow/validate/validate.go: validateDAG",
  on: workflowSpecs,
  check: (spec, context) =>
    eachTag(spec, context, "tasks.", (tag, { template }) =>
      unlessSurelyValid(
        () => secondWord(tag).in(taskNames(template.dag)),
        check(
          anyOf(mayBeTask(secondWord(tag), template.dag), isOwnName(tag)),
          msg`{{${tag}}} names no task of the template`,
        ),
      ),
    ),
  fixtures: [
    flags("a missing task", withTasks(reads("a", "tasks.b.id")), "tasks[a]: {{tasks.b.id}} names no task"),
    flags("in steps", withSteps({ name: "a" }, reads("b", "tasks.a.id")), "steps[b]"),
    passes("any task", withTasks({ name: "a", when: "{{tasks.b.id}} != {{workflow.name}}" }, { name: "b" })),
    passes("its own name", withTasks({ name: "a", ...passing("task {{tasks.name}}") })),
    passes("a tag in a task's name", withTasks({ name: "{{workflow.name}}" }, reads("b", "tasks.sample.id"))),
  ],
});

const succeeded = { name: "c", when: "{{tasks.a.status}} == Succeeded" };

const varTaskStatus = rule({
  id: "var-task-status",
  description: "A task reads the status only of tasks that it waits for.",
  source: "workflow/validate/validate.go: validateDAG",
  on: workflowSpecs,
  check: (spec, context) =>
    eachTag(spec, context, "tasks.", (tag, { template: { dag }, call }) =>
      unlessSurelyValid(
        afterSecondWord(tag).neq("status"),
        unless(
          anyOf(isOwnName(tag), has(taskNamed(secondWord(tag), dag).hooks)),
          waitsFor(call as DAGTask, secondWord(tag), dag),
        ),
      ),
    ),
  fixtures: [
    flags(
      "a task beside it",
      withTasks({ name: "a" }, { name: "b" }, { ...succeeded, depends: "b" }),
      'tasks[c]: reads from the task "a" without waiting',
    ),
    passes("a parent", withTasks({ name: "a" }, { ...succeeded, depends: "a" })),
    passes("a grandparent", withTasks({ name: "a" }, { name: "b", depends: "a" }, { ...succeeded, depends: "b" })),
    passes(
      "its own, in a hook",
      withTasks({ name: "a", hooks: { exit: { template: "run", ...passing("{{tasks.a.status}}") } } }),
    ),
    passes("another field", withTasks({ name: "a" }, { name: "c", when: "{{tasks.a.id}} != {{workflow.status}}" })),
    passes(
      "another field beside a status",
      withTasks(
        { name: "a" },
        { name: "b" },
        { name: "c", depends: "b", when: "{{tasks.a.id}} != {{tasks.b.status}}" },
      ),
    ),
    passes(
      "a name that Argo does not look up",
      withTasks({ name: "names" }, { name: "c", when: "{{tasks.names.status}} != a" }),
    ),
    passes("a tag in depends", withTasks({ name: "a" }, { ...succeeded, depends: "{{workflow.name}}" })),
    passes("no such task", withTasks(succeeded), { despite: ["var-task-defined"] }),
  ],
});

const ALWAYS = ["id", "status", "startedAt", "finishedAt", "hostNodeName"];
const DEPENDS_ON_CALLEE = /^(ip|exitCode|outputs\.(result|parameters|(parameters|artifacts)\..+))$/;

const plainlyProvides = ({ container, script, outputs }: Template, field: Str): Bool =>
  anyOf(
    outputs.parameters.some(({ name }) => field.eq(text`outputs.parameters.${name}`)),
    outputs.artifacts.some(({ name }) => field.eq(text`outputs.artifacts.${name}`)),
    allOf(field.eq("outputs.result"), anyOf(has(container), has(script))),
  );

/** `field` is among those that Argo gives a call to this template. */
function provides(callee: Template, call: Call, field: Str): Bool {
  const { container, script, data, http, plugin, containerSet, outputs } = callee;
  const isLoop = anyOf(isSet(call.withItems), isSet(call.withParam));
  const hasResult = anyOf(
    ...[container, script, data, http, plugin].map(has),
    containerSet.containers.some(({ name }) => anyOf(name.eq("main"), hasTag(name), isLoop)),
  );
  const declares = (prefix: string, declared: List<{ readonly name: Str }>): Bool =>
    declared.some(({ name }) => anyOf(field.eq(text`${prefix}${name}`), hasTag(name)));
  return anyOf(
    declares("outputs.parameters.", outputs.parameters),
    declares("outputs.artifacts.", outputs.artifacts),
    allOf(field.in(["outputs.result", "exitCode"]), hasResult),
    allOf(field.eq("outputs.parameters"), isLoop),
    allOf(field.eq("ip"), callee.daemon),
  );
}

const reading = (field: string, callee: object = { container }, call: object = {}): object =>
  withTemplate(
    { steps: [[{ name: "a", template: "job", ...call }], [reads("b", `steps.a.${field}`)]] },
    { name: "job", ...callee },
  );
const counts = (name: string): object => ({
  container,
  outputs: { parameters: [{ name, value: "1" }], artifacts: [{ name: "log", path: "/log" }] },
});
const set = (name: string): object => ({ containerSet: { containers: [{ name, ...container }] } });
const elsewhere = { template: "", templateRef: { name: "library", template: "job" } };

const varCallField = rule({
  id: "var-call-field",
  description:
    "What a tag reads from a step or task is an output that its template declares, or a field that Argo adds.",
  source: "workflow/validate/validate.go: addOutputsToScope",
  on: workflowSpecs,
  check: (spec, context) =>
    eachTag(spec, context, "", (tag, { template: { dag, steps } }) => {
      const [name, field] = [secondWord(tag), afterSecondWord(tag)];
      const call = choose(
        has(dag),
        taskNamed(name, dag),
        steps.flat().lookup((step) => step.name, name),
      );
      const callee = calleeOf(call, spec);
      const isUnknown = anyOf(not(has(callee)), callee.name.in(defaultTemplates));
      return when(
        allOf(anyOf(tag.startsWith("steps."), tag.startsWith("tasks.")), not(field.in(ALWAYS)), has(call)),
        unlessSurelyValid(
          () => choose(has(callee), plainlyProvides(callee, field), field.matches(DEPENDS_ON_CALLEE)),
          check(
            anyOf(provides(callee, call, field), allOf(isUnknown, field.matches(DEPENDS_ON_CALLEE)), isOwnName(tag)),
            msg`{{${tag}}} reads "${field}", which "${name}" does not provide; see the outputs of its template`,
            tag,
          ),
        ),
      );
    }),
  fixtures: [
    flags(
      "an undeclared parameter",
      reading("outputs.parameters.sum", counts("count")),
      'steps[b]: {{steps.a.outputs.parameters.sum}} reads "outputs.parameters.sum", which "a" does not provide',
    ),
    flags("an artifact as a parameter", reading("outputs.parameters.log", counts("count")), "outputs.parameters.log"),
    flags(
      "of a task",
      withTasks({ name: "a" }, reads("b", "tasks.a.outputs.artifacts.log", { depends: "a" })),
      "tasks[b]",
    ),
    flags(
      "of an inline template",
      reading("outputs.parameters.sum", { container }, { template: "", inline: { container } }),
      "sum",
    ),
    flags("the address of no daemon", reading("ip"), '"ip"'),
    flags("the result of a suspend template", reading("outputs.result", { suspend: {} }), '"outputs.result"'),
    flags("the result of a container set without main", reading("exitCode", set("first")), '"exitCode"'),
    flags(
      "all parameters, without a loop",
      reading("outputs.parameters", counts("count"), { withSequence: { count: 2 } }),
      '"outputs.parameters"',
    ),
    flags("an unknown field of a loop", reading("output", { container, daemon: true }, { withItems: [1] }), '"output"'),
    flags("a field that no template has", reading("output.result", { container }, elsewhere), '"output.result"'),
    passes(
      "tags that are not Argo's",
      withSteps(
        { name: "a" },
        reads("b", "steps"),
        reads("c", "jobs.a.url"),
        reads("d", "workflow.serviceAccountName"),
      ),
    ),
    passes("no such step", withSteps({ name: "a" }, reads("b", "steps.c.url")), { despite: ["var-step-defined"] }),
    passes("a name that Argo does not look up", withSteps({ name: "names" }, reads("b", "steps.names.url"))),
    passes("a declared parameter", reading("outputs.parameters.count", counts("count"))),
    passes("a declared artifact", reading("outputs.artifacts.log", counts("count"))),
    passes("a task's result", withTasks({ name: "a" }, reads("b", "tasks.a.outputs.result", { depends: "a" }))),
    passes(
      "the fields of every call",
      withSteps(
        { name: "a" },
        ...ALWAYS.map((field) => reads(field, `steps.a.${field}`)),
        reads("b", "steps.name"),
        reads("c", "workflow.name"),
      ),
    ),
    passes("a daemon's address", reading("ip", { container, daemon: true })),
    ...Object.entries({
      script: { script: { ...container, source: "true" } },
      data: { data: { source: { artifactPaths: { name: "logs", s3: { key: "logs" } } }, transformation: [] } },
      HTTP: { http: { url: "https://example.com" } },
      plugin: { plugin: { hello: {} } },
      "container set": set("main"),
      "tagged container set": set("{{workflow.name}}"),
    }).map(([type, callee]) => passes(`the result of a ${type} template`, reading("outputs.result", callee))),
    passes("the results of a container set in a loop", reading("outputs.result", set("first"), { withItems: [1] })),
    passes("all parameters of a loop", reading("outputs.parameters", { container }, { withParam: "[1]" })),
    passes("a tag in an output's name", reading("outputs.parameters.sum", counts("{{workflow.name}}"))),
    passes("a template in another object", reading("outputs.parameters.sum", { container }, elsewhere)),
    passes("a tag in the template's name", reading("ip", { container }, { template: "{{workflow.name}}" })),
    passes("a template that the defaults complete", reading("outputs.parameters.sum"), {
      siteLists: { defaultTemplates: ["job"] },
    }),
  ],
});

export const callVariableRules = [varStepDefined, varTaskDefined, varTaskStatus, varCallField];
