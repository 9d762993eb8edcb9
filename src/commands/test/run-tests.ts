import { InputError } from "../../errors.ts";
import { BuiltPack } from "../../testing/built-pack.ts";
import { coverageOf, mutantsOf } from "../../testing/coverage.ts";
import { runGate } from "../../testing/gate.ts";
import type { TestedPack, TestRun } from "../../testing/test-run.ts";
import { headroomOf } from "../../testing/headroom.ts";
import type { Project } from "../project/project.ts";
import { type Filter, selectPacks } from "../project/select.ts";

export interface TestOptions extends Filter {
  readonly coverage?: boolean;
  readonly mutate?: boolean;
  readonly cluster?: boolean;
  readonly onProgress?: (text: string) => void;
}

/** Compiles the packs that are asked for and runs their fixtures. A pack that does not compile stops no other. */
export async function runTests(project: Project, options: TestOptions = {}): Promise<TestRun> {
  const gates: TestedPack[] = [];
  const errors: InputError[] = [];
  for (const pack of selectPacks(project, options)) {
    options.onProgress?.(`Testing ${pack.name}`);
    try {
      const gate = runGate(new BuiltPack(pack, project.settings), options.rule);
      const conditions = options.coverage || options.mutate ? coverageOf(gate) : undefined;
      gates.push({
        ...gate,
        headroom: headroomOf(gate),
        conditions,
        mutants: options.mutate && conditions ? mutantsOf(conditions) : undefined,
      });
      errors.push(...gate.errors);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.push(error);
    }
  }
  if (!options.cluster || gates.length === 0) return { gates, errors };
  const { replayOnTargets } = await import("../../testing/replay.ts");
  return { gates, errors, replays: await replayOnTargets(gates, project.settings.kubernetes, options.onProgress) };
}

/** 2 if something could not be tested, 1 if a fixture fails. */
export function exitStatusOf({ gates, errors, replays = [] }: TestRun): number {
  if (errors.length > 0) return 2;
  return [...gates, ...replays].some(({ cases }) => cases.some(({ difference }) => difference.length > 0)) ? 1 : 0;
}
