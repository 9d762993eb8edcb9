import { definePack } from "vapsmith";
import { applicationRules } from "./application.ts";
import { databaseRules } from "./databases.ts";
import { gitalyRules } from "./gitaly.ts";
import { networkRules } from "./network.ts";
import { registryRules } from "./registry.ts";
import { removalRules } from "./removals.ts";
import { sidekiqRules } from "./sidekiq.ts";
import { storageRules } from "./storage.ts";
import { chartVersions, versionRules } from "./versions.ts";

/** The rules for the GitLab operator's kind. @example gitlab({ chartVersions: ["8.3.0", "8.2.2", "8.1.4"] }) */
export const gitlab = definePack({
  name: "gitlab",
  description: "Chart versions and upgrade paths, and the values that the GitLab chart refuses to render.",
  covers: "GitLab operator 0.26 and later (apps.gitlab.com/v1beta1), with charts 5.0 to 10",
  skippable: true,
  // An instance is written rarely.
  screen: false,
  siteLists: [chartVersions],
  notChecked: [
    {
      id: "gl-secrets-exist",
      reason: "A named Secret, issuer or storage class is another object, which may be applied later.",
    },
  ],
  rules: [
    ...versionRules,
    ...databaseRules,
    ...storageRules,
    ...gitalyRules,
    ...networkRules,
    ...applicationRules,
    ...registryRules,
    ...sidekiqRules,
    ...removalRules,
  ],
});
