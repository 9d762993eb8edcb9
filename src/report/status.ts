import type { InstalledPack } from "../cluster/installed-packs.ts";
import { printable } from "./printable.ts";
import { formatTable } from "./table.ts";

export interface PackStatus extends InstalledPack {
  /** Absent unless it was tested. False if it has no bindings, or the wait ran out. */
  readonly enforced?: boolean;
}

/** A table of the packs, and a line for each thing that is amiss. */
export function formatStatus(packs: readonly PackStatus[]): string {
  if (packs.length === 0) return "No pack is installed.\n";
  const table = formatTable([
    ["PACK", "PART OF", "VERSION", "MODE", "POLICIES", "ENFORCED"],
    ...packs.map(({ name, partOf, version = "unknown", mode, policies, enforced }) => [
      name,
      partOf,
      version,
      mode,
      String(policies.length),
      mode === "off" ? "no" : enforced === undefined ? "not tested" : enforced ? "yes" : "not confirmed",
    ]),
  ]);
  const problems = packs.flatMap(problemsOf);
  return [...table, ...(problems.length > 0 ? ["", ...problems] : [])].map((line) => `${printable(line)}\n`).join("");
}

function problemsOf({ name, mode, complete, leftOver }: PackStatus): string[] {
  if (mode === "off") return [`${name}: it has no bindings, so it checks nothing; apply it again`];
  if (!complete) return [`${name}: its policies and bindings do not add up to one version; apply it again`];
  if (leftOver.length === 0) return [];
  return [
    `${name}: these are left over from another version; upgrade.sh in the manifests removes them`,
    ...leftOver.map(({ name, actions }) =>
      actions ? `  binding ${name} (${actions.join(", ")})` : `  policy ${name}`,
    ),
  ];
}
