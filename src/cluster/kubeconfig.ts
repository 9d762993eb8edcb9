import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import type { KubeConfig } from "@kubernetes/client-node";
import { InputError } from "../errors.ts";

/** The flags that cluster commands share with kubectl. */
export interface ClusterOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
}

/**
 * Finds credentials as kubectl does: the flag, then `KUBECONFIG`, `~/.kube/config` and a pod's service account.
 * The library's own search would end at an unauthenticated localhost:8080.
 */
export async function loadKubeconfig({ kubeconfig, context }: ClusterOptions): Promise<KubeConfig> {
  const listed = (process.env.KUBECONFIG ?? "").split(delimiter).filter((file) => file !== "");
  const defaults = listed.length > 0 ? listed : [join(homedir(), ".kube", "config")];
  const candidates = kubeconfig === undefined ? defaults : [kubeconfig];
  const files = candidates.filter((file) => existsSync(file));
  const isInPod = kubeconfig === undefined && listed.length === 0 && process.env.KUBERNETES_SERVICE_HOST !== undefined;
  if (files.length === 0 && !isInPod) {
    throw new InputError(
      candidates.join(delimiter),
      "there is no kubeconfig here; name one with --kubeconfig or KUBECONFIG",
    );
  }

  const { KubeConfig } = await import("@kubernetes/client-node");
  const config = new KubeConfig();
  if (files.length === 0) {
    config.loadFromCluster();
    return config;
  }
  const parts = files.map((file) => {
    const part = new KubeConfig();
    try {
      part.loadFromFile(file, { onInvalidEntry: "filter" });
    } catch (error) {
      // A YAML error's message quotes the file, tokens included.
      const { code, mark } = error as { code?: string; mark?: { line: number } };
      const detail = code ?? (mark && `the YAML breaks at line ${mark.line + 1}`);
      throw new InputError(file, `this is no readable kubeconfig${detail ? ` (${detail})` : ""}`);
    }
    return part;
  });
  // Of two entries with one name the first counts, as for kubectl.
  config.loadFromOptions({
    clusters: parts.flatMap(({ clusters }) => clusters),
    users: parts.flatMap(({ users }) => users),
    contexts: parts.flatMap(({ contexts }) => contexts),
    currentContext: context ?? parts.find(({ currentContext }) => currentContext)?.currentContext ?? "",
  });

  const place = files.join(delimiter);
  const current = config.getContextObject(config.currentContext);
  if (current === null) {
    const names = config.contexts.map(({ name }) => name).join(", ") || "none";
    const problem = config.currentContext ? `there is no context "${config.currentContext}"` : "no context is current";
    throw new InputError(place, `${problem}; choose one with --context (there are: ${names})`);
  }
  if (!URL.canParse(config.getCurrentCluster()?.server ?? "")) {
    throw new InputError(place, `the cluster "${current.cluster}" has no valid server address`);
  }
  return config;
}
