# The fields that pods gained from Kubernetes 1.35 to 1.38, and those that lead to them. Types of one name are united
# with the server's when the built-in kinds are imported.
definitions:
  io.k8s.api.core.v1.PodTemplateSpec:
    properties:
      spec: { $ref: "#/definitions/io.k8s.api.core.v1.PodSpec" }
  io.k8s.api.core.v1.PodSpec:
    properties:
      workloadRef: { $ref: "#/definitions/io.k8s.api.core.v1.WorkloadReference" }
      schedulingGroup: { $ref: "#/definitions/io.k8s.api.core.v1.PodSchedulingGroup" }
      evictionResponders: { type: array, items: { $ref: "#/definitions/io.k8s.api.core.v1.EvictionResponder" } }
      podNetwork: { type: string }
      containers: { type: array, items: { $ref: "#/definitions/io.k8s.api.core.v1.Container" } }
      ephemeralContainers: { type: array, items: { $ref: "#/definitions/io.k8s.api.core.v1.EphemeralContainer" } }
      volumes: { type: array, items: { $ref: "#/definitions/io.k8s.api.core.v1.Volume" } }
  io.k8s.api.core.v1.WorkloadReference:
    properties:
      name: { type: string }
      podGroup: { type: string }
      podGroupReplicaKey: { type: string }
  io.k8s.api.core.v1.PodSchedulingGroup:
    properties:
      podGroupName: { type: string }
  io.k8s.api.core.v1.EvictionResponder:
    properties:
      name: { type: string }
      priority: { type: integer }
  io.k8s.api.core.v1.Container:
    properties:
      hostCgroupNamespace: { type: boolean }
      livenessProbe: { $ref: "#/definitions/io.k8s.api.core.v1.Probe" }
      securityContext: { $ref: "#/definitions/io.k8s.api.core.v1.SecurityContext" }
      volumeMounts: { type: array, items: { $ref: "#/definitions/io.k8s.api.core.v1.VolumeMount" } }
  io.k8s.api.core.v1.EphemeralContainer:
    properties:
      hostCgroupNamespace: { type: boolean }
  io.k8s.api.core.v1.Probe:
    properties:
      grpc: { $ref: "#/definitions/io.k8s.api.core.v1.GRPCAction" }
      httpGet: { $ref: "#/definitions/io.k8s.api.core.v1.HTTPGetAction" }
  io.k8s.api.core.v1.GRPCAction:
    properties:
      mode: { type: string }
  io.k8s.api.core.v1.HTTPGetAction:
    properties:
      protocol: { type: string }
  io.k8s.api.core.v1.SecurityContext:
    properties:
      cgroupOptions: { $ref: "#/definitions/io.k8s.api.core.v1.CgroupOptions" }
      seccompProfile: { $ref: "#/definitions/io.k8s.api.core.v1.SeccompProfile" }
  io.k8s.api.core.v1.CgroupOptions:
    properties:
      mountMode: { type: string }
  io.k8s.api.core.v1.SeccompProfile:
    properties:
      oci: { $ref: "#/definitions/io.k8s.api.core.v1.SecurityProfileOCI" }
  io.k8s.api.core.v1.SecurityProfileOCI:
    properties:
      ref: { type: string }
      baseProfile: { $ref: "#/definitions/io.k8s.api.core.v1.SecurityProfileOCIBase" }
  io.k8s.api.core.v1.SecurityProfileOCIBase:
    properties:
      type: { type: string }
      localhostProfile: { type: string }
  io.k8s.api.core.v1.VolumeMount:
    properties:
      bindMountOptions: { type: array, items: { type: string } }
  io.k8s.api.core.v1.Volume:
    properties:
      configMap: { $ref: "#/definitions/io.k8s.api.core.v1.ConfigMapVolumeSource" }
      downwardAPI: { $ref: "#/definitions/io.k8s.api.core.v1.DownwardAPIVolumeSource" }
      emptyDir: { $ref: "#/definitions/io.k8s.api.core.v1.EmptyDirVolumeSource" }
      projected: { $ref: "#/definitions/io.k8s.api.core.v1.ProjectedVolumeSource" }
      secret: { $ref: "#/definitions/io.k8s.api.core.v1.SecretVolumeSource" }
  io.k8s.api.core.v1.ConfigMapVolumeSource:
    properties:
      defaultUser: { type: integer }
      items: { type: array, items: { $ref: "#/definitions/io.k8s.api.core.v1.KeyToPath" } }
  io.k8s.api.core.v1.KeyToPath:
    properties:
      user: { type: integer }
  io.k8s.api.core.v1.DownwardAPIVolumeSource:
    properties:
      defaultUser: { type: integer }
      items: { type: array, items: { $ref: "#/definitions/io.k8s.api.core.v1.DownwardAPIVolumeFile" } }
  io.k8s.api.core.v1.DownwardAPIVolumeFile:
    properties:
      user: { type: integer }
  io.k8s.api.core.v1.EmptyDirVolumeSource:
    properties:
      mode: { type: integer }
  io.k8s.api.core.v1.SecretVolumeSource:
    properties:
      defaultUser: { type: integer }
  io.k8s.api.core.v1.ProjectedVolumeSource:
    properties:
      defaultUser: { type: integer }
      sources: { type: array, items: { $ref: "#/definitions/io.k8s.api.core.v1.VolumeProjection" } }
  io.k8s.api.core.v1.VolumeProjection:
    properties:
      clusterTrustBundle: { $ref: "#/definitions/io.k8s.api.core.v1.ClusterTrustBundleProjection" }
      podCertificate: { $ref: "#/definitions/io.k8s.api.core.v1.PodCertificateProjection" }
      serviceAccountToken: { $ref: "#/definitions/io.k8s.api.core.v1.ServiceAccountTokenProjection" }
  io.k8s.api.core.v1.ClusterTrustBundleProjection:
    properties:
      user: { type: integer }
  io.k8s.api.core.v1.PodCertificateProjection:
    properties:
      user: { type: integer }
      userAnnotations: { type: object, additionalProperties: { type: string } }
  io.k8s.api.core.v1.ServiceAccountTokenProjection:
    properties:
      user: { type: integer }
