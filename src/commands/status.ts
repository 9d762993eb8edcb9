import { awaitEnforcement } from "../cluster/await-enforcement.ts";
import { Client } from "../cluster/client.ts";
import { packsIn } from "../cluster/installed-packs.ts";
import { listInstalled } from "../cluster/installed.ts";
import type { ClusterOptions } from "../cluster/kubeconfig.ts";
import { printableJson } from "../report/printable.ts";
import { formatStatus, type PackStatus } from "../report/status.ts";
import { print, type Printout } from "./print.ts";

export interface StatusFlags extends ClusterOptions {
  readonly format: "text" | "json";
  readonly wait?: boolean;
  /** In seconds. */
  readonly timeout: number;
  readonly namespace?: string;
}

export const statusCommand = (flags: StatusFlags): Promise<number> => print((onProgress) => status(flags, onProgress));

export async function status(flags: StatusFlags, onProgress?: (text: string) => void): Promise<Printout> {
  const client = await Client.connect(flags);
  try {
    // Listed first, since the wait vouches only for what was written before it.
    const installed = packsIn(await listInstalled(client));
    const isBound = installed.some(({ mode }) => mode !== "off");
    if (isBound && flags.wait) onProgress?.("Waiting until the server enforces the policies");
    const enforced = isBound && flags.wait ? await wait(client, flags) : undefined;
    const packs = installed.map((pack): PackStatus => ({ ...pack, enforced: pack.mode !== "off" && enforced }));
    const isWell = ({ complete, leftOver, enforced }: PackStatus): boolean =>
      complete && leftOver.length === 0 && enforced !== false;
    return {
      text: flags.format === "json" ? printableJson({ packs }) : formatStatus(packs),
      notes: isBound && !enforced ? [enforced === false ? GAVE_UP : NOT_TESTED] : [],
      status: packs.length > 0 && packs.every(isWell) ? 0 : 1,
    };
  } finally {
    client.close();
  }
}

const NOT_TESTED = "the server takes some seconds to enforce a change; --wait tests that it has";
const GAVE_UP =
  "the probe had not acted when the wait ended: the server is still compiling, its ValidatingAdmissionPolicy plugin is off, " +
  "or a mutating webhook refuses the ConfigMap (see --timeout and --namespace)";

/** A first signal ends the wait, so that the probe is removed. */
async function wait(client: Client, { timeout, namespace = client.namespace }: StatusFlags): Promise<boolean> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, timeout * 1000);
  process.once("SIGINT", abort).once("SIGTERM", abort);
  try {
    return await awaitEnforcement(client, { namespace, signal: stop.signal });
  } finally {
    clearTimeout(timer);
    process.off("SIGINT", abort).off("SIGTERM", abort);
  }
}
