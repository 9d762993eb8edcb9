import {
  allOf,
  anyOf,
  check,
  edit,
  flags,
  forbid,
  graph,
  has,
  isSet,
  msg,
  not,
  passes,
  rule,
  unless,
  when,
  type Bool,
  type Check,
  type Graph,
  type List,
  type Str,
} from "vapsmith";
import type { RunRule } from "./certainty.ts";
import { withTasks } from "./samples.ts";
import type { DAGTask, DAGTemplate } from "./shapes.generated.ts";
import { hasTag, validatedTemplates, workflowSpecs } from "./workflow.ts";

/** Argo reads `dependencies` as a `depends` expression, too. */
const logicOf = (task: DAGTask): Str => task.depends.plus(" ", task.dependencies.join(" "));

/** Such as "build" and "test.Failed". There are none to be sure of where a tag stands for some. */
const operandsOf = (task: DAGTask): List<Str> =>
  logicOf(task)
    .findAll(/[a-zA-Z0-9][-a-zA-Z0-9]*(\.[A-Z][a-zA-Z]+)?/)
    .onlyIf(not(hasTag(logicOf(task))));

export const dependenciesOf = (task: DAGTask): List<Str> => operandsOf(task).map((operand) => operand.before("."));

export const taskNames = (dag: DAGTemplate): List<Str> => dag.tasks.map((task) => task.name);

export const taskNamed = (name: Str, dag: DAGTemplate): DAGTask => dag.tasks.lookup((task) => task.name, name);

/** A task has this name, or may have it once tags are replaced. */
export const mayBeTask = (name: Str, dag: DAGTemplate): Bool =>
  anyOf(name.in(taskNames(dag)), taskNames(dag).some(hasTag));

const graphOf = (dag: DAGTemplate): Graph<DAGTask> =>
  graph(dag.tasks, { name: (task) => task.name, edges: dependenciesOf });

/** `task` waits for the task of that name, directly or not. A name of no task is left to other rules. */
export const waitsFor = (task: DAGTask, name: Str, dag: DAGTemplate): Check =>
  when(
    allOf(name.in(taskNames(dag)), not(hasTag(dag.tasks.map((other) => other.name.plus(logicOf(other))).join("")))),
    graphOf(dag).ancestor(
      task,
      name,
      msg`reads from the task "${name}" without waiting for it; add it to depends or dependencies`,
    ),
  );

const after = (depends: string, first: object = {}): object =>
  withTasks({ name: "a", ...first }, { name: "b" }, { name: "c", depends });

const dagDependencyDefined = rule({
  id: "dag-dependency-defined",
  description: "A task depends only on tasks of its own DAG.",
  source: "workflow/validate/validate.go: validateDAG",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each(({ dag }) =>
      dag.tasks.each((task) => [
        dependenciesOf(task).each((name) =>
          check(mayBeTask(name, dag), msg`depends on "${name}", which is no task of this DAG`, task),
        ),
        forbid(task.dependencies.contains(""), "has an empty name; remove it"),
      ]),
    ),
  fixtures: [
    flags("an empty name", withTasks({ name: "a", dependencies: [""] }), "tasks[a].dependencies: has an empty name"),
    flags("in depends", after("a && (biuld.Failed || b)"), 'dag.tasks[c]: depends on "biuld"'),
    flags("in dependencies", withTasks({ name: "a", dependencies: ["biuld"] }), 'dag.tasks[a]: depends on "biuld"'),
    flags("a result in lower case, which reads as a name", after("a.failed"), '"failed"'),
    passes("defined tasks", after("a.Failed || !b")),
    passes(
      "an expression in dependencies",
      withTasks({ name: "a" }, { name: "b" }, { name: "c", dependencies: ["a || b"] }),
    ),
    passes("a tag in the value", after("{{workflow.name}}")),
    passes("a tag in a task's name", after("sample", { name: "{{workflow.name}}" })),
  ],
});

