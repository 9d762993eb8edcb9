import { nameOf, namespaceOf, objectOf, textOf } from "../admission/metadata.ts";
import type { Admission } from "../admission/types.ts";
import { namespaceNamedBy, requestOf, storedFor, type Submission, withMetadata } from "./fixture-request.ts";

export interface PlannedCase {
  /** The position among the submissions. */
  readonly index: number;
  /** With its name and namespace filled in. */
  readonly submission: Submission;
}

/** Cases that one set of namespaces and stored objects serves. */
export interface Round {
  readonly cases: PlannedCase[];
  /** What each namespace and each object's name must hold. */
  readonly state: Map<string, string>;
}

/**
 * A faulty old object can only be stored while no policy is bound, and binding takes the server a second. So old
 * objects are stored together, each in a namespace of its own unless it names one or the answer depends on it.
 */
export function planRounds(prefix: string, submissions: readonly Submission[], local: Admission): Round[] {
  const answerTo = (submission: Submission): string => {
    const { matched, failures } = local.admit(requestOf(submission));
    return JSON.stringify([matched, failures.map(({ binding, message }) => [binding, message])]);
  };
  const rounds: Round[] = [];
  for (const [index, given] of submissions.entries()) {
    let submission = placed(given, namespaceNamedBy(given) || "default");
    if (wantsOwnNamespace(given)) {
      const apart = moved(given, `${prefix}-${index}`);
      if (answerTo(apart) === answerTo(submission)) submission = apart;
    }
    const needs = needsOf(submission, index);
    let round = rounds.find(({ state }) => needs.every(([key, value]) => (state.get(key) ?? value) === value));
    if (!round) rounds.push((round = { cases: [], state: new Map() }));
    for (const [key, value] of needs) round.state.set(key, value);
    round.cases.push({ index, submission });
  }
  return rounds;
}

function wantsOwnNamespace(submission: Submission): boolean {
  const { kind, namespaceLabels, namespaceAnnotations } = submission;
  const isParticular = (storedFor(submission) ?? kind.sentTo ?? namespaceLabels ?? namespaceAnnotations) !== undefined;
  return isParticular && kind.scope === "Namespaced" && namespaceNamedBy(submission) === "";
}

/** A binding may look for its param in the request's namespace, so the params of "default" are copied along. */
function moved(submission: Submission, namespace: string): Submission {
  const params = submission.params?.flatMap((param) =>
    (namespaceOf(param) || "default") === "default" ? [param, withMetadata(param, { namespace })] : [param],
  );
  return { ...placed(submission, namespace), params };
}

function placed(submission: Submission, wanted: string): Submission {
  const { kind, object, old } = submission;
  const namespace = kind.scope === "Namespaced" ? wanted : undefined;
  if (kind.sentTo) return { ...submission, namespace, name: requestOf(submission).name };
  const stored = storedFor(submission);
  const name = nameOf(stored) || nameOf(object) || (stored && `${textOf(objectOf(stored.metadata).generateName)}x7k2q`);
  return {
    ...submission,
    namespace,
    object: withMetadata(object, { name, namespace }),
    old: old && withMetadata(old, { name, namespace }),
  };
}

function needsOf(submission: Submission, index: number): [string, string][] {
  const {
    kind,
    object,
    name = nameOf(object),
    namespace,
    namespaceLabels = {},
    namespaceAnnotations = {},
  } = submission;
  const keyOf = (group: string, plural: string, ...place: string[]): string => [group, plural, ...place].join("/");
  const held = kind.sentTo ? "a stand-in" : storedFor(submission) ? `stored for case ${index}` : "absent";
  const own: [string, string] = [keyOf(kind.sentTo?.group ?? kind.group, kind.plural, namespace ?? "", name), held];
  if (namespace === undefined) return [own];
  return [own, [keyOf("", "namespaces", "", namespace), JSON.stringify([namespaceLabels, namespaceAnnotations])]];
}
