import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { InputError } from "../errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { isFolder, KUSTOMIZATION_NAMES, readText } from "./files.ts";
import { type Path, readDocuments, type SourceDocument, SourceError } from "./read-yaml.ts";

const RESOURCE_FIELDS = ["resources", "bases", "components"];
/** These list files that configure Kustomize's plugins, and which may name files in turn. */
const PLUGIN_FIELDS = ["generators", "transformers", "validators"];
const PATH_FIELDS = [
  ...[...RESOURCE_FIELDS, ...PLUGIN_FIELDS, "crds", "configurations", "patches", "patchesStrategicMerge"],
  ...["path", "paths", "files", "env", "envs", "valuesFile", "additionalValuesFiles"],
];
const NESTING_FIELDS = [
  ...["patches", "patchesJson6902", "replacements", "openapi"],
  ...["configMapGenerator", "secretGenerator", "helmCharts"],
];
const INERT_FIELDS = ["apiVersion", "kind", "metadata", "sortOptions"];
const REMOTE = /^(git::|\w+:\/\/|[\w.-]+@[\w.-]+[:/]|[\w-]+(\.[\w-]+)*\.[a-z]{2,}[:/])/i;

/** What a kustomization refers to. Rendering it is left to Kustomize. */
export interface Kustomization {
  readonly file: string;
  readonly isComponent: boolean;
  /** Absent if the file cannot be read. */
  readonly document?: SourceDocument;
  /** Files of whole objects, and the kustomizations of bases and components, in their order. */
  readonly resources: (string | Kustomization)[];
  /** Its patches, the files of its generators, and the folders of its charts. */
  readonly parts: string[];
  /** The first thing for which Kustomize would go to the network. */
  remote?: { readonly place: string; readonly address: string };
  fault?: InputError;
}

export const isKustomizationFile = (file: string): boolean => KUSTOMIZATION_NAMES.includes(basename(file));

export function kustomizationIn(folder: string): string | undefined {
  return KUSTOMIZATION_NAMES.map((name) => join(folder, name)).find((file) => existsSync(file));
}

/** A kustomization and all that it builds on, from the top down, each once. */
export function layersOf(top: Kustomization): Kustomization[] {
  const layers = new Set([top]);
  for (const { resources } of layers) for (const each of resources) if (typeof each !== "string") layers.add(each);
  return [...layers];
}

export function resourceFilesOf({ resources }: Kustomization): string[] {
  return resources.filter((each) => typeof each === "string");
}

/** Whether it only lists local files, so that there is nothing to render. */
export function isPlainList(top: Kustomization): boolean {
  const isPlain = ([field, value]: [string, Json | undefined]): boolean =>
    INERT_FIELDS.includes(field) || value === null || (["resources", "bases"].includes(field) && Array.isArray(value));
  return layersOf(top).every(
    ({ document, remote }) => !remote && isJsonObject(document?.value) && Object.entries(document.value).every(isPlain),
  );
}

/** Reads kustomizations, each once however many overlays share it. */
export class Kustomizations {
  private readonly known = new Map<string, Kustomization>();
  private readonly open = new Set<Kustomization>();

  read(file: string): Kustomization {
    const key = existsSync(file) ? realpathSync(file) : file;
    const known = this.known.get(key);
    if (known) return known;
    const [first] = documentsIn(file);
    const [document, fault] = first instanceof InputError ? [undefined, first] : [first, undefined];
    const isComponent = isJsonObject(document?.value) && document.value.kind === "Component";
    const kustomization: Kustomization = { file, isComponent, document, fault, resources: [], parts: [] };
    this.known.set(key, kustomization);
    this.open.add(kustomization);
    if (document) this.follow(kustomization, document);
    this.open.delete(kustomization);
    return kustomization;
  }

  private follow(owner: Kustomization, document: SourceDocument): void {
    if (!isJsonObject(document.value)) return;
    const folder = dirname(owner.file);
    const fetches = (at: Path, address: string): void => {
      owner.remote ??= { place: `${document.file}:${document.locate(at).line}`, address };
    };
    for (const [at, entry] of pathsIn(document.value)) {
      const path = isAbsolute(entry) ? entry : join(folder, entry);
      const isResource = RESOURCE_FIELDS.includes(String(at[0]));
      const isPlugin = PLUGIN_FIELDS.includes(String(at[0])) && document === owner.document;
      const refuse = (problem: string): void => {
        owner.fault ??= new SourceError(document.file, document.locate(at), problem);
      };
      if (isPlugin && entry.includes("\n")) {
        this.followPlugins(owner, [...readDocuments(entry, owner.file)]);
      } else if (!existsSync(path) || entry.includes("://")) {
        if (REMOTE.test(entry)) fetches(at, entry);
        else if (isResource) refuse(`no such file or folder: ${path}`);
      } else if (!isFolder(path)) {
        (isResource ? owner.resources : owner.parts).push(path);
        if (isPlugin) this.followPlugins(owner, documentsIn(path));
      } else if (isResource || isPlugin) {
        const file = kustomizationIn(path);
        const base = file === undefined ? undefined : this.read(file);
        if (!base) refuse(`${path} has no kustomization.yaml`);
        else if (this.open.has(base)) refuse(`${path} includes itself`);
        else owner.resources.push(base);
        if (base && isPlugin) this.followPlugins(owner, layersOf(base).flatMap(resourceFilesOf).flatMap(documentsIn));
      }
    }
    const { helmCharts, helmGlobals, helmChartInflationGenerator, kind } = document.value;
    const home = textIn(helmGlobals, "chartHome") ?? textIn(document.value, "chartHome") ?? "charts";
    const charts =
      kind === "HelmChartInflationGenerator" ? [document.value] : [helmCharts, helmChartInflationGenerator];
    for (const chart of charts.flat()) {
      const [name, repository] = [textIn(chart, "name"), textIn(chart, "repo") ?? textIn(chart, "chartRepoUrl")];
      const version = textIn(chart, "version");
      // Kustomize pulls a chart only if it is not there yet, and keeps it in a folder that is named for its version.
      const path = name && join(folder, home, repository && version ? `${name}-${version}` : "", name);
      if (path && existsSync(path)) owner.parts.push(path);
      else if (repository) fetches(["helmCharts"], repository);
    }
  }

  private followPlugins(owner: Kustomization, documents: readonly (SourceDocument | InputError)[]): void {
    for (const document of documents) if (!(document instanceof InputError)) this.follow(owner, document);
  }
}

export function documentsIn(file: string): (SourceDocument | InputError)[] {
  try {
    return [...readDocuments(readText(file), file)];
  } catch (error) {
    if (error instanceof InputError) return [error];
    throw error;
  }
}

function textIn(value: Json | undefined, field: string): string | undefined {
  const text = isJsonObject(value) ? value[field] : undefined;
  return typeof text === "string" ? text : undefined;
}

function* pathsIn(map: JsonObject, above: Path = []): Generator<[Path, string]> {
  for (const [field, value] of Object.entries(map)) {
    for (const [index, item] of (Array.isArray(value) ? value : [value]).entries()) {
      const at = [...above, field, index];
      if (isJsonObject(item) && NESTING_FIELDS.includes(field)) yield* pathsIn(item, at);
      if (typeof item !== "string" || !PATH_FIELDS.includes(field)) continue;
      // A generator's file may be written `key=path`.
      yield [at, field === "files" ? item.replace(/^[\w.-]+=/, "") : item];
    }
  }
}
