import { existsSync, realpathSync } from "node:fs";
import { kindOf, nameOf, namespaceOf } from "../../admission/index.ts";
import { objectOf, textOf } from "../../admission/metadata.ts";
import type { InputError } from "../../errors.ts";
import { groupBy } from "../../group-by.ts";
import type { EarlierInputs } from "../../input/git-ref.ts";
import { isObject, type SourceObject } from "../../input/objects.ts";
import { SourceError } from "../../input/read-yaml.ts";
import type { ObjectResult, ReportedFinding } from "../../input/results.ts";
import type { JsonObject } from "../../json.ts";
import { valueAt } from "../../schema/value-at.ts";
import { segmentsOf } from "./resolve-path.ts";
import type { Apply, ApplyJudge } from "./server-findings.ts";
import { withFindings } from "./verdict.ts";

export function identityOf(object: JsonObject, namespace: string): string {
  const { group, kind } = kindOf(object);
  const name = nameOf(object) || `${textOf(objectOf(object.metadata).generateName)}*`;
  return [group, kind, namespaceOf(object) || namespace, name].join("/");
}

const sourceOf = ({ origin, document }: SourceObject): string => origin?.renderedFrom ?? document.file;

/** Pairs objects with their earlier versions: those from the same file, overlay or chart, or else those that moved. */
export function earlierVersions(
  objects: readonly SourceObject[],
  earlier: EarlierInputs,
  namespace: string,
): Map<SourceObject, JsonObject> {
  const identity = ({ object }: SourceObject): string => identityOf(object, namespace);
  const pairs = new Map<SourceObject, JsonObject>();
  let unpaired = earlier.entries.filter(isObject);
  const pairBy = (now: (entry: SourceObject) => string, then: (entry: SourceObject) => string): void => {
    const candidates = groupBy(unpaired, then);
    for (const entry of objects) {
      const old = pairs.has(entry) ? undefined : candidates.get(now(entry))?.shift();
      if (old) pairs.set(entry, old.object);
    }
    unpaired = [...candidates.values()].flat();
  };
  pairBy(
    (entry) => `${realpathSync(sourceOf(entry))} ${identity(entry)}`,
    (entry) => `${earlier.today(sourceOf(entry))} ${identity(entry)}`,
  );
  pairBy(identity, identity);
  return pairs;
}

/** Whether a file already had this error. A tool's failure is never excused: it may hide new faults. */
export function isOldError(error: InputError, earlier: EarlierInputs): boolean {
  if (!(error instanceof SourceError) || !existsSync(error.file)) return false;
  const file = realpathSync(error.file);
  return earlier.entries.some(
    (old) =>
      old instanceof SourceError &&
      earlier.today(old.file) === file &&
      earlier.today(old.problem) === error.problem &&
      old.position.source === error.position.source,
  );
}

/**
 * The findings that a change adds. An update alone would not do: a hand-written policy refuses old faults too, and
 * a kind that is checked only on creation would pass with new ones.
 */
export function judgeChange(judge: ApplyJudge, apply: Apply, oldObject: JsonObject): ObjectResult {
  const { object } = apply;
  const created = judge(apply);
  const updated = judge({ ...apply, oldObject });
  const all = new Set(created.findings.map((finding) => faultOf(finding, object)));
  const ofTheChange = updated.findings.filter((finding) => !all.has(faultOf(finding, object)));
  const before = created.findings.length === 0 ? [] : judge({ ...apply, object: oldObject }).findings;

  let [added, tolerated] = [created.findings, before];
  // Of two like faults, the one that stayed in its place is the old one.
  for (const placeOf of [({ path = "" }: ReportedFinding): string => path, (): string => ""]) {
    const old = groupBy(tolerated, (finding) => faultOf(finding, oldObject) + placeOf(finding));
    added = added.filter((finding) => !old.get(faultOf(finding, object) + placeOf(finding))?.pop());
    tolerated = [...old.values()].flat();
  }
  const matched = created.matched || updated.matched;
  return withFindings({ ...created, matched, findings: added }, ofTheChange);
}

/** As generated policies count faults: by rule and by the plain value at the path, not by wording or position. */
function faultOf(finding: ReportedFinding, object: JsonObject): string {
  const { policy, rule, severity, message } = finding;
  const { segments, rest } = segmentsOf(object, finding);
  const value = valueAt(object, segments);
  const isWorded = rule === undefined || policy === undefined;
  const what =
    rule === "unknown-field" ? segments.at(-1) : isWorded ? message : typeof value === "object" ? rest : value;
  return JSON.stringify([rule ?? policy, severity, String(what)]);
}
