import { isPolicy } from "../../admission/index.ts";
import { labelsOf, textOf } from "../../admission/metadata.ts";
import { compile, CompileError, toJson } from "../../cel/index.ts";
import { groupBy } from "../../group-by.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { hasOptions, OPTIONS_LABEL, type SiteLists } from "../../output/options.ts";
import type { MissingLists } from "../../report/audit-report.ts";
import { valueAt } from "../../schema/value-at.ts";

/** The site lists of each pack that has any. An entry counts if all of the pack's policies have it. */
export function siteListsIn(resources: readonly JsonObject[]): Map<string, SiteLists> {
  const policies = resources.filter((each) => isPolicy(each) && hasOptions(each) && OPTIONS_LABEL in labelsOf(each));
  return new Map(
    [...groupBy(policies, (policy) => textOf(labelsOf(policy)[OPTIONS_LABEL]))].map(([pack, [first, ...rest]]) => {
      const others = rest.map(listsOf);
      const shared = Object.entries(listsOf(first)).map(([name, entries]): [string, string[]] => [
        name,
        entries.filter((entry) => others.every((lists) => lists[name]?.includes(entry))),
      ]);
      return [pack, Object.fromEntries(shared)];
    }),
  );
}

/** Undefined if a pack's lists hold all that is `wanted`. A list that the pack does not have is not missed. */
export function missingLists(
  pack: string,
  lists: SiteLists,
  wanted: SiteLists,
): Omit<MissingLists, "cause"> | undefined {
  const merged = Object.entries(lists).map(([name, entries]) => {
    const lacking = [...new Set(wanted[name])].filter((entry) => !entries.includes(entry));
    return { name, lacking, entries: [...entries, ...lacking] };
  });
  const lacking = merged.flatMap((list) => list.lacking);
  if (lacking.length === 0) return undefined;
  return { pack, lacking, lists: Object.fromEntries(merged.map(({ name, entries }) => [name, entries])) };
}

/** Two lines to paste in one place would undo each other. */
export function onePerPack(all: readonly MissingLists[]): MissingLists[] {
  return [...groupBy(all, ({ pack }) => pack).values()].map((members) =>
    members.reduce((first, second) => ({
      pack: first.pack,
      lacking: [...new Set([...first.lacking, ...second.lacking])],
      cause: `${first.cause}. ${second.cause}`,
      lists: missingLists(first.pack, first.lists, second.lists)?.lists ?? first.lists,
    })),
  );
}

/** It is written as JSON, but whoever patches it may write any CEL. */
function listsOf(policy: JsonObject): SiteLists {
  try {
    const { value, error } = compile(textOf(valueAt(policy, ["spec", "variables", 0, "expression"]))).evaluate({});
    const lists = error ? undefined : toJson(value);
    return Object.fromEntries(
      Object.entries(isJsonObject(lists) ? lists : {}).map(([name, list]) => [name, [list].flat().map(textOf)]),
    );
  } catch (error) {
    if (error instanceof CompileError) return {};
    throw error;
  }
}
