import { edit, flags, passes } from "vapsmith";
import { agent, apmServer, beat, claim, kibana, logstash, statefulAgent, withNodeSets } from "./samples.ts";

const pod = (spec: object): object => ({ podTemplate: { spec } });
const mounting = (name: string, ...volumes: readonly string[]): object =>
  pod({ containers: [{ name, volumeMounts: volumes.map((volume) => ({ name: volume, mountPath: `/${volume}` })) }] });
const esMounting = (...volumes: readonly string[]): object => withNodeSets(mounting("elasticsearch", ...volumes));
const sidecar = (name: string): object => withNodeSets(pod({ containers: [{ name }] }));
const sending = (what: string, object: object): object =>
  edit(object, { [`spec.monitoring.${what}.elasticsearchRefs`]: [{ name: "monitor" }] });
const sized = (own: object, resources: object, name = "elasticsearch"): object =>
  withNodeSets({ resources, ...pod({ containers: [{ name, image: "a", resources: own }] }) });
const cpu = (request?: number, limit?: number): object => ({ requests: { cpu: request }, limits: { cpu: limit } });

/** What ECK adds to a pod template, by the rule that has to allow for it. */
export const injectionFixtures = {
  "pod-mount-has-volume": [
    passes(
      "ECK's volumes",
      esMounting("elasticsearch-data", "elasticsearch-logs", "elastic-internal-scripts", "logs-es-scp-1"),
    ),
    passes("a claim", withNodeSets({ ...mounting("elasticsearch", "store"), volumeClaimTemplates: [claim("store")] })),
    flags(
      "the default claim beside another",
      withNodeSets({
        ...mounting("elasticsearch", "store", "elasticsearch-data"),
        volumeClaimTemplates: [claim("store")],
      }),
      'no volume named "elasticsearch-data"',
    ),
    ...["metrics", "logs"].map((what) => passes(`a volume for ${what}`, sending(what, esMounting("filebeat-data")))),
    flags("a Beat's volume without monitoring", esMounting("filebeat-data"), '"filebeat-data"'),
    flags("another volume with monitoring", sending("logs", esMounting("backup")), '"backup"'),
    passes("a workload identity", esMounting("azure-identity-token")),
    passes("a site's volume", esMounting("vault-secrets"), { siteLists: { injectedVolumes: ["vault-secrets"] } }),
    passes("Kibana's volumes", kibana(mounting("kibana", "kibana-data", "elasticsearch-certs", "temp-volume"))),
    passes("APM's volumes", apmServer(mounting("apm-server", "apmserver-data", "config-volume"))),
    passes("a Beat's volumes", beat({ daemonSet: mounting("filebeat", "beat-data", "elasticsearch-certs") })),
    passes(
      "Logstash's volumes",
      logstash({ ...mounting("logstash", "logstash-data", "queue"), volumeClaimTemplates: [claim("queue")] }),
    ),
    passes(
      "an Agent's volumes",
      statefulAgent({ ...mounting("agent", "elasticsearch-certs-0", "state"), volumeClaimTemplates: [claim("state")] }),
    ),
    flags(
      "a volume of an Agent in a Beat",
      beat({ daemonSet: mounting("filebeat", "agent-data") }),
      "spec.daemonSet.podTemplate",
    ),
    flags(
      "a volume of Elasticsearch in Kibana",
      kibana(mounting("kibana", "elasticsearch-data")),
      "spec.podTemplate.spec.containers[kibana]",
    ),
  ],
  "pod-container-image": [
    passes(
      "the main container and an init container",
      withNodeSets(pod({ containers: [{ name: "elasticsearch" }], initContainers: [{ name: "sysctl" }] })),
    ),
    passes("Kibana's container", kibana(pod({ containers: [{ name: "kibana" }] }))),
    flags("the wrong main container", kibana(pod({ containers: [{ name: "elasticsearch" }] })), "image: is missing"),
    passes("APM's container", apmServer(pod({ containers: [{ name: "apm-server" }] }))),
    passes("a Beat's container", beat({ daemonSet: pod({ containers: [{ name: "filebeat" }] }) })),
    flags(
      "a Beat of another type",
      sending("metrics", beat({ daemonSet: pod({ containers: [{ name: "metricbeat" }] }) })),
      "image: is missing",
    ),
    passes(
      "a Beat's sidecar",
      sending("logs", beat({ daemonSet: pod({ containers: [{ name: "logs-monitoring-sidecar" }] }) })),
    ),
    flags(
      "an Agent's init container",
      agent({ daemonSet: pod({ initContainers: [{ name: "setup" }] }) }),
      "initContainers[setup].image",
    ),
    passes("metricbeat with metrics", sending("metrics", sidecar("metricbeat"))),
    passes("filebeat with logs", sending("logs", sidecar("filebeat"))),
    flags("metricbeat with logs", sending("logs", sidecar("metricbeat")), "containers[metricbeat].image"),
    flags("filebeat with metrics", sending("metrics", sidecar("filebeat")), "containers[filebeat].image"),
  ],
  "pod-request-within-limit": [
    flags("the node set's own", withNodeSets({ resources: cpu(2, 1) }), "nodeSets[main].resources.requests.cpu"),
    flags("a request above the container's limit", sized(cpu(1, 2), cpu(3)), "the request 3 exceeds the limit 2"),
    flags(
      "a limit below the container's request",
      sized(cpu(2, 2), cpu(undefined, 1)),
      "the request 2 exceeds the limit 1",
    ),
    flags("a sidecar, which is not overridden", sized(cpu(2, 1), cpu(2, 4), "proxy"), "containers[proxy]"),
    flags("Kibana's own", kibana({ resources: cpu(2, 1) }), "spec.resources.requests.cpu"),
    flags("an Agent's own", agent({ resources: cpu(2, 1) }), "spec.resources.requests.cpu"),
    flags(
      "all three in the container",
      withNodeSets(
        pod({
          containers: [
            {
              name: "elasticsearch",
              resources: {
                requests: { cpu: 2, memory: 2, "ephemeral-storage": 2 },
                limits: { cpu: 1, memory: 1, "ephemeral-storage": 1 },
              },
            },
          ],
        }),
      ),
      ["cpu", "memory", "ephemeral-storage"],
    ),
    passes("a raised limit", sized(cpu(2, 1), cpu(undefined, 2))),
    passes("a lowered request", sized(cpu(2, 1), cpu(1))),
    passes("a request above a sidecar's limit", sized(cpu(1, 1), cpu(2), "proxy")),
  ],
};

export const typeFixtures = [
  flags(
    "a number for a label",
    withNodeSets({ podTemplate: { metadata: { labels: { tier: 1 } } } }),
    "labels.tier: expected a string",
  ),
  passes(
    "what a Go client writes",
    withNodeSets({ podTemplate: { metadata: { creationTimestamp: null }, spec: { containers: null } } }),
  ),
];

export const unknownFieldFixtures = [
  flags(
    "containers outside spec",
    withNodeSets({ podTemplate: { containers: [] } }),
    "podTemplate.containers: unknown field",
  ),
];
