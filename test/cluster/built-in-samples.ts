// Valid objects of each built-in kind, with little set or with what makes a default differ.

const of =
  (apiVersion: string) =>
  (kind: string, rest: object): any => ({ apiVersion, kind, metadata: {}, ...rest });
const [core, apps, batch, networking, rbac, storage] = [
  ...["v1", "apps/v1", "batch/v1"],
  ...["networking", "rbac.authorization", "storage"].map((group) => `${group}.k8s.io/v1`),
].map(of);

const labels = { app: "web" };
const app = { name: "app", image: "registry.example.com/app:1" };
const podSpec = (container = {}, rest = {}) => ({ containers: [{ ...app, ...container }], ...rest });
const pod = (container = {}, rest = {}) => core("Pod", { spec: podSpec(container, rest) });
const limited = { resources: { limits: { cpu: 0.5, memory: "1024Mi" } }, ports: [{ containerPort: 80 }] };
const template = { metadata: { labels }, spec: podSpec(limited, { hostNetwork: true }) };
const workload = (kind, rest = {}) => apps(kind, { spec: { selector: { matchLabels: labels }, template, ...rest } });
const once = { spec: podSpec({}, { restartPolicy: "Never" }) };
const job = (rest = {}) => batch("Job", { spec: { template: once, ...rest } });
const service = (rest = {}) => core("Service", { spec: { selector: labels, ports: [{ port: 80 }], ...rest } });
const claim = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "0.5Gi" } } };
const scaler = (rest = {}) =>
  of("autoscaling/v2")("HorizontalPodAutoscaler", {
    spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, maxReplicas: 3, ...rest },
  });
const subjects = [
  { kind: "User", name: "ada" },
  { kind: "Group", name: "ops" },
  { kind: "ServiceAccount", name: "web", namespace: "default" },
];
const roleRef = { kind: "ClusterRole", name: "view" };

