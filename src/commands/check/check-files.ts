import { isDeepStrictEqual } from "node:util";
import { kindOf, nameOf, namespaceOf, PolicyError, validatePolicies } from "../../admission/index.ts";
import { InputError } from "../../errors.ts";
import { explanationsOf } from "../../input/explanations.ts";
import { type EarlierInputs, readInputsAt } from "../../input/git-ref.ts";
import { isObject, type SourceObject, type Unchecked } from "../../input/objects.ts";
import {
  isGenerated,
  loadPolicies,
  locatePolicyError,
  notesOn,
  type PolicySet,
  withCrds,
} from "../../input/policy-set.ts";
import { type Inputs, readInputs, type RepositoryOptions } from "../../input/repository.ts";
import type { ExtraJudge, ExtraVerdict, ObjectResult, Report } from "../../input/results.ts";
import type { JsonObject } from "../../json.ts";
import type { PodSource } from "../../schema/pod-source.ts";
import type { JudgeOptions } from "./judge.ts";
import { Locator } from "./locate.ts";
import { distinctErrors, nothingMatchedNote, uncheckedNotes } from "./notes.ts";
import { checkRequestOptions, type RequestOptions, userOf } from "./request-options.ts";
import { createApplyJudge } from "./server-findings.ts";
import { earlierVersions, identityOf, isOldError, judgeChange } from "./since.ts";
import { withFindings } from "./verdict.ts";

export interface CheckOptions extends JudgeOptions, RepositoryOptions, RequestOptions {
  /** By default the project's, or else the bundled packs. */
  readonly policies?: readonly string[];
  readonly crds?: readonly string[];
  /** Files or folders with the stored versions. An object that has one there is judged as an update. */
  readonly old?: readonly string[];
  /** A Git ref. Only the faults that were added after it are reported. */
  readonly since?: string;
  /** Makes a further judge, once it is known where the packs have pod templates. */
  readonly extraJudge?: (pods: readonly PodSource[]) => ExtraJudge;
  readonly onJudged?: (done: number, total: number) => void;
}

/**
 * Judges every object in some files, folders, kustomizations, charts or `-`. Input that cannot be read is among the
 * report's errors, and the rest is still checked. If the server would refuse a policy, the report has those faults and
 * no results.
 *
 * @example const report = await checkFiles(["manifests"], { since: "origin/main" });
 */
export async function checkFiles(paths: readonly string[], options: CheckOptions = {}): Promise<Report> {
  // This only refuses an unknown version, before any renderer is given it.
  validatePolicies([], options);
  checkRequestOptions(options);
  const inputs = await readInputs(paths, options);
  if (inputs.charts.length === 0 && (options.values?.length || options.set?.length)) {
    throw new InputError(paths.join(", "), "--values and --set are for Helm charts, and there is none here");
  }
  const objects = inputs.entries.filter(isObject).map(({ object }) => object);
  const given = await loadPolicies(options.policies, { ...options, forKinds: objects.map(kindOf) });
  const policies = withCrds(given, objects);

  const refusal = (errors: readonly PolicyError[]): Report => ({
    results: [],
    errors: errors.flatMap((error) => locatePolicyError(error, policies)),
  });
  // Generated policies were compiled when they were built, so each part waits until an object needs it.
  const refused = validatePolicies(
    policies.resources.filter((resource) => !isGenerated(resource)),
    options,
  );
  if (refused.length > 0) return refusal(refused);
  const { since } = options;
  const earlier = since === undefined ? undefined : await readInputsAt(since, paths, inputs.charts, options);
  try {
    const results = await judgeAll(inputs.entries.filter(isObject), earlier, policies, options);
    return reportOf(results, inputs, earlier, policies, paths);
  } catch (error) {
    if (error instanceof PolicyError) return refusal([error]);
    throw error;
  }
}

async function judgeAll(
  entries: readonly SourceObject[],
  earlier: EarlierInputs | undefined,
  policies: PolicySet,
  options: CheckOptions,
): Promise<ObjectResult[]> {
  const { namespace = "default", operation, onJudged } = options;
  const user = userOf(options);
  const judge = createApplyJudge(policies, options);
  const extraJudge = options.extraJudge?.(policies.pods);
  const stored = await readStored(options, namespace);
  const versions = earlier && earlierVersions(entries, earlier, namespace);
  const namespaces = new Map<string, JsonObject>();
  const locator = new Locator();
  const results: ObjectResult[] = [];
  for (const entry of entries) {
    const { object, isFound } = entry;
    const namespaceObject = namespaces.get(namespaceOf(object) || namespace);
    const apply = { object, isFound, namespace, namespaceObject, user, operation };
    const before = versions?.get(entry);
    const oldObject = stored.get(identityOf(object, namespace)) ?? (operation === "UPDATE" ? object : undefined);
    const result = before ? judgeChange(judge, apply, before) : judge({ ...apply, oldObject });
    const verdict =
      operation === "DELETE" || isDeepStrictEqual(before, object) ? undefined : await extraJudge?.(object, result);
    results.push(locator.located(verdict ? withVerdict(result, verdict) : result, entry));
    // As in an apply, the objects that follow a Namespace meet its labels.
    if (object.apiVersion === "v1" && object.kind === "Namespace" && result.verdict !== "deny") {
      namespaces.set(nameOf(object), object);
    }
    onJudged?.(results.length, entries.length);
  }
  return results;
}

function reportOf(
  results: readonly ObjectResult[],
  { entries, files }: Inputs,
  earlier: EarlierInputs | undefined,
  policies: PolicySet,
  paths: readonly string[],
): Report {
  const failures = distinctErrors(entries.filter((entry) => entry instanceof InputError));
  const errors = failures.filter((error) => !earlier || !isOldError(error, earlier));
  const unchecked = entries.filter((entry): entry is Unchecked => typeof entry === "object" && "unchecked" in entry);
  const notes = [
    ...notesOn(policies),
    ...uncheckedNotes(unchecked),
    ...failures.flatMap((error) =>
      errors.includes(error) ? [] : `not checked, as before: ${error.place}: ${error.problem}`,
    ),
    ...(results.length > 0 && !results.some(({ matched }) => matched) ? [nothingMatchedNote(policies)] : []),
  ];
  // Most often the command before the pipe has failed, which must not look like a pass.
  if (entries.length === 0) {
    errors.push(new InputError(files.length === 1 ? (files[0] ?? "") : paths.join(", "), "there is nothing to check"));
  }
  const skipped = entries.filter((entry) => entry === "skipped").length + unchecked.length;
  return { results, errors, notes, skipped, files: files.length, explanations: explanationsOf(policies) };
}

async function readStored(options: CheckOptions, namespace: string): Promise<Map<string, JsonObject>> {
  const stored = new Map<string, JsonObject>();
  for (const entry of (await readInputs(options.old ?? [], options)).entries) {
    if (entry instanceof InputError) throw entry;
    if (isObject(entry) && nameOf(entry.object) !== "") stored.set(identityOf(entry.object, namespace), entry.object);
  }
  return stored;
}

function withVerdict(result: ObjectResult, { findings, notChecked }: ExtraVerdict): ObjectResult {
  return { ...withFindings(result, findings), ...(notChecked.length > 0 && { notChecked }) };
}
