import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect } from "node:net";
import { expect, test, vi } from "vitest";
import { Rollout } from "../../policies/argo-rollouts/shapes.generated.ts";
import { crdOf } from "../../src/schema/crd-of.ts";
import { startApiServer } from "../../src/testing/api-server.ts";

test("a generated CRD prunes with its schema, keeps all without, and serves /scale either way", async () => {
  const server = await startApiServer({ kubernetes: "1.30" });
  const rollouts = "/apis/argoproj.io/v1alpha1/namespaces/default/rollouts";
  const rollout = {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Rollout",
    metadata: { generateName: "a-" },
    spec: { replicas: 2, größe: 1 },
  };
  try {
    expect((await server.request("GET", "/version")).body.minor).toMatch(/^30/);
    for (const schema of [true, false]) {
      await server.installCrd(crdOf(Rollout, { schema }));
      await vi.waitFor(async () => {
        const { body, warnings } = await server.request("POST", rollouts, rollout);
        expect(warnings).toEqual(schema ? ['unknown field "spec.größe"'] : []);
        expect((await server.request("GET", `${rollouts}/${(body as any).metadata.name}/scale`)).body.spec).toEqual({
          replicas: 2,
        });
      }, 10_000);
    }
  } finally {
    await server.stop();
  }
  expect(existsSync(server.kubeconfig)).toBe(false);
});

test("a server that cannot start says why", async () => {
  await expect(startApiServer({ flags: ["--no-such-flag"] })).rejects.toThrow(
    /kube-apiserver: it ended.*no-such-flag/s,
  );
  await expect(startApiServer({ kubernetes: "latest" })).rejects.toThrow('"latest" is no minor version');
});

test("the server and its files do not outlive a test process that is killed", async () => {
  const script = `const { url, kubeconfig } = await (await import("./src/testing/api-server.ts")).startApiServer();
    console.log(JSON.stringify({ url, kubeconfig }));`;
  const owner = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "--eval", script]);
  const { url, kubeconfig } = JSON.parse(String(await once(owner.stdout, "data")));
  expect(existsSync(kubeconfig)).toBe(true);
  owner.kill("SIGKILL");
  await vi.waitFor(() => expect(existsSync(kubeconfig)).toBe(false), 20_000);
  await expect(once(connect(Number(new URL(url).port), "127.0.0.1"), "connect")).rejects.toThrow("ECONNREFUSED");
});
