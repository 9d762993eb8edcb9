import {
  allOf,
  anyOf,
  check,
  flags,
  has,
  isSet,
  listOf,
  msg,
  not,
  passes,
  text,
  textOf,
  unlessSurelyValid,
  untyped,
} from "vapsmith";
import type { Bool, Fixture, List, Str } from "vapsmith";
import { shapes, type Container, type PodSpec, type Volume } from "vapsmith/kinds";
import { DNS_LABEL_FORM, isDnsLabel } from "../pod/index.ts";
import { fixturesOf, type Pod, type PodRule } from "../pod/pod-rule.ts";
import { STANDARD_RESOURCES } from "../pod/resources.ts";
import { POD_RULES } from "../pod/rules.ts";
import type { Run, RunRule } from "./certainty.ts";
import { container, ofType, withTemplate, workflow } from "./samples.ts";
import type { Template, WorkflowSpec } from "./shapes.generated.ts";
import { containersOf, hasTag, isPodTemplate } from "./workflow.ts";

// The shared pod rules. Those used here judge each container or volume on its own, so they are given all
// of a workflow's as one pod.

/** The templates whose pods this rule reports on. */
export const podTemplates = (run: Run): List<Template> =>
  run.templates
    .filter((template) =>
      run.denies ? run.makesPod(template) : allOf(not(run.makesPod(template)), isPodTemplate(template)),
    )
    .shared("podTemplates");

/** Text with `name:NAME,` for each mount, however the server formats it. */
const mountsIn = (template: Template): Str =>
  textOf(template)
    .findAll(/mountPath"?:.*?name"?:[^,}]*/)
    .join(",")
    .plus(",")
    .replace('"', "")
    .replace(" ", "");

/** A pod gets only the volumes that it mounts. */
function volumesOf(spec: WorkflowSpec, run: Run): List<Volume> {
  const isAmong = (name: Str, mounts: Str): Bool => text`name:${name.replace(" ", "")}`.in(mounts.split(","));
  const sharing = spec.templates.filter((template) => allOf(run.makesPod(template), not(isSet(template.volumes))));
  return spec.volumes
    .filter(({ name }) =>
      run.reports(
        allOf(
          run.readsSpec,
          run.surely(() => isAmong(name, sharing.map(mountsIn).join(""))),
        ),
      ),
    )
    .concat(
      podTemplates(run).flatMap((template) =>
        template.volumes.filter((volume) => !run.denies || run.surely(() => isAmong(volume.name, mountsIn(template)))),
      ),
    )
    .map((volume) => untyped(volume).as(shapes.type("Volume")))
    .shared("volumes");
}

const asContainer = (holder: object): Container => untyped(holder).as(shapes.type("Container"));

function podOf(spec: WorkflowSpec, run: Run): Pod {
  const parts = {
    get volumes() {
      return volumesOf(spec, run);
    },
    get initContainers() {
      return podTemplates(run)
        .flatMap(({ initContainers }) => initContainers)
        .map(asContainer);
    },
  };
  return {
    spec: parts as object as PodSpec,
    // A container set has mounts of its own, for all its members.
    get containers() {
      return podTemplates(run)
        .flatMap((template) =>
          containersOf(template)
            .map(asContainer)
            .concat(listOf(asContainer(template.containerSet))),
        )
        .shared("containers");
    },
    isOpen: hasTag,
    checkText: (value, isValid, message) => check(isValid.or(hasTag(value)), message, value),
    // Left to image-required and sidecar-image.
    options: { suppliesImage: () => true } as Partial<Pod["options"]>,
    context: run.context,
  } as Pod;
}

interface SamplePod {
  readonly spec: { readonly containers: readonly object[]; readonly volumes?: readonly { name: string }[] };
}

/** A Workflow that runs the pod as a container set, which mounts each volume. */
function sample(pod: object): object {
  const { containers, ...rest } = (pod as SamplePod).spec;
  const volumeMounts = rest.volumes?.map(({ name }, index) => ({ name, mountPath: `/volumes/${index}` }));
  return withTemplate({ ...rest, containerSet: { containers, volumeMounts } });
}

