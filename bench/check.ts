/** How `vapsmith check` scales, how soon it starts, and how fast it reads YAML. Runs the compiled command. */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseAllDocuments } from "yaml";
import { readYaml } from "../src/manifests/read-yaml.ts";

const COMMAND = fileURLToPath(new URL("../lib/src/cli/main.js", import.meta.url));
const POLICIES = fileURLToPath(new URL("../dist-manifests", import.meta.url));
const REPORT_MEMORY = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
const ROUNDS = 3;

/** Every tenth calls a template that does not exist. */
function workflow(index: number): string {
  return `apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: export-${index}
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - name: fetch
            template: run
            arguments:
              parameters: [{ name: step, value: fetch-${index} }]
          - name: send
            template: ${index % 10 === 9 ? "rnu" : "run"}
            dependencies: [fetch]
            arguments:
              parameters: [{ name: step, value: send-${index} }]
    - name: run
      inputs:
        parameters:
          - name: step
      container:
        image: alpine:3.22
        command: [sh, -c, "echo {{inputs.parameters.step}}"]
        resources:
          limits: { cpu: 500m, memory: 64Mi }
`;
}

const workflows = (count: number): string[] => Array.from({ length: count }, (_, index) => workflow(index));

/** The least of some rounds, which is the one that other work disturbed least. */
function fastest(action: () => unknown): number {
  const times = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    action();
    return performance.now() - start;
  });
  return Math.min(...times);
}

function check(path: string, count: number): { milliseconds: number; megabytes: number } {
  let megabytes = 0;
  const milliseconds = fastest(() => {
    const args = ["--import", REPORT_MEMORY, COMMAND, "check", path, "--policies", POLICIES];
    const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8", maxBuffer: 1e9 });
    const denied = Math.floor(count / 10);
    if (!stdout.includes(`: ${denied} denied, 0 warned, ${count - denied} allowed`)) {
      throw new Error(`check gave another result than expected:\n${stdout.slice(-500)}${stderr}`);
    }
    megabytes = Math.max(megabytes, Number(stderr) / 1024);
  });
  return { milliseconds, megabytes };
}

const LAYOUTS: Record<string, (path: string, texts: readonly string[]) => void> = {
  "a file each": (path, texts) => {
    mkdirSync(path);
    texts.forEach((text, index) => writeFileSync(join(path, `${index}.yaml`), text));
  },
  "one file": (path, texts) => writeFileSync(path, texts.join("---\n")),
};

export function run(): void {
  const folder = mkdtempSync(join(tmpdir(), "vapsmith-bench-"));
  try {
    console.log(
      "| Workflows in | 1,000 | 10,000 | Ratio (at most 11) | Peak memory (under 400 MB) |\n|---|---|---|---|---|",
    );
    for (const [layout, write] of Object.entries(LAYOUTS)) {
      const measure = (count: number): ReturnType<typeof check> => {
        const path = join(folder, `${layout}-${count}`);
        write(path, workflows(count));
        return check(path, count);
      };
      const [few, many] = [measure(1000), measure(10_000)];
      const times = [few, many].map(({ milliseconds }) => `${milliseconds.toFixed(0)} ms`).join(" | ");
      const ratio = (many.milliseconds / few.milliseconds).toFixed(1);
      console.log(`| ${layout} | ${times} | ${ratio} | ${many.megabytes.toFixed(0)} MB |`);
    }

    writeFileSync(join(folder, "one.yaml"), workflow(0));
    const single = check(join(folder, "one.yaml"), 1).milliseconds;
    const empty = fastest(() => spawnSync(process.execPath, ["-e", "0"]));
    console.log(
      `\nOne Workflow: ${single.toFixed(0)} ms, ${(single / empty).toFixed(1)} times an empty run of Node.js.`,
    );

    const text = workflows(1000).join("---\n");
    const ours = fastest(() => readYaml(text, "bench.yaml"));
    const library = fastest(() => parseAllDocuments(text).map((document): unknown => document.toJS()));
    console.log(
      `Reading 1,000 Workflows: ${ours.toFixed(0)} ms, ${(library / ours).toFixed(1)} times as fast as the yaml package.`,
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}
