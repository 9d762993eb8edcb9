import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type Json, type JsonObject } from "../../json.ts";
import { own } from "../../schema/table.ts";
import { objectOf, objectsIn, textOf } from "../metadata.ts";
import { fill } from "./adjustments.ts";
import type { BuiltInKind } from "./decode.ts";
import { amountKey } from "./quantity.ts";

// What the server does to a decoded object of a built-in kind before admission sees it.

/** Stand-ins for what the server allocates. */
const ALLOCATED = { clusterIP: "10.0.0.10", firstNodePort: 30_001, healthCheckNodePort: 30_000 };
const TEMPLATE_GENERATION = "deprecated.daemonset.template.generation";

const WITH_GENERATION = [
  ...["CronJob", "DaemonSet", "Deployment", "EndpointSlice", "Ingress", "IngressClass", "Job", "NetworkPolicy"],
  ...["PodDisruptionBudget", "PodTemplate", "PriorityClass", "ReplicaSet", "ReplicationController", "StatefulSet"],
];

export function hasGeneration({ name, minor }: BuiltInKind): boolean {
  if (name === "HorizontalPodAutoscaler") return minor >= 37;
  return name === "Pod" ? minor >= 33 : WITH_GENERATION.includes(name);
}

/** The status with which the server creates an object, whatever was sent. */
export function firstStatus(object: JsonObject, kind: BuiltInKind): Json | undefined {
  const now = objectOf(object.metadata).creationTimestamp;
  if (kind.name === "Node") return object.status;
  if (kind.name === "Pod") return pendingStatus(objectOf(object.spec), kind.minor > 30 ? now : null);
  if (kind.name !== "PersistentVolume") return kind.emptyStatus();
  return { phase: "Pending", lastPhaseTransitionTime: now };
}

function pendingStatus({ containers, initContainers, schedulingGates }: JsonObject, time?: Json): JsonObject {
  const pairs = [containers, initContainers].flatMap(objectsIn).flatMap(({ resources }) => {
    const { requests, limits } = objectOf(resources);
    return ["cpu", "memory"].map((name) => [amountKey(objectOf(requests)[name]), amountKey(objectOf(limits)[name])]);
  });
  const isGuaranteed = pairs.every(([request, limit]) => limit !== undefined && request === limit);
  const qosClass = !pairs.flat().some(Boolean) ? "BestEffort" : isGuaranteed ? "Guaranteed" : "Burstable";
  return {
    phase: "Pending",
    qosClass,
    ...(schedulingGates !== undefined && { conditions: [{ ...GATED, lastTransitionTime: time }] }),
  };
}

const GATED = {
  type: "PodScheduled",
  status: "False",
  reason: "SchedulingGated",
  message: "Scheduling is blocked due to non-empty scheduling gates",
  lastProbeTime: null,
};

/** Adds what the server generates or allocates. On an update, that is taken from the stored object. */
export function complete(object: JsonObject, stored: JsonObject | undefined, { name }: BuiltInKind): void {
  const { metadata, spec } = object;
  if (isJsonObject(metadata) && isJsonObject(spec))
    own(COMPLETIONS, name)?.(
      { metadata, spec },
      stored && { metadata: objectOf(stored.metadata), spec: objectOf(stored.spec) },
    );
}

interface Parts {
  readonly metadata: JsonObject;
  readonly spec: JsonObject;
}

const COMPLETIONS: Readonly<Record<string, (object: Parts, stored: Parts | undefined) => void>> = {
  Namespace({ spec }, stored) {
    const given = Array.isArray(spec.finalizers) ? spec.finalizers : [];
    spec.finalizers = stored?.spec.finalizers ?? [...new Set([...given, "kubernetes"])];
  },

  DaemonSet({ metadata, spec }, stored) {
    const before = Number(objectOf((stored?.metadata ?? metadata).annotations)[TEMPLATE_GENERATION]) || 1;
    const isChanged = stored !== undefined && !isDeepStrictEqual(spec.template, stored.spec.template);
    metadata.annotations = {
      ...objectOf(metadata.annotations),
      [TEMPLATE_GENERATION]: String(before + Number(isChanged)),
    };
  },

  Job({ metadata: { name, uid }, spec }) {
    if (spec.manualSelector) return;
    const template = objectOf(objectOf(spec.template).metadata);
    for (const prefix of ["", "batch.kubernetes.io/"]) {
      fill((template.labels ??= {}), { [`${prefix}job-name`]: name, [`${prefix}controller-uid`]: uid });
    }
    spec.selector ??= { matchLabels: { "batch.kubernetes.io/controller-uid": uid } };
  },

  PersistentVolumeClaim({ spec }) {
    const { dataSource, dataSourceRef } = spec;
    fill(spec, {
      dataSourceRef: dataSource,
      dataSource: objectOf(dataSourceRef).namespace ? undefined : dataSourceRef,
    });
  },

  Service({ spec }, stored) {
    if (spec.type === "ExternalName") return;
    allocateAddress(spec, stored?.spec ?? {});
    allocateNodePorts(spec, stored?.spec ?? {});
  },
};

/** As in a cluster with IPv4 only. */
function allocateAddress(spec: JsonObject, stored: JsonObject): void {
  const { clusterIP, clusterIPs, ipFamilyPolicy, ipFamilies } = stored;
  fill(spec, { clusterIP, clusterIPs, ipFamilyPolicy, ipFamilies });
  spec.clusterIP ??= ALLOCATED.clusterIP;
  spec.clusterIPs ??= [spec.clusterIP];
  const isOfAnyFamily = spec.clusterIP === "None" && spec.selector === undefined;
  spec.ipFamilyPolicy ??= isOfAnyFamily ? "RequireDualStack" : "SingleStack";
  spec.ipFamilies ??= isOfAnyFamily && spec.ipFamilyPolicy !== "SingleStack" ? ["IPv4", "IPv6"] : ["IPv4"];
}

function allocateNodePorts(spec: JsonObject, stored: JsonObject): void {
  if (spec.type === "LoadBalancer" && spec.externalTrafficPolicy === "Local")
    spec.healthCheckNodePort ??= stored.healthCheckNodePort ?? ALLOCATED.healthCheckNodePort;
  if (spec.type !== "NodePort" && spec.allocateLoadBalancerNodePorts !== true) return;
  const before = new Map(objectsIn(stored.ports).map(({ name, nodePort }) => [textOf(name), nodePort]));
  objectsIn(spec.ports).forEach((port, index) => {
    port.nodePort ??= before.get(textOf(port.name)) ?? ALLOCATED.firstNodePort + index;
  });
}
