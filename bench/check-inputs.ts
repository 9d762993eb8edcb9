/** What the benchmarks of `vapsmith check` share. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";

export const COMMAND = fileURLToPath(new URL("../lib/src/cli/main.js", import.meta.url));
export const POLICIES = fileURLToPath(new URL("../dist-manifests", import.meta.url));
export const ROUNDS = 3;

/** Every tenth calls a template that does not exist. */
export function workflow(index: number): string {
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

export const workflows = (count: number): string[] => Array.from({ length: count }, (_, index) => workflow(index));

/**
 * Templates, and bytes of spec as JSON, in the middle of each tenth of 220 workflows from argoproj-labs/hera,
 * linz/topo-workflows and kubeflow/pipelines. The large ones are mostly scripts and annotations.
 */
const REAL_SIZES = [
  [1, 400],
  [1, 578],
  [2, 842],
  [2, 1049],
  [3, 1489],
  [4, 2618],
  [5, 6904],
  [6, 11_064],
  [8, 16_039],
  [10, 27_235],
] as const;

function workflowOfRealSize(index: number): string {
  const [count, bytes] = REAL_SIZES[index % REAL_SIZES.length] ?? REAL_SIZES[0];
  const names = Array.from({ length: Math.max(1, count - 1) }, (_, at) => `step-${at}`);
  const leaves = (source: string): object[] =>
    names.map((name) => ({
      name,
      inputs: { parameters: [{ name: "from", value: name }] },
      outputs: { parameters: [{ name: "done", valueFrom: { path: "/tmp/done" } }] },
      script: {
        image: "python:3.13",
        command: ["python"],
        source: `print("{{inputs.parameters.from}}", ${index})\n${source}`,
      },
    }));
  const tasks = names.map((name, at) => ({
    name,
    // One in a hundred calls a template that does not exist.
    template: index % 100 === 2 ? "rnu" : name,
    ...(at > 0 && {
      depends: `step-${at - 1}`,
      arguments: { parameters: [{ name: "from", value: `{{tasks.step-${at - 1}.outputs.parameters.done}}` }] },
    }),
  }));
  const specOf = (source: string): object =>
    count === 1
      ? { entrypoint: names[0], templates: leaves(source) }
      : { entrypoint: "main", templates: [{ name: "main", dag: { tasks } }, ...leaves(source)] };
  const line = "total = sum(row.size for row in rows)\n";
  const lines = Math.max(0, bytes - JSON.stringify(specOf("")).length) / names.length / (line.length + 1);
  const spec = specOf(line.repeat(Math.round(lines)));
  return stringify({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Workflow",
    metadata: { name: `export-${index}` },
    spec,
  });
}

export const workflowsOfRealSizes = (count: number): string[] =>
  Array.from({ length: count }, (_, index) => workflowOfRealSize(index));

/** Makes a folder with a file for each text. */
export function writeFiles(folder: string, texts: readonly string[]): void {
  mkdirSync(folder);
  texts.forEach((text, index) => writeFileSync(join(folder, `${index}.yaml`), text));
}
