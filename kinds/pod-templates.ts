import { at, has, listOf, not, untyped, type Kind, type List, type Target } from "vapsmith";
import {
  AnalysisRun,
  AnalysisTemplate,
  ClusterAnalysisTemplate,
  Experiment,
  Rollout,
} from "../policies/argo-rollouts/shapes.generated.ts";
import { Elasticsearch, Kibana } from "../policies/elasticsearch/shapes.generated.ts";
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

/** A record, as a Pod is its own template and has no path that the two could share. */
function partsOf(template: object): PodTemplateSpec {
  const { metadata, spec } = untyped(template).as(PodTemplateSpec);
  return { metadata, spec };
}

const one = (template: object): List<PodTemplateSpec> => listOf(partsOf(template));

const BUILT_IN: readonly Templates[] = [
  at([Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController, Job], ({ spec }) => one(spec.template)),
  at(Pod, one),
  at(CronJob, ({ spec }) => one(spec.jobTemplate.spec.template)),
  at(PodTemplate, ({ template }) => one(template)),
];

const OF_OPERATORS: readonly Templates[] = [
  // With a workloadRef, the pods are those of the workload that it names.
  at(Rollout, ({ spec }) => one(spec.template).onlyIf(not(has(spec.workloadRef)))),
  at(Experiment, ({ spec }) => spec.templates.map(({ template }) => partsOf(template))),
  at([AnalysisRun, AnalysisTemplate, ClusterAnalysisTemplate], ({ spec }) =>
    spec.metrics.filter(({ provider }) => has(provider.job)).map(({ provider }) => partsOf(provider.job.spec.template)),
  ),
  // Without a template ECK makes the whole pod, and the object says nothing of it.
  at(Elasticsearch, ({ spec }) =>
    spec.nodeSets.filter(({ podTemplate }) => has(podTemplate)).map(({ podTemplate }) => partsOf(podTemplate)),
  ),
  at(Kibana, ({ spec }) => one(spec.podTemplate).onlyIf(has(spec.podTemplate))),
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
