import type { GateResult } from "../testing/gate.ts";
import { headroomOf, type Usage } from "../testing/headroom.ts";
import { oneLine } from "./printable.ts";
import { formatTable } from "./table.ts";

export function formatUsage({ used, limit }: Usage): string {
  const percent = (100 * used) / limit;
  return `${used.toLocaleString("en-US")} (${percent > 0 && percent < 1 ? "<1" : Math.round(percent)}%)`;
}

/** Each policy's size, and its highest cost on any fixture, as shares of the server's limits. */
export function formatCosts(gates: readonly GateResult[]): string[] {
  const rows = gates
    .flatMap(headroomOf)
    .map(({ policy, bytes, expression, matchConditions, total }) => [
      policy.name,
      ...[bytes, expression, matchConditions, total].map(formatUsage),
    ]);
  const header = ["Policy", "Bytes", "Dearest expression", "Match conditions", "Validations"];
  return rows.length === 0 ? [] : formatTable([header, ...rows], 1);
}

/** The size up to which each policy checks everything. */
export function formatReach(gates: readonly GateResult[]): string[] {
  const policies = gates.flatMap(({ built }) => built.emitted.policies).filter(({ role }) => role !== "notice");
  const rows = policies.map(({ name, reach }) => [name, oneLine(reach)]);
  return rows.length === 0 ? [] : formatTable([["Policy", "Reach"], ...rows]);
}
