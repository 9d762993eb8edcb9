import type { GroupVersionKind } from "../metadata.ts";

/** The built-in kinds whose alpha and beta versions are gone from every supported Kubernetes. */
const BY_API_VERSION: Readonly<Record<string, string>> = {
  v1: `ConfigMap Endpoints LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod PodTemplate
    ReplicationController ResourceQuota Secret Service ServiceAccount`,
  "admissionregistration.k8s.io/v1": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
  "apiextensions.k8s.io/v1": "CustomResourceDefinition",
  "apiregistration.k8s.io/v1": "APIService",
  "apps/v1": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
  "autoscaling/v2": "HorizontalPodAutoscaler",
  "autoscaling/v1": "HorizontalPodAutoscaler",
  "batch/v1": "CronJob Job",
  "coordination.k8s.io/v1": "Lease",
  "discovery.k8s.io/v1": "EndpointSlice",
  "networking.k8s.io/v1": "Ingress IngressClass NetworkPolicy",
  "node.k8s.io/v1": "RuntimeClass",
  "policy/v1": "PodDisruptionBudget",
  "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
  "scheduling.k8s.io/v1": "PriorityClass",
  "storage.k8s.io/v1": "CSIDriver CSINode StorageClass VolumeAttachment",
};

export const BUILT_IN_KINDS: readonly GroupVersionKind[] = Object.entries(BY_API_VERSION).flatMap(
  ([apiVersion, kinds]) => {
    const [version = "", group = ""] = apiVersion.split("/").reverse();
    return kinds.split(/\s+/).map((kind) => ({ group, version, kind }));
  },
);
