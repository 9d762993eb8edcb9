import { allOf, check, choose, flags, forbid, has, isSet, msg, passes, rule, siteList, when } from "vapsmith";
import type { Check, List, Str } from "vapsmith";
import type { NodeSelectorRequirement } from "vapsmith/kinds";
import { ANNOTATION_PREFIX, VALIDATION, podSpecOf } from "./stack.ts";
import { annotated, withNodeSets } from "./samples.ts";
import { Elasticsearch, type NodeSet } from "./shapes.generated.ts";

export const exposedNodeLabels = siteList(
  "exposedNodeLabels",
  'The operator\'s exposed-node-labels patterns, such as "topology.kubernetes.io/.*". If there is none, node labels are not checked.',
);

const ZONE = "topology.kubernetes.io/zone";

const keyOf = ({ zoneAwareness }: NodeSet): Str => zoneAwareness.topologyKey.orElse(ZONE);

/** The topology key of each node set that is aware of zones. */
const zoneKeys = ({ spec }: Elasticsearch): List<Str> =>
  spec.nodeSets.filter((nodeSet) => has(nodeSet.zoneAwareness)).map(keyOf);

const requirementsOf = (nodeSet: NodeSet): List<NodeSelectorRequirement> =>
  podSpecOf(nodeSet).affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.flatMap(
    (term) => term.matchExpressions,
  );

const aware = (zoneAwareness: object = {}): object => ({ zoneAwareness });
const requiring = (operator: string, values?: readonly string[], key = ZONE): object => ({
  podTemplate: {
    spec: {
      affinity: {
        nodeAffinity: {
          requiredDuringSchedulingIgnoredDuringExecution: {
            nodeSelectorTerms: [{ matchExpressions: [{ key, operator, values }] }],
          },
        },
      },
    },
  },
});

const zoneKeyConsistent = rule({
  id: "es-zone-key-consistent",
  description: "All node sets that are aware of zones use one topology key.",
  source: `${VALIDATION}, validZoneAwarenessTopologyKeys`,
  on: Elasticsearch,
  check: (es) => {
    const first = zoneKeys(es).first();
    return zoneKeys(es).each((key) =>
      check(key.eq(first), msg`"${key}" differs from "${first}" of an earlier node set; use one key`),
    );
  },
  fixtures: [
    flags(
      "the default and another",
      withNodeSets(aware(), aware({ topologyKey: "rack" })),
      'nodeSets[second].zoneAwareness.topologyKey: "rack" differs',
    ),
    passes("the default, written out", withNodeSets(aware(), aware({ topologyKey: ZONE }))),
    passes("a node set that is not aware", withNodeSets({}, aware({ topologyKey: "rack" }))),
  ],
});

const inZones = (affinity: object, zones = ["a", "b"]): object => withNodeSets({ ...aware({ zones }), ...affinity });

const zoneAffinityDisjoint = rule({
  id: "es-zone-affinity-disjoint",
  description: "A node set's required affinity allows one of its zones, or its pods can never be scheduled.",
  source: `${VALIDATION}, validZoneAwarenessAffinityInCompatibility`,
  on: Elasticsearch,
  check: ({ spec }) =>
    spec.nodeSets.each((nodeSet) => {
      const { zones } = nodeSet.zoneAwareness;
      return when(
        isSet(zones),
        requirementsOf(nodeSet).each(({ key, operator, values }) =>
          when(
            allOf(operator.eq("In"), key.eq(keyOf(nodeSet))),
            check(
              values.some((value) => value.in(zones)),
              msg`has none of the node set's zones, ${zones}`,
            ),
          ),
        ),
      );
    }),
  fixtures: [
    flags("other zones", inZones(requiring("In", ["c"])), "values: has none of the node set's zones, a, b"),
    passes("a shared zone", inZones(requiring("In", ["c", "b"]))),
    passes("another key", inZones(requiring("In", ["c"], "rack"))),
    passes("another operator", inZones(requiring("Exists"))),
    passes("no zones", inZones(requiring("In", ["c"]), [])),
  ],
});

const zoneAffinityExcludes = rule({
  id: "es-zone-affinity-excludes",
  severity: "warn",
  description: "In a cluster that is aware of zones, no required affinity excludes nodes by the topology key.",
  source: `${VALIDATION}, validZoneAwarenessAffinityWarnings`,
  on: Elasticsearch,
  check: (es) =>
    es.spec.nodeSets.each((nodeSet) =>
      requirementsOf(nodeSet).each(({ key, operator }) =>
        forbid(
          allOf(operator.in(["NotIn", "DoesNotExist"]), key.in(zoneKeys(es))),
          msg`${operator} on ${key} may leave no node for a cluster that is aware of zones; list zoneAwareness.zones instead`,
        ),
      ),
    ),
  fixtures: [
    flags("NotIn", inZones(requiring("NotIn", ["c"])), "operator: NotIn on"),
    flags("in another node set", withNodeSets(aware(), requiring("DoesNotExist")), "nodeSets[second]"),
    passes("In", inZones(requiring("In", ["a"]))),
    passes("no awareness", withNodeSets(requiring("NotIn", ["c"]))),
  ],
});

/**
 * What a label must contain to fit a pattern. A pattern that does not compile would fail the policy, so none is run:
 * of a plain one the first run of words and dots counts, and every label fits any other.
 */
const stemOf = (pattern: Str): Str =>
  choose(pattern.matches(/^([-\w/^$]|\\\.|\.[*+]?)*$/), pattern.replace("\\", "").find(/[-\w/]+(\.[-\w/]+)*/), "");

const checkExposed = (label: Str): Check =>
  when(
    allOf(isSet(label), isSet(exposedNodeLabels)),
    check(
      exposedNodeLabels
        .map(stemOf)
        .shared("exposedStems")
        .some((stem) => label.contains(stem)),
      msg`the operator does not expose the node label "${label}"; add it to exposed-node-labels`,
      label,
    ),
  );

const DOWNWARD = `${ANNOTATION_PREFIX}downward-node-labels`;
const exposing = (...patterns: readonly string[]): { siteLists: Record<string, readonly string[]> } => ({
  siteLists: { exposedNodeLabels: patterns },
});
const topology = exposing("topology.kubernetes.io/.*", String.raw`^example\.com/rack$`);

const nodeLabelsExposed = rule({
  id: "es-node-labels-exposed",
  description:
    "The node labels that pods ask for are ones that the operator exposes, if `exposedNodeLabels` lists those.",
  source: `${VALIDATION}, validNodeLabels`,
  on: Elasticsearch,
  check: (es) => [
    es.metadata.annotations
      .get(DOWNWARD)
      .split(",")
      .each((label) => checkExposed(label.trim())),
    zoneKeys(es).each(checkExposed),
  ],
  fixtures: [
    flags("one of two labels", annotated(DOWNWARD, `${ZONE}, example.com/row`), 'label "example.com/row"', topology),
    flags("a topology key", withNodeSets(aware({ topologyKey: "rack" })), "zoneAwareness.topologyKey", topology),
    passes("exposed labels", annotated(DOWNWARD, `${ZONE},example.com/rack,`), topology),
    passes("a pattern that is not plain", annotated(DOWNWARD, "row"), exposing("rack|row")),
    passes("no patterns", annotated(DOWNWARD, "row")),
  ],
});

export const zoneRules = [zoneKeyConsistent, zoneAffinityDisjoint, zoneAffinityExcludes, nodeLabelsExposed];
