import { InputError } from "../../errors.ts";
import type { Report } from "../../input/results.ts";
import { type Format, printable, progressLine } from "../../report/index.ts";
import { printReport } from "../print-report.ts";
import { checkFiles, type CheckOptions } from "./check-files.ts";

export interface CheckFlags extends CheckOptions {
  readonly format: Format;
  readonly warningsAsErrors?: boolean;
  readonly dryRunPods?: boolean;
  readonly kubeconfig?: string;
  readonly context?: string;
}

/** Checks files, prints the report, and gives the exit status. */
export async function checkCommand(paths: string[], flags: CheckFlags): Promise<number> {
  const progress = progressLine(process.stderr);
  const note = (text: string): void => console.error(`note: ${printable(text)}`);
  let report: Report;
  try {
    report = await checkFiles(paths, {
      ...flags,
      ...(flags.dryRunPods && (await (await import("./pod-checks.ts")).podChecks(flags, note))),
      onRead: (done, total) => progress.update(() => `Reading ${done} of ${total}`),
      onJudged: (done, total) => progress.update(() => `Checked ${done} of ${total} objects`),
    });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    report = { results: [], errors: [error] };
  } finally {
    progress.clear();
  }
  report.notes?.forEach(note);
  return printReport(report, flags.format, flags);
}
