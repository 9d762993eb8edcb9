import type { InputError } from "../errors.ts";
import type { CoveredCondition, Mutant } from "./coverage.ts";
import type { GateResult } from "./gate.ts";
import type { Headroom } from "./headroom.ts";
import type { Replay } from "./replay.ts";

export interface TestedPack extends GateResult {
  readonly headroom: readonly Headroom[];
  readonly conditions?: readonly CoveredCondition[];
  readonly mutants?: readonly Mutant[];
}

export interface TestRun {
  readonly gates: readonly TestedPack[];
  /** Packs that do not compile, and rules that lack fixtures. */
  readonly errors: readonly InputError[];
  readonly replays?: readonly Replay[];
}
