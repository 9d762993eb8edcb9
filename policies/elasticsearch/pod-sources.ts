import type { PodSource } from "vapsmith";

/** What the workload identity webhooks of AKS and EKS add. Snapshot repositories mount it into Elasticsearch's config. */
export const WEBHOOK_VOLUMES = ["azure-identity-token", "aws-iam-token", "eks-pod-identity-token"];

/** The sidecars that stack monitoring adds, and the volumes that come with them. */
const BEATS = ["metricbeat", "filebeat"];
const BEAT_VOLUMES = BEATS.map((beat) => `*${beat}*`);

/**
 * The pods that ECK makes for Elasticsearch and Kibana. Volumes that ECK adds only under some settings are always
 * stood in for, since a dry run must not refuse a valid object.
 *
 * @param injectedVolumes Volumes that a site's webhooks add.
 */
export function podSources(injectedVolumes: readonly string[] = []): PodSource[] {
  const shared = ["elastic-internal-*", ...BEAT_VOLUMES, ...WEBHOOK_VOLUMES, ...injectedVolumes];
  return [
    {
      group: "elasticsearch.k8s.elastic.co",
      kind: "Elasticsearch",
      templates: ["spec.nodeSets[].podTemplate"],
      standIns: {
        containers: ["elasticsearch"],
        mergedContainers: BEATS,
        initContainersInheritImage: true,
        volumes: [
          "elasticsearch-data",
          "elasticsearch-logs",
          "downward-api",
          "tmp-volume",
          "file-settings",
          "es-monitoring-*",
          // From a StackConfigPolicy.
          "*-es-scp-*",
          ...shared,
        ],
        volumesFrom: ["volumeClaimTemplates[].metadata.name"],
        resourcesFrom: "resources",
      },
    },
    {
      group: "kibana.k8s.elastic.co",
      kind: "Kibana",
      templates: ["spec.podTemplate"],
      standIns: {
        containers: ["kibana"],
        mergedContainers: BEATS,
        initContainersInheritImage: true,
        volumes: [
          "kibana-data",
          "kibana-logs",
          "kibana-plugins",
          "kibana-scripts",
          "temp-volume",
          "elasticsearch-certs",
          "elasticsearch-client-certs",
          "ent-certs",
          "epr-certs",
          "kb-monitoring-*",
          ...shared,
        ],
        resourcesFrom: "resources",
      },
    },
  ];
}
