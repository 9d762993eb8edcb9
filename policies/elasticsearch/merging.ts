import { allOf, choose, flags, forbid, has, listOf, msg, passes, rule, text, untyped, when } from "vapsmith";
import { agent, apmServer, beat, kibana, logstash, withNodeSets } from "./samples.ts";
import { Elasticsearch, Kibana } from "./shapes.generated.ts";
import { VALIDATION, holdersOf, mainContainerOf, member, placesOf, podSpecOf, templateOf, typeOf } from "./stack.ts";

// Where a pod template and what ECK adds to it get in each other's way.

const labelled = (key: string, value: string): object => ({ podTemplate: { metadata: { labels: { [key]: value } } } });
const TYPE = "common.k8s.elastic.co/type";
const STATEFUL_SET = "elasticsearch.k8s.elastic.co/statefulset-name";

const selectorLabels = rule({
  id: "es-selector-labels",
  description:
    "A pod template gives no other value to a label that ECK selects its pods by, as the template wins and the selector then misses.",
  source: "pkg/controller/common/defaults, WithLabels",
  on: member,
  check: (object, context) => {
    const { apiVersion, kind, metadata } = object;
    const nameKey = apiVersion.before("/").plus(choose(context.is(Elasticsearch), "/cluster-name", "/name"));
    return holdersOf(object).each((holder) =>
      templateOf(holder).metadata.labels.each((value, key) => {
        const isOfNodeSet = allOf(key.eq(STATEFUL_SET), context.is(Elasticsearch));
        const ofName = choose(
          key.eq(nameKey),
          metadata.name,
          choose(isOfNodeSet, text`${metadata.name}-es-${holder.name}`, value),
        );
        const wanted = choose(key.eq(TYPE), typeOf(kind), ofName);
        return forbid(value.neq(wanted), msg`ECK selects its pods by the value "${wanted}"; remove the label`, value);
      }),
    );
  },
  fixtures: [
    flags("the type", kibana(labelled(TYPE, "ui")), `labels.${TYPE}: ECK selects its pods by the value "kibana"`),
    flags("the name", beat({ daemonSet: labelled("beat.k8s.elastic.co/name", "old") }), '"logs"'),
    flags("the cluster", withNodeSets(labelled("elasticsearch.k8s.elastic.co/cluster-name", "old")), '"logs"'),
    flags("the StatefulSet", withNodeSets(labelled(STATEFUL_SET, "main")), '"logs-es-main"'),
    passes("another label", withNodeSets(labelled("team", "search"))),
    passes("the same type", apmServer(labelled(TYPE, "apm-server"))),
    passes("the same StatefulSet", withNodeSets(labelled(STATEFUL_SET, "logs-es-main"))),
    passes("the label of another kind", kibana(labelled(STATEFUL_SET, "main"))),
  ],
});

const withVolume = (name: string): object => ({ podTemplate: { spec: { volumes: [{ name, emptyDir: {} }] } } });

const configVolume = rule({
  id: "es-config-volume",
  severity: "warn",
  description: "No volume is named `config` in the kinds where it would take the place of the one that ECK fills.",
  source: "pkg/controller/common/defaults, WithVolumes",
  on: member,
  check: (object, context) =>
    holdersOf(object).each((holder) =>
      podSpecOf(holder).volumes.each(({ name }) =>
        forbid(
          allOf(name.eq("config"), context.is(Elasticsearch, Kibana).not()),
          "replaces the volume with ECK's configuration; rename it",
        ),
      ),
    ),
  fixtures: [
    flags("an Agent", agent({ daemonSet: withVolume("config") }), "volumes[config].name: replaces"),
    passes("another name", logstash(withVolume("patterns"))),
    passes("Kibana", kibana(withVolume("config"))),
    passes("Elasticsearch", withNodeSets(withVolume("config"))),
  ],
});

const container = (name: string, resources: object): object => ({
  podTemplate: { spec: { containers: [{ name, image: "a", resources }] } },
});
const sized = (name: string, own: object, resources: object): object =>
  withNodeSets({ resources, ...container(name, own) });
const memory = { limits: { memory: "4Gi" } };

const resourcesShadowed = rule({
  id: "es-resources-shadowed",
  severity: "warn",
  description: "CPU and memory are set in `resources` or in the main container, as the first overrides the second.",
  source: `${VALIDATION}, shorthandResourcesOverrideWarning`,
  on: member,
  check: (object) =>
    placesOf(object).each(({ holder, resources: override }) =>
      when(
        has(override),
        podSpecOf(holder)
          .containers.filter(({ name }) => name.eq(mainContainerOf(object)))
          .each(({ resources }) =>
            listOf("requests", "limits").each((side) =>
              listOf("cpu", "memory").each((name) =>
                forbid(
                  allOf(has(untyped(override).get(side, name)), has(untyped(resources).get(side, name))),
                  "overrides the amount in the main container; keep one",
                ),
              ),
            ),
          ),
      ),
    ),
  fixtures: [
    flags("memory twice", sized("elasticsearch", memory, memory), "nodeSets[main].resources.limits.memory: overrides"),
    flags(
      "a Beat",
      beat({ resources: memory, daemonSet: container("filebeat", memory) }),
      "spec.resources.limits.memory",
    ),
    passes(
      "other amounts",
      sized("elasticsearch", memory, { limits: { cpu: 1, memory: null }, requests: { memory: "4Gi" } }),
    ),
    passes("a sidecar", sized("proxy", memory, memory)),
    passes("no resources", withNodeSets({})),
  ],
});

export const mergeRules = [selectorLabels, configVolume, resourcesShadowed];
