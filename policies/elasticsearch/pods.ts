import { allOf, anyOf, at, choose, isSet, listOf, shapeRules, siteList, untyped } from "vapsmith";
import type { Bool, Context, List, Str, Unknown } from "vapsmith";
import { PodTemplateSpec, podTemplateRules } from "../pod/index.ts";
import { DATA_CLAIM, claimNames } from "./cluster.ts";
import { WEBHOOK_VOLUMES } from "./pod-sources.ts";
import { injectionFixtures, typeFixtures, unknownFieldFixtures } from "./pods.fixtures.ts";
import { withNodeSets } from "./samples.ts";
import { Elasticsearch, Kibana, shapes, type Resources } from "./shapes.generated.ts";

export const injectedVolumes = siteList("injectedVolumes", "The names of volumes that a webhook adds to ECK's pods.");

/** A node set, or the spec of a Kibana. */
interface Holder {
  readonly podTemplate: Unknown;
  readonly resources: Resources;
}

const ELASTICSEARCH_VOLUMES =
  "^(elastic-internal-|(elasticsearch-logs|downward-api|tmp-volume|file-settings)$)|-es-scp-";
// Some of Kibana's come only with a reference or a security context, which may be the operator's choice.
const KIBANA_VOLUMES =
  "^(elastic-internal-|(kibana-(data|logs|plugins|scripts)|temp-volume|(elasticsearch(-client)?|ent|epr)-certs)$)";
const MONITORING_VOLUMES = "(metric|file)beat|^(es|kb)-monitoring-";

const mainContainer = (context: Context<unknown>): Str => choose(context.is(Kibana), "kibana", "elasticsearch");

/** Both kinds have `monitoring` in the same place. */
const sends = (what: "metrics" | "logs", context: Context<unknown>): Bool =>
  isSet(context.object(Elasticsearch).spec.monitoring[what].elasticsearchRefs);

function injectsVolume(name: Str, holder: Holder, context: Context<unknown>): Bool {
  const claims = untyped(holder).as(shapes.type("NodeSet")).volumeClaimTemplates;
  return anyOf(
    choose(
      context.is(Kibana),
      name.matches(KIBANA_VOLUMES),
      anyOf(
        name.in(claimNames(claims)),
        allOf(name.eq(DATA_CLAIM), claims.isEmpty()),
        name.matches(ELASTICSEARCH_VOLUMES),
      ),
    ),
    allOf(name.matches(MONITORING_VOLUMES), anyOf(sends("metrics", context), sends("logs", context))),
    name.in(WEBHOOK_VOLUMES),
    name.in(injectedVolumes),
  );
}

export const podRules = [
  ...shapeRules(
    [
      at(Elasticsearch, ({ spec }): unknown => spec.nodeSets.map((nodeSet) => nodeSet.podTemplate.as(PodTemplateSpec))),
      at(Kibana, ({ spec }) => spec.podTemplate.as(PodTemplateSpec)),
    ],
    {
      fieldTypes: {
        id: "pod-field-types",
        description: "Every field of a pod template has a type that ECK can decode.",
        fixtures: typeFixtures,
      },
      unknownField: {
        id: "es-unknown-fields",
        severity: "warn",
        description: "Every field of a pod template is known, as ECK drops a misspelt one.",
        fixtures: unknownFieldFixtures,
      },
    },
  ),
  ...podTemplateRules<Holder>({
    on: [at(Elasticsearch, ({ spec }): List<Holder> => spec.nodeSets), at(Kibana, ({ spec }) => listOf(spec))],
    template: (holder) => holder.podTemplate,
    sample: (podTemplate) => withNodeSets({ podTemplate }),
    injectsVolume,
    suppliesImage: ({ container: { name }, isInit }, context) =>
      anyOf(
        name.eq(mainContainer(context)),
        isInit,
        allOf(name.eq("metricbeat"), sends("metrics", context)),
        allOf(name.eq("filebeat"), sends("logs", context)),
      ),
    resourceOverride: { container: mainContainer, resources: (holder) => holder.resources },
    fixtures: injectionFixtures,
  }),
];
