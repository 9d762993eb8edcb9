import type { Kind, PodSource } from "vapsmith";
import { Agent, ApmServer, Beat, Elasticsearch, Kibana, Logstash } from "./shapes.generated.ts";
import { DATA_CLAIM } from "./stack.ts";

/** What the workload identity webhooks of AKS and EKS add. Snapshot repositories mount it into Elasticsearch's config. */
export const WEBHOOK_VOLUMES = ["azure-identity-token", "aws-iam-token", "eks-pod-identity-token"];

const CERTIFICATES = ["elasticsearch-certs", "elasticsearch-client-certs"];
const NUMBERED_CERTIFICATES = CERTIFICATES.map((name) => `${name}-*`);

/**
 * The volumes that ECK adds to the pods of each kind, besides `elastic-internal-*`, claims and those of monitoring.
 * Some come only with a reference or a security context, which may be the operator's choice. `*` is any text.
 */
export const OWN_VOLUMES = {
  // The last is from a StackConfigPolicy.
  Elasticsearch: ["elasticsearch-logs", "downward-api", "tmp-volume", "file-settings", "*-es-scp-*"],
  Kibana: [
    "kibana-data",
    "kibana-logs",
    "kibana-plugins",
    "kibana-scripts",
    "temp-volume",
    "ent-certs",
    "epr-certs",
    ...CERTIFICATES,
  ],
  ApmServer: ["config", "config-volume", "apmserver-data", "kibana-certs", ...CERTIFICATES],
  Beat: ["config", "beat-data", "kibana-certs", ...CERTIFICATES],
  Agent: [
    "config",
    "agent-data",
    "fleet-certs",
    "fleet-server-*",
    "fleetserver-*",
    ...CERTIFICATES,
    ...NUMBERED_CERTIFICATES,
  ],
  Logstash: ["config", "logstash-data", "logstash-logs", ...NUMBERED_CERTIFICATES],
};

export const BEAT_TYPES = ["filebeat", "metricbeat", "heartbeat", "auditbeat", "journalbeat", "packetbeat"];

/** The sidecars that stack monitoring adds, and the volumes that come with them. */
const SIDECARS = ["metricbeat", "filebeat"];
const MONITORING_VOLUMES = [...SIDECARS.map((beat) => `*${beat}*`), "*-monitoring-*", "shared-data"];

const WORKLOADS = ["spec.daemonSet.podTemplate", "spec.deployment.podTemplate"];

/**
 * The pods that ECK makes. Volumes that ECK adds only under some settings are always stood in for, since a dry run must
 * not refuse a valid object.
 *
 * @param injectedVolumes Volumes that a site's webhooks add.
 */
export function podSources(injectedVolumes: readonly string[] = []): PodSource[] {
  const shared = ["elastic-internal-*", ...MONITORING_VOLUMES, ...WEBHOOK_VOLUMES, ...injectedVolumes];
  const source = (
    { group, kind }: Kind,
    container: string,
    templates: readonly string[],
    { volumes = [], ...own }: NonNullable<PodSource["standIns"]>,
  ): PodSource => ({
    group,
    kind,
    templates,
    standIns: {
      containers: [container],
      mergedContainers: SIDECARS,
      initContainersInheritImage: true,
      volumes: [...volumes, ...shared],
      volumesFrom: ["volumeClaimTemplates[].metadata.name"],
      resourcesFrom: "resources",
      ...own,
    },
  });
  return [
    source(Elasticsearch, "elasticsearch", ["spec.nodeSets[].podTemplate"], {
      volumes: [DATA_CLAIM, ...OWN_VOLUMES.Elasticsearch],
    }),
    source(Kibana, "kibana", ["spec.podTemplate"], { volumes: OWN_VOLUMES.Kibana }),
    source(ApmServer, "apm-server", ["spec.podTemplate"], { volumes: OWN_VOLUMES.ApmServer }),
    source(Logstash, "logstash", ["spec.podTemplate"], { volumes: OWN_VOLUMES.Logstash }),
    source(Agent, "agent", [...WORKLOADS, "spec.statefulSet.podTemplate"], {
      volumes: OWN_VOLUMES.Agent,
      initContainersInheritImage: false,
    }),
    {
      ...source(Beat, "beat", WORKLOADS, {
        volumes: OWN_VOLUMES.Beat,
        mergedContainers: [...BEAT_TYPES, "metrics-monitoring-sidecar", "logs-monitoring-sidecar"],
      }),
      // With an image of its own, its type and so its main container may have any name.
      unless: "spec.image",
    },
  ];
}
