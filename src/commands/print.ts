import { relative } from "node:path";
import { InputError } from "../errors.ts";
import type { Change } from "../output/write-folder.ts";
import { build } from "./build/build.ts";
import { loadProject } from "./project/load.ts";
import { exitStatusOf, runTests, type TestOptions } from "./test/run-tests.ts";
import { counted } from "../report/describe.ts";
import { formatFailures, formatTally, formatTestJunit, formatTestRun, joinParagraphs } from "../report/fixtures.ts";
import { formatCosts, formatReach } from "../report/headroom.ts";
import { printable } from "../report/printable.ts";
import { progressLine } from "../report/progress.ts";
import { formatError, wantsColour } from "../report/text.ts";

const MAX_CHANGES_SHOWN = 20;

export interface TestFlags extends Omit<TestOptions, "onProgress"> {
  readonly config?: string;
  readonly format: "text" | "junit";
}

export interface BuildFlags {
  readonly config?: string;
  readonly check?: boolean;
}

export interface Printout {
  readonly text: string;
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
  // A reader such as `head` may leave early, which is no fault.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  process.stdout.write(printout.text);
  const colour = wantsColour(process.stderr);
  for (const error of printout.errors ?? []) process.stderr.write(formatError(error, { colour }));
  return printout.status;
}

export function printTest(flags: TestFlags): Promise<number> {
  return print(async (onProgress) => {
    const run = await runTests(await loadProject(flags.config), { ...flags, onProgress });
    const text = flags.format === "junit" ? formatTestJunit(run) : formatTestRun(run, wantsColour(process.stdout));
    return { text, errors: run.errors, status: exitStatusOf(run) };
  });
}

export function printBuild({ config, check = false }: BuildFlags): Promise<number> {
  return print(async (onProgress) => {
    const project = await loadProject(config);
    const folder = printable(relative(process.cwd(), project.output));
    const { tests, changes } = await build(project, { check, onProgress });
    if (changes === undefined) {
      const failures = formatFailures(tests, wantsColour(process.stdout));
      const text = joinParagraphs([...failures, [formatTally(tests), `${folder} is left as it was`]]);
      return { text, errors: tests.errors, status: exitStatusOf(tests) };
    }
    const headroom = check ? [] : [formatCosts(tests.gates), formatReach(tests.gates)];
    const text = joinParagraphs([...headroom, [formatTally(tests), ...formatChanges(folder, changes, check)]]);
    return { text, status: check && changes.length > 0 ? 1 : 0 };
  });
}

function formatChanges(folder: string, changes: readonly Change[], check: boolean): string[] {
  if (changes.length === 0) return [`${folder} is up to date`];
  if (!check) {
    const counts = (["added", "changed", "removed"] as const)
      .map((kind) => [kind, changes.filter(({ change }) => change === kind).length] as const)
      .filter(([, count]) => count > 0);
    return [`Wrote ${folder}: ${counts.map(([kind, count]) => `${counted(count, "file")} ${kind}`).join(", ")}`];
  }
  const words = { added: "missing ", changed: "differs ", removed: "obsolete" };
  return [
    `${folder} is stale; run \`vapsmith build\``,
    ...changes.slice(0, MAX_CHANGES_SHOWN).map(({ path, change }) => `  ${words[change]}  ${path}`),
    ...(changes.length > MAX_CHANGES_SHOWN ? [`  and ${changes.length - MAX_CHANGES_SHOWN} more`] : []),
  ];
}
