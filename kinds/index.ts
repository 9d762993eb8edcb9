export * from "./shapes.generated.ts";
export { Eviction, PodAttach, PodExec, PodPortForward } from "./pod-requests.ts";
export { operatorKinds, podTemplates, type PodTemplates } from "./pod-templates.ts";

export {
  AnalysisRun,
  AnalysisTemplate,
  ClusterAnalysisTemplate,
  Experiment,
  Rollout,
} from "../policies/argo-rollouts/shapes.generated.ts";
export { ClusterWorkflowTemplate, CronWorkflow, Workflow, WorkflowTemplate } from "./workflows.ts";
export { Agent, ApmServer, Beat, Elasticsearch, Kibana, Logstash } from "../policies/elasticsearch/shapes.generated.ts";
