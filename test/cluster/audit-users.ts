import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readYaml } from "../../src/input/read-yaml.ts";
import type { ApiServer } from "../../src/testing/api-server.ts";

export const RBAC = "/apis/rbac.authorization.k8s.io/v1";

export async function must(server: ApiServer, method: string, path: string, body?: any): Promise<any> {
  const response = await server.request(method, path, body);
  if (!response.ok) throw new Error(`${method} ${path}: ${response.body.message}`);
  return response.body;
}

/** Installs the manual's roles. The function gives a kubeconfig whose user has some of them, and nothing else. */
export async function usersOf(server: ApiServer, folder: string): Promise<(...roles: string[]) => Promise<string>> {
  const post = (path: string, body: unknown) => must(server, "POST", path, body);
  const printed = /```yaml\n(apiVersion: rbac.*?)```/s.exec(readFileSync("docs/audit.md", "utf8"))![1]!;
  for (const role of readYaml(printed, "docs/audit.md")) await post(`${RBAC}/clusterroles`, role);
  const made = new Set<string>();
  return async (...roles) => {
    const name = roles.join("-");
    if (made.has(name)) return join(folder, name);
    await post("/api/v1/namespaces/default/serviceaccounts", { metadata: { name } });
    for (const role of roles) {
      await post(`${RBAC}/clusterrolebindings`, {
        metadata: { generateName: `${name}-` },
        roleRef: { kind: "ClusterRole", name: `vapsmith-${role}` },
        subjects: [{ kind: "ServiceAccount", name, namespace: "default" }],
      });
    }
    const config = JSON.parse(readFileSync(server.kubeconfig, "utf8"));
    config.users[0].user.token = (
      await post(`/api/v1/namespaces/default/serviceaccounts/${name}/token`, {})
    ).status.token;
    writeFileSync(join(folder, name), JSON.stringify(config));
    made.add(name);
    return join(folder, name);
  };
}