export const created: Record<string, any> = {
  "a bare Pod": pod(),
  "a Pod with limits, on the host's network": pod(limited, { hostNetwork: true, serviceAccount: "web" }),
  "a Pod with some requests": pod(
    { resources: { limits: { cpu: "1", memory: "1G" }, requests: { cpu: "0.0001" } } },
    { initContainers: [{ name: "setup", image: "setup", ...limited }], serviceAccountName: "web" },
  ),
  "a Pod with requests of zero": pod({ resources: { requests: { cpu: "0m", memory: 0 } } }),
  "a Pod with zeros and nulls": {
    ...pod(
      { args: [], env: [{ name: "A", value: "" }], tty: false, securityContext: { privileged: false, runAsUser: 0 } },
      { hostPID: false, volumes: null, nodeSelector: {}, terminationGracePeriodSeconds: 0, enableServiceLinks: false },
    ),
    metadata: { labels: { empty: null }, annotations: {} },
    status: { phase: "Running" },
  },
  "a Pod with probes and variables": pod({
    livenessProbe: { httpGet: { port: 80 }, periodSeconds: 0 },
    startupProbe: { grpc: { port: 81 } },
    lifecycle: { preStop: { httpGet: { port: "http" } } },
    env: [
      { name: "NODE", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } },
      { name: "CPU", valueFrom: { resourceFieldRef: { resource: "limits.cpu" } } },
    ],
  }),
  "a Pod with volumes": pod(
    {},
    {
      serviceAccountName: "web",
      volumes: [
        {},
        { emptyDir: { sizeLimit: "2048Ki" } },
        { hostPath: { path: "/var" } },
        { secret: { secretName: "a" } },
        { configMap: { name: "a", defaultMode: 0 } },
        { projected: { sources: [{ serviceAccountToken: { path: "token" } }] } },
        { ephemeral: { volumeClaimTemplate: { spec: claim } } },
      ].map((source, index) => ({ name: `volume-${index}`, ...source })),
    },
  ),
  "a gated Pod": pod({}, { schedulingGates: [{ name: "example.com/wait" }] }),
  "a PodTemplate": core("PodTemplate", { template }),
  "a ReplicationController": core("ReplicationController", { spec: { template } }),
  "a Deployment": { ...workload("Deployment"), status: { replicas: 3 } },
  "a Deployment that is recreated": workload("Deployment", { replicas: 0, strategy: { type: "Recreate" } }),
  "a ReplicaSet": workload("ReplicaSet"),
  "a DaemonSet": workload("DaemonSet"),
  "a DaemonSet on delete": workload("DaemonSet", { updateStrategy: { type: "OnDelete" } }),
  "a StatefulSet": workload("StatefulSet", {
    serviceName: "web",
    volumeClaimTemplates: [core("PersistentVolumeClaim", { metadata: { name: "data" }, spec: claim })],
  }),
  "a StatefulSet that names its strategy": workload("StatefulSet", { updateStrategy: { type: "RollingUpdate" } }),
  "a Job": job(),
  "a Job with labels": job({ parallelism: 2, template: { ...once, metadata: { labels } } }),
  "an indexed Job": job({
    completions: 2,
    completionMode: "Indexed",
    backoffLimitPerIndex: 1,
    podFailurePolicy: { rules: [{ action: "Ignore", onPodConditions: [{ type: "DisruptionTarget" }] }] },
  }),
  "a Job with its own selector": job({
    manualSelector: true,
    selector: { matchLabels: labels },
    template: { ...once, metadata: { labels } },
  }),
  "a CronJob": batch("CronJob", { spec: { schedule: "@daily", jobTemplate: { spec: { template: once } } } }),
  "a HorizontalPodAutoscaler": scaler(),
  "a HorizontalPodAutoscaler with a behaviour": scaler({
    behavior: { scaleDown: { stabilizationWindowSeconds: 60 } },
    metrics: [{ type: "Pods", pods: { metric: { name: "a" }, target: { type: "AverageValue", averageValue: 0.25 } } }],
  }),
  "a PodDisruptionBudget": of("policy/v1")("PodDisruptionBudget", { spec: { maxUnavailable: 0, selector: {} } }),

  "a Service": service({ sessionAffinityConfig: { clientIP: {} } }),
  "a headless Service": service({ clusterIP: "None", sessionAffinity: "ClientIP" }),
  "a headless Service without a selector": service({ clusterIP: "None", selector: {} }),
  "a Service with external addresses": service({ externalIPs: ["192.0.2.1"] }),
  "a NodePort Service": service({ type: "NodePort", ports: [{ port: 80, targetPort: "http" }] }),
  "a LoadBalancer Service": service({ type: "LoadBalancer", externalTrafficPolicy: "Local" }),
  "a LoadBalancer without node ports": service({ type: "LoadBalancer", allocateLoadBalancerNodePorts: false }),
  "an ExternalName Service": service({ type: "ExternalName", externalName: "example.com" }),
  Endpoints: core("Endpoints", { subsets: [{ addresses: [{ ip: "192.0.2.1" }], ports: [{ port: 80 }] }] }),
  "an EndpointSlice": of("discovery.k8s.io/v1")("EndpointSlice", {
    addressType: "IPv4",
    endpoints: [{ addresses: ["192.0.2.1"] }],
    ports: [{ port: 80 }],
  }),
  "an Ingress": networking("Ingress", {
    spec: {
      rules: [
        {
          http: {
            paths: [{ path: "/", pathType: "Prefix", backend: { service: { name: "a", port: { number: 80 } } } }],
          },
        },
      ],
    },
  }),
  "an IngressClass": networking("IngressClass", {
    spec: { controller: "example.com/ingress", parameters: { kind: "Settings", name: "a" } },
  }),
  "an empty NetworkPolicy": networking("NetworkPolicy", { spec: { podSelector: {}, egress: [] } }),
  "a NetworkPolicy": networking("NetworkPolicy", {
    spec: { ingress: [{}], egress: [{ to: [{ podSelector: {} }], ports: [{ port: 53 }] }] },
  }),

  "a ConfigMap": core("ConfigMap", { data: { empty: "" }, binaryData: {}, immutable: false }),
  "a Secret": core("Secret", { data: { a: "YQ==", b: "Yg==" }, stringData: { b: "naïve", c: "" } }),
  "a ServiceAccount": core("ServiceAccount", { automountServiceAccountToken: false, secrets: [] }),
  "a Namespace": core("Namespace", {}),
  "a Namespace with a finalizer": core("Namespace", { spec: { finalizers: ["example.com/hold"] } }),
  "a Node": core("Node", { spec: { podCIDR: "10.1.0.0/24" }, status: { capacity: { cpu: "2000m" } } }),
  "a LimitRange": core("LimitRange", {
    spec: {
      limits: [
        { type: "Container", max: { cpu: 2 }, min: { cpu: 0.1, memory: "1Mi" } },
        { type: "Pod", max: { cpu: 4 } },
      ],
    },
  }),
  "a ResourceQuota": core("ResourceQuota", { spec: { hard: { pods: 1000 } } }),
  "a PersistentVolumeClaim": core("PersistentVolumeClaim", { spec: { ...claim, storageClassName: "" } }),
  "a cloned PersistentVolumeClaim": core("PersistentVolumeClaim", {
    spec: { ...claim, dataSource: { kind: "PersistentVolumeClaim", name: "a" } },
  }),
  "a PersistentVolume": core("PersistentVolume", {
    spec: { accessModes: ["ReadWriteOnce"], capacity: { storage: "1000G" }, hostPath: { path: "/data" } },
  }),
  "a StorageClass": storage("StorageClass", { provisioner: "example.com/disk" }),
  "a CSIDriver": storage("CSIDriver", { spec: {} }),
  "a PriorityClass": of("scheduling.k8s.io/v1")("PriorityClass", { value: 0, globalDefault: false }),
  "a RuntimeClass": of("node.k8s.io/v1")("RuntimeClass", { handler: "a", overhead: { podFixed: { cpu: 0.1 } } }),
  "a Role": rbac("Role", {}),
  "a ClusterRole": rbac("ClusterRole", { rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }] }),
  "a RoleBinding": rbac("RoleBinding", { subjects, roleRef }),
  "a ClusterRoleBinding": rbac("ClusterRoleBinding", { subjects, roleRef }),
};

