import { formatTestJunit, formatTestRun } from "../../report/fixtures.ts";
import { wantsColour } from "../../report/text.ts";
import { print } from "../print.ts";
import { loadProject } from "../project/load.ts";
import { exitStatusOf, runTests, type TestOptions } from "./run-tests.ts";

export interface TestFlags extends Omit<TestOptions, "onProgress"> {
  readonly config?: string;
  readonly format: "text" | "junit";
}

export function testCommand(flags: TestFlags): Promise<number> {
  return print(async (onProgress) => {
    const run = await runTests(await loadProject(flags.config), { ...flags, onProgress });
    const text = flags.format === "junit" ? formatTestJunit(run) : formatTestRun(run, wantsColour(process.stdout));
    return { text, errors: run.errors, status: exitStatusOf(run) };
  });
}