const hasPorts = ({ ports }: Container): Bool => has(ports);
const hasProbe = ({ livenessProbe, readinessProbe, startupProbe }: Container): Bool =>
  anyOf(has(livenessProbe), has(readinessProbe), has(startupProbe));

/** What few of a workflow's containers have, and a rule has nothing to say without. */
const SELDOM_USED: Partial<Record<PodRule["id"], (container: Container) => Bool>> = {
  "pod-port-number": hasPorts,
  "pod-port-name": hasPorts,
  "pod-probe-handler": hasProbe,
  "pod-probe-values": hasProbe,
  "pod-mount-propagation": ({ volumeMounts }) => volumeMounts.some(({ mountPropagation }) => has(mountPropagation)),
  "pod-extended-resource": ({ resources }) =>
    resources.requests.keys().some((name) => not(name.in(STANDARD_RESOURCES))),
};

function shared(id: PodRule["id"], fixtures: readonly Fixture[] = [], warns: readonly Fixture[] = []): RunRule {
  const podRule = POD_RULES.find((each) => each.id === id);
  if (podRule === undefined) throw new Error(`no pod rule ${id}`);
  return {
    id,
    description: podRule.description,
    source: `k8s.io/kubernetes/pkg/apis/core/validation, ${podRule.source}`,
    check(spec, run) {
      const pod = podOf(spec, run);
      return (
        podRule.check?.(pod) ??
        pod.containers.each((each) => {
          const [checks, isUsed] = [podRule.checkContainer?.(each, pod) ?? [], SELDOM_USED[id]];
          return isUsed ? unlessSurelyValid(() => not(isUsed(each)), checks) : checks;
        })
      );
    },
    fixtures: [
      ...fixturesOf(podRule, { sample, placeholders: { marker: "{{", tag: "{{=workflow.name}}" } }),
      ...fixtures,
    ],
    warns,
  };
}

const mounting = (name: string): object => ({ ...container, volumeMounts: [{ name, mountPath: "/work" }] });
const withVolume = (name: string, template: object = { container: mounting(name) }, spec: object = {}): object =>
  workflow({ volumes: [{ name }], templates: [{ name: "main", ...template }], ...spec });

// Unlike in a pod, a name may repeat: Argo takes the first.
const volumeName: RunRule = {
  id: "pod-volume-name",
  description: "The name of a volume is a DNS label.",
  source: "k8s.io/kubernetes/pkg/apis/core/validation, ValidateVolumes",
  check: (spec, run) =>
    volumesOf(spec, run).each(({ name }) =>
      check(anyOf(isDnsLabel(name), hasTag(name)), msg`"${name}" is no volume name; use ${DNS_LABEL_FORM}`),
    ),
  fixtures: [
    flags("of the spec", withVolume("work_dir"), 'spec.volumes[work_dir].name: "work_dir" is no volume name'),
    flags(
      "of a template",
      withTemplate({ container: mounting("a.b"), volumes: [{ name: "a.b" }] }),
      "spec.templates[main].volumes[a.b].name",
    ),
    passes("a DNS label", withVolume("work-dir")),
    passes("a tag", withVolume("{{workflow.name}}")),
    passes("a repeated name", withTemplate({ container: mounting("a"), volumes: [{ name: "a" }, { name: "a" }] })),
  ],
  warns: [
    flags("one that nothing mounts", withVolume("work_dir", { container }), "is no volume name"),
    flags("a patched pod's", withVolume("a_b", { container: mounting("a_b"), podSpecPatch: "{}" }), "is no volume"),
    flags(
      "one that a template may replace",
      withVolume("a_b", { container: mounting("a_b"), volumes: [{ name: "c" }] }),
      "is no volume name",
    ),
  ],
};

