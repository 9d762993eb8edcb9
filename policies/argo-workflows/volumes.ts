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
  unique,
  unlessSurelyValid,
  when,
  type List,
} from "vapsmith";
import type { RunRule } from "./certainty.ts";
import { defaultVolumes } from "./defaults.ts";
import { container, containerSet, ofType, withTemplate, workflow, workflowTemplate } from "./samples.ts";
import type { Template, VolumeMount } from "./shapes.generated.ts";
import {
  allTemplates,
  containersOf,
  hasTag,
  isPodTemplate,
  isSelfContained,
  orTag,
  validatedTemplates,
  workflowSpecs,
} from "./workflow.ts";

const mountsOf = (template: Template): List<VolumeMount> =>
  containersOf(template)
    .flatMap(({ volumeMounts }) => volumeMounts)
    .concat(template.containerSet.volumeMounts);

const claimSpec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
const volumes = [{ name: "work", emptyDir: {} }];
const mounts = (...paths: string[]): object => ({
  ...container,
  volumeMounts: paths.map((mountPath) => ({ name: "work", mountPath })),
});
const mounting = (spec: object = {}, template: object = {}): object => ({
  templates: [{ name: "main", container: mounts("/work"), ...template }],
  ...spec,
});

const volumeDefined = rule({
  id: "volume-defined",
  description: "A mount names a volume of its template or of the workflow, or the node errors.",
  severity: "warn",
  source: "workflow/controller/workflowpod.go: addVolumeReferences",
  on: workflowSpecs,
  check: (spec, context) => {
    const shared = spec.volumes
      .concat(spec.templateDefaults.volumes)
      .map(({ name }) => name)
      .concat(spec.volumeClaimTemplates.map(({ metadata }) => metadata.name))
      .shared("volumeNames");
    return when(
      isSelfContained(spec, context),
      allTemplates(spec).each((template) => {
        const own = template.volumes.map(({ name }) => name);
        return mountsOf(template).each(({ name }) => {
          const mayComeLater = anyOf(hasTag(name), own.some(hasTag), shared.some(hasTag), name.in(defaultVolumes));
          return unlessSurelyValid(
            anyOf(name.in(own), name.in(shared)),
            forbid(
              allOf(isPodTemplate(template), not(mayComeLater)),
              msg`no volume named "${name}" in volumes or volumeClaimTemplates`,
              name,
            ),
          );
        });
      }),
    );
  },
  fixtures: [
    flags("a container", workflow(mounting()), 'container.volumeMounts[work].name: no volume named "work"'),
    flags("a sidecar", ofType("script", { sidecars: [{ name: "a", ...mounts("/a") }] }), "sidecars[a].volumeMounts"),
    flags(
      "a container set",
      withTemplate({
        containerSet: { ...containerSet({ name: "a" }).containerSet, volumeMounts: [{ name: "b", mountPath: "/b" }] },
      }),
      "containerSet.volumeMounts[b]",
    ),
    flags("another volume", workflow(mounting({ volumes: [{ name: "a" }] })), "no volume named"),
    passes("of the spec", workflow(mounting({ volumes }))),
    passes("of the template", workflow(mounting({}, { volumes }))),
    passes("of templateDefaults", workflow(mounting({ templateDefaults: { volumes } }))),
    passes("a claim", workflow(mounting({ volumeClaimTemplates: [{ metadata: { name: "work" }, spec: claimSpec }] }))),
    passes("a tag in a volume's name", workflow(mounting({ volumes: [{ name: "a" }, { name: "{{workflow.name}}" }] }))),
    passes(
      "a tag in the mount",
      withTemplate({ container: { ...container, volumeMounts: [{ name: "{{workflow.name}}", mountPath: "/a" }] } }),
    ),
    passes(
      "a tag in the template's",
      workflow(mounting({}, { volumes: [{ name: "a" }, { name: "{{workflow.name}}" }] })),
    ),
    passes("a library", workflowTemplate(mounting())),
    passes("workflowDefaults", workflow(mounting()), { siteLists: { defaultVolumes: ["work"] } }),
    passes("a template that makes no pod", ofType("dag", { sidecars: [{ name: "a", ...mounts("/a") }] })),
  ],
});

const inputs = { artifacts: [{ name: "a", path: "/work/a", optional: true }] };

const mountPathUnique = rule({
  id: "mount-path-unique",
  description: "The mounts and input artifacts of a container template have distinct paths.",
  source: "workflow/validate/validate.go: validateLeaf",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each((template) => {
      const { volumeMounts } = template.container;
      const { artifacts } = template.inputs;
      const paths = volumeMounts.map(({ mountPath }) => mountPath).concat(artifacts.map(({ path }) => path));
      return when(
        has(template.container),
        unique(paths, (path) => path),
      );
    }),
  fixtures: [
    flags(
      "two mounts",
      withTemplate({ container: mounts("/a", "/a"), volumes }),
      'mountPath: "/a" is used more than once',
    ),
    flags("a mount and an artifact", withTemplate({ container: mounts("/work/a"), volumes, inputs }), [
      "volumeMounts[work].mountPath",
      "inputs.artifacts[a].path",
    ]),
    passes("an artifact below a mount", withTemplate({ container: mounts("/work"), volumes, inputs })),
    passes(
      "a script",
      ofType("script", { inputs: { artifacts: ["a", "b"].map((name) => ({ ...inputs.artifacts[0], name })) } }),
    ),
  ],
});

const claiming = (metadata: object, spec: object = claimSpec): object =>
  workflow({ volumeClaimTemplates: [{ metadata, spec }] });

const volumeClaimName: RunRule = {
  id: "volume-claim-name",
  description: "A volume claim template has a name that a claim can have, or the workflow errors.",
  source: "workflow/controller/operator.go: createPVCs",
  check: (_, run) =>
    run.ownSpec
      .flatMap((spec) => spec.volumeClaimTemplates)
      .each(({ metadata: { name } }) =>
        check(
          name.matches(orTag("^[-a-z0-9.]*[a-z0-9]$")),
          msg`"${name}" is no name for a claim; use lower-case letters, digits and "-"`,
        ),
      ),
  fixtures: [
    flags("generateName", claiming({ generateName: "a-" }), 'spec.volumeClaimTemplates[0].metadata.name: "" is no'),
    flags("an underscore", claiming({ name: "work_dir" }), '"work_dir" is no name for a claim'),
    ...["work", "{{workflow.name}}"].map((name) => passes(name, claiming({ name }))),
  ],
};

const volumeClaimComplete: RunRule = {
  id: "volume-claim-complete",
  description: "A volume claim template has access modes and a size, or Kubernetes refuses the claim.",
  source: "k8s.io/kubernetes/pkg/apis/core/validation, ValidatePersistentVolumeClaimSpec",
  check: (_, run) =>
    run.ownSpec
      .flatMap((spec) => spec.volumeClaimTemplates)
      .each(({ spec }) =>
        check(
          allOf(isSet(spec.accessModes), spec.resources.requests.has("storage")),
          "needs accessModes and resources.requests.storage",
          spec,
        ),
      ),
  fixtures: [
    flags("no access mode", claiming({ name: "a" }, { ...claimSpec, accessModes: [] }), "spec: needs accessModes"),
    flags("no size", claiming({ name: "a" }, { ...claimSpec, resources: {} }), "resources.requests.storage"),
    passes("both", claiming({ name: "a" })),
  ],
};

export const volumeClaimRules = [volumeClaimName, volumeClaimComplete];

export const volumeRules = [volumeDefined, mountPathUnique];
