import http, { type IncomingMessage } from "node:http";
import type { RequestOptions } from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { KubeConfig } from "@kubernetes/client-node";
import { InputError } from "../errors.ts";
import { keepAliveAgent, send } from "../http.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { loadKubeconfig, type ClusterOptions } from "./kubeconfig.ts";

export interface Reply {
  readonly status: number;
  readonly ok: boolean;
  /** Empty if the reply is no JSON object. */
  readonly body: JsonObject;
  /** Why the server refused, on one line. */
  readonly message: string;
}

export interface CallOptions {
  readonly body?: Json;
  readonly contentType?: string;
  /** How long the server may stay silent. */
  readonly timeoutMs?: number;
}

/** No answer came from the server. Unlike a refusal, this may pass. */
export class ConnectionError extends InputError {
  override readonly name = "ConnectionError";
}

export interface ClientOptions extends ClusterOptions {
  /** Ends every call and wait. */
  readonly signal?: AbortSignal;
}

const TIMEOUT_MS = 65_000;
const FIRST_CONTACT_MS = 15_000;
const THROTTLED_ATTEMPTS = 8;
const LONGEST_RETRY_AFTER_S = 60;
/** The pauses before a read is sent again, once the server has been seen: together they outlast a restart. */
const RECONNECT_PAUSES_MS = [0, 500, 1000, 2000, 4000, 8000, 15_000];

/** Sends raw JSON to an API server. The library's object API would alter built-in kinds and choke on malformed ones. */
export class Client {
  readonly server: string;
  /** The namespace of the current context. */
  readonly namespace: string;
  readonly #agent: http.Agent;
  #hasAnswered = false;

  private constructor(
    private readonly config: KubeConfig,
    readonly signal: AbortSignal | undefined,
  ) {
    const url = new URL(config.getCurrentCluster()?.server ?? "");
    // Without any user name and password in the address, since errors quote it.
    this.server = url.origin + url.pathname.replace(/\/$/, "");
    this.namespace = config.getContextObject(config.currentContext)?.namespace ?? "default";
    this.#agent = keepAliveAgent(this.server);
  }

  static async connect(options: ClientOptions): Promise<Client> {
    return new Client(await loadKubeconfig(options), options.signal);
  }

  /** Any status is a reply, except 401. A 429 is sent again when the server says, and so is a read that was cut off. */
  async call(method: string, path: string, options: CallOptions = {}): Promise<Reply> {
    const pauses = method === "GET" && this.#hasAnswered ? [...RECONNECT_PAUSES_MS] : [];
    // A proxy answers 502 and a server 503 while it starts. Just after that, it has yet to load its roles and CRDs.
    let passing = [502, 503];
    for (;;) {
      try {
        const response = await this.open(method, path, options);
        const reply = replyOf(response, await text(response).catch((error: unknown) => this.#fail(error)));
        if (!passing.includes(reply.status) || pauses.length === 0) return reply;
      } catch (error) {
        if (!(error instanceof ConnectionError) || pauses.length === 0) throw error;
        if (pauses.length < RECONNECT_PAUSES_MS.length) passing = [403, 404, 502, 503];
      }
      await this.pause(pauses.shift() ?? 0);
    }
  }

  /** Sends a request and leaves its body to be read. */
  async open(method: string, path: string, options: CallOptions = {}): Promise<IncomingMessage> {
    for (let attempt = 1; ; attempt++) {
      const response = await this.#send(method, path, options);
      this.#hasAnswered = true;
      if (response.statusCode === 401) {
        response.resume();
        throw new InputError(
          this.server,
          "the server does not accept these credentials; they may have expired, so log in again",
        );
      }
      if (response.statusCode !== 429 || attempt === THROTTLED_ATTEMPTS) return response;
      response.resume();
      const asked = Number(response.headers["retry-after"]);
      await this.pause(1000 * (asked >= 0 ? Math.min(asked, LONGEST_RETRY_AFTER_S) : attempt));
    }
  }

  /** The server's minor version, such as "1.34". Also the quickest proof that it can be reached. */
  async minorVersion(): Promise<string | undefined> {
    const { gitVersion } = (await this.call("GET", "/version", { timeoutMs: FIRST_CONTACT_MS })).body;
    return typeof gitVersion === "string" ? /^v(\d+\.\d+)/.exec(gitVersion)?.[1] : undefined;
  }

  async pause(milliseconds: number): Promise<void> {
    await sleep(milliseconds, undefined, { signal: this.signal });
  }

  close(): void {
    this.#agent.destroy();
  }

  async #send(method: string, path: string, { body, contentType, timeoutMs }: CallOptions): Promise<IncomingMessage> {
    const options: RequestOptions = {
      method,
      signal: this.signal,
      timeout: timeoutMs ?? TIMEOUT_MS,
      headers: {
        Accept: "application/json",
        "Content-Type": contentType ?? "application/json",
        "User-Agent": "vapsmith",
      },
    };
    await this.#authenticate(options);
    if (!this.config.getCurrentCluster()?.proxyUrl) options.agent = this.#agent;
    return send(this.server + path, options, body).catch((error: unknown) => this.#fail(error));
  }

  /** For every request, since tokens in files and from plugins are renewed. */
  async #authenticate(options: RequestOptions): Promise<void> {
    try {
      await this.config.applyToHTTPSOptions(options);
      const { Authorization = "" } = options.headers as Record<string, string | undefined>;
      http.validateHeaderValue("Authorization", Authorization);
    } catch (error) {
      // A plugin's output, or a parser's quotation of it, may hold a token.
      const { code, path } = error as NodeJS.ErrnoException;
      const user = this.config.getCurrentUser();
      const plugin = (user?.exec as { command?: string } | undefined)?.command;
      let cause = "its entries in the kubeconfig are not usable";
      if (this.server.startsWith("http:")) cause = "plain HTTP needs insecure-skip-tls-verify in the kubeconfig";
      if (plugin) cause = `the plugin "${plugin}" gave none; log in again`;
      if (code && path) cause = `${path} cannot be read (${code})`;
      throw new InputError(this.server, `there are no credentials for the user "${user?.name}": ${cause}`);
    }
  }

  #fail(error: unknown): never {
    this.signal?.throwIfAborted();
    const { code, message } = error as NodeJS.ErrnoException;
    throw new ConnectionError(this.server, `cannot reach the server (${code ?? message})`);
  }
}

export function replyOf({ statusCode: status = 0, statusMessage }: IncomingMessage, content: string): Reply {
  let body: JsonObject = {};
  let ok = status >= 200 && status < 300;
  try {
    const parsed: unknown = JSON.parse(content);
    if (isJsonObject(parsed)) body = parsed;
  } catch {
    if (ok) [ok, statusMessage] = [false, "but the reply is not JSON"];
  }
  const message = typeof body.message === "string" ? body.message : `${status} ${statusMessage}`;
  return { status, ok, body, message: message.replace(/\p{Cc}+/gu, " ") };
}
