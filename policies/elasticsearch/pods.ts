import { allOf, anyOf, at, choose, isSet, not, shapeRules, siteList, text } from "vapsmith";
import type { Bool, Context, Str } from "vapsmith";
import { podTemplateRules } from "../pod/index.ts";
import { OWN_VOLUMES, WEBHOOK_VOLUMES } from "./pod-sources.ts";
import { injectionFixtures, typeFixtures, unknownFieldFixtures } from "./pods.fixtures.ts";
import { withNodeSets } from "./samples.ts";
import { Agent, ApmServer, Beat, Elasticsearch, Kibana, Logstash } from "./shapes.generated.ts";
import {
  DATA_CLAIM,
  KINDS,
  claimNames,
  mainContainerOf,
  placesOf,
  templateOf,
  type Member,
  type Place,
} from "./stack.ts";

export const injectedVolumes = siteList("injectedVolumes", "The names of volumes that a webhook adds to ECK's pods.");

const oneOf = (globs: readonly string[]): string => `(${globs.join("|").replaceAll("*", ".*")})`;

/** Matches a kind, a space and the name of a volume. */
const INJECTED = `^(${Object.entries({ "\\w+": ["elastic-internal-*", ...WEBHOOK_VOLUMES], ...OWN_VOLUMES })
  .map(([kind, globs]) => `${kind} ${oneOf(globs)}`)
  .join("|")})$`;
const MONITORING_VOLUMES = "(metric|file)beat|^(es|kb|ls|beat)-monitoring-|^shared-data$";

const sends = (what: "metrics" | "logs", context: Context<unknown>): Bool =>
  isSet(context.object(Elasticsearch).spec.monitoring[what].elasticsearchRefs);

function injectsVolume(
  name: Str,
  { holder: { volumeClaimTemplates: claims } }: Place,
  context: Context<unknown>,
): Bool {
  return anyOf(
    text`${context.object(Beat).kind} ${name}`.matches(INJECTED),
    name.in(claimNames(claims)),
    allOf(name.eq(DATA_CLAIM), claims.isEmpty(), context.is(Elasticsearch)),
    allOf(name.matches(MONITORING_VOLUMES), anyOf(sends("metrics", context), sends("logs", context))),
    name.in(injectedVolumes),
  );
}

const mainContainer = (context: Context<unknown>): Str => mainContainerOf(context.object(Beat));

/** A Beat's sidecars have other names, as it may itself be called metricbeat or filebeat. */
const isSidecar = (name: Str, what: "metrics" | "logs", beat: string, context: Context<unknown>): Bool =>
  allOf(name.eq(choose(context.is(Beat), `${what}-monitoring-sidecar`, beat)), sends(what, context));

export const podRules = [
  ...shapeRules(
    [
      at(Elasticsearch, ({ spec }): unknown => spec.nodeSets.map(templateOf)),
      at([Kibana, ApmServer, Logstash], ({ spec }) => templateOf(spec)),
      at([Beat, Agent], ({ spec }) => templateOf(spec.daemonSet)),
      at([Beat, Agent], ({ spec }) => templateOf(spec.deployment)),
      at(Agent, ({ spec }) => templateOf(spec.statefulSet)),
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
  ...podTemplateRules<Place>({
    on: at(KINDS, (object: unknown) => placesOf(object as Member)),
    template: ({ holder }) => holder.podTemplate,
    sample: (podTemplate) => withNodeSets({ podTemplate }),
    injectsVolume,
    suppliesImage: ({ container: { name }, isInit }, context) =>
      anyOf(
        name.eq(mainContainer(context)),
        allOf(isInit, not(context.is(Agent))),
        isSidecar(name, "metrics", "metricbeat", context),
        isSidecar(name, "logs", "filebeat", context),
      ),
    resourceOverride: { container: mainContainer, resources: ({ resources }) => resources },
    fixtures: injectionFixtures,
  }),
];
