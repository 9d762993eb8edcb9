import { Client } from "../../cluster/client.ts";
import { dryRunPods, notCheckedNote } from "../../cluster/dry-run-pods.ts";
import type { ClusterOptions } from "../../cluster/kubeconfig.ts";
import type { ExtraJudge } from "../../input/results.ts";
import type { PodSource } from "../../schema/pod-source.ts";

/** The options that add Pod dry runs to `checkFiles`. Throws an `InputError` if the server cannot be reached. */
export async function podChecks(
  sources: readonly PodSource[],
  options: ClusterOptions & { readonly namespace?: string },
  onNote: (note: string) => void,
): Promise<{ namespace: string; extraJudge: ExtraJudge }> {
  const client = await Client.connect(options);
  await client.minorVersion();
  if (sources.length === 0) onNote("no pack says where its pod templates are, so there is nothing to dry-run");
  return {
    namespace: options.namespace ?? client.namespace,
    async extraJudge(object, result) {
      const verdict = await dryRunPods(client, sources, object, result);
      for (const each of verdict.notChecked) onNote(notCheckedNote(result, each));
      return verdict;
    },
  };
}
