import { nameOf, namespaceOf, objectOf } from "../admission/metadata.ts";
import type { JsonObject } from "../json.ts";
import type { SiteLists } from "../manifests/write-options.ts";
import type { Pack } from "../rules/pack.ts";
import { siteListsFor } from "./built-pack.ts";
import type { Submission } from "./fixture-request.ts";
import type { Case, CaseResult } from "./gate.ts";

export interface PlannedCase extends Case {
  /** The position among the pack's cases. */
  readonly index: number;
  readonly submission: Submission;
}

/** Cases that one state of the cluster serves. */
export interface Round {
  readonly siteLists: SiteLists;
  readonly cases: PlannedCase[];
  /** What each namespace, each object's name and the site lists must hold. */
  readonly state: Map<string, string>;
}

/**
 * A faulty old object can only be stored while no policy is bound, and binding takes the server a second. So old
 * objects are stored together, each in a namespace of its own unless it names one.
 */
export function planRounds(pack: Pack, results: readonly CaseResult[]): Round[] {
  const rounds: Round[] = [];
  for (const [index, { rule, fixture, submission: given }] of results.entries()) {
    if (given === undefined) continue;
    const submission = placed(given, `${pack.name}-${index}`);
    const siteLists = siteListsFor(pack, submission.siteLists);
    const needs = needsOf(submission, siteLists, index);
    let round = rounds.find(({ state }) => needs.every(([key, value]) => (state.get(key) ?? value) === value));
    if (!round) rounds.push((round = { siteLists, cases: [], state: new Map() }));
    for (const [key, value] of needs) round.state.set(key, value);
    round.cases.push({ index, rule, fixture, submission });
  }
  // Rounds with the same site lists follow each other, so that the server need not compile the policies again.
  const lists = rounds.map(({ state }) => state.get("site lists"));
  const rank = ({ state }: Round): number => lists.indexOf(state.get("site lists"));
  return rounds.sort((a, b) => rank(a) - rank(b));
}

export function withMetadata(object: JsonObject, fields: JsonObject): JsonObject {
  const entries = Object.entries({ ...objectOf(object.metadata), ...fields });
  return { ...object, metadata: Object.fromEntries(entries.filter(([, value]) => value !== undefined)) };
}

function placed(submission: Submission, ownNamespace: string): Submission {
  const { kind, object, old, namespaceLabels } = submission;
  const named = namespaceOf(object) || namespaceOf(old) || (old || namespaceLabels ? ownNamespace : "default");
  const namespace = kind.scope === "Namespaced" ? named : undefined;
  if (old === undefined) return { ...submission, object: withMetadata(object, { namespace }) };
  const { generateName } = objectOf(old.metadata);
  const name = nameOf(old) || nameOf(object) || `${typeof generateName === "string" ? generateName : ""}x7k2q`;
  return {
    ...submission,
    object: withMetadata(object, { name, namespace }),
    old: withMetadata(old, { name, namespace }),
  };
}

function needsOf(
  { kind, object, old, namespaceLabels = {} }: Submission,
  lists: SiteLists,
  index: number,
): [string, string][] {
  const namespace = namespaceOf(object);
  return [
    ["site lists", JSON.stringify(lists)],
    [`namespace ${namespace}`, JSON.stringify(namespace && namespaceLabels)],
    [`${kind.group}/${kind.plural}/${namespace}/${nameOf(object)}`, old ? `stored for case ${index}` : "absent"],
  ];
}
