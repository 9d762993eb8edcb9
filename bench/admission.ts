/** What the policies add to a request on a real server, against a CRD with a full schema and against nothing. */
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { workflowKinds } from "../policies/argo-workflows/kinds.ts";
import type { JsonObject } from "../src/json.ts";
import { crdOf } from "../src/schema/crd-of.ts";
import { findTool, startApiServer, type ApiServer } from "../src/testing/api-server.ts";

const MANIFESTS = fileURLToPath(new URL("../dist-manifests", import.meta.url));
const WORKFLOWS = "/apis/argoproj.io/v1alpha1/namespaces/default/workflows";

/** As many templates as tasks, each of which waits for the one before it. */
function chain(count: number, last = `stage-${count - 1}`): JsonObject {
  const numbers = Array.from({ length: count }, (_, number) => number);
  const tasks = numbers.map((number) => ({
    name: `task-${number}`,
    template: number === count - 1 ? last : `stage-${number}`,
    ...(number > 0 && { depends: `task-${number - 1}` }),
    arguments: { parameters: [{ name: "item", value: "a" }] },
  }));
  const stages = numbers.map((number) => ({
    name: `stage-${number}`,
    inputs: { parameters: [{ name: "item" }] },
    container: { image: "registry.example.com/tools:1", args: ["{{inputs.parameters.item}}"] },
  }));
  const spec = { entrypoint: "main", templates: [{ name: "main", dag: { tasks } }, ...stages] };
  return { apiVersion: "argoproj.io/v1alpha1", kind: "Workflow", metadata: { name: "chain" }, spec };
}

const tryCreate = (server: ApiServer, object: JsonObject): ReturnType<ApiServer["request"]> =>
  server.request("POST", `${WORKFLOWS}?dryRun=All`, object);

/** The median time of a request on each server. They take turns, so that other work disturbs them alike. */
async function medians(
  servers: readonly ApiServer[],
  rounds: number,
  send: (server: ApiServer, round: number) => ReturnType<ApiServer["request"]>,
): Promise<number[]> {
  const times = servers.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, server] of servers.entries()) {
      const start = performance.now();
      const { ok, body } = await send(server, round);
      if (!ok) throw new Error(`a valid request was refused: ${JSON.stringify(body).slice(0, 300)}`);
      times[index]?.push(performance.now() - start);
    }
  }
  return times.map((series) => series.sort((a, b) => a - b)[Math.floor(rounds / 2)] ?? NaN);
}

export async function run(): Promise<void> {
  const kubectl = await findTool("kubectl");
  const applied = execFileSync(kubectl, ["kustomize", MANIFESTS], { maxBuffer: 1e8 });
  console.log(`dist-manifests as applied: ${(applied.length / 1e6).toFixed(2)} MB\n`);
  const servers: ApiServer[] = [];
  try {
    for (const schema of [false, true, false]) {
      servers.push(await startApiServer({ kubernetes: "1.34" }));
      await servers.at(-1)?.installCrd(crdOf(workflowKinds().Workflow, { schema }));
    }
    const [guarded] = servers as [ApiServer];
    execFileSync(kubectl, ["--kubeconfig", guarded.kubeconfig, "apply", "-k", `${MANIFESTS}/argo-workflows`]);
    while ((await tryCreate(guarded, chain(1, "absent"))).ok) await sleep(500);
    await sleep(15_000);

    console.log(
      "| Request | Policies | Schema | Neither | Against the schema | Against neither |\n|---|---|---|---|---|---|",
    );
    const report = (name: string, [ours = NaN, schema = NaN, bare = NaN]: readonly number[]): void => {
      const times = [ours, schema, bare].map((time) => `${time.toFixed(1)} ms`).join(" | ");
      console.log(`| ${name} | ${times} | ${(ours / schema).toFixed(2)} | ${(ours / bare).toFixed(2)} |`);
    };
    for (const [count, rounds] of [
      [1, 100],
      [5, 100],
      [30, 20],
      [1000, 3],
    ] as const) {
      report(`Create, ${count} tasks`, await medians(servers, rounds, (server) => tryCreate(server, chain(count))));
    }
    for (const server of servers) await server.request("POST", WORKFLOWS, chain(30));
    const write = (server: ApiServer, round: number): ReturnType<ApiServer["request"]> =>
      server.request(
        "PATCH",
        `${WORKFLOWS}/chain`,
        { status: { progress: `${round}/100` } },
        "application/merge-patch+json",
      );
    report("Status write, 30 tasks", await medians(servers, 100, write));
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
}
