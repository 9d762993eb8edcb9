import { existsSync, readFileSync } from "node:fs";
import type { OutgoingHttpHeaders } from "node:http";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import type { Cluster, KubeConfig, User } from "@kubernetes/client-node";
import { load } from "js-yaml";
import { objectOf, objectsIn, textOf } from "../admission/metadata.ts";
import { InputError } from "../errors.ts";
import type { Json, JsonObject } from "../json.ts";
import type { Plugin } from "./credential-plugin.ts";
import { proxyFor } from "./proxy.ts";

/** The flags that cluster commands share with kubectl. */
export interface ClusterOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
}

/** The library's view of the current context, and what the library leaves out of it. */
export interface Kubeconfig {
  readonly config: KubeConfig;
  readonly tokenFile?: string;
  readonly plugin?: Plugin;
  readonly impersonation?: OutgoingHttpHeaders;
}

interface KubeconfigFile {
  readonly config: KubeConfig;
  readonly raw: JsonObject;
  readonly folder: string;
}

/**
 * Finds credentials as kubectl does: the flag, then `KUBECONFIG`, `~/.kube/config` and a pod's service account.
 * The library's own search would end at an unauthenticated localhost:8080.
 */
export async function loadKubeconfig({ kubeconfig, context }: ClusterOptions): Promise<Kubeconfig> {
  const listed = (process.env.KUBECONFIG ?? "").split(delimiter).filter((file) => file !== "");
  const defaults = listed.length > 0 ? listed : [join(homedir(), ".kube", "config")];
  const candidates = kubeconfig === undefined ? defaults : [kubeconfig];
  const paths = candidates.filter((file) => existsSync(file));
  const isInPod = kubeconfig === undefined && listed.length === 0 && process.env.KUBERNETES_SERVICE_HOST !== undefined;
  if (paths.length === 0 && !isInPod) {
    throw new InputError(
      candidates.join(delimiter),
      "there is no kubeconfig here; name one with --kubeconfig or KUBECONFIG",
    );
  }

  const { KubeConfig } = await import("@kubernetes/client-node");
  const config = new KubeConfig();
  if (paths.length === 0) {
    config.loadFromCluster();
    config.clusters = config.clusters.map(withProxy);
    return { config };
  }
  const files = paths.map((path) => readKubeconfig(path, new KubeConfig()));
  // Of two entries with one name the first counts, as for kubectl.
  config.loadFromOptions({
    clusters: files.flatMap((file) => file.config.clusters),
    users: files.flatMap((file) => file.config.users),
    contexts: files.flatMap((file) => file.config.contexts),
    currentContext: context ?? files.map((file) => file.config.currentContext).find(Boolean) ?? "",
  });

  const place = paths.join(delimiter);
  const current = config.getContextObject(config.currentContext);
  if (current === null) {
    const names = config.contexts.map(({ name }) => name).join(", ") || "none";
    const problem = config.currentContext ? `there is no context "${config.currentContext}"` : "no context is current";
    throw new InputError(place, `${problem}; choose one with --context (there are: ${names})`);
  }
  const cluster = config.getCurrentCluster();
  if (cluster === null || !URL.canParse(cluster.server)) {
    throw new InputError(place, `the cluster "${current.cluster}" has no valid server address`);
  }
  // Without a user, the library would ignore the cluster's certificate too.
  const user = config.getCurrentUser() ?? { name: current.user };
  config.clusters = [withProxy(cluster)];
  config.users = [{ ...user, exec: undefined }];
  return { config, ...leftOutOf(user, cluster, files) };
}

function readKubeconfig(path: string, config: KubeConfig): KubeconfigFile {
  try {
    const [text, folder] = [readFileSync(path, "utf8"), dirname(resolve(path))];
    config.loadFromString(text, { onInvalidEntry: "filter" });
    config.makePathsAbsolute(folder);
    return { config, raw: objectOf(load(text) as Json), folder };
  } catch (error) {
    // A YAML error's message quotes the file, tokens included.
    const { code, mark } = error as { code?: string; mark?: { line: number } };
    const detail = code ?? (mark && `the YAML breaks at line ${mark.line + 1}`);
    throw new InputError(path, `this is no readable kubeconfig${detail ? ` (${detail})` : ""}`);
  }
}

function withProxy(cluster: Cluster): Cluster {
  const proxyUrl = cluster.proxyUrl || proxyFor(new URL(cluster.server), process.env);
  if (proxyUrl !== undefined && !/^(https?|socks5h?):$/.test(URL.parse(proxyUrl)?.protocol ?? "")) {
    // The address is not quoted, as it may hold a password.
    const place = cluster.proxyUrl ? `proxy-url of the cluster "${cluster.name}"` : "HTTPS_PROXY or HTTP_PROXY";
    throw new InputError(place, "this is no proxy address; write it like http://proxy.example.com:3128");
  }
  return { ...cluster, proxyUrl };
}

/** A user or a cluster as it is written, with the folder that its paths start from. */
function entryOf(files: readonly KubeconfigFile[], kind: string, name: string): [JsonObject, string] {
  for (const { raw, folder } of files) {
    const entry = objectsIn(raw[`${kind}s`]).find((each) => each.name === name);
    if (entry) return [objectOf(entry[kind]), folder];
  }
  return [{}, ""];
}

function leftOutOf(user: User, cluster: Cluster, files: readonly KubeconfigFile[]): Omit<Kubeconfig, "config"> {
  const [entry, folder] = entryOf(files, "user", user.name);
  const tokenFile = textOf(entry.tokenFile) ? resolve(folder, textOf(entry.tokenFile)) : undefined;
  const impersonation = impersonationOf(entry);
  // As for kubectl, any other credential keeps the plugin from running.
  if (!entry.exec || tokenFile || user.token || user.username || user.certData || user.certFile) {
    return { tokenFile, impersonation };
  }
  const exec = objectOf(entry.exec);
  const command = textOf(exec.command);
  const plugin = {
    ...exec,
    command: basename(command) === command ? command : resolve(folder, command),
    cluster: exec.provideClusterInfo ? clusterInfoOf(cluster, entryOf(files, "cluster", cluster.name)[0]) : undefined,
  };
  return { plugin, impersonation };
}

/** The library sends `as` alone. */
function impersonationOf(user: JsonObject): OutgoingHttpHeaders {
  const extra = Object.entries(objectOf(user["as-user-extra"]));
  const headers = [
    ["Impersonate-Uid", user["as-uid"]],
    ["Impersonate-Group", user["as-groups"]],
    ...extra.map(([key, values]) => [`Impersonate-Extra-${encodeURIComponent(key)}`, values]),
  ];
  return Object.fromEntries(headers.filter(([, value]) => value)) as OutgoingHttpHeaders;
}

function clusterInfoOf({ caFile, caData }: Cluster, { extensions, ...entry }: JsonObject): JsonObject {
  return {
    ...entry,
    "certificate-authority": undefined,
    "certificate-authority-data": caFile && existsSync(caFile) ? readFileSync(caFile, "base64") : caData,
    config: objectsIn(extensions).find(({ name }) => name === "client.authentication.k8s.io/exec")?.extension,
  };
}
