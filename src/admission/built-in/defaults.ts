import type { Json, JsonObject } from "../../json.ts";
import { objectOf, textOf } from "../metadata.ts";

/** A value, or a function of the struct that gives one or none. It sees the defaults that stand before it. */
type Default = Json | ((struct: JsonObject) => Json | undefined);

const RBAC = "rbac.authorization.k8s.io";
const FILE_MODE = { defaultMode: 0o644 };

const where =
  (field: string, values: readonly string[], value: Json): Default =>
  (struct) =>
    values.includes(textOf(struct[field])) ? value : undefined;

const NAME_PART = "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*";
const HOST = String.raw`(?:[a-zA-Z0-9](?:[a-zA-Z0-9.-]*[a-zA-Z0-9])?|\[[a-fA-F0-9:]+\])(?::\d+)?`;
const LATEST = new RegExp(
  `^(?![a-f0-9]{64}$)(?:${HOST}/)?${NAME_PART}(?:/${NAME_PART})*(?::latest(?:@\\w+:[a-f0-9]{64,128})?)?$`,
);

/** A reference that the server cannot parse has no tag, not even `latest`. */
export const pullPolicyOf = (image: Json | undefined): string =>
  typeof image === "string" && image.length < 500 && LATEST.test(image) ? "Always" : "IfNotPresent";

const CONTAINER = {
  imagePullPolicy: ({ image }: JsonObject): string => pullPolicyOf(image),
  terminationMessagePath: "/dev/termination-log",
  terminationMessagePolicy: "File",
};
const ROLLING_UPDATE = { type: "RollingUpdate", rollingUpdate: where("type", ["RollingUpdate"], {}) };

const CPU_METRIC = {
  type: "Resource",
  resource: { name: "cpu", target: { type: "Utilization", averageUtilization: 80 } },
};

/** By Go type, what an absent field becomes. The defaults that the server publishes are in the generated types. */
export const DEFAULTS: Readonly<Record<string, Readonly<Record<string, Default>>>> = {
  PodSpec: {
    dnsPolicy: "ClusterFirst",
    restartPolicy: "Always",
    schedulerName: "default-scheduler",
    securityContext: {},
    terminationGracePeriodSeconds: 30,
    serviceAccountName: ({ serviceAccount }) => serviceAccount,
  },
  Container: CONTAINER,
  EphemeralContainer: CONTAINER,
  Probe: { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 },
  HTTPGetAction: { path: "/", scheme: "HTTP", port: 0 },
  TCPSocketAction: { port: 0 },
  ObjectFieldSelector: { apiVersion: "v1" },
  ResourceFieldSelector: { divisor: "0" },

  Volume: { emptyDir: (volume) => (Object.keys(volume).every((field) => field === "name") ? {} : undefined) },
  ConfigMapVolumeSource: FILE_MODE,
  DownwardAPIVolumeSource: FILE_MODE,
  ProjectedVolumeSource: FILE_MODE,
  SecretVolumeSource: FILE_MODE,
  HostPathVolumeSource: { type: "" },
  ServiceAccountTokenProjection: { expirationSeconds: 3600 },

  DeploymentSpec: { replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600 },
  DeploymentStrategy: ROLLING_UPDATE,
  RollingUpdateDeployment: { maxSurge: "25%", maxUnavailable: "25%" },
  DaemonSetSpec: { revisionHistoryLimit: 10 },
  DaemonSetUpdateStrategy: ROLLING_UPDATE,
  RollingUpdateDaemonSet: { maxSurge: 0, maxUnavailable: 1 },
  StatefulSetSpec: {
    replicas: 1,
    revisionHistoryLimit: 10,
    podManagementPolicy: "OrderedReady",
    persistentVolumeClaimRetentionPolicy: {},
  },
  // Here a type that is spelt out brings no `rollingUpdate` with it.
  StatefulSetUpdateStrategy: { rollingUpdate: where("type", [""], {}), type: "RollingUpdate" },
  RollingUpdateStatefulSetStrategy: { partition: 0 },
  StatefulSetPersistentVolumeClaimRetentionPolicy: { whenDeleted: "Retain", whenScaled: "Retain" },
  ReplicaSetSpec: { replicas: 1 },
  ReplicationControllerSpec: { selector: ({ template }) => objectOf(objectOf(template).metadata).labels },
  CronJobSpec: { concurrencyPolicy: "Allow", suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1 },
  PodFailurePolicyOnPodConditionsPattern: { status: "True" },
  HorizontalPodAutoscalerSpec: { minReplicas: 1, metrics: [CPU_METRIC] },
  HorizontalPodAutoscalerBehavior: { scaleUp: {}, scaleDown: {} },
  HPAScalingRules: { selectPolicy: "Max" },

  ServiceSpec: {
    type: "ClusterIP",
    sessionAffinity: "None",
    sessionAffinityConfig: where("sessionAffinity", ["ClientIP"], {}),
    internalTrafficPolicy: where("type", ["ClusterIP", "NodePort", "LoadBalancer"], "Cluster"),
    externalTrafficPolicy: ({ type, externalIPs }) =>
      type === "NodePort" || type === "LoadBalancer" || (type === "ClusterIP" && externalIPs) ? "Cluster" : undefined,
    allocateLoadBalancerNodePorts: where("type", ["LoadBalancer"], true),
  },
  SessionAffinityConfig: { clientIP: {} },
  ClientIPConfig: { timeoutSeconds: 10_800 },
  CoreEndpointPort: { protocol: "TCP" },
  EndpointPort: { name: "", protocol: "TCP" },
  NetworkPolicySpec: { policyTypes: ({ egress }) => (egress ? ["Ingress", "Egress"] : ["Ingress"]) },
  NetworkPolicyPort: { protocol: "TCP" },
  IngressClassParametersReference: { scope: "Cluster" },

  PersistentVolumeSpec: { persistentVolumeReclaimPolicy: "Retain", volumeMode: "Filesystem" },
  PersistentVolumeClaimSpec: { volumeMode: "Filesystem" },
  StorageClass: { reclaimPolicy: "Delete", volumeBindingMode: "Immediate" },
  CSIDriverSpec: {
    attachRequired: true,
    fsGroupPolicy: "ReadWriteOnceWithFSType",
    podInfoOnMount: false,
    requiresRepublish: false,
    seLinuxMount: false,
    storageCapacity: false,
    volumeLifecycleModes: ["Persistent"],
  },

  Secret: { type: "Opaque" },
  NamespaceStatus: { phase: "Active" },
  NodeSpec: { podCIDRs: ({ podCIDR }) => podCIDR && [podCIDR] },
  NodeStatus: { allocatable: ({ capacity }) => capacity },
  PriorityClass: { preemptionPolicy: "PreemptLowerPriority" },
  RoleRef: { apiGroup: RBAC },
  Subject: { apiGroup: where("kind", ["User", "Group"], RBAC) },
};
