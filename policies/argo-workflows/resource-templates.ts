import { anyOf, check, flags, forbid, has, isSet, msg, passes, rule, unless, when, type Checks } from "vapsmith";
import { withTemplate, workflow } from "./samples.ts";
import type { ResourceTemplate, Template, WorkflowSpec } from "./shapes.generated.ts";
import { hasTag, orTag, validatedTemplates, workflowSpecs } from "./workflow.ts";

const source = "workflow/validate/validate.go: validateLeaf";

const ACTIONS = ["get", "create", "apply", "delete", "replace", "patch"];

const eachResource = (spec: WorkflowSpec, checks: (resource: ResourceTemplate, template: Template) => Checks): Checks =>
  validatedTemplates(spec).each((template) => when(has(template.resource), checks(template.resource, template)));

/** These actions can name their object in `flags`. */
const NEEDS_NO_MANIFEST = orTag("^(get|delete)$");

const manifest = "kind: ConfigMap";
const manifestFrom = { artifact: { name: "file" } };
const acting = (resource: object, input = "file"): object =>
  withTemplate({
    resource: { action: "create", ...resource },
    inputs: { artifacts: [input, "other"].map((name) => ({ name, path: `/${name}`, optional: true })) },
  });

const resourceAction = rule({
  id: "resource-action",
  description: "A resource template has an action that Argo knows.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    eachResource(spec, ({ action }) =>
      check(anyOf(action.in(ACTIONS), hasTag(action)), msg`"${action}" is not one of ${ACTIONS.join(", ")}`),
    ),
  fixtures: [
    ...["", "update"].map((action) =>
      flags(`"${action}"`, acting({ action, manifest }), `resource.action: "${action}" is not one of`),
    ),
    ...[...ACTIONS, "{{workflow.name}}"].map((action) => passes(action, acting({ action, manifest }))),
  ],
});

const resourceManifestOnce = rule({
  id: "resource-manifest-once",
  description: "A resource template that writes an object has either `manifest` or `manifestFrom`.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    eachResource(spec, (resource) =>
      unless(
        resource.action.matches(NEEDS_NO_MANIFEST),
        forbid(
          isSet(resource.manifest).eq(has(resource.manifestFrom)),
          "needs exactly one of manifest and manifestFrom",
          resource,
        ),
      ),
    ),
  fixtures: [
    flags("neither", acting({ manifest: "" }), "spec.templates[main].resource: needs exactly one"),
    flags("both", acting({ manifest, manifestFrom }), "needs exactly one"),
    passes("manifest", acting({ manifest })),
    passes("manifestFrom", acting({ manifestFrom })),
    ...["get", "delete", "{{workflow.name}}"].map((action) => passes(action, acting({ action, flags: ["pod", "a"] }))),
  ],
});

const resourceManifestArtifact = rule({
  id: "resource-manifest-artifact",
  description: "`manifestFrom` names an input artifact of its template.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    eachResource(spec, ({ action, manifestFrom: { artifact } }, { inputs }) =>
      when(
        has(artifact),
        check(
          anyOf(
            hasTag(artifact.name),
            action.matches(NEEDS_NO_MANIFEST),
            inputs.artifacts.some(({ name }) => anyOf(name.eq(artifact.name), hasTag(name))),
          ),
          msg`no input artifact named "${artifact.name}"`,
        ),
      ),
    ),
  fixtures: [
    flags("a stranger", acting({ manifestFrom }, "yaml"), 'manifestFrom.artifact.name: no input artifact named "file"'),
    passes("an input", acting({ manifestFrom })),
    passes("a tag", acting({ manifestFrom: { artifact: { name: "{{workflow.name}}" } } })),
    passes("a tag for the input", acting({ manifestFrom }, "{{workflow.name}}"), { despite: ["io-name"] }),
    passes("delete", acting({ action: "delete", manifestFrom }, "yaml")),
    passes("a manifest", acting({ manifest })),
    passes("no resource", workflow()),
  ],
});

export const resourceTemplateRules = [resourceAction, resourceManifestOnce, resourceManifestArtifact];
