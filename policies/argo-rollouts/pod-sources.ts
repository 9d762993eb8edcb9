import type { PodSource } from "vapsmith";

const group = "argoproj.io";

/** The pods that Argo Rollouts makes. It adds only labels and affinity to them, so they need no stand-ins. */
export function podSources(): PodSource[] {
  return [
    { group, kind: "Rollout", templates: ["spec.template"], unless: "spec.workloadRef" },
    { group, kind: "Experiment", templates: ["spec.templates[].template"] },
    ...["AnalysisRun", "AnalysisTemplate", "ClusterAnalysisTemplate"].map((kind) => ({
      group,
      kind,
      templates: ["spec.metrics[].provider.job.spec.template"],
      placeholder: "{{",
    })),
  ];
}
