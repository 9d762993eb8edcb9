import type { Agent, IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../errors.ts";
import { keepAliveAgent, send } from "../http.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { Credentials } from "./credentials.ts";
import { loadKubeconfig, type ClusterOptions, type Kubeconfig } from "./kubeconfig.ts";

export interface Reply {
  readonly status: number;
  readonly ok: boolean;
  /** Empty if the reply is no JSON object. */
  readonly body: JsonObject;
  /** Why the server refused, on one line. */
  readonly message: string;
  /** The Warning headers, joined. */
  readonly warnings: string;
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
  readonly #agent: Agent;
  readonly #credentials: Credentials;
  readonly #proxy?: string;
  #hasAnswered = false;

  private constructor(
    kubeconfig: Kubeconfig,
    readonly signal: AbortSignal | undefined,
  ) {
    const { config } = kubeconfig;
    const { server = "", proxyUrl } = config.getCurrentCluster() ?? {};
    const url = new URL(server);
    // Without any user name and password in the address, since errors quote it.
    this.server = url.origin + url.pathname.replace(/\/$/, "");
    this.namespace = config.getContextObject(config.currentContext)?.namespace ?? "default";
    this.#agent = keepAliveAgent(this.server);
    this.#credentials = new Credentials(kubeconfig, this.server);
    if (proxyUrl) this.#proxy = new URL(proxyUrl).host;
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
    for (let attempt = 1, rejections = 0; ; attempt++) {
      const response = await this.#send(method, path, options);
      this.#hasAnswered = true;
      if (response.statusCode === 401) {
        response.resume();
        // A plugin or a token file may have new ones.
        if (++rejections === 1) continue;
        throw new InputError(
          this.server,
          "the server does not accept these credentials; they may have expired, so log in again",
        );
      }
      if (response.statusCode !== 429 || attempt >= THROTTLED_ATTEMPTS) return response;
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
    const options = {
      method,
      signal: this.signal,
      timeout: timeoutMs ?? TIMEOUT_MS,
      headers: {
        Accept: "application/json",
        "Content-Type": contentType ?? "application/json",
        "User-Agent": "vapsmith",
      },
    };
    const onRejected = await this.#credentials.applyTo(options);
    // The library's agent knows the way through a proxy, but keeps no connection open.
    const routed = this.#proxy ? options : { ...options, agent: this.#agent };
    const response = await send(this.server + path, routed, body).catch((error: unknown) => this.#fail(error));
    if (response.statusCode === 401) onRejected();
    return response;
  }

  #fail(error: unknown): never {
    this.signal?.throwIfAborted();
    const { code, message } = error as NodeJS.ErrnoException;
    const way = this.#proxy ? ` through the proxy ${this.#proxy}` : "";
    throw new ConnectionError(this.server, `cannot reach the server${way} (${code ?? message})`);
  }
}

export function replyOf({ statusCode: status = 0, statusMessage, headers }: IncomingMessage, content: string): Reply {
  let body: JsonObject = {};
  let ok = status >= 200 && status < 300;
  try {
    const parsed: unknown = JSON.parse(content);
    if (isJsonObject(parsed)) body = parsed;
  } catch {
    if (ok) [ok, statusMessage] = [false, "but the reply is not JSON"];
  }
  const message = typeof body.message === "string" ? body.message : `${status} ${statusMessage}`;
  return { status, ok, body, message: message.replace(/\p{Cc}+/gu, " "), warnings: headers.warning ?? "" };
}
