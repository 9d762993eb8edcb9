import { nameOf, namespaceOf, objectOf } from "../admission/metadata.ts";
import type { JsonObject } from "../json.ts";
import type { Pack } from "../builder/pack.ts";
import type { Submission } from "./fixture-request.ts";
import type { Case, CaseResult } from "./gate.ts";

export interface PlannedCase extends Case {
  /** The position among the pack's cases. */
  readonly index: number;
  readonly submission: Submission;
}

/** Cases that one state of the cluster serves. */
export interface Round {
  readonly cases: PlannedCase[];
  /** What each namespace and each object's name must hold. */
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
    const needs = needsOf(submission, index);
    let round = rounds.find(({ state }) => needs.every(([key, value]) => (state.get(key) ?? value) === value));
    if (!round) rounds.push((round = { cases: [], state: new Map() }));
    for (const [key, value] of needs) round.state.set(key, value);
    round.cases.push({ index, rule, fixture, submission });
  }
  return rounds;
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

function needsOf({ kind, object, old, namespaceLabels = {} }: Submission, index: number): [string, string][] {
  const namespace = namespaceOf(object);
  return [
    [`namespace ${namespace}`, JSON.stringify(namespace && namespaceLabels)],
    [`${kind.group}/${kind.plural}/${namespace}/${nameOf(object)}`, old ? `stored for case ${index}` : "absent"],
  ];
}
