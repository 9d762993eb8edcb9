import type { ApiServer } from "../../src/testing/api-server.ts";

const PODS = "/api/v1/namespaces/default/pods";
const WORKFLOW = "workflows.argoproj.io/workflow";

/**
 * Returns a function that starts each pending pod. Nothing runs: the images `succeeds` and `fails` end at once,
 * `fails-once` fails the first time in each workflow, and any other stays ready. Pods get no node, so the server has
 * no kubelet to call for an exec.
 */
export function kubelet(server: ApiServer): () => Promise<void> {
  const firstPods = new Map<string, string>();

  function exitCodeOf({ metadata, spec }: any): number | undefined {
    const { image } = spec.containers.find(({ name }) => name === "main") ?? spec.containers[0];
    if (image !== "fails-once") return { succeeds: 0, fails: 1 }[image as string];
    if (!firstPods.has(metadata.labels[WORKFLOW])) firstPods.set(metadata.labels[WORKFLOW], metadata.uid);
    return firstPods.get(metadata.labels[WORKFLOW]) === metadata.uid ? 1 : 0;
  }

  return async () => {
    const { body } = await server.request("GET", `${PODS}?fieldSelector=status.phase=Pending`);
    for (const pod of body.items as any[]) {
      if (pod.metadata.labels?.[WORKFLOW]) {
        await server.request(
          "POST",
          "/apis/argoproj.io/v1alpha1/namespaces/default/workflowtaskresults",
          resultOf(pod),
        );
      }
      const status = statusOf(pod, exitCodeOf(pod));
      const reply = await server.request("PATCH", `${PODS}/${pod.metadata.name}/status`, { status });
      if (!reply.ok && reply.status !== 404) throw new Error(`cannot start a pod: ${reply.body.message}`);
    }
  };
}

function statusOf({ spec }: any, exitCode?: number) {
  const now = new Date().toISOString();
  const statuses = (containers: any[] = [], codeOf: (name: string) => number | undefined) =>
    containers.map(({ name, image }) => {
      const ready = codeOf(name) === undefined;
      const terminated = { exitCode: codeOf(name), startedAt: now, finishedAt: now };
      return {
        name,
        image,
        imageID: "",
        restartCount: 0,
        ready,
        state: ready ? { running: { startedAt: now } } : { terminated },
      };
    });
  const isRunning = exitCode === undefined;
  return {
    phase: isRunning ? "Running" : exitCode === 0 ? "Succeeded" : "Failed",
    podIP: "127.0.0.1",
    startTime: now,
    conditions: ["Ready", "ContainersReady"].map((type) => ({
      type,
      status: isRunning ? "True" : "False",
      lastTransitionTime: now,
    })),
    initContainerStatuses: statuses(spec.initContainers, () => 0),
    containerStatuses: statuses(spec.containers, (name) => (name === "wait" && !isRunning ? 0 : exitCode)),
  } as any;
}

/** What Argo's executor reports from inside a pod. */
function resultOf({ metadata }: any) {
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "WorkflowTaskResult",
    metadata: {
      name: metadata.annotations["workflows.argoproj.io/node-id"],
      labels: { [WORKFLOW]: metadata.labels[WORKFLOW], "workflows.argoproj.io/report-outputs-completed": "true" },
      ownerReferences: metadata.ownerReferences,
    },
    outputs: { result: "1" },
  };
}
