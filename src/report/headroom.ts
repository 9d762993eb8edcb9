import type { GateResult } from "../testing/gate.ts";
import { headroomOf, type Usage } from "../testing/headroom.ts";
import { checkedSizesOf } from "../testing/reach.ts";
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

/** The sizes up to which each policy takes one pass, and checks everything. */
export function formatReach(gates: readonly GateResult[]): string[] {
  const rows = gates.flatMap((gate) =>
    gate.built.emitted.policies.flatMap((policy) => {
      if (policy.reach === undefined) return [];
      const checked = checkedSizesOf(policy, gate);
      const sizes = [policy.reach.onePass, checked?.create, checked?.update];
      return [[policy.name, ...sizes.map((size) => (size === undefined ? "-" : formatSize(size)))]];
    }),
  );
  const header = ["Policy", "One pass up to", "Every rule up to", "In an update"];
  return rows.length === 0 ? [] : formatTable([header, ...rows], 1);
}

export const formatSize = (characters: number): string =>
  `${(characters / 1000).toLocaleString("en-US", { maximumSignificantDigits: 2 })} KB`;
