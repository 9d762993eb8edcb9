import { flags, graph, msg, passes, rule, unique, type Graph, type List, type Str } from "vapsmith";
import { withTasks } from "./samples.ts";
import type { DAGTask, DAGTemplate } from "./shapes.generated.ts";
import { allTemplates, workflowSpecs } from "./workflow.ts";

/** Argo reads `dependencies` as a `depends` expression, too. */
export const dependenciesOf = (task: DAGTask): List<Str> =>
  task.depends
    .plus(" ", task.dependencies.join(" "))
    .findAll(/[a-zA-Z0-9][-a-zA-Z0-9]*(\.[A-Z][a-zA-Z]+)?/)
    .map((word) => word.before("."));

export const graphOf = (dag: DAGTemplate): Graph<DAGTask> =>
  graph(dag.tasks, { name: (task) => task.name, edges: dependenciesOf });

const taskNameUnique = rule({
  id: "task-name-unique",
  description: "No two tasks of a DAG share a name.",
  source: "workflow/validate/validate.go",
  on: workflowSpecs,
  check: (spec) => allTemplates(spec).each(({ dag }) => unique(dag.tasks, (task) => task.name)),
  fixtures: [
    flags("a repeated name", withTasks({ name: "a" }, { name: "a" }), 'dag.tasks[a].name: "a" is used more than once'),
    passes("two names", withTasks({ name: "a" }, { name: "b" })),
  ],
});

const dagAcyclic = rule({
  id: "dag-acyclic",
  description: "No tasks of a DAG wait for each other.",
  source: "workflow/validate/validate.go",
  on: workflowSpecs,
  essential: true,
  check: (spec) =>
    allTemplates(spec).each(({ dag }) =>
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
    passes("tasks in order", withTasks({ name: "a" }, { name: "b", dependencies: ["a"] })),
    passes("tasks out of order", withTasks({ name: "b", dependencies: ["a"] }, { name: "a" })),
  ],
});

export const dagRules = [taskNameUnique, dagAcyclic];
