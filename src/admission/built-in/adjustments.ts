import { isJsonObject, type Json, type JsonObject } from "../../json.ts";
import { objectOf, objectsIn, textOf } from "../metadata.ts";
import { pullPolicyOf } from "./defaults.ts";

const MOST_INT32 = 2 ** 31 - 1;

const per15Seconds = (type: string, value: number): JsonObject => ({ type, value, periodSeconds: 15 });

/** Sets the fields that a struct lacks. */
export function fill(struct: Json | undefined, values: JsonObject): void {
  if (!isJsonObject(struct)) return;
  for (const [field, value] of Object.entries(values)) if (value !== undefined) struct[field] ??= value;
}

/** Gives a map the entries of others for the keys that it lacks. */
function fillMap(struct: JsonObject, field: string, ...others: readonly (Json | undefined)[]): void {
  const merged = [struct[field], ...others].reduceRight<JsonObject>((all, map) => ({ ...all, ...objectOf(map) }), {});
  if (Object.keys(merged).length > 0) struct[field] = merged;
}

/** The two share one map, as on the server: a label that it then adds to the template shows in both. */
function takeTemplateLabels({ metadata, spec }: JsonObject): void {
  fill(metadata, { labels: objectOf(objectOf(objectOf(spec).template).metadata).labels });
}

/**
 * By Go type, the defaults that depend on where a struct is or on the version, and the conversions. Each changes a struct whose fields
 * are decoded already.
 */
export const ADJUSTMENTS: Readonly<Record<string, (struct: JsonObject, minor: number) => void>> = {
  ObjectMeta(metadata, minor) {
    if (minor < 34) metadata.creationTimestamp ??= null;
  },

  PodSpec(spec) {
    if (spec.serviceAccountName !== undefined) spec.serviceAccount = spec.serviceAccountName;
  },

  // A pod template gets none of these.
  Pod({ spec }) {
    fill(spec, { enableServiceLinks: true });
    const { containers, initContainers, hostNetwork } = objectOf(spec);
    for (const { resources, ports } of [containers, initContainers].flatMap(objectsIn)) {
      if (isJsonObject(resources)) fillMap(resources, "requests", resources.limits);
      if (hostNetwork) for (const port of objectsIn(ports)) fill(port, { hostPort: port.containerPort || undefined });
    }
  },

  // Nor does a CronJob's template get these.
  Job(job) {
    const { parallelism, backoffLimitPerIndex, podFailurePolicy } = objectOf(job.spec);
    fill(job.spec, {
      completions: parallelism === undefined ? 1 : undefined,
      parallelism: 1,
      backoffLimit: backoffLimitPerIndex === undefined ? 6 : MOST_INT32,
      completionMode: "NonIndexed",
      manualSelector: false,
      podReplacementPolicy: podFailurePolicy ? "Failed" : "TerminatingOrFailed",
      suspend: false,
    });
    takeTemplateLabels(job);
  },

  PodFailurePolicyRule(rule, minor) {
    if (minor < 31) fill(rule, { onExitCodes: null, onPodConditions: null });
  },

  ImageVolumeSource(source, minor) {
    if (minor >= 35) fill(source, { pullPolicy: pullPolicyOf(source.reference) });
  },

  RollingUpdateStatefulSetStrategy(strategy, minor) {
    if (minor >= 37) fill(strategy, { maxUnavailable: 1 });
  },

  CSIDriverSpec(spec, minor) {
    if (minor >= 37) fill(spec, { preventPodSchedulingIfMissing: false });
  },

  ReplicationController: takeTemplateLabels,

  HorizontalPodAutoscalerBehavior({ scaleUp, scaleDown }) {
    fill(scaleUp, { stabilizationWindowSeconds: 0, policies: [per15Seconds("Pods", 4), per15Seconds("Percent", 100)] });
    fill(scaleDown, { policies: [per15Seconds("Percent", 100)] });
  },

  ServiceSpec(spec) {
    if (spec.sessionAffinity === "None") delete spec.sessionAffinityConfig;
  },

  ServicePort(port) {
    port.targetPort ||= port.port;
  },

  Secret(secret) {
    const { data, stringData } = secret;
    if (!isJsonObject(stringData)) return;
    const encoded = Object.entries(stringData).map(([key, text]) => [
      key,
      Buffer.from(textOf(text)).toString("base64"),
    ]);
    secret.data = { ...objectOf(data), ...(Object.fromEntries(encoded) as JsonObject) };
    delete secret.stringData;
  },

  LimitRangeItem(item) {
    if (item.type !== "Container") return;
    fillMap(item, "default", item.max);
    fillMap(item, "defaultRequest", item.default, item.min);
  },

  NodeSpec(spec) {
    if (Array.isArray(spec.podCIDRs)) fill(spec, { podCIDR: spec.podCIDRs[0] });
  },

  PersistentVolume: ({ status }) => fill(status, { phase: "Pending" }),
  PersistentVolumeClaim: ({ status }) => fill(status, { phase: "Pending" }),
};
