import {
  allOf,
  anyOf,
  check,
  flags,
  forbid,
  has,
  isSet,
  listOf,
  msg,
  not,
  passes,
  rule,
  when,
  type Check,
} from "vapsmith";
import { container, containerSet, ofType, withTemplate, workflow, workflowTemplate } from "./samples.ts";
import type { VolumeResourceRequirements } from "./shapes.generated.ts";
import {
  allTemplates,
  containersOf,
  isLibrary,
  isPodTemplate,
  templateSettings,
  workflowSpecs,
  whereUsed,
} from "./workflow.ts";

const source = "workflow/validate/validate.go: validateTemplate";

const checkQuantities = ({ requests, limits }: VolumeResourceRequirements): Check =>
  listOf(requests, limits).each((amounts) =>
    amounts.each((amount) =>
      when(
        has(amount),
        check(amount.isValid(), msg`"${amount}" is no quantity, such as 500m or 2Gi; a tag works only in podSpecPatch`),
      ),
    ),
  );

const resources = { limits: { memory: "1GB" } };
const helper = { name: "a", ...container, resources };
const requesting = (requests: object): object => withTemplate({ container: { ...container, resources: { requests } } });

const containerQuantity = rule({
  id: "container-quantity",
  description: "A request or limit is a Kubernetes quantity, or the controller cannot decode the object.",
  source: "k8s.io/apimachinery/pkg/api/resource: Quantity.UnmarshalJSON",
  on: workflowSpecs,
  check: (spec) => [
    templateSettings(spec).each((template) =>
      containersOf(template)
        .map((each) => each.resources)
        .concat(listOf(template.podResources))
        .each(checkQuantities),
    ),
    spec.volumeClaimTemplates.each((claim) => checkQuantities(claim.spec.resources)),
    spec.executorPlugins.each((plugin) => checkQuantities(plugin.spec.sidecar.container.resources)),
  ],
  fixtures: [
    flags(
      "of an executor plugin",
      workflow({ executorPlugins: [{ spec: { sidecar: { container: { resources: { limits: { cpu: "lots" } } } } } }] }),
      "sidecar.container.resources.limits.cpu",
    ),
    flags(
      "a tag",
      requesting({ cpu: "{{workflow.name}}" }),
      'container.resources.requests.cpu: "{{workflow.name}}" is no quantity',
    ),
    flags("an empty string", requesting({ cpu: "" }), '"" is no quantity'),
    flags("every container", withTemplate({ ...containerSet(helper), sidecars: [helper], initContainers: [helper] }), [
      'containerSet.containers[a].resources.limits.memory: "1GB"',
      "sidecars[a]",
      "initContainers[a]",
    ]),
    flags("the defaults", workflow({ templateDefaults: { script: { resources } } }), "spec.templateDefaults.script"),
    flags("a template's pod", ofType("container", { podResources: resources }), "spec.templates[main].podResources"),
    flags("every pod", workflow({ podResources: resources }), "spec.podResources"),
    flags("a claim", workflow({ volumeClaimTemplates: [{ spec: { resources } }] }), "spec.volumeClaimTemplates[0]"),
    passes("quantities", requesting({ cpu: 0.5, memory: "1.5Gi", "example.com/gpu": 1, "ephemeral-storage": null })),
  ],
});

const podResourcesNames = rule({
  id: "pod-resources-names",
  description: "`podResources` has only `cpu`, `memory` and huge pages, and no claims.",
  source: "workflow/validate/validate.go: validatePodResources",
  on: workflowSpecs,
  check: (spec, context) =>
    allTemplates(spec)
      .concat(listOf(spec).onlyIf(not(isLibrary(context))))
      .each(({ podResources: pod }) =>
        whereUsed(
          pod,
          forbid(isSet(pod.claims), "is not for a whole pod; move it to a container"),
          listOf(pod.requests, pod.limits)
            .flatMap((amounts) => amounts.keys())
            .each((name) =>
              check(
                name.matches(/^(cpu$|memory$|hugepages-)/),
                msg`"${name}" is not for a whole pod; move it to a container`,
              ),
            ),
        ),
      ),
  fixtures: [
    flags(
      "a limit",
      workflow({ podResources: { limits: { gpu: 1 } } }),
      'spec.podResources.limits.gpu: "gpu" is not for',
    ),
    flags(
      "a request",
      ofType("container", { podResources: { requests: { gpu: 1 } } }),
      "spec.templates[main].podResources.requests",
    ),
    passes(
      "a library's, which a templateRef does not read",
      workflowTemplate({ podResources: { limits: { gpu: 1 } } }),
    ),
    flags("claims", workflow({ podResources: { claims: [{ name: "a" }] } }), "podResources.claims: is not for"),
    passes(
      "the three",
      workflow({ podResources: { limits: { cpu: 1, memory: "1Gi", "hugepages-2Mi": "4Mi" }, claims: [] } }),
    ),
  ],
});

const podResourcesType = rule({
  id: "pod-resources-type",
  description: "An http or plugin template has no `podResources`, as it runs in a shared pod.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    allTemplates(spec).each(({ podResources, http, plugin }) =>
      forbid(allOf(has(podResources), anyOf(has(http), has(plugin))), "is not for http or plugin templates; remove it"),
    ),
  fixtures: [
    ...(["http", "plugin"] as const).map((type) =>
      flags(type, ofType(type, { podResources: {} }), "podResources: is not for"),
    ),
    passes("steps", ofType("steps", { podResources: {} })),
    passes("http without them", ofType("http")),
  ],
});

const resourceClaims = [{ name: "gpu", resourceClaimName: "gpu" }];

const resourceClaimsType = rule({
  id: "resource-claims-type",
  description: "Only a template that makes a pod has `resourceClaims`.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    allTemplates(spec).each((template) =>
      forbid(
        allOf(isSet(template.resourceClaims), not(isPodTemplate(template))),
        "is only for templates that make a pod",
      ),
    ),
  fixtures: [
    ...(["steps", "http"] as const).map((type) =>
      flags(type, ofType(type, { resourceClaims }), "resourceClaims: is only for"),
    ),
    ...(["container", "script", "containerSet", "resource", "data"] as const).map((type) =>
      passes(type, ofType(type, { resourceClaims })),
    ),
    passes("an empty list", ofType("steps", { resourceClaims: [] })),
  ],
});

export const computeResourceRules = [containerQuantity, podResourcesNames, podResourcesType, resourceClaimsType];
