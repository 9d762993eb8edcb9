import { at, has, listOf, not, untyped, type Kind, type List, type Target } from "vapsmith";
import {
  AnalysisRun,
  AnalysisTemplate,
  ClusterAnalysisTemplate,
  Experiment,
  Rollout,
} from "../policies/argo-rollouts/shapes.generated.ts";
import { Agent, ApmServer, Beat, Elasticsearch, Kibana, Logstash } from "../policies/elasticsearch/shapes.generated.ts";
import {
  CronJob,
  DaemonSet,
  Deployment,
  Job,
  Pod,
  PodTemplate,
  PodTemplateSpec,
  ReplicaSet,
  ReplicationController,
  StatefulSet,
} from "./shapes.generated.ts";

type Templates = Target<List<PodTemplateSpec>>;

export interface PodTemplates extends ReadonlyArray<Templates> {
  /** The same without some kinds. @example podTemplates.except(Pod, ...operatorKinds) */
  except(...kinds: readonly Kind[]): PodTemplates;
}

/**
 * The template if it is there, with the types of the built-in one. It becomes a record, as a Pod is its own template
 * and has no path that the two parts could share.
 */
function one(template: object): List<PodTemplateSpec> {
  return listOf(untyped(template).as(PodTemplateSpec)).map(({ metadata, spec }) => ({ metadata, spec }));
}

const BUILT_IN: readonly Templates[] = [
  at([Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController, Job], ({ spec }) => one(spec.template)),
  at(Pod, one),
  at(CronJob, ({ spec }) => one(spec.jobTemplate.spec.template)),
  at(PodTemplate, ({ template }) => one(template)),
];

const OF_OPERATORS: readonly Templates[] = [
  // With a workloadRef, the pods are those of the workload that it names.
  at(Rollout, ({ spec }) => one(spec.template).onlyIf(not(has(spec.workloadRef)))),
  at(Experiment, ({ spec }) => spec.templates.flatMap(({ template }) => one(template))),
  at([AnalysisRun, AnalysisTemplate, ClusterAnalysisTemplate], ({ spec }) =>
    spec.metrics.flatMap(({ provider }) => one(provider.job.spec.template)),
  ),
  at(Elasticsearch, ({ spec }) => spec.nodeSets.flatMap(({ podTemplate }) => one(podTemplate))),
  at([Kibana, ApmServer, Logstash], ({ spec }) => one(spec.podTemplate)),
  // A Beat has no statefulSet, which then reads as absent.
  at([Beat, Agent], ({ spec }) =>
    listOf("daemonSet", "deployment", "statefulSet").flatMap((workload) =>
      one(untyped(spec).get(workload, "podTemplate")),
    ),
  ),
];

function withExcept(targets: readonly Templates[]): PodTemplates {
  const except = (...unwanted: readonly Kind[]): PodTemplates => {
    // at() refuses what is no kind, which would otherwise leave out nothing without a word.
    const { kinds: left } = at(unwanted.flat(), () => undefined);
    const isKept = ({ group, kind }: Kind): boolean => !left.some((each) => each.group === group && each.kind === kind);
    const narrowed = targets.map((target) => ({ ...target, kinds: target.kinds.filter(isKept) }));
    return withExcept(narrowed.filter(({ kinds }) => kinds.length > 0));
  };
  return Object.assign([...targets], { except });
}

/**
 * The pod templates of every workload, as a list: most kinds have one. A Pod counts as its own template.
 *
 * @example
 * rule({ on: podTemplates, check: (pods) => pods.each(({ spec }) => forbid(spec.hostNetwork, "is not allowed")), … });
 */
export const podTemplates: PodTemplates = withExcept([...BUILT_IN, ...OF_OPERATORS]);

/** The kinds of `podTemplates` that are not built in. */
export const operatorKinds: readonly Kind[] = OF_OPERATORS.flatMap(({ kinds }) => kinds);
