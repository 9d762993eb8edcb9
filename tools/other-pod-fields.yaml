# The fields of a pod that Kubernetes 1.37 lacks: 1.35's workloadRef and those of 1.38, and those that lead to them. Types
# of one name are united with the server's when the built-in kinds are imported.
definitions:
  io.k8s.api.core.v1.PodTemplateSpec:
    properties:
      spec: { $ref: "#/definitions/io.k8s.api.core.v1.PodSpec" }
  io.k8s.api.core.v1.PodSpec:
    properties:
      workloadRef: { $ref: "#/definitions/io.k8s.api.core.v1.WorkloadReference" }
      podNetwork: { type: string }
      containers: { type: array, items: { $ref: "#/definitions/io.k8s.api.core.v1.Container" } }
      ephemeralContainers: { type: array, items: { $ref: "#/definitions/io.k8s.api.core.v1.EphemeralContainer" } }
  io.k8s.api.core.v1.WorkloadReference:
    properties:
      name: { type: string }
      podGroup: { type: string }
      podGroupReplicaKey: { type: string }
  io.k8s.api.core.v1.Container:
    properties:
      hostCgroupNamespace: { type: boolean }
      securityContext: { $ref: "#/definitions/io.k8s.api.core.v1.SecurityContext" }
  io.k8s.api.core.v1.EphemeralContainer:
    properties:
      hostCgroupNamespace: { type: boolean }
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
