import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { objectOf, textOf } from "../admission/metadata.ts";
import { jsonIn, type JsonObject } from "../json.ts";

/** A user's `exec` entry, with the `cluster` that it is told of if it asks. */
export interface Plugin {
  readonly apiVersion?: string;
  readonly command: string;
  readonly args?: readonly string[] | null;
  readonly env?: readonly { readonly name: string; readonly value: string }[] | null;
  readonly installHint?: string;
  readonly interactiveMode?: string;
  readonly cluster?: JsonObject;
}

export interface Credential {
  readonly token: string;
  readonly cert: string;
  readonly key: string;
  /** In milliseconds since 1970. NaN if it lasts until the server rejects it. */
  readonly expires: number;
}

/** Its message quotes nothing that the plugin printed, and so no token. */
export class PluginError extends Error {}

/**
 * Runs a credential plugin as kubectl does. The library's runner would hide its prompts, and run it for every request
 * unless it states an expiry.
 */
export async function runPlugin(plugin: Plugin, signal?: AbortSignal): Promise<Credential> {
  const { apiVersion, command, args, env, installHint, interactiveMode, cluster } = plugin;
  const failure = (problem: string): PluginError => new PluginError(`the plugin "${command}" ${problem}`);
  const interactive = interactiveMode !== "Never" && Boolean(process.stdin.isTTY);
  if (interactiveMode === "Always" && !interactive) throw failure("needs a terminal");
  const child = spawn(command, args ?? [], {
    signal,
    stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
    env: {
      ...process.env,
      ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: "ExecCredential", spec: { interactive, cluster } }),
    },
  });
  const [output] = await Promise.all([text(child.stdout), once(child, "close")]).catch((error: unknown) => {
    throw failure(`cannot be run (${(error as NodeJS.ErrnoException).code}); ${installHint ?? "install it"}`);
  });
  if (child.exitCode !== 0) throw failure(`ended with ${child.signalCode ?? `status ${child.exitCode}`}; log in again`);

  const status = objectOf(objectOf(jsonIn(output)).status);
  const [token, cert, key] = [textOf(status.token), textOf(status.clientCertificateData), textOf(status.clientKeyData)];
  if (token === "" && (cert === "" || key === "")) throw failure("gave none; log in again");
  return { token, cert, key, expires: Date.parse(textOf(status.expirationTimestamp)) };
}
