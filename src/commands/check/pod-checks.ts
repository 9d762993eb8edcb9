import { Client } from "../../cluster/client.ts";
import { dryRunPods, notCheckedNote } from "../../cluster/dry-run-pods.ts";
import type { ClusterOptions } from "../../cluster/kubeconfig.ts";
import type { ExtraJudge } from "../../input/results.ts";
import type { PodSource } from "../../schema/pod-source.ts";

/** The options that add Pod dry runs to `checkFiles`. Throws an `InputError` if the server cannot be reached. */
export async function podChecks(
  options: ClusterOptions & { readonly namespace?: string },
  onNote: (note: string) => void,
): Promise<{ namespace: string; extraJudge: (sources: readonly PodSource[]) => ExtraJudge }> {
  const client = await Client.connect(options);
  await client.minorVersion();
  return {
    namespace: options.namespace ?? client.namespace,
    extraJudge(sources) {
      if (sources.length === 0) onNote("no pack says where its pod templates are, so there is nothing to dry-run");
      return async (object, result) => {
        const verdict = await dryRunPods(client, sources, object, result);
        for (const each of verdict.notChecked) onNote(notCheckedNote(result, each));
        return verdict;
      };
    },
  };
}