const RESULTS = ["Succeeded", "Failed", "Errored", "Skipped", "Omitted", "Daemoned", "AnySucceeded", "AllFailed"];

const dependsResult = rule({
  id: "depends-result",
  description: "What follows a task's name in `depends` is a result that Argo knows.",
  source: "workflow/common/ancestry.go: ValidateTaskResults",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each(({ dag }) =>
      dag.tasks.each((task) =>
        operandsOf(task).each((operand) =>
          check(
            anyOf(operand.after(".").in(["", ...RESULTS]), task.depends.isEmpty()),
            msg`"${operand}" names no result; use one of ${RESULTS.join(", ")}`,
          ),
        ),
      ),
    ),
  fixtures: [
    flags("a near miss", after("a.Success || b"), 'tasks[c].depends: "a.Success" names no result'),
    passes("every result", after(RESULTS.map((result) => `a.${result}`).join(" || "), { withItems: [1] })),
    passes("a bare name", after("a")),
    passes(
      "dependencies, where Argo does not look",
      withTasks({ name: "a" }, { name: "b", dependencies: ["a.Success || a"] }),
    ),
  ],
});

const hasLoop = (task: DAGTask): Bool => anyOf(isSet(task.withItems), isSet(task.withParam), has(task.withSequence));

const dependsItemsResult = rule({
  id: "depends-items-result",
  description: "`.AnySucceeded` and `.AllFailed` are asked only of a task with a loop.",
  source: "workflow/validate/validate.go: validateDAG",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each(({ dag }) =>
      dag.tasks.each((task) =>
        operandsOf(task).each((operand) => {
          const name = operand.before(".");
          // Argo forgets the result where the bare name is used too, and such a task can run.
          const isExempt = anyOf(not(name.in(taskNames(dag))), name.in(operandsOf(task)));
          return when(
            operand.after(".").in(["AnySucceeded", "AllFailed"]),
            check(
              anyOf(hasLoop(taskNamed(name, dag)), isExempt),
              msg`"${operand}" asks about the items of a task that has no loop; use Succeeded or Failed`,
              operand,
            ),
          );
        }),
      ),
    ),
  fixtures: [
    flags("no loop", after("a.AnySucceeded && b.AllFailed"), ['tasks[c].depends: "a.AnySucceeded"', '"b.AllFailed"']),
    ...[{ withItems: [1] }, { withParam: "[1]" }, { withSequence: { count: 2 } }].map((loop) =>
      passes(Object.keys(loop).join(), after("a.AnySucceeded && b.Failed", loop)),
    ),
    passes("the bare name as well", after("a.AnySucceeded || a")),
    passes("no such task", after("gone.AllFailed"), { despite: ["dag-dependency-defined"] }),
  ],
});

const OPERAND = String.raw`[(!\s]*[-\w.]+[)\s]*`;

export const dependsSyntax: RunRule = {
  id: "depends-syntax",
  description: "`depends` is a boolean expression, or the task ends in an error when its turn comes.",
  source: "workflow/controller/dag.go: evaluateDependsLogic",
  check: (_, run) =>
    run.templates.each((template) =>
      template.dag.tasks.each(({ depends }) =>
        unless(
          anyOf(
            depends.trim().isEmpty(),
            hasTag(depends),
            not(
              run.reports(
                allOf(
                  run.reaches(template),
                  run.surely(() => template.dag.target.isEmpty()),
                ),
              ),
            ),
          ),
          check(
            allOf(
              depends.plus("&&").matches(String.raw`^(${OPERAND}(&&|\|\||[=!]=|[?:]))+$`),
              depends.split("(").size().eq(depends.split(")").size()),
            ),
            msg`"${depends}" is no boolean expression; join tasks with && or ||, and close every bracket`,
          ),
        ),
      ),
    ),
  fixtures: [
    ...["a &&", "|| a", "a & b", "a, b", "a b", "(a || b", "a && ()"].map((depends) =>
      flags(depends, after(depends), `tasks[c].depends: "${depends}" is no boolean expression`),
    ),
    ...["a", "!(a.Failed||b) &&\n(( !b ))\n", "a.Failed != b.Failed", "{{workflow.name}}", ""].map((depends) =>
      passes(JSON.stringify(depends), after(depends)),
    ),
  ],
  warns: [
    flags("a task beside the target", edit(after("a b"), { "spec.templates[main].dag.target": "a" }), "is no boolean"),
  ],
};