const labelled = (old) => [old, { ...old, metadata: { labels: { edited: "yes" } } }];
const newImage = { template: { ...template, spec: podSpec({ image: "app" }) } };
const [web, admin] = [
  { name: "web", port: 80 },
  { name: "admin", port: 81 },
];

/** The old object, and the one that replaces it. */
export const updated: Record<string, any[]> = {
  "a Pod's labels": labelled(pod(limited)),
  "a Deployment's labels": labelled(workload("Deployment")),
  "a Deployment's annotations": [
    workload("Deployment"),
    { ...workload("Deployment"), metadata: { annotations: labels } },
  ],
  "a Deployment, to its defaults": [workload("Deployment"), workload("Deployment", { replicas: 1, paused: false })],
  "a DaemonSet's image": [workload("DaemonSet"), workload("DaemonSet", newImage)],
  "a StatefulSet's replicas": [workload("StatefulSet"), workload("StatefulSet", { replicas: 0 })],
  "a Service's ports": [
    service({ type: "NodePort", ports: [web] }),
    service({ type: "NodePort", ports: [admin, web] }),
  ],
  "a Namespace's labels": labelled(core("Namespace", {})),
  "a claim's labels": labelled(core("PersistentVolumeClaim", { spec: claim })),
  "a Secret's text": [core("Secret", { stringData: { a: "a" } }), core("Secret", { stringData: { a: "b" } })],
};
