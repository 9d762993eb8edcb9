import { definePack, type Pack } from "vapsmith";
import { podFaultsNotChecked } from "../pod/index.ts";
import { agentRules } from "./agent.ts";
import { annotationRules, autoscalingAnnotation } from "./annotations.ts";
import { claimUpdateRules } from "./claim-updates.ts";
import { claimRules } from "./claims.ts";
import { connectionRules } from "./connections.ts";
import { mergeRules } from "./merging.ts";
import { nameRules } from "./names.ts";
import { podSources } from "./pod-sources.ts";
import { injectedVolumes, podRules } from "./pods.ts";
import { referenceRules } from "./references.ts";
import { roleRules } from "./roles.ts";
import { settingRules } from "./settings.ts";
import { sourceRules } from "./sources.ts";
import { supportedVersions, versionRules } from "./versions.ts";
import { workloadRules } from "./workloads.ts";
import { exposedNodeLabels, zoneRules } from "./zones.ts";

const pack = definePack({
  name: "elasticsearch",
  description:
    "What ECK's webhooks refuse, what its operator trips over, and pod templates from which no pod can be made.",
  covers: "ECK 3.0 to 3.5",
  skippable: true,
  // A spec changes seldom, and a screen would double the time that a starting server takes to compile the pack.
  screen: false,
  mostValues: 1200,
  settings: {
    operator: {
      description:
        "The version of ECK. The autoscaling annotation is denied from 2.9 on, and warned of if that is not known.",
      values: ["any", "before-2.9", "from-2.9"],
    },
  },
  siteLists: [supportedVersions, injectedVolumes, exposedNodeLabels],
  rules: ({ operator }) => [
    ...versionRules,
    ...nameRules,
    ...roleRules,
    ...settingRules,
    ...claimRules,
    ...claimUpdateRules,
    ...connectionRules,
    ...referenceRules,
    ...sourceRules,
    ...workloadRules,
    ...agentRules,
    ...mergeRules,
    ...zoneRules,
    ...annotationRules,
    ...(operator === "before-2.9" ? [] : [autoscalingAnnotation(operator === "from-2.9" ? "deny" : "warn")]),
    ...podRules,
  ],
  notChecked: [
    { id: "es-claim-expandable", reason: "Whether a volume can grow is written in its storage class." },
    { id: "es-nodeset-name-reused", reason: "Only the cluster shows whether a StatefulSet of that name still exists." },
    { id: "es-licence", reason: "The licence that enterprise features need is in a Secret." },
    { id: "es-fips-keystore", reason: "The keystore password that FIPS needs below 9.4.0 may come from envFrom." },
    { id: "es-restart-trigger", reason: "Only the pods show whether a restart is under way." },
    ...podFaultsNotChecked,
  ],
});

/**
 * The rules for ECK's Elasticsearch, Kibana, ApmServer, Beat, Agent and Logstash.
 *
 * @example elasticsearch({ operator: "from-2.9", injectedVolumes: ["vault-secrets"] })
 */
export function elasticsearch(options: Parameters<typeof pack>[0] = {}): Pack {
  return { ...pack(options), pods: podSources(options.injectedVolumes) };
}
