import type { StoredResult } from "../cluster/stored-object.ts";
import type { Report } from "../input/results.ts";
import { listed } from "../listed.ts";
import type { SiteLists } from "../output/options.ts";

export interface AuditReport extends Report {
  readonly results: readonly StoredResult[];
  /** The server's address. */
  readonly server?: string;
  /** What was judged, and by which policies. */
  readonly subject?: string;
  readonly missingLists?: readonly MissingLists[];
}

/** A pack's site lists lack entries that this cluster needs. */
export interface MissingLists {
  readonly pack: string;
  readonly lacking: readonly string[];
  /** Who needs them, as a sentence without its full stop. */
  readonly cause: string;
  /** All of the pack's lists, as they should be. */
  readonly lists: SiteLists;
}

/** What to do, and a line to paste. As JSON it is at once YAML, CEL and TypeScript. */
export function describeMissingLists({ pack, lacking, cause, lists }: MissingLists): { advice: string; paste: string } {
  const where = `as packs.${pack}.options in Helm values, or as the expression in site-lists.patch.yaml`;
  return {
    advice: `the site lists of ${pack} lack ${listed(lacking.map((entry) => JSON.stringify(entry)))}. ${cause}. Set this ${where}:`,
    paste: JSON.stringify(lists),
  };
}
