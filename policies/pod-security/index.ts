import { at, definePack, edit, passes } from "vapsmith";
import { Workflow } from "vapsmith/kinds";
import { LEVEL_LABEL, exemptRuntimeClasses } from "./control.ts";
import { hostRules } from "./host.ts";
import { privilegeRules } from "./privileges.ts";
import { profileRules } from "./profiles.ts";
import { baseline, deployment, replicated, rollout, workload } from "./samples.ts";
import { workloadKinds } from "./workloads.ts";

const faulty = deployment({ hostPID: true });
const owner = { apiVersion: "apps/v1", kind: "Deployment", name: "web", uid: "1", controller: true };

/** Refuses a workload whose Pods the Pod Security Admission would refuse. @example packs: [podSecurity()] */
export const podSecurity = definePack({
  name: "pod-security",
  description: "Refuses a workload whose Pods would not meet the Pod Security level that its namespace enforces.",
  covers: "The Pod Security Standards v1.0 to v1.37",
  namespaceSelector: { matchExpressions: [{ key: LEVEL_LABEL, operator: "In", values: ["baseline", "restricted"] }] },
  siteLists: [exemptRuntimeClasses],
  // The screen cannot read the Namespace, so most workloads at the baseline level would not end there.
  screen: false,
  // What a controller makes comes from a stored parent. Nothing is gained by claiming an owner: the Pods are still refused.
  exempt: [at(workloadKinds, ({ metadata }) => metadata.ownerReferences.some(({ controller }) => controller))],
  createOnly: [Workflow],
  rules: [...privilegeRules, ...hostRules, ...profileRules],
  fixtures: [
    passes("scaling a stored workload", edit(faulty, { "spec.replicas": 3 }), { ...baseline, old: faulty }),
    passes("a Rollout that its controller writes back", rollout({ hostPID: true, "web.resources": {} }), {
      ...baseline,
      old: rollout({ hostPID: true }),
    }),
    passes(
      "a ReplicaSet that a controller makes",
      edit(workload("apps/v1", "ReplicaSet", replicated({ hostPID: true })), { "metadata.ownerReferences": [owner] }),
      baseline,
    ),
  ],
});
