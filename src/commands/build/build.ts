import { type Change, changesTo, writeFolder } from "../../output/write-folder.ts";
import { manifestFilesOf } from "../../output/manifests.ts";
import type { TestRun } from "../../testing/test-run.ts";
import type { Project } from "../project/project.ts";
import { exitStatusOf, runTests, type TestOptions } from "../test/run-tests.ts";

export interface BuildOptions extends Pick<TestOptions, "onProgress"> {
  /** Only compare. */
  readonly check?: boolean;
}

export interface Build {
  readonly tests: TestRun;
  /** Absent if the gate did not hold. Then nothing was written. */
  readonly changes?: readonly Change[];
}

/** Compiles every pack, runs the gate and, if it holds, writes the output folder. */
export async function build(project: Project, { check = false, onProgress }: BuildOptions = {}): Promise<Build> {
  const tests = await runTests(project, { onProgress });
  if (exitStatusOf(tests) !== 0) return { tests };
  const packs = tests.gates.map(({ built }) => built.emitted);
  const files = manifestFilesOf(packs, project.settings, project.optIn);
  return { tests, changes: (check ? changesTo : writeFolder)(project.output, files) };
}
