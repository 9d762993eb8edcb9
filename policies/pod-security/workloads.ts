import { at, choose, listOf, not, untyped, type Bool, type Context, type Kind, type List } from "vapsmith";
import {
  Agent,
  ApmServer,
  Beat,
  ClusterAnalysisTemplate,
  Container,
  CronWorkflow,
  Elasticsearch,
  Kibana,
  Logstash,
  ObjectMeta,
  Pod,
  PodSpec,
  PodTemplate,
  StatefulSet,
  Workflow,
  WorkflowTemplate,
  podTemplates,
  type PodTemplateSpec,
  type Volume,
} from "vapsmith/kinds";

export type Templates = List<PodTemplateSpec>;

/** Pod Security Admission judges Pods itself, a PodTemplate starts none, and the third has no namespace. */
export const withTemplates = podTemplates.except(Pod, PodTemplate, ClusterAnalysisTemplate);

const WORKFLOWS = [Workflow, WorkflowTemplate, CronWorkflow];

/** Their operator fills in the pod, so what they leave out is no fault. */
export const FILLED_IN = [...WORKFLOWS, Elasticsearch, Kibana, ApmServer, Beat, Agent, Logstash];

/** A workflow has no pod template, but it and each of its templates have some of a pod's fields, under the same names. */
function piecesOf(workflow: Workflow["spec"]): Templates {
  const piece = (metadata: object, spec: object): PodTemplateSpec => ({
    metadata: untyped(metadata).as(ObjectMeta),
    spec: untyped(spec).as(PodSpec),
  });
  return listOf(piece(workflow.podMetadata, workflow)).concat(
    workflow.templates.map((own) => piece(own.metadata, own)),
  );
}

export const workloads = [
  ...withTemplates,
  at([Workflow, WorkflowTemplate], ({ spec }) => piecesOf(spec)),
  at(CronWorkflow, ({ spec }) => piecesOf(spec.workflowSpec)),
];

export const workloadKinds = workloads.flatMap(({ kinds }) => kinds) as Kind<{ metadata: ObjectMeta }>[];

export const containersOf = (spec: PodSpec): List<Container> => spec.initContainers.concat(spec.containers);

export const isLinux = (spec: PodSpec): Bool => spec.os.name.neq("windows");

/** Every container of the object. */
export function containersIn(templates: Templates, context: Context<Templates>): List<Container> {
  const { spec } = context.object(CronWorkflow);
  const ofWorkflow = choose(context.is(CronWorkflow), spec.workflowSpec, context.object(Workflow).spec)
    .templates.onlyIf(context.is(...WORKFLOWS))
    .flatMap(({ container, script, sidecars, containerSet }) =>
      listOf(container, script).concat<object>(sidecars, containerSet.containers),
    )
    .map((container) => untyped(container).as(Container));
  return templates.flatMap(({ spec }) => containersOf(spec)).concat(ofWorkflow);
}

/** The volumes that reach a Pod. A StatefulSet's claim replaces one of its name, and Argo leaves out the unmounted. */
export function volumesIn(templates: Templates, context: Context<Templates>): List<Volume> {
  const claimed = context.object(StatefulSet).spec.volumeClaimTemplates;
  const mounted = containersIn(templates, context).flatMap(({ volumeMounts }) => volumeMounts.map(({ name }) => name));
  return templates
    .flatMap(({ spec }) => spec.volumes)
    .filter(({ name }) => not(claimed.some(({ metadata }) => metadata.name.eq(name))))
    .filter(({ name }) => context.is(...WORKFLOWS).implies(name.in(mounted)));
}
