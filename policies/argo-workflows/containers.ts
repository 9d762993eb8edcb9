import {
  allOf,
  anyOf,
  check,
  flags,
  forbid,
  has,
  isSet,
  msg,
  not,
  passes,
  rule,
  unlessSurelyValid,
  when,
  type Bool,
  type Rule,
} from "vapsmith";
import type { RunRule } from "./certainty.ts";
import { defaultTemplates, isDefaulted } from "./defaults.ts";
import type { ArgoVersion } from "./kinds.ts";
import { podTemplates } from "./pods.ts";
import type { Template, WorkflowSpec } from "./shapes.generated.ts";
import { container, containerSet, ofType, withTemplate, workflow } from "./samples.ts";
import { allTemplates, isStepsOrDag, NAME, orTag, validatedTemplates, workflowSpecs } from "./workflow.ts";

const source = "workflow/validate/validate.go: validateLeaf";

const imageless = (type: string, templateDefaults?: object): object =>
  workflow({ templates: [{ name: "main", [type]: { name: "" } }], templateDefaults });

export const hasImage = (template: Template, type: "container" | "script", spec: WorkflowSpec): Bool =>
  anyOf(
    isSet(template[type].image),
    isSet(spec.templateDefaults[type].image),
    isDefaulted("image"),
    template.name.in(defaultTemplates),
  );

const imageRequired = rule({
  id: "image-required",
  description: "A container or script has an image.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each((template) =>
      (["container", "script"] as const).map((type) =>
        when(has(template[type]), check(hasImage(template, type, spec), "is required")),
      ),
    ),
  fixtures: ["container", "script"].flatMap((type, index, types) => [
    flags(`a ${type}`, imageless(type), `spec.templates[main].${type}.image: is required`),
    flags(
      `a ${type} with the other type's default`,
      imageless(type, { [types[1 - index] ?? ""]: container }),
      "is required",
    ),
    passes(`a ${type} with an image`, withTemplate({ [type]: container })),
    passes(`a ${type} with templateDefaults`, imageless(type, { [type]: container })),
    passes(`a ${type} with workflowDefaults`, imageless(type), { siteLists: { defaultFields: ["image"] } }),
    passes(`a ${type} that workflowDefaults complete`, imageless(type), { siteLists: { defaultTemplates: ["main"] } }),
  ]),
});

const containers = (...names: string[]): object[] => names.map((name) => ({ name, ...container }));
const withSidecars = (...names: string[]): object => ofType("container", { sidecars: containers(...names) });
const withInit = (...names: string[]): object => ofType("container", { initContainers: containers(...names) });

const initContainerName = rule({
  id: "init-container-name",
  description: "An init container has a name.",
  source: "workflow/validate/validate.go: validateInitContainers",
  on: workflowSpecs,
  check: (spec) =>
    allTemplates(spec).each(({ initContainers }) =>
      initContainers.each(({ name }) => check(isSet(name), "is required")),
    ),
  fixtures: [flags("none", withInit(""), "].name: is required"), passes("a name", withInit("fetch"))],
});

/** 3.7 takes only `wait` for itself, so the other names are refused only where the version is known to be 4. */
function reservedContainerName(version?: ArgoVersion): Rule {
  const reserved = version === "4.1" ? "^(wait$|supervisor$|artifact-plugin-)" : "^wait$";
  return rule({
    id: "reserved-container-name",
    description: "No sidecar or member of a container set has the name of one of Argo's own containers.",
    source,
    on: workflowSpecs,
    check: (spec) =>
      validatedTemplates(spec).each((template) =>
        template.sidecars
          .concat(template.containerSet.containers)
          .each(({ name }) =>
            forbid(
              allOf(name.matches(reserved), not(isStepsOrDag(template))),
              msg`Argo keeps "${name}" for a container of its own; rename it`,
            ),
          ),
      ),
    fixtures: [
      flags("a sidecar", withSidecars("wait"), 'sidecars[wait].name: Argo keeps "wait"'),
      flags("a member", withTemplate(containerSet({ name: "wait" })), "containerSet.containers[wait].name"),
      ...["supervisor", "artifact-plugin-a"].map((name) =>
        version === "4.1"
          ? flags(name, withSidecars(name), "Argo keeps")
          : passes(`${name}, in 3.7`, withSidecars(name)),
      ),
      passes("a longer name", withSidecars("wait-for-db")),
      passes("a template that makes no pod", ofType("dag", { sidecars: containers("wait") })),
    ],
  });
}

