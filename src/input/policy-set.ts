import { existsSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { formatFieldPath, isBinding, isCrd, isPolicy, nameOf, type PolicyError } from "../admission/index.ts";
import { RULES_ANNOTATION } from "../compile/finding.ts";
import { InputError } from "../errors.ts";
import { isJsonObject, type JsonObject } from "../json.ts";
import { isFolder, readText } from "./files.ts";
import { kustomizationIn, kustomizedFiles } from "./kustomization.ts";
import { type InputFile, inputFiles, readObjects, type SourceObject } from "./objects.ts";
import { SourceError } from "./read-yaml.ts";
import type { PodSource } from "../schema/pod-source.ts";
import { parseKinds } from "../schema/serialize.ts";
import type { Kind } from "../schema/shape.ts";

const OUTPUT_FOLDER = "dist-manifests";
const SHAPES_FILE = "shapes.json";

/** What objects are judged against. */
export interface PolicySet {
  /** Policies, bindings, params, Namespaces and CRDs. */
  readonly resources: readonly JsonObject[];
  /** From the `shapes.json` beside the policies. */
  readonly kinds: readonly Kind[];
  readonly pods: readonly PodSource[];
  /** Where each resource is written. */
  readonly sources?: ReadonlyMap<JsonObject, SourceObject>;
}

/** The `dist-manifests` of the project around a folder, or else the packs that come with vapsmith. */
export function defaultPolicies(folder = process.cwd()): string {
  const own = nearest(folder, (each) =>
    ["vapsmith.config.ts", OUTPUT_FOLDER].some((name) => existsSync(join(each, name))),
  );
  const root =
    own ?? nearest(dirname(fileURLToPath(import.meta.url)), (each) => existsSync(join(each, "package.json")));
  const output = relative(process.cwd(), join(root ?? folder, OUTPUT_FOLDER)) || ".";
  if (existsSync(output)) return output;
  throw new InputError(
    output,
    "the policies are not built yet",
    "Run `vapsmith build`, or name policies with --policies.",
  );
}

function nearest(folder: string, test: (folder: string) => boolean): string | undefined {
  if (test(folder)) return folder;
  return dirname(folder) === folder ? undefined : nearest(dirname(folder), test);
}

/**
 * Reads files, folders, Kustomize folders or `-`; by default, `defaultPolicies()`. Throws an `InputError` for a file
 * that cannot be read, and if there is nothing to judge by.
 *
 * @example const judge = createJudge(await loadPolicies(["dist-manifests"]));
 */
export async function loadPolicies(given: readonly string[] = []): Promise<PolicySet> {
  const paths = given.length > 0 ? given : [defaultPolicies()];
  const files: InputFile[] = [];
  for (const file of await inputFiles(paths.flatMap(expandKustomization))) {
    if (file instanceof InputError) throw file;
    files.push(file);
  }
  const sources = new Map<JsonObject, SourceObject>();
  for (const file of files.filter(({ name }) => basename(name) !== SHAPES_FILE)) {
    for (const entry of readObjects(file)) {
      if (entry instanceof InputError) throw entry;
      if (entry !== "skipped") sources.set(entry.object, entry);
    }
  }
  if (![...sources.keys()].some((resource) => isPolicy(resource) || isCrd(resource))) {
    throw new InputError(paths.join(", "), "no ValidatingAdmissionPolicy is here, and no CRD");
  }
  const stored = [...new Set(files.map(({ name }) => join(dirname(name), SHAPES_FILE)))]
    .filter((file) => existsSync(file))
    .map((file) => parseKinds(readText(file), file));
  return {
    resources: [...sources.keys()],
    kinds: stored.flatMap(({ kinds }) => kinds),
    pods: stored.flatMap(({ pods }) => pods),
    sources,
  };
}

function expandKustomization(path: string): string[] {
  if (/^kustomization\.ya?ml$/.test(basename(path))) return kustomizedFiles(path);
  const kustomization = path !== "-" && isFolder(path) ? kustomizationIn(path) : undefined;
  return kustomization === undefined ? [path] : kustomizedFiles(kustomization);
}

/** Whether vapsmith wrote this policy. */
export function isGenerated(resource: JsonObject): boolean {
  const annotations = isJsonObject(resource.metadata) ? resource.metadata.annotations : undefined;
  return isPolicy(resource) && isJsonObject(annotations) && RULES_ANNOTATION in annotations;
}

/** Mistakes that a cluster takes in silence, and that make a check pass for the wrong reason. */
export function notesOn({ resources }: PolicySet): string[] {
  const policies = new Set(resources.filter(isPolicy).map(nameOf));
  const bound = new Set(
    resources.filter(isBinding).map(({ spec }) => (isJsonObject(spec) ? spec.policyName : undefined)),
  );
  return [
    ...[...policies]
      .filter((name) => !bound.has(name))
      .map((name) => `policy "${name}" has no binding, so it checks nothing`),
    ...[...bound].flatMap((name) =>
      typeof name !== "string" || policies.has(name) ? [] : `a binding names policy "${name}", which is not given`,
    ),
  ];
}

/** A refused policy's faults, each at its place in the file. */
export function locatePolicyError(error: PolicyError, { sources }: PolicySet): InputError[] {
  const source = sources?.get(error.resource);
  if (!source) return [error];
  const { document } = source;
  return error.faults.map(({ path, problem, within }) => {
    const at = [...source.path, ...path];
    const position = within ? document.locateWithin(at, within.text, within.offset) : document.locate(at);
    const cause = `${error.place}: ${formatFieldPath(path)}: ${within?.problem ?? problem}`;
    return new SourceError(document.file, position, cause);
  });
}
