import { allOf, at, choose, has, isSet, listOf, untyped } from "vapsmith";
import type { Bool, List, Quantity, Str, Target } from "vapsmith";
import type { PodSpec } from "vapsmith/kinds";
import { PodTemplateSpec } from "../pod/index.ts";
import { Agent, ApmServer, Beat, Elasticsearch, Kibana, Logstash, shapes } from "./shapes.generated.ts";
import type { AgentSpec, BeatSpec, ElasticsearchSpec, KibanaSpec, LogstashSpec } from "./shapes.generated.ts";
import type { ElasticsearchRefsHolder, NodeSet, ObjectMeta, VolumeClaimTemplate } from "./shapes.generated.ts";

// The words that the rules of this pack are written in.

/** ECK's validation package for Elasticsearch, in which most rules have their source. */
export const VALIDATION = "pkg/controller/elasticsearch/validation";
/** What the webhooks of all kinds call. */
export const COMMON = "pkg/apis/common/v1";

export const ANNOTATION_PREFIX = "eck.k8s.elastic.co/";

export const DATA_CLAIM = "elasticsearch-data";

export const KINDS = [Elasticsearch, Kibana, ApmServer, Beat, Agent, Logstash] as const;

/**
 * An object of any of ECK's kinds. A field means the same in each kind that has it, and reads as absent in the others,
 * from which the server prunes it. So a rule for several kinds needs no branch for each.
 */
export interface Member {
  readonly apiVersion: Str;
  readonly kind: Str;
  readonly metadata: ObjectMeta;
  readonly spec: AgentSpec & BeatSpec & ElasticsearchSpec & KibanaSpec & LogstashSpec;
}

export const member: Target<Member> = at(KINDS, (object: unknown) => object as Member);

export type Claim = Omit<VolumeClaimTemplate, "status">;

/** What has a pod template: a node set, the workload of a Beat or an Agent, or the spec of another kind. */
export type Holder = Pick<NodeSet, "name" | "config" | "podTemplate" | "resources" | "volumeClaimTemplates">;

const asHolder = (value: object): Holder => untyped(value).as(shapes.type("NodeSet"));

export const holdersOf = ({ kind, spec }: Member): List<Holder> =>
  spec.nodeSets
    .concat(
      listOf(...[spec.daemonSet, spec.deployment, spec.statefulSet].map(asHolder)),
      listOf(asHolder(spec)).onlyIf(kind.in(["Kibana", "ApmServer", "Logstash"])),
    )
    .shared("holders");

/** A holder, and the CPU and memory that ECK sets in its main container. */
export interface Place {
  readonly holder: Holder;
  readonly resources: Holder["resources"];
}

export const placesOf = (object: Member): List<Place> =>
  holdersOf(object).map((holder) => ({
    holder,
    resources: choose(has(holder.resources), holder.resources, object.spec.resources),
  }));

/** What ECK calls a kind in its labels. */
export const typeOf = (kind: Str): Str => kind.lower().replace("apm", "apm-");

/** It is named after the kind, or after a Beat's type. */
export const mainContainerOf = ({ kind, spec }: Pick<Beat, "kind"> & { readonly spec: Pick<BeatSpec, "type"> }): Str =>
  spec.type.orElse(typeOf(kind));

export const templateOf = ({ podTemplate }: Pick<Holder, "podTemplate">): PodTemplateSpec =>
  podTemplate.as(PodTemplateSpec);

export const podSpecOf = (holder: Holder): PodSpec => templateOf(holder).spec;

export const claimNames = (claims: List<Claim>): List<Str> => claims.map((claim) => claim.metadata.name);

export const storageOf = ({ spec }: Claim): Quantity => spec.resources.requests.get("storage");

/** Text that is no version is left to `es-version-syntax`. */
export const isBelow = (version: Str, least: Str | string): Bool =>
  allOf(version.toVersion().lt(typeof least === "string" ? least : least.toVersion()), version.isVersion());

export const isFilled = (ref: { readonly name: Str; readonly secretName: Str }): Bool =>
  isSet(ref.name.plus(ref.secretName));

/** ECK ignores a list of references in which one is not filled in. */
export const isMonitored = ({ elasticsearchRefs: refs }: ElasticsearchRefsHolder): Bool =>
  allOf(isSet(refs), refs.every(isFilled));
