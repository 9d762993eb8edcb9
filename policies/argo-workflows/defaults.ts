import { siteList, type Bool } from "vapsmith";

// The controller merges its `workflowDefaults` into a Workflow before it validates it. A policy cannot see them, so
// each site lists what they supply.

export const defaultParameters = siteList(
  "defaultParameters",
  "Parameters that `workflowDefaults` supply in `spec.arguments`.",
);
export const defaultArtifacts = siteList(
  "defaultArtifacts",
  "Artifacts that `workflowDefaults` supply in `spec.arguments`.",
);
export const defaultTemplates = siteList("defaultTemplates", "Templates that `workflowDefaults` supply or complete.");
export const defaultVolumes = siteList(
  "defaultVolumes",
  "Volumes and volume claim templates that `workflowDefaults` supply.",
);
export const defaultMetadata = siteList(
  "defaultMetadata",
  "Keys of the labels and annotations that `workflowDefaults` supply.",
);
export const defaultFields = siteList(
  "defaultFields",
  "Which of `entrypoint`, `onExit`, `priority` and `image` (in `templateDefaults`) `workflowDefaults` supply.",
);

export const workflowDefaults = [
  defaultParameters,
  defaultArtifacts,
  defaultTemplates,
  defaultVolumes,
  defaultMetadata,
  defaultFields,
];

/** The remedy for a workflow parameter that the object lacks. */
export const GIVEN_ELSEWHERE =
  "Pass a workflow parameter with argo submit -p, or if workflowDefaults supply it, add it to the site list defaultParameters";

/** For a name, write `name.in(defaultParameters)` and so on. */
export const isDefaulted = (field: "entrypoint" | "onExit" | "priority" | "image"): Bool =>
  defaultFields.contains(field);
