import { BINDING_BUDGET, MATCH_CONDITIONS_BUDGET } from "../admission/index.ts";
import type { Spending } from "../admission/types.ts";
import { COST_LIMIT } from "../cel/index.ts";
import { appliedBytes, type CompiledPolicy } from "../compile/index.ts";
import { resourcesOf } from "../output/bindings.ts";
import type { GateResult } from "./gate.ts";

/** Client-side apply keeps a copy of the object in an annotation, and annotations may hold this much. */
export const APPLY_LIMIT_BYTES = 256 * 1024;

export interface Usage {
  readonly used: number;
  readonly limit: number;
}

/** How near a policy comes to the server's limits. The costs are the highest of any fixture. */
export interface Headroom {
  readonly policy: CompiledPolicy;
  readonly bytes: Usage;
  /** The dearest single expression or variable. */
  readonly expression: Usage;
  readonly matchConditions: Usage;
  /** All validations and messages, with the variables that they read. */
  readonly total: Usage;
}

export function headroomOf({ built, cases }: GateResult): Headroom[] {
  const spent = cases.flatMap(({ answer }) => answer?.spending ?? []);
  return built.emitted.policies.map((policy) => {
    const own = spent.filter((spending) => spending.policy === policy.name);
    const highest = (cost: (spending: Spending) => number, limit: number): Usage => ({
      used: own.reduce((most, spending) => Math.max(most, cost(spending)), 0),
      limit,
    });
    const [labelled] = resourcesOf(policy, built.pack, built.settings);
    return {
      policy,
      bytes: { used: appliedBytes(labelled), limit: APPLY_LIMIT_BYTES },
      expression: highest(({ dearest }) => dearest.cost, COST_LIMIT),
      matchConditions: highest(({ matchConditions }) => matchConditions, MATCH_CONDITIONS_BUDGET),
      total: highest(({ total }) => total, BINDING_BUDGET),
    };
  });
}
