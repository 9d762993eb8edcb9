import type { Change } from "../output/write-folder.ts";
import { counted } from "./describe.ts";

const MAX_CHANGES_SHOWN = 20;

export function formatChanges(folder: string, changes: readonly Change[], check: boolean): string[] {
  if (changes.length === 0) return [`${folder} is up to date`];
  if (!check) {
    const counts = (["added", "changed", "removed"] as const)
      .map((kind) => [kind, changes.filter(({ change }) => change === kind).length] as const)
      .filter(([, count]) => count > 0);
    return [`Wrote ${folder}: ${counts.map(([kind, count]) => `${counted(count, "file")} ${kind}`).join(", ")}`];
  }
  const words = { added: "missing ", changed: "differs ", removed: "obsolete" };
  return [
    `${folder} is stale; run \`vapsmith build\``,
    ...changes.slice(0, MAX_CHANGES_SHOWN).map(({ path, change }) => `  ${words[change]}  ${path}`),
    ...(changes.length > MAX_CHANGES_SHOWN ? [`  and ${changes.length - MAX_CHANGES_SHOWN} more`] : []),
  ];
}
