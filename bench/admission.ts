/** What the policies add to a request on a real server, against a CRD with a full schema and against nothing. */
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { workflowKinds } from "../policies/argo-workflows/kinds.ts";
import type { JsonObject } from "../src/json.ts";
import { crdOf } from "../src/schema/crd-of.ts";
import { findTool, startApiServer, type ApiServer } from "../src/testing/api-server.ts";

const MANIFESTS = fileURLToPath(new URL("../dist-manifests", import.meta.url));
const NAMESPACE = "/apis/argoproj.io/v1alpha1/namespaces/default";

/** Tasks, and kilobytes of spec. Real workflows have a median of 4 KB, and the large ones are mostly scripts. */
const SIZES = [
  [1, 1],
  [4, 4],
  [10, 12],
  [25, 35],
  [60, 100],
] as const;

/** A chain of tasks, each with a script of its own that reads the output of the one before it. */
function workflow(kind: string, count: number, kilobytes: number, last = `stage-${count - 1}`): JsonObject {
  const numbers = Array.from({ length: count }, (_, number) => number);
  const tasks = numbers.map((number) => ({
    name: `task-${number}`,
    template: number === count - 1 ? last : `stage-${number}`,
    ...(number > 0 && { depends: `task-${number - 1}` }),
    arguments: {
      parameters: [{ name: "item", value: number > 0 ? `{{tasks.task-${number - 1}.outputs.result}}` : "a" }],
    },
  }));
  const specOf = (script: string): JsonObject => ({
    entrypoint: "main",
    templates: [
      { name: "main", dag: { tasks } },
      ...numbers.map((number) => ({
        name: `stage-${number}`,
        inputs: { parameters: [{ name: "item" }] },
        script: { image: "python:3.13", command: ["python"], source: `print("{{inputs.parameters.item}}")\n${script}` },
      })),
    ],
  });
  const line = "total = sum(row.size for row in rows)\n";
  const lines = (1000 * kilobytes - JSON.stringify(specOf("")).length) / count / (line.length + 1);
  const spec = specOf(line.repeat(Math.floor(lines)));
  return { apiVersion: "argoproj.io/v1alpha1", kind, metadata: { name: `chain-${count}` }, spec };
}

const tryCreate = (server: ApiServer, object: JsonObject): ReturnType<ApiServer["request"]> =>
  server.request("POST", `${NAMESPACE}/workflows?dryRun=All`, object);

/** The median time of a request on each server. They take turns, so that other work disturbs them alike. */
async function medians(
  servers: readonly ApiServer[],
  rounds: number,
  send: (server: ApiServer, round: number) => ReturnType<ApiServer["request"]>,
  denying?: ApiServer,
): Promise<number[]> {
  const times = servers.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, server] of servers.entries()) {
      const start = performance.now();
      const { ok, body, warnings } = await send(server, round);
      if (ok === (server === denying)) throw new Error(`wrong verdict: ${JSON.stringify(body).slice(0, 300)}`);
      if (warnings.length > 0) throw new Error(`warned: ${warnings.join("; ")}`);
      times[index]?.push(performance.now() - start);
    }
  }
  return times.map((series) => series.sort((a, b) => a - b)[Math.floor(rounds / 2)] ?? NaN);
}

/** From the end of the old process to the first write that the new one takes. */
async function secondsToRestart(server: ApiServer): Promise<number> {
  const start = performance.now();
  await server.restart();
  const write = (): ReturnType<ApiServer["request"]> =>
    server.request("POST", "/api/v1/namespaces/default/configmaps?dryRun=All", { metadata: { name: "probe" } });
  while (!(await write()).ok) await sleep(100);
  return (performance.now() - start) / 1000;
}

function printRow(name: string, [ours = NaN, schema = NaN, bare = NaN]: readonly number[], unit = "ms"): void {
  const times = [ours, schema, bare].map((time) => `${time.toFixed(1)} ${unit}`).join(" | ");
  console.log(`| ${name} | ${times} | ${(ours / schema).toFixed(1)} |`);
}

async function compare(servers: readonly ApiServer[]): Promise<void> {
  const [guarded] = servers;
  console.log("| Request | Policies | Schema | Neither | Against the schema |\n|---|---|---|---|---|");
  for (const [count, kilobytes] of SIZES) {
    const valid = workflow("Workflow", count, kilobytes);
    printRow(`Create, ${kilobytes} KB`, await medians(servers, 40, (server) => tryCreate(server, valid)));
  }
  for (const [count, kilobytes] of SIZES) {
    const stored = workflow("WorkflowTemplate", count, kilobytes);
    for (const server of servers) await server.request("POST", `${NAMESPACE}/workflowtemplates`, stored);
    const path = `${NAMESPACE}/workflowtemplates/chain-${count}?dryRun=All`;
    const update = (server: ApiServer): ReturnType<ApiServer["request"]> =>
      server.request("PATCH", path, { spec: { parallelism: 2 } });
    printRow(`Update, ${kilobytes} KB`, await medians(servers, 20, update));
  }
  for (const [count, kilobytes] of SIZES) {
    const faulty = workflow("Workflow", count, kilobytes, "absent");
    printRow(`Denial, ${kilobytes} KB`, await medians(servers, 10, (server) => tryCreate(server, faulty), guarded));
  }
  for (const server of servers) await server.request("POST", `${NAMESPACE}/workflows`, workflow("Workflow", 10, 12));
  const writeStatus = (server: ApiServer, round: number): ReturnType<ApiServer["request"]> =>
    server.request("PATCH", `${NAMESPACE}/workflows/chain-10`, { status: { progress: `${round}/100` } });
  printRow("Status write, 12 KB", await medians(servers, 100, writeStatus));
  const restarts: number[] = [];
  for (const server of servers) restarts.push(await secondsToRestart(server));
  printRow("Restart", restarts, "s");
}

export async function run(): Promise<void> {
  const kubectl = await findTool("kubectl");
  const applied = execFileSync(kubectl, ["kustomize", MANIFESTS], { maxBuffer: 1e8 });
  console.log(`dist-manifests as applied: ${(applied.length / 1e6).toFixed(2)} MB\n`);
  const { Workflow, WorkflowTemplate } = workflowKinds();
  const servers: ApiServer[] = [];
  try {
    for (const schema of [false, true, false]) {
      servers.push(await startApiServer({ kubernetes: "1.34" }));
      for (const kind of [Workflow, WorkflowTemplate]) await servers.at(-1)?.installCrd(crdOf(kind, { schema }));
    }
    const [guarded] = servers as [ApiServer];
    execFileSync(kubectl, ["--kubeconfig", guarded.kubeconfig, "apply", "-k", MANIFESTS]);
    while ((await tryCreate(guarded, workflow("Workflow", 1, 1, "absent"))).ok) await sleep(500);
    // The policies that came later may still be compiling.
    await sleep(20_000);
    await compare(servers);
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
}