const ring = (size: number): object[] =>
  Array.from({ length: size }, (_, index) => ({ name: `t${index}`, dependencies: [`t${(index + 1) % size}`] }));

const dagAcyclic = rule({
  id: "dag-acyclic",
  description: "No tasks of a DAG wait for each other.",
  source: "workflow/validate/validate.go: verifyNoCycles",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each(({ dag }) =>
      graphOf(dag).acyclic((cycle) => msg`dependencies form a cycle among ${cycle}`),
    ),
  fixtures: [
    flags("a task on itself", withTasks({ name: "a", depends: "a" }), "a cycle among a"),
    flags(
      "a cycle with tasks before and after it",
      withTasks(
        { name: "a" },
        { name: "b", depends: "a && c.Failed" },
        { name: "c", depends: "b" },
        { name: "d", depends: "c" },
      ),
      "spec.templates[main].dag.tasks: dependencies form a cycle among b, c",
    ),
    flags("a cycle of 40", withTasks(...ring(40)), "a cycle among t0, t1"),
    passes("tasks in order", withTasks({ name: "a" }, { name: "b", dependencies: ["a"] })),
    passes("tasks out of order", withTasks({ name: "b", dependencies: ["a"] }, { name: "a" })),
    passes("a task's name within a tag", withTasks({ name: "name", depends: "{{workflow.name}}" })),
  ],
});

const reading = (value: string, fields: object = {}): object => ({
  name: "c",
  arguments: { parameters: [{ name: "id", value }] },
  ...fields,
});

const taskArgumentAncestor = rule({
  id: "task-argument-ancestor",
  description: "A task whose argument starts with another task's output waits for that task.",
  source: "workflow/validate/validate.go: validateDAGTaskArgumentDependency",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each(({ dag }) =>
      dag.tasks.each((task) =>
        task.arguments.parameters
          .map(({ value }) => value)
          .concat(task.arguments.artifacts.map(({ from }) => from))
          .each((source) => when(source.startsWith("{{tasks."), waitsFor(task, source.after(".").before("."), dag))),
      ),
    ),
  fixtures: [
    flags(
      "a parameter",
      withTasks({ name: "a" }, { name: "b" }, reading("{{tasks.a.id}}", { depends: "b" })),
      'tasks[c].arguments.parameters[id].value: reads from the task "a"',
    ),
    flags(
      "an artifact",
      withTasks(
        { name: "a" },
        { name: "c", arguments: { artifacts: [{ name: "log", from: "{{tasks.a.outputs.result}}" }] } },
      ),
      "artifacts[log].from",
    ),
    passes("a parent", withTasks({ name: "a" }, reading("{{tasks.a.id}}", { dependencies: ["a"] }))),
    passes(
      "a grandparent",
      withTasks({ name: "a" }, { name: "b", depends: "a" }, reading("{{tasks.a.id}}", { depends: "b.Failed" })),
    ),
    passes("a tag further in, where Argo does not look", withTasks({ name: "a" }, reading("id {{tasks.a.id}}"))),
    passes("a tag in depends", withTasks({ name: "a" }, reading("{{tasks.a.id}}", { depends: "{{workflow.name}}" }))),
    passes("no such task", withTasks(reading("{{tasks.a.id}}")), { despite: ["var-task-defined"] }),
  ],
});

export const dependencyRules = [
  dagDependencyDefined,
  dependsResult,
  dependsItemsResult,
  dagAcyclic,
  taskArgumentAncestor,
];
