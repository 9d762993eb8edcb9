import { relative } from "node:path";
import { compileSecondsOf, LONG_COMPILE_SECONDS } from "../../compile/compile-time.ts";
import { formatChanges } from "../../report/changes.ts";
import { formatFailures, formatTally } from "../../report/fixtures.ts";
import { joinParagraphs } from "../../report/outcomes.ts";
import { formatCompileTime, formatCosts, formatReach } from "../../report/headroom.ts";
import { printable } from "../../report/printable.ts";
import { wantsColour } from "../../report/text.ts";
import { reachOf } from "../../testing/reach.ts";
import type { TestedPack } from "../../testing/test-run.ts";
import { print } from "../print.ts";
import { loadProject } from "../project/load.ts";
import { exitStatusOf } from "../test/run-tests.ts";
import { build } from "./build.ts";

export interface BuildFlags {
  readonly config?: string;
  readonly check?: boolean;
}

function costsOf(gates: readonly TestedPack[]): string[][] {
  const seconds = compileSecondsOf(gates.flatMap(({ built }) => built.emitted.policies));
  return [
    formatCosts(gates.flatMap(({ headroom }) => headroom)),
    [
      ...gates.flatMap((gate) => reachOf(gate) ?? []).map(formatReach),
      ...formatCompileTime(seconds, seconds > LONG_COMPILE_SECONDS),
    ],
  ];
}

export function buildCommand({ config, check = false }: BuildFlags): Promise<number> {
  return print(async (onProgress) => {
    const project = await loadProject(config);
    const folder = printable(relative(process.cwd(), project.output));
    const { tests, changes } = await build(project, { check, onProgress });
    if (changes === undefined) {
      const failures = formatFailures(tests, wantsColour(process.stdout));
      const text = joinParagraphs([...failures, [formatTally(tests), `${folder} is left as it was`]]);
      return { text, errors: tests.errors, status: exitStatusOf(tests) };
    }
    const headroom = check ? [] : costsOf(tests.gates);
    const text = joinParagraphs([...headroom, [formatTally(tests), ...formatChanges(folder, changes, check)]]);
    return { text, status: check && changes.length > 0 ? 1 : 0 };
  });
}
