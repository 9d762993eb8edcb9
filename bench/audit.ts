import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { workflowKinds } from "../policies/argo-workflows/kinds.ts";
import type { JsonObject } from "../src/json.ts";
import { crdOf } from "../src/schema/crd-of.ts";
import { startApiServer, type ApiServer } from "../src/testing/api-server.ts";

const [SMALL, LARGE] = [2000, 20_000];
const FAULTY_EVERY = 100;
const RUNS = 3;
const WRITERS = 8;
const POLICIES = "dist-manifests/argo-workflows";
const REPORT_PEAK = `data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))`;

/** How the time and the memory of `vapsmith audit` grow with the number of stored objects. */
export async function run(): Promise<void> {
  const server = await startApiServer();
  try {
    await server.installCrd(crdOf(workflowKinds().Workflow, { schema: false }));
    await store(server, 0, SMALL);
    const small = await measure(server, SMALL);
    await store(server, SMALL, LARGE);
    const large = await measure(server, LARGE);

    const row = (name: string, time: string, memory: string): void => console.log(`| ${name} | ${time} | ${memory} |`);
    row("Workflows", `Time (median of ${RUNS})`, "Peak memory");
    row("---", "---", "---");
    for (const { count, seconds, megabytes } of [small, large])
      row(String(count), `${seconds.toFixed(1)} s`, `${megabytes.toFixed(0)} MB`);
    row(
      "Ratio",
      `${(large.seconds / small.seconds).toFixed(1)} (aim: at most 11)`,
      `${(large.megabytes / small.megabytes).toFixed(2)} (aim: at most 1.5)`,
    );
  } finally {
    await server.stop();
  }
}

function workflow(index: number): JsonObject {
  const tasks = ["fetch", "build", "publish"].map((name, at, names) => ({
    name,
    template: index % FAULTY_EVERY === 0 && at === 0 ? "absent" : "run",
    dependencies: names.slice(0, at),
    arguments: { parameters: [{ name: "step", value: `${name}-${index}` }] },
  }));
  const container = { image: "registry.example.com/tools:1.4", args: ["{{inputs.parameters.step}}"] };
  const templates = [
    { name: "main", dag: { tasks } },
    { name: "run", inputs: { parameters: [{ name: "step" }] }, container },
  ];
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Workflow",
    metadata: { name: `job-${index}` },
    spec: { entrypoint: "main", templates },
  };
}

async function store(server: ApiServer, from: number, to: number): Promise<void> {
  let next = from;
  const writer = async (): Promise<void> => {
    while (next < to) {
      const { ok, body } = await server.request(
        "POST",
        "/apis/argoproj.io/v1alpha1/namespaces/default/workflows",
        workflow(next++),
      );
      if (!ok) throw new Error(`could not store a workflow: ${JSON.stringify(body)}`);
    }
  };
  await Promise.all(Array.from({ length: WRITERS }, writer));
}

async function measure(
  server: ApiServer,
  count: number,
): Promise<{ count: number; seconds: number; megabytes: number }> {
  const command = ["lib/src/cli/main.js", "audit", "-A", "--policies", POLICIES, "--kubeconfig", server.kubeconfig];
  const times: number[] = [];
  const peaks: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    // It exits with status 1, for the faulty workflows.
    const { stdout, stderr } = await promisify(execFile)(process.execPath, ["--import", REPORT_PEAK, ...command]).catch(
      (error: { stdout: string; stderr: string }) => error,
    );
    times.push((performance.now() - start) / 1000);
    if (!stdout.includes(`${count} objects: ${count / FAULTY_EVERY} denied`))
      throw new Error(`the audit went wrong: ${stdout.slice(-200)}${stderr}`);
    peaks.push(Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024);
  }
  const median = (values: number[]): number => values.sort((a, b) => a - b)[RUNS >> 1] ?? NaN;
  return { count, seconds: median(times), megabytes: median(peaks) };
}
