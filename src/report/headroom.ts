import type { Headroom, Usage } from "../testing/headroom.ts";
import type { Reach } from "../testing/reach.ts";
import { formatTable } from "./table.ts";

export function formatUsage({ used, limit }: Usage): string {
  const percent = (100 * used) / limit;
  return `${used.toLocaleString("en-US")} (${percent > 0 && percent < 1 ? "<1" : Math.round(percent)}%)`;
}

/** Each policy's size, and its highest cost on any fixture, as shares of the server's limits. */
export function formatCosts(headroom: readonly Headroom[]): string[] {
  const rows = headroom.map(({ policy, bytes, expression, matchConditions, total }) => [
    policy.name,
    ...[bytes, expression, matchConditions, total].map(formatUsage),
  ]);
  const header = ["Policy", "Bytes", "Dearest expression", "Match conditions", "Validations"];
  return rows.length === 0 ? [] : formatTable([header, ...rows], 1);
}

export const formatReach = ({ pack, size }: Reach): string =>
  size === Infinity
    ? `${pack} checks objects like its fixtures at any size`
    : `${pack} denies objects like its fixtures for their cost from about ${rounded(size / 1000)} KB`;

export const formatCompileTime = (seconds: number, isLong: boolean): string[] => [
  `A starting API server refuses all writes while it compiles these policies: about ${rounded(seconds)} s of CPU`,
  ...(isLong
    ? ["warning: that is long; leave out packs that the cluster does not need, or split large ones with inTopic()"]
    : []),
];

const rounded = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 2 });
