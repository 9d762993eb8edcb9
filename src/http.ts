import http, { type IncomingMessage } from "node:http";
import https, { type RequestOptions } from "node:https";
import { isJsonObject, type Json } from "./json.ts";

export interface SendOptions extends RequestOptions {
  /** Sends again if the server had closed a connection that was kept alive. A write may then arrive twice. */
  readonly resends?: boolean;
}

export function keepAliveAgent(url: string): http.Agent {
  return new (protocolOf(url).Agent)({ keepAlive: true });
}

/** Sends JSON, or a string as it is, and leaves the reply's body to be read. */
export function send(url: string, options: SendOptions, body?: Json): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const request = protocolOf(url).request(url, options, resolve);
    request.on("timeout", () => request.destroy(new Error("timed out")));
    request.on("error", (error) =>
      options.resends && request.reusedSocket ? resolve(send(url, options, body)) : reject(error),
    );
    request.end(body === undefined || typeof body === "string" ? body : toJson(body));
  });
}

const protocolOf = (url: string): typeof http | typeof https => (url.startsWith("http:") ? http : https);

/** As `JSON.stringify`, which refuses a `bigint`. */
function toJson(value: Json | undefined): string {
  if (Array.isArray(value)) return `[${value.map(toJson).join()}]`;
  if (!isJsonObject(value)) return typeof value === "bigint" ? String(value) : JSON.stringify(value ?? null);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${toJson(item)}`).join()}}`;
}