const DNS_LABEL = "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$";

export const sidecarName: RunRule = {
  id: "sidecar-name",
  description: "The containers of a pod have distinct names that are DNS labels, or Kubernetes refuses the pod.",
  source: "workflow/controller/workflowpod.go: addSidecars, addInitContainers",
  check: (_, run) =>
    podTemplates(run).each((template) => {
      const { sidecars, initContainers, containerSet: set } = template;
      // What is left out here is reported by init-container-name and container-set-name.
      const helpers = sidecars.concat(initContainers.filter(({ name }) => isSet(name))).map(({ name }) => name);
      const members = set.containers.map(({ name }) => name);
      const hasOnePlainHelper = (): Bool =>
        allOf(
          not(has(sidecars), has(set)),
          initContainers.size().lte(1),
          initContainers.every(({ name }) => allOf(name.matches(DNS_LABEL), name.neq("main"))),
        );
      return unlessSurelyValid(
        hasOnePlainHelper,
        helpers
          .concat(members.filter((name) => name.matches(NAME)))
          .each((name) =>
            check(
              name.matches(orTag(DNS_LABEL)),
              msg`"${name}" is no container name; use up to 63 lower-case letters, digits and "-"`,
            ),
          ),
        helpers.each((name) =>
          forbid(
            anyOf(helpers.repeats(name), name.in(members), allOf(name.eq("main"), not(has(set)))),
            msg`the pod has another container named "${name}"`,
          ),
        ),
      );
    }),
  fixtures: [
    flags("a capital", withSidecars("Proxy"), 'sidecars[Proxy].name: "Proxy" is no container name'),
    flags("no name", withSidecars(""), '"" is no container name'),
    flags("an init container", withInit("fetch_data"), "initContainers[fetch_data].name"),
    flags("a member", withTemplate(containerSet({ name: "A" })), "containerSet.containers[A].name"),
    flags("main", withSidecars("main"), 'the pod has another container named "main"'),
    flags(
      "a sidecar and an init container",
      ofType("script", { sidecars: containers("a"), initContainers: containers("a") }),
      ["sidecars[a].name: the pod has another", "initContainers[a].name: the pod has another"],
    ),
    flags(
      "a sidecar and a member",
      withTemplate({ ...containerSet({ name: "a" }), sidecars: containers("a") }),
      "has another",
    ),
    passes("valid names", withSidecars("proxy", "db-1", "{{workflow.name}}")),
    passes(
      "main beside a set without one",
      withTemplate({ ...containerSet({ name: "a" }), sidecars: containers("main") }),
    ),
    passes("the name of the main container", withTemplate({ container: { ...container, name: "Any_Thing" } })),
    passes("a template that makes no pod", ofType("dag", { sidecars: containers("Proxy") })),
    passes("an init container with no name", withInit(""), { despite: ["init-container-name"] }),
    passes("a member that Argo refuses", withTemplate(containerSet({ name: "a_b" })), {
      despite: ["container-set-name"],
    }),
  ],
};

const imageLeftOut = [{ name: "a" }];

const sidecarImage = rule({
  id: "sidecar-image",
  description: "A sidecar or init container has an image, unless a patch or a webhook gives it one.",
  severity: "warn",
  source: "k8s.io/kubernetes/pkg/apis/core/validation, validateContainerCommon",
  on: workflowSpecs,
  check: (spec) =>
    allTemplates(spec).each(({ sidecars, initContainers }) =>
      sidecars.concat(initContainers).each(({ image }) => check(isSet(image), "is missing")),
    ),
  fixtures: [
    flags("a sidecar", ofType("container", { sidecars: imageLeftOut }), "sidecars[a].image: is missing"),
    flags("an init container", ofType("container", { initContainers: imageLeftOut }), "initContainers[a].image"),
    passes("an image", withSidecars("a")),
  ],
});

export const containerRules = (version?: ArgoVersion): Rule[] => [
  imageRequired,
  initContainerName,
  reservedContainerName(version),
  sidecarImage,
];
