import {
  allOf,
  anyOf,
  check,
  flags,
  forbid,
  has,
  isSet,
  msg,
  passes,
  rule,
  unique,
  unless,
  when,
  type Bool,
} from "vapsmith";
import { isCallName } from "./callees.ts";
import { dependencyRules, mayBeTask } from "./dependencies.ts";
import { withTasks, withTemplate, workflow } from "./samples.ts";
import type { DAGTemplate } from "./shapes.generated.ts";
import { hasTag, validatedTemplates, workflowSpecs } from "./workflow.ts";

const usesDepends = (dag: DAGTemplate): Bool => dag.tasks.some((task) => isSet(task.depends));

const dagNotEmpty = rule({
  id: "dag-not-empty",
  description: "A DAG has at least one task.",
  source: "workflow/validate/validate.go: validateDAG",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each(({ dag }) => forbid(allOf(has(dag), dag.tasks.isEmpty()), "has no tasks; add one")),
  fixtures: [
    flags("an empty list", withTasks(), "spec.templates[main].dag: has no tasks"),
    flags("no list", withTemplate({ dag: {} }), "has no tasks"),
    passes("one task", withTasks({ name: "a" })),
    passes("no DAG", workflow()),
  ],
});

const taskName = rule({
  id: "task-name",
  description: "A task's name is made of letters, digits and hyphens.",
  source: "workflow/validate/validate.go: validateWorkflowFieldNames",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each((template) => template.dag.tasks.each(({ name }) => isCallName(name, template))),
  fixtures: [
    flags("an underscore", withTasks({ name: "load_rows" }), 'tasks[load_rows].name: "load_rows" is no valid name'),
    flags("an item, which is known too late", withTasks({ name: "load-{{item}}", withItems: [1] }), "is no valid name"),
    flags("no name", withTasks({}), '"" is no valid name'),
    flags("129 characters", withTasks({ name: "a".repeat(129) }), "is no valid name"),
    passes("capitals and 128 characters", withTasks({ name: "Load-2" }, { name: "a".repeat(128) })),
    passes("a tag, whose length does not count", withTasks({ name: `${"a".repeat(120)}-{{workflow.name}}` })),
  ],
});

const taskNameUnique = rule({
  id: "task-name-unique",
  description: "No two tasks of a DAG share a name.",
  source: "workflow/validate/validate.go: validateWorkflowFieldNames",
  on: workflowSpecs,
  check: (spec) => validatedTemplates(spec).each(({ dag }) => unique(dag.tasks, (task) => task.name)),
  fixtures: [
    flags("a repeated name", withTasks({ name: "a" }, { name: "a" }), 'dag.tasks[a].name: "a" is used more than once'),
    passes("two names", withTasks({ name: "a" }, { name: "b" })),
  ],
});

const taskNameDigit = rule({
  id: "task-name-digit",
  description: "A task's name does not start with a digit if the task has dependencies or its DAG uses `depends`.",
  source: "workflow/validate/validate.go: validateDAG",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each(({ dag }) =>
      dag.tasks.each(({ name, dependencies }) =>
        forbid(
          allOf(name.matches(/^\d/), anyOf(isSet(dependencies), usesDepends(dag))),
          msg`"${name}" starts with a digit, which dependencies cannot; start it with a letter`,
        ),
      ),
    ),
  fixtures: [
    flags(
      "with dependencies",
      withTasks({ name: "a" }, { name: "2nd", dependencies: ["a"] }),
      'tasks[2nd].name: "2nd" starts',
    ),
    flags("beside depends", withTasks({ name: "1st" }, { name: "a" }, { name: "b", depends: "a" }), '"1st"'),
    passes("depended on", withTasks({ name: "1st" }, { name: "b2", dependencies: ["1st"] })),
  ],
});

const dependsExcludesDependencies = rule({
  id: "depends-excludes-dependencies",
  description: "A DAG uses either `depends` or `dependencies`, in all of its tasks.",
  source: "workflow/validate/validate.go: validateDAG",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each(({ dag }) =>
      when(
        usesDepends(dag),
        dag.tasks.each(({ dependencies }) =>
          forbid(isSet(dependencies), "cannot be used in a DAG that uses depends; write it as depends"),
        ),
      ),
    ),
  fixtures: [
    flags(
      "in different tasks",
      withTasks({ name: "a" }, { name: "b", depends: "a" }, { name: "c", dependencies: ["b"] }),
      "tasks[c].dependencies: cannot be used",
    ),
    passes("empty dependencies", withTasks({ name: "a" }, { name: "b", depends: "a", dependencies: [] })),
    passes("an empty depends", withTasks({ name: "a" }, { name: "b", depends: "", dependencies: ["a"] })),
  ],
});

const continuing = { name: "a", continueOn: { failed: true } };

const dependsExcludesContinueOn = rule({
  id: "depends-excludes-continue-on",
  description: "No task has `continueOn` in a DAG that uses `depends`.",
  source: "workflow/validate/validate.go: validateDAG",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each(({ dag }) =>
      when(
        usesDepends(dag),
        dag.tasks.each(({ continueOn }) =>
          forbid(
            has(continueOn),
            "cannot be used in a DAG that uses depends; depend on the task's .Failed or .Errored instead",
          ),
        ),
      ),
    ),
  fixtures: [
    flags("with depends", withTasks(continuing, { name: "b", depends: "a" }), "tasks[a].continueOn: cannot be used"),
    passes("with dependencies", withTasks(continuing, { name: "b", dependencies: ["a"] })),
    passes("depends alone", withTasks({ name: "a" }, { name: "b", depends: "a.Failed" })),
  ],
});

const aimedAt = (target: string, first = "a"): object =>
  withTemplate({ dag: { target, tasks: [first, "b"].map((name) => ({ name, template: "run" })) } });

const dagTargetDefined = rule({
  id: "dag-target-defined",
  description: "Each word of a DAG's `target` is one of its tasks.",
  source: "workflow/validate/validate.go: validateDAGTargets",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each(({ dag }) =>
      unless(
        anyOf(dag.target.isEmpty(), hasTag(dag.target)),
        dag.target
          .split(" ")
          .each((name) => check(mayBeTask(name, dag), msg`no task named "${name}"; separate names by single spaces`)),
      ),
    ),
  fixtures: [
    flags("a missing task", aimedAt("a c"), 'dag.target: no task named "c"'),
    flags("two spaces", aimedAt("a  b"), 'no task named ""'),
    passes("two tasks", aimedAt("a b")),
    passes("no target", aimedAt("")),
    passes("a tag", aimedAt("{{workflow.name}}")),
    passes("a tag in a task's name", aimedAt("sample", "{{workflow.name}}")),
  ],
});

export const dagRules = [
  dagNotEmpty,
  taskName,
  taskNameUnique,
  taskNameDigit,
  dependsExcludesDependencies,
  dependsExcludesContinueOn,
  dagTargetDefined,
  ...dependencyRules,
];
