import { allOf, isSet, type Bool, type List, type Quantity, type Str } from "vapsmith";
import { PodTemplateSpec } from "../pod/index.ts";
import type { PodSpec } from "vapsmith/kinds";
import type { ElasticsearchRefsHolder, NodeSet, VolumeClaimTemplate } from "./shapes.generated.ts";

// The words that the rules of this pack are written in.

/** ECK's validation package, in which most rules have their source. */
export const VALIDATION = "pkg/controller/elasticsearch/validation";

export const ANNOTATION_PREFIX = "eck.k8s.elastic.co/";

export const DATA_CLAIM = "elasticsearch-data";

export const podSpecOf = (nodeSet: NodeSet): PodSpec => nodeSet.podTemplate.as(PodTemplateSpec).spec;

export const claimNames = (claims: List<VolumeClaimTemplate>): List<Str> => claims.map((claim) => claim.metadata.name);

export const storageOf = ({ spec }: VolumeClaimTemplate): Quantity => spec.resources.requests.get("storage");

/** Text that is no version is left to `es-version-syntax`. */
export const isBelow = (version: Str, least: string): Bool => allOf(version.toVersion().lt(least), version.isVersion());

/** ECK ignores a list of references in which one is not filled in. */
export const isMonitored = ({ elasticsearchRefs: refs }: ElasticsearchRefsHolder): Bool =>
  allOf(
    isSet(refs),
    refs.every((ref) => isSet(ref.name.plus(ref.secretName))),
  );
