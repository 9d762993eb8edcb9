import { relative } from "node:path";
import { checkFiles } from "../../../../src/commands/check/index.ts";
import { exitStatusOf } from "../../../../src/commands/print-report.ts";
import { bundledPolicies } from "../../../../src/input/policy-set.ts";

export const template = (name, callee = "work") => `apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: ${name}
spec:
  templates:
    - name: main
      steps:
        - - name: first
            template: ${callee}
    - name: work
      container:
        image: alpine
`;

/** Checks paths of a folder against the bundled packs, and tells the outcome with paths from that folder. */
export async function checkIn(folder, paths = ["."], options = {}) {
  const report = await checkFiles(
    paths.map((path) => `${folder}/${path}`),
    { policies: [bundledPolicies()], cwd: folder, ...options },
  );
  const short = (text) => text.replaceAll(`${folder}/`, "");
  return {
    ...report,
    status: exitStatusOf(report),
    names: report.results.map(({ name }) => name),
    findings: report.results.flatMap((result) =>
      result.findings.map(
        ({ file = result.file, position, severity, rule }) =>
          `${relative(folder, file)}:${position?.line} ${severity} ${rule}`,
      ),
    ),
    errors: report.errors.map(({ message }) => short(message)),
    notes: report.notes.map(short),
  };
}
