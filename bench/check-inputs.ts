/** What the benchmarks of `vapsmith check` share. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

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

/** Makes a folder with a file for each text. */
export function writeFiles(folder: string, texts: readonly string[]): void {
  mkdirSync(folder);
  texts.forEach((text, index) => writeFileSync(join(folder, `${index}.yaml`), text));
}
