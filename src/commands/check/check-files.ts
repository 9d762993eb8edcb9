import { kindOf, nameOf, namespaceOf, PolicyError, validatePolicies } from "../../admission/index.ts";
import { InputError } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { inputFiles, readObjects, type SourceObject } from "../../input/objects.ts";
import { createJudge, type JudgeOptions } from "./judge.ts";
import { isGenerated, locatePolicyError, type PolicySet } from "../../input/policy-set.ts";
import { resolvePath } from "./resolve-path.ts";
import { withFindings } from "./verdict.ts";
import type { ExtraJudge, ExtraVerdict, ObjectResult, Report, ReportedFinding } from "../../input/results.ts";

export interface CheckOptions extends JudgeOptions {
  /** Files or folders with the stored versions. An object that has one there is judged as an update. */
  readonly old?: readonly string[];
  /** For objects that name none. By default "default". */
  readonly namespace?: string;
  readonly extraJudge?: ExtraJudge;
  readonly onProgress?: (progress: Progress) => void;
}

export interface Progress {
  readonly objects: number;
  /** The file that is being read, counting from 1, and how many there are. */
  readonly file: number;
  readonly files: number;
}

/**
 * Judges every object in some files, folders or `-`. Input that cannot be read is among the report's errors, and the
 * rest is still checked. If the server would refuse a policy, the report has those faults and no results.
 *
 * @example const report = await checkFiles(["manifests"], await loadPolicies());
 */
export async function checkFiles(
  paths: readonly string[],
  policies: PolicySet,
  options: CheckOptions = {},
): Promise<Report> {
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
  try {
    return await judgeFiles(paths, policies, options);
  } catch (error) {
    if (error instanceof PolicyError) return refusal([error]);
    throw error;
  }
}

async function judgeFiles(paths: readonly string[], policies: PolicySet, options: CheckOptions): Promise<Report> {
  const { namespace = "default", extraJudge, onProgress } = options;
  const judge = createJudge(policies, options);
  const stored = await readStored(options.old ?? [], namespace);
  const namespaces = new Map<string, JsonObject>();
  const results: ObjectResult[] = [];
  const errors: InputError[] = [];
  let skipped = 0;

  const files = await inputFiles(paths);
  for (const [index, file] of files.entries()) {
    for (const entry of file instanceof InputError ? [file] : readObjects(file)) {
      if (entry === "skipped") {
        skipped += 1;
      } else if (entry instanceof InputError) {
        errors.push(entry);
      } else {
        const { object } = entry;
        const oldObject = stored.get(identityOf(object, namespace));
        const namespaceObject = namespaces.get(namespaceOf(object) || namespace);
        const result = judge({ object, oldObject, namespace, namespaceObject });
        results.push(located(extraJudge ? withVerdict(result, await extraJudge(object, result)) : result, entry));
        // As in an apply, the objects that follow a Namespace meet its labels.
        if (object.apiVersion === "v1" && object.kind === "Namespace" && result.verdict !== "deny") {
          namespaces.set(nameOf(object), object);
        }
      }
      onProgress?.({ objects: results.length, file: index + 1, files: files.length });
    }
  }
  // Most often the command before the pipe has failed, which must not look like a pass.
  if (results.length + errors.length + skipped === 0) {
    errors.push(
      new InputError(files.length === 1 ? (files[0]?.name ?? "") : paths.join(", "), "there is nothing to check"),
    );
  }
  return { results, errors, skipped, files: files.filter((file) => !(file instanceof InputError)).length };
}

async function readStored(paths: readonly string[], namespace: string): Promise<Map<string, JsonObject>> {
  const stored = new Map<string, JsonObject>();
  for (const file of await inputFiles(paths)) {
    for (const entry of file instanceof InputError ? [file] : readObjects(file)) {
      if (entry instanceof InputError) throw entry;
      if (entry !== "skipped" && nameOf(entry.object) !== "")
        stored.set(identityOf(entry.object, namespace), entry.object);
    }
  }
  return stored;
}

function identityOf(object: JsonObject, namespace: string): string {
  const { group, kind } = kindOf(object);
  return [group, kind, namespaceOf(object) || namespace, nameOf(object)].join("/");
}

function withVerdict(result: ObjectResult, { findings, notChecked }: ExtraVerdict): ObjectResult {
  return { ...withFindings(result, findings), ...(notChecked.length > 0 && { notChecked }) };
}

function located(result: ObjectResult, { object, document, path }: SourceObject): ObjectResult {
  const locate = (finding: ReportedFinding): ReportedFinding => {
    const { segments, rest } = finding.segments
      ? { segments: finding.segments, rest: "" }
      : resolvePath(object, finding.path ?? "");
    const part = rest !== "" || finding.rule === "unknown-field" ? "key" : "value";
    return { ...finding, position: document.locate([...path, ...segments], part) };
  };
  return { file: document.file, ...result, findings: result.findings.map(locate) };
}
