import { anyOf, check, flags, graph, isSet, msg, passes, rule, unique, when, type Bool, type Checks } from "vapsmith";
import { containerSet, ofType, withTemplate, workflow } from "./samples.ts";
import type { ContainerSetTemplate, Template, WorkflowSpec } from "./shapes.generated.ts";
import { hasTag, NAME, notName, orTag, validatedTemplates, whereUsed, workflowSpecs } from "./workflow.ts";

const source = "pkg/apis/workflow/v1alpha1/container_set_template_types.go: Validate";

const eachSet = (spec: WorkflowSpec, checks: (set: ContainerSetTemplate, template: Template) => Checks): Checks =>
  validatedTemplates(spec).each((template) =>
    whereUsed(template.containerSet, checks(template.containerSet, template)),
  );

const hasTaggedName = (set: ContainerSetTemplate): Bool => set.containers.some(({ name }) => hasTag(name));

const withMembers = (...members: object[]): object => withTemplate(containerSet(...members));
const noSet = passes("no container set", workflow());

const containerSetNotEmpty = rule({
  id: "container-set-not-empty",
  description: "A container set has a container.",
  source,
  on: workflowSpecs,
  check: (spec) => eachSet(spec, (set) => check(isSet(set.containers), "needs at least one container")),
  fixtures: [
    flags("none", withMembers(), "containerSet.containers: needs at least one"),
    passes("one", withMembers({ name: "a" })),
    noSet,
  ],
});

const containerSetName = rule({
  id: "container-set-name",
  description: "The members of a container set have distinct names of letters, digits and hyphens.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    eachSet(spec, ({ containers }) => [
      containers.each(({ name }) => check(name.matches(orTag(NAME)), notName(name))),
      unique(containers, ({ name }) => name),
    ]),
  fixtures: [
    flags("an underscore", withMembers({ name: "a_b" }), 'containers[a_b].name: "a_b" is no valid name'),
    flags("no name", withMembers({}), "is no valid name"),
    flags("a repeated name", withMembers({ name: "a" }, { name: "a" }), '"a" is used more than once'),
    passes("a name and a tag", withMembers({ name: "a" }, { name: "{{workflow.name}}" })),
    noSet,
  ],
});

const mounting = (...paths: string[]): object =>
  withTemplate({
    volumes: [{ name: "work", emptyDir: {} }],
    containerSet: {
      ...containerSet({ name: "a" }).containerSet,
      volumeMounts: paths.map((mountPath) => ({ name: "work", mountPath })),
    },
  });

const containerSetMountUnique = rule({
  id: "container-set-mount-unique",
  description: "A container set mounts nothing twice at one path.",
  source,
  on: workflowSpecs,
  check: (spec) => eachSet(spec, ({ volumeMounts }) => unique(volumeMounts, ({ mountPath }) => mountPath)),
  fixtures: [
    flags("one path", mounting("/a", "/a"), 'containerSet.volumeMounts[work].mountPath: "/a" is used more than once'),
    passes("two paths", mounting("/a", "/a/b")),
    noSet,
  ],
});

const containerSetDependencyDefined = rule({
  id: "container-set-dependency-defined",
  description: "A member of a container set depends on other members only.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    eachSet(spec, (set) =>
      set.containers
        .flatMap(({ dependencies }) => dependencies)
        .each((wanted) =>
          check(
            anyOf(wanted.in(set.containers.map(({ name }) => name)), hasTag(wanted), hasTaggedName(set)),
            msg`no container named "${wanted}"`,
          ),
        ),
    ),
  fixtures: [
    flags("a stranger", withMembers({ name: "a", dependencies: ["b"] }), 'dependencies[0]: no container named "b"'),
    passes("a member", withMembers({ name: "a", dependencies: ["b"] }, { name: "b" })),
    passes("a tag", withMembers({ name: "a", dependencies: ["{{workflow.name}}"] })),
    passes("a tag in a name", withMembers({ name: "a", dependencies: ["b"] }, { name: "{{workflow.name}}" })),
    noSet,
  ],
});

const containerSetAcyclic = rule({
  id: "container-set-acyclic",
  description: "No members of a container set wait for each other.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    eachSet(spec, ({ containers }) =>
      graph(containers, {
        name: ({ name }) => name,
        edges: ({ dependencies }) => dependencies,
        longestChain: 6,
      }).acyclic((cycle) => msg`dependencies form a cycle among ${cycle}`),
    ),
  fixtures: [
    flags("a member on itself", withMembers({ name: "a", dependencies: ["a"] }), "a cycle among a"),
    flags(
      "two members",
      withMembers({ name: "a", dependencies: ["b"] }, { name: "b", dependencies: ["a"] }),
      "containerSet.containers: dependencies form a cycle among a, b",
    ),
    passes("in order", withMembers({ name: "a" }, { name: "b", dependencies: ["a"] })),
    passes("out of order", withMembers({ name: "b", dependencies: ["a"] }, { name: "a" })),
    noSet,
  ],
});

const artifacts = [{ name: "a", path: "/a", optional: true }];
const parameters = [{ name: "a", value: "" }];
const withoutMain = (template: object): object => withTemplate({ ...containerSet({ name: "a" }), ...template });

const containerSetMain = rule({
  id: "container-set-main",
  description: "A container set with input artifacts or with outputs has a member named `main`.",
  source: "workflow/validate/validate.go: validateLeaf",
  on: workflowSpecs,
  check: (spec) =>
    eachSet(spec, (set, { inputs, outputs }) =>
      when(
        anyOf(isSet(inputs.artifacts), isSet(outputs.artifacts), isSet(outputs.parameters)),
        check(
          anyOf(
            set.containers.some(({ name }) => name.eq("main")),
            hasTaggedName(set),
          ),
          'needs a container named "main", which holds the artifacts and outputs',
        ),
      ),
    ),
  fixtures: [
    flags(
      "input artifacts",
      withoutMain({ inputs: { artifacts } }),
      'containerSet.containers: needs a container named "main"',
    ),
    flags("output artifacts", withoutMain({ outputs: { artifacts } }), "needs a container"),
    flags("output parameters", withoutMain({ outputs: { parameters } }), "needs a container"),
    passes("input parameters", withoutMain({ inputs: { parameters } })),
    passes("main", withTemplate({ ...containerSet({ name: "a" }, { name: "main" }), outputs: { artifacts } })),
    passes(
      "a tag",
      withTemplate({ ...containerSet({ name: "a" }, { name: "{{workflow.name}}" }), outputs: { artifacts } }),
    ),
    passes("no container set", ofType("container", { outputs: { artifacts } })),
  ],
});

export const containerSetRules = [
  containerSetNotEmpty,
  containerSetName,
  containerSetMountUnique,
  containerSetDependencyDefined,
  containerSetAcyclic,
  containerSetMain,
];
