import type { Rule } from "vapsmith";
import type { PodTemplateOptions } from "./options.ts";
import { placed } from "./pod-rule.ts";
import { POD_RULES } from "./rules.ts";

export type { ContainerIn, PodTemplateOptions, Sample } from "./options.ts";
export { PodTemplateSpec } from "vapsmith/kinds";
export * from "./syntax.ts";

/** For the `notChecked` of a pack that has these rules. */
export const podFaultsNotChecked = [
  {
    id: "pod-references-exist",
    reason:
      "A missing ConfigMap, Secret, claim, service account or class may be applied later, and quota and Pod Security depend on the namespace.",
  },
];

/**
 * What the API server asks of a pod, as rules about the pod templates in any kind. Call it once for all kinds of a
 * pack. Types and unknown fields are left to `shapeRules`.
 *
 * @example
 * podTemplateRules({
 *   on: at(Worker, (worker) => listOf(worker.spec.template)),
 *   sample: (template) => ({ apiVersion: "example.com/v1", kind: "Worker", metadata: { name: "a" }, spec: { template } }),
 *   injectsVolume: (name) => name.eq("worker-config"),
 * });
 */
export function podTemplateRules<Place>(options: PodTemplateOptions<Place>): Rule[] {
  return POD_RULES.map((podRule) => placed(podRule, options as PodTemplateOptions<unknown>));
}
