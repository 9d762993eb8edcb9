import { InputError } from "../errors.ts";
import { printable } from "../report/printable.ts";
import { progressLine } from "../report/progress.ts";
import { formatError, wantsColour } from "../report/text.ts";

export interface Printout {
  readonly text: string;
  readonly notes?: readonly string[];
  readonly errors?: readonly InputError[];
  readonly status: number;
}

/** Runs a command under a progress line, prints what it gives and returns its exit status. */
export async function print(action: (onProgress: (text: string) => void) => Promise<Printout>): Promise<number> {
  const progress = progressLine(process.stderr);
  let printout: Printout;
  try {
    printout = await action((text) => progress.update(() => text));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    printout = { text: "", errors: [error], status: 2 };
  } finally {
    progress.clear();
  }
  for (const note of printout.notes ?? []) console.error(`note: ${printable(note)}`);
  process.stdout.write(printout.text);
  const colour = wantsColour(process.stderr);
  for (const error of printout.errors ?? []) process.stderr.write(formatError(error, { colour }));
  return printout.status;
}
