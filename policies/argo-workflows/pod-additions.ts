import { allOf, anyOf, flags, forbid, listOf, msg, not, passes, rule, textOf, unlessSurelyValid, when } from "vapsmith";
import type { RunRule } from "./certainty.ts";
import { podTemplates } from "./pods.ts";
import { container, ofType, withTemplate, workflow } from "./samples.ts";
import { allTemplates, isLibrary, isPodTemplate, workflowSpecs } from "./workflow.ts";

// What the controller adds to a pod, and the user's values that this does not go with.

const mounting = (mountPath: string): object => ({ ...container, volumeMounts: [{ name: "work", mountPath }] });
const mirroring = (helper: object, type = "container", list = "sidecars"): object =>
  withTemplate({
    [type]: mounting("/work"),
    [list]: [{ name: "a", mirrorVolumeMounts: true, ...helper }],
    volumes: [{ name: "work" }],
  });

export const mirroredMount: RunRule = {
  id: "mirrored-mount",
  description: "A container with `mirrorVolumeMounts` mounts nothing at a path of the main container.",
  source: "workflow/controller/workflowpod.go: mirrorVolumeMounts",
  check: (_, run) =>
    podTemplates(run).each(({ container: main, script, sidecars, initContainers }) =>
      sidecars.concat(initContainers).each(({ mirrorVolumeMounts, volumeMounts }) =>
        unlessSurelyValid(
          not(mirrorVolumeMounts),
          volumeMounts.each(({ mountPath }) =>
            forbid(
              main.volumeMounts.concat(script.volumeMounts).some((mount) => mount.mountPath.eq(mountPath)),
              msg`mirrorVolumeMounts mounts "${mountPath}" too; remove this mount`,
              mountPath,
            ),
          ),
        ),
      ),
    ),
  fixtures: [
    flags("a sidecar", mirroring(mounting("/work")), "sidecars[a].volumeMounts[work].mountPath: mirrorVolumeMounts"),
    flags("a script's init container", mirroring(mounting("/work"), "script", "initContainers"), 'mounts "/work" too'),
    passes("another path", mirroring(mounting("/more"))),
    passes("no mirror", mirroring({ ...mounting("/work"), mirrorVolumeMounts: false })),
  ],
};

const OWN_LABEL = /"workflows\.argoproj\.io\/(completed|workflow)":/;
/** In the text of artifacts, a Secret whose name is no DNS label. */
const ODD_SECRET = /Secret":\{"key":"[^"]*", "name":"([^"{]*\.|[^"{]{64})[^"]*/;

const saving = (name: string): object =>
  ofType("container", {
    outputs: { artifacts: [{ name: "a", path: "/a", s3: { key: "a", accessKeySecret: { name, key: "id" } } }] },
  });
const capital = { entrypoint: "Main", templates: [{ name: "Main", container }] };
const labels = { "workflows.argoproj.io/completed": "true" };

// Each depends on a setting of the controller, or on an argument that replaces the artifact.
export const podAdditionClash = rule({
  id: "pod-addition-clash",
  description: "The names and labels that Argo gives a pod are valid, and the template's own do not clash with them.",
  severity: "warn",
  source: "workflow/controller/workflowpod.go: build",
  on: workflowSpecs,
  check: (spec, context) => [
    allTemplates(spec).each((template) => {
      const { name, sidecars, initContainers, inputs, outputs } = template;
      return when(
        isPodTemplate(template),
        forbid(
          allOf(name.matches(/[A-Z]/), anyOf(isLibrary(context), not(name.eq(spec.entrypoint)))),
          msg`"${name}" becomes part of the pod's name, which takes no capitals`,
        ),
        sidecars
          .concat(initContainers)
          .each((helper) => forbid(helper.name.eq("init"), 'Argo names a container of its own "init"; rename it')),
        listOf(inputs.artifacts, outputs.artifacts).each((artifacts) =>
          textOf(artifacts)
            .findAll(ODD_SECRET)
            .each((found) =>
              forbid(
                true,
                msg`the Secret "${found.after('"name":"')}" gives its name to a volume, so it needs one of up to 63 characters and no dot`,
                found,
              ),
            ),
        ),
      );
    }),
    listOf(spec.podMetadata)
      .concat(allTemplates(spec).map(({ metadata }) => metadata))
      .each((metadata) =>
        forbid(textOf(metadata.labels).matches(OWN_LABEL), "replaces a label by which Argo finds its pods; remove it"),
      ),
  ],
  fixtures: [
    flags("a capital", withTemplate({ container }, { name: "Job", container }), 'templates[Job].name: "Job" becomes'),
    flags("a library's entrypoint", { ...workflow(capital), kind: "WorkflowTemplate" }, '"Main" becomes'),
    flags("init", ofType("container", { initContainers: [{ name: "init", ...container }] }), "initContainers[init]"),
    flags("a dot in a Secret", saving("s3.login"), 'outputs.artifacts: the Secret "s3.login"'),
    flags("a long Secret", saving("a".repeat(64)), "gives its name to a volume"),
    flags("a label of every pod", workflow({ podMetadata: { labels } }), "spec.podMetadata.labels: replaces a label"),
    flags("a label of one", ofType("container", { metadata: { labels } }), "templates[main].metadata.labels"),
    passes("the entrypoint, whose pod has the Workflow's name", workflow(capital)),
    passes("a template that makes no pod", withTemplate({ container }, { name: "Wait", suspend: {} })),
    passes("another container", ofType("container", { sidecars: [{ name: "init-db", ...container }] })),
    passes("other labels", workflow({ podMetadata: { labels: { team: "a" } } })),
    ...["a".repeat(63), "{{workflow.name}}"].map((name) => passes(`the Secret ${name.slice(0, 17)}`, saving(name))),
  ],
});