const greedy = { ...container, resources: { requests: { cpu: 2 }, limits: { cpu: 1 } } };
const job = { name: "job", container: greedy };
const helpers = [{ name: "a", ...greedy }];
const EXCEEDS = "the request 2 exceeds the limit 1";

const calling = (call: object): object => withTemplate({ steps: [[{ name: "a", template: "job", ...call }]] }, job);
const after = (task: object, dag: object = {}): object =>
  withTemplate(
    {
      dag: {
        tasks: [
          { name: "a", template: "job" },
          { name: "b", template: "run", ...task },
        ],
        ...dag,
      },
    },
    job,
  );
const below = (levels: number): object => {
  const stepsTo = (level: number): object => ({
    steps: [[{ name: "a", template: level === levels ? "job" : `level-${level}` }]],
  });
  const between = Array.from({ length: levels - 1 }, (_, at) => ({ name: `level-${at + 1}`, ...stepsTo(at + 2) }));
  return withTemplate(stepsTo(1), job, ...between);
};
const running = (spec: object): object => workflow({ templates: [{ ...job, name: "main" }], ...spec });

// One rule's fixtures stand for all, as to where a pod is and whether it is sure to be made.
const SURE = {
  "the entrypoint": running({}),
  "a script": withTemplate({ script: { ...greedy, source: "true" } }),
  "a sidecar": ofType("resource", { sidecars: helpers }),
  "an init container": ofType("container", { initContainers: helpers }),
  "the exit handler": workflow({ onExit: "job", templates: [{ name: "main", container }, job] }),
  "a step with items": calling({ withItems: [1] }),
  "a task that another waits for": after({ depends: "a" }),
  "three calls down": below(3),
  "the only template of a library": { ...running({ entrypoint: "" }), kind: "WorkflowTemplate" },
  "beside other defaults": running({ templateDefaults: { timeout: "1h" } }),
};
const UNSURE = {
  "a template that nothing calls": withTemplate({ container }, job),
  "a step with a condition": calling({ when: "a == b" }),
  "a loop over a parameter": calling({ withParam: "[]" }),
  "a sequence": calling({ withSequence: { count: 0 } }),
  "a step that may fail": calling({ continueOn: { error: true } }),
  "a name beside an inline template": calling({ inline: { container } }),
  "an inline template": withTemplate({ steps: [[{ name: "a", inline: { container: greedy } }]] }),
  "a task whose failure is handled": after({ depends: "a.Errored" }),
  "a DAG that goes on after a failure": after({ continueOn: { failed: true } }),
  "a DAG with a target": after({}, { target: "b" }),
  "four calls down": below(4),
  "a patch of the template": withTemplate({ container: greedy, podSpecPatch: "{}" }),
  "a patch of the spec": running({ podSpecPatch: "{}" }),
  "defaults for containers": running({ templateDefaults: { container } }),
};
const exceeding = (objects: Record<string, object>): Fixture[] =>
  Object.entries(objects).map(([name, object]) => flags(name, object, EXCEEDS));

const image = shared("pod-container-image");

export const podRules: RunRule[] = [
  {
    ...image,
    description: "An image has no white space around it.",
    fixtures: image.fixtures.filter(({ name }) => name !== "no image"),
  },
  shared(
    "pod-request-within-limit",
    [...exceeding(SURE), passes("a template that makes no pod", ofType("dag", { sidecars: helpers }))],
    exceeding(UNSURE),
  ),
  ...(
    [
      "pod-resource-name",
      "pod-extended-resource",
      "pod-pull-policy",
      "pod-privilege-conflict",
      "pod-env-name",
      "pod-env-source",
      "pod-env-field-path",
      "pod-port-number",
      "pod-port-name",
      "pod-mount-sub-path",
      "pod-mount-propagation",
      "pod-probe-handler",
      "pod-probe-values",
      "pod-init-probe",
      "pod-volume-source",
      "pod-volume-mode",
    ] as const
  ).map((id) => shared(id)),
  { ...shared("pod-mount-path"), id: "volume-mount-path" },
  volumeName,
];
