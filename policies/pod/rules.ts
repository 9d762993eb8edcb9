import { containerRules } from "./containers.ts";
import { envRules } from "./env.ts";
import { metadataRules } from "./metadata.ts";
import { mountRules } from "./mounts.ts";
import { portRules } from "./ports.ts";
import { probeRules } from "./probes.ts";
import { resourceRules } from "./resources.ts";
import { schedulingRules } from "./scheduling.ts";
import { volumeRules } from "./volumes.ts";

export const POD_RULES = [
  metadataRules,
  containerRules,
  volumeRules,
  mountRules,
  portRules,
  envRules,
  resourceRules,
  probeRules,
  schedulingRules,
].flat();
