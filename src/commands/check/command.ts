// `npm run compile` bundles this module with all that it imports, as Node.js is slow to load many small files. The
// bundle has its own copy of every class, so errors must not leave it.
import { setFlagsFromString } from "node:v8";
import { checkFiles } from "./index.ts";
import { loadPolicies, notesOn } from "../../input/policy-set.ts";
import type { Report } from "../../input/results.ts";
import { InputError } from "../../errors.ts";
import { type Format, printable, progressLine } from "../../report/index.ts";
import { printReport } from "../print-report.ts";

export interface CheckFlags {
  readonly policies?: string[];
  readonly old?: string[];
  readonly kubernetes?: string;
  readonly namespace?: string;
  readonly format: Format;
  readonly warningsAsErrors?: boolean;
  readonly limits: boolean;
  readonly shapeWarnings: boolean;
  readonly dryRunPods?: boolean;
  readonly kubeconfig?: string;
  readonly context?: string;
}

/** Checks files, prints the report, and gives the exit status. */
export async function checkCommand(paths: string[], flags: CheckFlags): Promise<number> {
  // A run lasts a second or two. By default V8 spends as long again on inlining, in threads that compete with this one.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=100");
  const progress = progressLine(process.stderr);
  let report: Report;
  try {
    const policies = await loadPolicies(flags.policies);
    const note = (text: string): void => console.error(`note: ${printable(text)}`);
    notesOn(policies).forEach(note);
    report = await checkFiles(paths, policies, {
      ...flags,
      ...(flags.dryRunPods && (await (await import("./pod-checks.ts")).podChecks(policies.pods, flags, note))),
      onProgress: ({ objects, file, files }) =>
        progress.update(() => `Checked ${objects} objects; file ${file} of ${files}`),
    });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    report = { results: [], errors: [error] };
  } finally {
    progress.clear();
  }
  return printReport(report, flags.format, flags);
}
