import { once } from "node:events";
import { createServer, type Server } from "node:https";
import { text } from "node:stream/consumers";
import { createSecureContext } from "node:tls";
import type { Stage } from "./stage.ts";

const LABEL = "elasticsearch.k8s.elastic.co";

/** Answers ECK on loopback for every cluster: each is green, has no shards, and has a node for each running pod. */
export async function startStandIn(stage: Stage): Promise<Server> {
  const shutdowns = new Map<string, object>();
  const clusterOf = (host = "") => host.split("-es-")[0];

  async function answer(cluster: string, method: string, path: string, body: string): Promise<object> {
    const query = `labelSelector=${LABEL}/cluster-name=${cluster}&fieldSelector=status.phase=Running`;
    const pods = await stage.list({ apiVersion: "v1", kind: "Pod" }, query);
    const nodes = Object.fromEntries(
      pods.map(({ metadata: { name, labels } }) => [
        name,
        { name, version: labels[`${LABEL}/version`], roles: ["master"] },
      ]),
    );
    const [, node] = /^\/_nodes\/(.+)\/shutdown$/.exec(path) ?? [];
    if (node && method === "PUT") {
      const { type, reason } = JSON.parse(body);
      shutdowns.set(node, { node_id: node, type: type.toUpperCase(), reason, status: "COMPLETE" });
    }
    if (node && method === "DELETE") shutdowns.delete(node);
    if (path.endsWith("/shutdown")) {
      const asked = [...shutdowns].filter(([id]) => (node ? id === node : clusterOf(id) === cluster));
      return { nodes: asked.map(([, shutdown]) => shutdown) };
    }
    if (path.startsWith("/_nodes")) return { nodes };
    if (path === "/") return { cluster_name: cluster, cluster_uuid: `uuid-of-${cluster}` };
    if (path === "/_cluster/health") return { status: "green", number_of_nodes: pods.length };
    if (path === "/_license") return { license: { type: "basic", status: "active" } };
    return path.startsWith("/_cat") ? [] : {};
  }

  /** The certificate that the operator made for the cluster. */
  async function contextOf(host: string) {
    const name = `${clusterOf(host)}-es-http-certs-internal`;
    const { data } = await stage.get({ apiVersion: "v1", kind: "Secret", metadata: { name } });
    return createSecureContext({ cert: atob(data["tls.crt"]), key: atob(data["tls.key"]) });
  }

  const server = createServer(
    { SNICallback: (host, done) => void contextOf(host).then((context) => done(null, context), done) },
    ({ method = "", url = "", headers }, response) =>
      void text(response.req)
        .then((body) => answer(clusterOf(headers.host), method, url.split("?")[0], body))
        .then((reply) => response.end(JSON.stringify(reply)))
        .catch((error) => response.writeHead(500).end(String(error))),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}
