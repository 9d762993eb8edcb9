/** `vapsmith check` beside an earlier release, and beside `argo lint --offline` and the Kyverno CLI if they are on PATH. */
import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { workflowKinds } from "../policies/argo-workflows/kinds.ts";
import { crdOf } from "../src/schema/crd-of.ts";
import { COMMAND, POLICIES, ROUNDS, workflow, workflows, workflowsOfRealSizes, writeFiles } from "./check-inputs.ts";

const LONGEST_RUN_S = 60;
/** A run of one file is short enough for noise to hide a difference. */
const SHORT_ROUNDS = 10;
const PACK = join(POLICIES, "argo-workflows");

interface Tool {
  readonly program: string;
  readonly args: (input: string, scratch: string) => string[];
  /** Matches once for each planted fault that it reports. */
  readonly fault: RegExp;
}

const vapsmith = (command: string, policies: string): Tool => ({
  program: process.execPath,
  args: (input) => [command, "check", input, "--policies", policies],
  fault: /deny: no template named "rnu"/g,
});

const PEERS: Readonly<Record<string, Tool>> = {
  "argo lint --offline": {
    program: "argo",
    args: (input) => ["lint", "--offline", "--output", "simple", input],
    fault: /template name 'rnu' undefined/g,
  },
  // It needs a release that has --crd-paths, such as 1.19.
  "kyverno apply": {
    program: "kyverno",
    args: (input, scratch) => [
      "apply",
      ...readdirSync(PACK).flatMap((name) => (name.endsWith(".policy.yaml") ? join(PACK, name) : [])),
      ...["--resource", input, "--crd-paths", join(scratch, "crd.yaml")],
    ],
    fault: /no template named "rnu"/g,
  },
};

const INPUTS: Readonly<Record<string, readonly string[]>> = {
  "1 valid file": [workflow(0)],
  "1 faulty file": [workflow(9)],
  "1,000 small files": workflows(1000),
  "1,000 of real sizes": workflowsOfRealSizes(1000),
};

/** The seconds of one run, or why there are none. A run counts only if it reports exactly the planted faults. */
function time({ program, args, fault }: Tool, input: string, faults: number, scratch: string): number | string {
  const start = performance.now();
  const { stdout, stderr, status, error } = spawnSync(program, args(input, scratch), {
    encoding: "utf8",
    maxBuffer: 1e9,
    timeout: LONGEST_RUN_S * 1000,
    killSignal: "SIGKILL",
    // A file that does not exist, so that no tool turns to the user's cluster.
    env: { ...process.env, KUBECONFIG: join(scratch, "no-kubeconfig") },
  });
  const seconds = (performance.now() - start) / 1000;
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (code === "ENOENT") return "not on PATH";
  if (code === "ETIMEDOUT") return `stopped after ${LONGEST_RUN_S} s`;
  if (error) throw error;
  const found = `${stdout}${stderr}`.match(fault)?.length ?? 0;
  return found === faults && (status === 0) === (faults === 0)
    ? seconds
    : `void: ${found} of ${faults} faults, status ${status}`;
}

/** The tools take turns, and the best round of each counts. `released` is the folder of a built release. */
export function compareWithPeers(scratch: string, released?: string): void {
  writeFileSync(join(scratch, "crd.yaml"), JSON.stringify(crdOf(workflowKinds().Workflow, { schema: false })));
  const named = {
    "vapsmith check": vapsmith(COMMAND, POLICIES),
    ...(released !== undefined && {
      "the release": vapsmith(join(released, "lib/src/cli/main.js"), join(released, "dist-manifests")),
    }),
    ...PEERS,
  };
  const tools = Object.values(named);
  console.log(`\n| Workflows | ${Object.keys(named).join(" | ")} |\n|${"---|".repeat(tools.length + 1)}`);
  for (const [number, [label, texts]] of Object.entries(INPUTS).entries()) {
    const input = join(scratch, `peers-${number}`);
    writeFiles(input, texts);
    const faults = texts.filter((text) => text.includes("rnu")).length;
    let best = tools.map((): number | string => Infinity);
    for (let round = 0; round < (texts.length === 1 ? SHORT_ROUNDS : ROUNDS); round++) {
      best = tools.map((tool, index) => {
        const before = best[index] ?? Infinity;
        if (typeof before === "string") return before;
        const now = time(tool, input, faults, scratch);
        return typeof now === "string" ? now : Math.min(before, now);
      });
    }
    const cells = best.map((each) =>
      typeof each === "string" ? each : `${each.toFixed(2)} s (${(each / Number(best[0])).toFixed(2)}x)`,
    );
    console.log(`| ${label} | ${cells.join(" | ")} |`);
  }
}
