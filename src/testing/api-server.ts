import { generateKeyPairSync, randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { Agent, OutgoingHttpHeaders } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../errors.ts";
import { keepAliveAgent, send } from "../http.ts";
import type { Json, JsonObject } from "../json.ts";
import { DEFAULT_KUBERNETES, serverBinaries } from "./api-server-binaries.ts";
import { freePorts, startDaemon, type Daemon } from "./api-server-process.ts";

export { findTool } from "./api-server-binaries.ts";

export interface ApiServerOptions {
  /** A minor version such as "1.30". By default 1.34. */
  readonly kubernetes?: string;
  /** Further flags for kube-apiserver. */
  readonly flags?: readonly string[];
}

export interface ApiResponse {
  readonly status: number;
  readonly ok: boolean;
  /** Empty if the reply is no JSON object. */
  readonly body: JsonObject;
  /** The text of each Warning header. */
  readonly warnings: readonly string[];
}

export interface ApiServer {
  readonly url: string;
  /** The path of a kubeconfig for an administrator. */
  readonly kubeconfig: string;
  /** Sends JSON as an administrator. A string is sent as it is. A PATCH is by default a merge patch. */
  request(
    method: string,
    path: string,
    body?: Json,
    contentType?: string,
    headers?: OutgoingHttpHeaders,
  ): Promise<ApiResponse>;
  /** Creates or replaces a CRD, and waits until its kind is served. */
  installCrd(crd: JsonObject): Promise<void>;
  /** Kills kube-apiserver and starts it again at the same address, with the same objects. */
  restart(): Promise<void>;
  /** Ends both processes and removes their files. */
  stop(): Promise<void>;
}

const READY_WITHIN_MS = 120_000;
const PORT_ATTEMPTS = 3;
const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

/**
 * Starts a throwaway etcd and kube-apiserver on loopback. They have no controllers and no nodes, and never outlive
 * this process.
 *
 * @example
 * const server = await startApiServer({ kubernetes: "1.30" });
 * try {
 *   const { status, warnings } = await server.request("POST", "/api/v1/namespaces/default/pods?dryRun=All", pod);
 * } finally {
 *   await server.stop();
 * }
 */
export async function startApiServer(options: ApiServerOptions = {}): Promise<ApiServer> {
  const binaries = await serverBinaries(options.kubernetes ?? DEFAULT_KUBERNETES);
  for (let attempt = 1; ; attempt++) {
    const server = new LoopbackServer(binaries, await freePorts(3), options.flags ?? []);
    try {
      await server.start();
      return server;
    } catch (error) {
      await server.stop();
      // Another process can take a port between our finding it and the server's binding it.
      if (attempt === PORT_ATTEMPTS || !String(error).includes("address already in use")) throw error;
    }
  }
}

class LoopbackServer implements ApiServer {
  readonly #folder = mkdtempSync(join(tmpdir(), "vapsmith-server-"));
  readonly #certificate = join(this.#folder, "certs", "apiserver.crt");
  readonly #token = randomBytes(16).toString("hex");
  readonly kubeconfig = join(this.#folder, "kubeconfig");
  readonly url: string;
  readonly #agent: Agent;
  #etcd?: Daemon;
  #apiServer?: Daemon;

  constructor(
    private readonly binaries: { apiServer: string; etcd: string },
    private readonly ports: readonly number[],
    private readonly flags: readonly string[],
  ) {
    this.url = `https://127.0.0.1:${ports[0]}`;
    this.#agent = keepAliveAgent(this.url);
  }

  async start(): Promise<void> {
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    writeFileSync(join(this.#folder, "service-account.key"), privateKey.export({ type: "sec1", format: "pem" }));
    writeFileSync(join(this.#folder, "tokens.csv"), `${this.#token},admin,admin,system:masters\n`);
    const kubeconfig = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": "local",
      clusters: [{ name: "local", cluster: { server: this.url, "certificate-authority": this.#certificate } }],
      users: [{ name: "admin", user: { token: this.#token } }],
      contexts: [{ name: "local", context: { cluster: "local", user: "admin", namespace: "default" } }],
    };
    writeFileSync(this.kubeconfig, JSON.stringify(kubeconfig, null, 2), { mode: 0o600 });

    const [, clients, peers] = this.ports.map((port) => `http://127.0.0.1:${port}`);
    const etcdFlags = [
      "--data-dir=etcd",
      "--logger=zap",
      "--log-level=error",
      "--unsafe-no-fsync",
      `--listen-client-urls=${clients}`,
      `--advertise-client-urls=${clients}`,
      `--listen-peer-urls=${peers}`,
      `--initial-advertise-peer-urls=${peers}`,
      `--initial-cluster=default=${peers}`,
    ];
    this.#etcd = startDaemon(this.binaries.etcd, etcdFlags, this.#folder);
    await this.restart();
  }

  async restart(): Promise<void> {
    await this.#apiServer?.stop();
    const flags = [
      `--etcd-servers=http://127.0.0.1:${this.ports[1]}`,
      "--cert-dir=certs",
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      "--endpoint-reconciler-type=none",
      `--secure-port=${this.ports[0]}`,
      "--token-auth-file=tokens.csv",
      "--authorization-mode=RBAC",
      "--service-cluster-ip-range=10.0.0.0/24",
      "--service-account-issuer=https://127.0.0.1",
      "--service-account-key-file=service-account.key",
      "--service-account-signing-key-file=service-account.key",
      // No controller runs that would create the default service account.
      "--disable-admission-plugins=ServiceAccount",
      "--allow-privileged",
    ];
    this.#apiServer = startDaemon(this.binaries.apiServer, [...flags, ...this.flags], this.#folder);
    await this.#awaitPath("/readyz");
    await this.#awaitPath("/api/v1/namespaces/default");
  }

  async request(
    method: string,
    path: string,
    body?: Json,
    contentType?: string,
    more?: OutgoingHttpHeaders,
  ): Promise<ApiResponse> {
    // Read each time, as the server only writes it while it starts.
    const ca = readFileSync(this.#certificate);
    const headers = {
      Authorization: `Bearer ${this.#token}`,
      "Content-Type": contentType ?? (method === "PATCH" ? "application/merge-patch+json" : "application/json"),
      ...more,
    };
    const response = await send(this.url + path, { method, agent: this.#agent, ca, headers, resends: true }, body);
    const content = await text(response);
    const status = response.statusCode ?? 0;
    return {
      status,
      ok: status >= 200 && status < 300,
      body: content.startsWith("{") ? (JSON.parse(content) as JsonObject) : {},
      warnings: (response.headersDistinct.warning ?? []).map(warningText),
    };
  }

  async installCrd(crd: JsonObject): Promise<void> {
    const { metadata, spec } = crd as unknown as {
      metadata: { name: string };
      spec: { group: string; names: { plural: string }; versions: { name: string; storage: boolean }[] };
    };
    const path = `${CRDS}/${metadata.name}?fieldManager=vapsmith&force=true`;
    const { ok, body } = await this.request("PATCH", path, crd, "application/apply-patch+yaml");
    if (!ok) throw new InputError(metadata.name, `the server refuses this CRD: ${body.message as string}`);
    const version = `/apis/${spec.group}/${spec.versions.find(({ storage }) => storage)?.name}`;
    await this.#awaitPath(`${version}/${spec.names.plural}?limit=1`);
    await this.#awaitPath(version, ({ resources }) =>
      (resources as JsonObject[]).some(({ name }) => name === spec.names.plural),
    );
  }

  async stop(): Promise<void> {
    this.#agent.destroy();
    await Promise.all([this.#apiServer?.stop(), this.#etcd?.stop()]);
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async #awaitPath(path: string, isReady: (body: JsonObject) => boolean = () => true): Promise<void> {
    for (const deadline = Date.now() + READY_WITHIN_MS; Date.now() < deadline; await sleep(100)) {
      for (const [name, daemon] of [
        ["etcd", this.#etcd],
        ["kube-apiserver", this.#apiServer],
      ] as const) {
        if (daemon?.hasExited()) throw new InputError(name, `it ended, saying:\n${daemon.lastWords()}`);
      }
      const response = await this.request("GET", path).catch(() => undefined);
      if (response?.ok && isReady(response.body)) return;
    }
    throw new InputError(
      "kube-apiserver",
      `${path} was not ready in time; it last said:\n${this.#apiServer?.lastWords()}`,
    );
  }
}

/** The text in `299 - "text"`. Node reads headers as Latin-1, and the server sends UTF-8. */
function warningText(header: string): string {
  const quoted = Buffer.from(header, "latin1")
    .toString("utf8")
    .replace(/^\d{3} \S+ "(.*)"$/s, "$1");
  return quoted.replace(/\\(.)/gs, "$1");
}
