import { edit, passes, type Fixture } from "vapsmith";
import {
  analysisRun,
  experiment,
  job,
  metric,
  ownedBy,
  referring,
  rollout,
  routed,
  withExperiment,
} from "./samples.ts";

const ARGO = "argoproj.io/v1alpha1";

const brokenRollout = edit(withExperiment({ "templates[0].name": "oldBuild" }), {
  "spec.template.spec.containers[0].volumeMounts": [{ name: "absent", mountPath: "/data" }],
});
const brokenExperiment = experiment({ "templates[0].name": "oldBuild" });
const brokenRun = analysisRun({
  metrics: [{ ...metric, count: 3, provider: job({ "spec.restartPolicy": undefined }) }],
});

const update = (
  name: string,
  old: object,
  changes: Readonly<Record<string, unknown>>,
  subresource?: "status" | "scale",
): Fixture => passes(name, edit(old, changes), { old, subresource });

/** The controller updates a Rollout from its Go type, which adds empty fields and drops others. */
const REWRITTEN = { "spec.replicas": 1, "metadata.annotations[rollout.argoproj.io/revision]": "1" };

/** What the controller and its kubectl plugin write. None of it may be refused, whatever faults the object has. */
export const controllerWrites: Fixture[] = [
  passes("a Rollout's Experiment", ownedBy(brokenExperiment, ARGO, "Rollout")),
  passes("an Experiment's AnalysisRun", ownedBy(brokenRun, ARGO, "Experiment")),
  update("an Experiment's status", brokenExperiment, { "status.phase": "Error" }),
  update("an AnalysisRun's status", brokenRun, { "status.phase": "Error" }),
  update("terminating an Experiment", brokenExperiment, { "spec.terminate": true }),
  update("terminating an AnalysisRun", brokenRun, { "spec.terminate": true }),
  update("aborting", brokenRollout, { "status.abort": true }, "status"),
  update("scaling", edit(brokenRollout, { "spec.replicas": 2 }), { "spec.replicas": 0 }, "scale"),
  update("pausing", brokenRollout, { "spec.paused": true }),
  update("restarting", brokenRollout, { "spec.restartAt": "2026-01-01T00:00:00Z" }),
  update("a rewrite with old faults", brokenRollout, {
    ...REWRITTEN,
    "spec.template.metadata.creationTimestamp": null,
    "spec.template.spec.containers[0].resources": {},
    "spec.strategy.canary.steps[0].experiment.analysisRunMetadata": {},
    "spec.strategy.canary.steps[0].experiment.templates[0].metadata": {},
  }),
  update("a rewrite with a workloadRef", referring(), {
    ...REWRITTEN,
    "spec.selector": null,
    "spec.template": { metadata: { creationTimestamp: null }, spec: { containers: null } },
  }),
  update("a rewrite that drops an empty list", routed({ nginx: { stableIngresses: [] } }), {
    ...REWRITTEN,
    "spec.strategy.canary.trafficRouting.nginx": {},
  }),
  update(
    "a rewrite that drops a malformed quantity",
    rollout({ "template.spec.containers[0].resources.limits.cpu": "1 core" }),
    {
      ...REWRITTEN,
      "spec.template.spec.containers[0].resources": {},
    },
  ),
];
