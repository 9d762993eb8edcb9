import type { Kind } from "vapsmith";
import { laterPodTypes } from "./later-pod-types.ts";
import {
  shapes,
  type ClusterWorkflowTemplate,
  type CronWorkflow,
  type Workflow,
  type WorkflowTemplate,
} from "./shapes.generated.ts";

export type ArgoVersion = (typeof shapes.versions)[number];

export interface WorkflowKinds {
  readonly Workflow: Kind<Workflow>;
  readonly WorkflowTemplate: Kind<WorkflowTemplate>;
  readonly ClusterWorkflowTemplate: Kind<ClusterWorkflowTemplate>;
  readonly CronWorkflow: Kind<CronWorkflow>;
}

/**
 * What Argo's controller decodes, where that is more than its JSON Schema says.
 *
 * The rest is right as imported: `steps` is a list of lists, `inline` a template, `withItems` a list of anything,
 * `plugin` a map of anything, and `workflowMetadata` a whole ObjectMeta. Durations are Go strings, so a bare
 * `duration: 10` does fail to decode.
 */
export const decoded = shapes.override({
  // Go's AnyString turns a number or boolean into text.
  Parameter: { value: "scalar", default: "scalar", description: "scalar", enum: { listOf: "scalar" } },
  ValueFrom: { default: "scalar" },
  // Go's Amount keeps whatever text it is given.
  Histogram: { buckets: { listOf: "scalar" } },
});

/** What decodes without an error. AnyString takes a list or a map too, as "", which `parameter-value-text` warns of. */
export const decodable = decoded.override({
  Parameter: { value: "any", default: "any", description: "any", enum: { listOf: "any" } },
  ValueFrom: { default: "any" },
  Histogram: { buckets: { listOf: "any" } },
});

/**
 * Argo's four kinds. Without a version they take the fields of 3.7 and of 4.1, and the pod fields of later Kubernetes.
 *
 * @example
 * const { Workflow, CronWorkflow } = workflowKinds("4.1");
 */
export function workflowKinds(version?: ArgoVersion, from = decoded): WorkflowKinds {
  const chosen = version === undefined ? from.override(laterPodTypes) : from.pin(version);
  return {
    Workflow: chosen.kind("Workflow"),
    WorkflowTemplate: chosen.kind("WorkflowTemplate"),
    ClusterWorkflowTemplate: chosen.kind("ClusterWorkflowTemplate"),
    CronWorkflow: chosen.kind("CronWorkflow"),
  };
}
