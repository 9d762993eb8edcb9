import { workflowKinds } from "../policies/argo-workflows/kinds.ts";
import type * as imported from "../policies/argo-workflows/shapes.generated.ts";

export type Workflow = imported.Workflow;
export type WorkflowTemplate = imported.WorkflowTemplate;
export type ClusterWorkflowTemplate = imported.ClusterWorkflowTemplate;
export type CronWorkflow = imported.CronWorkflow;

/** As Argo's controller decodes them, which the imported shapes misstate. */
export const { Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow } = workflowKinds();
