import { runImport } from "../src/commands/import.ts";

/** The kinds that come with the package, by their API. */
export const BUILT_IN_KINDS: Readonly<Record<string, readonly string[]>> = {
  v1: [
    ...["ConfigMap", "Endpoints", "LimitRange", "Namespace", "Node", "PersistentVolume", "PersistentVolumeClaim"],
    ...["Pod", "PodTemplate", "ReplicationController", "ResourceQuota", "Secret", "Service", "ServiceAccount"],
  ],
  "apps/v1": ["DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"],
  "autoscaling/v2": ["HorizontalPodAutoscaler"],
  "batch/v1": ["CronJob", "Job"],
  "discovery.k8s.io/v1": ["EndpointSlice"],
  "networking.k8s.io/v1": ["Ingress", "IngressClass", "NetworkPolicy"],
  "node.k8s.io/v1": ["RuntimeClass"],
  "policy/v1": ["PodDisruptionBudget"],
  "rbac.authorization.k8s.io/v1": ["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"],
  "scheduling.k8s.io/v1": ["PriorityClass"],
  "storage.k8s.io/v1": ["CSIDriver", "StorageClass"],
};

export const SHAPES_FILE = "kinds/shapes.generated.ts";

/** What `vapsmith import` writes for them. */
export async function importBuiltInKinds(kubeconfig: string): Promise<string> {
  const sources = [...Object.keys(BUILT_IN_KINDS).map((api) => `cluster:${api}`), "tools/other-pod-fields.yaml"];
  const kinds = Object.values(BUILT_IN_KINDS).flat();
  return (
    await runImport(sources, {
      kubeconfig,
      kinds,
      types: ["Container", "Eviction", "ObjectMeta", "PodSpec", "PodTemplateSpec"],
    })
  ).types;
}
