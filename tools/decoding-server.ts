import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { apiVersionOf } from "../src/admission/metadata.ts";
import type { JsonObject } from "../src/json.ts";
import type { Kind } from "../src/schema/shape.ts";
import { type ApiServer, startApiServer } from "../src/testing/api-server.ts";

/** The plugins that change objects in a cluster with nothing in it. They are not simulated. */
const PLUGINS = "DefaultTolerationSeconds,Priority,RuntimeClass,StorageObjectInUseProtection,TaintNodesByCondition";
const NAME = "decoded";
const DENIAL = /^admission webhook \S+ denied the request: /;

type Served = Pick<Kind, "group" | "version" | "kind" | "plural" | "scope">;

export function collectionOf(kind: Served): string {
  const namespace = kind.scope === "Namespaced" ? "/namespaces/default" : "";
  return `/${kind.group === "" ? "api" : "apis"}/${apiVersionOf(kind)}${namespace}/${kind.plural}`;
}

export const objectOfKind = (kind: Served, fields: JsonObject): JsonObject => ({
  ...fields,
  apiVersion: apiVersionOf(kind),
  kind: kind.kind,
  metadata: { name: NAME },
});

export interface DecodingServer {
  readonly server: ApiServer;
  /** An object with these fields, as the server decodes it. It need not be valid. */
  decode(kind: Served, fields: JsonObject): Promise<JsonObject>;
  stop(): Promise<void>;
}

/**
 * A throwaway server with a mutating webhook on loopback that sends objects back. A policy could not do that job, as it
 * sees only objects that are valid.
 */
export async function startDecodingServer(kubernetes: string): Promise<DecodingServer> {
  const server = await startApiServer({ kubernetes, flags: [`--disable-admission-plugins=${PLUGINS}`] });
  const own = (name: string): Buffer => readFileSync(join(dirname(server.kubeconfig), "certs", name));
  const cert = own("apiserver.crt");
  const webhook = createServer({ cert, key: own("apiserver.key") }, (incoming, outgoing) => {
    void json(incoming).then((body) => {
      const { request, ...type } = body as { request: { uid: string; object: JsonObject } };
      const response = { uid: request.uid, allowed: false, status: { message: JSON.stringify(request.object) } };
      outgoing.setHeader("Content-Type", "application/json").end(JSON.stringify({ ...type, response }));
    });
  });
  await once(webhook.listen(0, "127.0.0.1"), "listening");
  const url = `https://127.0.0.1:${(webhook.address() as AddressInfo).port}`;
  await server.request("POST", "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations", {
    metadata: { name: NAME },
    webhooks: [
      {
        name: "echo.example.com",
        clientConfig: { url, caBundle: cert.toString("base64") },
        rules: [{ apiGroups: ["*"], apiVersions: ["*"], operations: ["CREATE"], resources: ["*"] }],
        matchConditions: [{ name: NAME, expression: `object.metadata.?name == optional.of('${NAME}')` }],
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
      },
    ],
  });

  const send = async (kind: Served, fields: JsonObject): Promise<string> => {
    const { body } = await server.request("POST", `${collectionOf(kind)}?dryRun=All`, objectOfKind(kind, fields));
    return typeof body.message === "string" ? body.message : "it was admitted";
  };
  const configMap = { group: "", version: "v1", kind: "ConfigMap", plural: "configmaps", scope: "Namespaced" } as const;
  for (let tries = 0; tries < 600 && !DENIAL.test(await send(configMap, {})); tries++) await sleep(100);
  return {
    server,
    async decode(kind, fields) {
      const message = await send(kind, fields);
      if (!DENIAL.test(message)) throw new Error(`${kind.kind} ${JSON.stringify(fields)}: ${message}`);
      return JSON.parse(message.replace(DENIAL, "")) as JsonObject;
    },
    async stop() {
      await server.stop();
      webhook.close();
    },
  };
}
