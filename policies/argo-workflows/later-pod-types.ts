// Not from "vapsmith/kinds", which itself imports the packs' kinds.
import { shapes } from "../../kinds/shapes.generated.ts";

const mounts = { volumeMounts: { listOf: shapes.type("VolumeMount") } };
const httpGet = shapes.type("HTTPGetAction");

/** Overrides that give the parts of pods in Argo Workflows' schema the fields of Kubernetes 1.35 to 1.37. */
export const laterPodTypes = {
  Container: mounts,
  ContainerNode: mounts,
  ContainerSetTemplate: mounts,
  ScriptTemplate: mounts,
  UserContainer: mounts,
  LifecycleHandler: { httpGet },
  Probe: { httpGet, grpc: shapes.type("GRPCAction") },
  Volume: {
    configMap: shapes.type("ConfigMapVolumeSource"),
    downwardAPI: shapes.type("DownwardAPIVolumeSource"),
    emptyDir: shapes.type("EmptyDirVolumeSource"),
    projected: shapes.type("ProjectedVolumeSource"),
    secret: shapes.type("SecretVolumeSource"),
  },
};
