import { InputError } from "../../errors.ts";
import { formatLogJson, formatLogText } from "../../report/log-report.ts";
import { exitStatusFor } from "../print-report.ts";
import { print } from "../print.ts";
import { sumLogs } from "./sum-log.ts";

interface LogFlags {
  readonly format: string;
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly warningsAsErrors?: boolean;
}

const EVENTS_PER_UPDATE = 10_000;

/** `vapsmith audit --log`: prints the sums and gives the exit status. It opens no connection. */
export function logCommand(files: readonly string[], flags: LogFlags): Promise<number> {
  return print(async (tell) => {
    if (flags.format !== "text" && flags.format !== "json") {
      throw new InputError("--log", `a log's sums have no ${flags.format} report`, "Use --format text or json.");
    }
    const report = await sumLogs(files, {
      namespace: flags.allNamespaces ? undefined : flags.namespace,
      onProgress(events) {
        if (events % EVENTS_PER_UPDATE === 0) tell(`Read ${events} events`);
      },
    });
    const { notes, errors, summary } = report;
    const text = flags.format === "json" ? formatLogJson(report) : formatLogText(report);
    return { text, notes, errors, status: exitStatusFor({ ...summary, errors: errors.length }, flags) };
  });
}
