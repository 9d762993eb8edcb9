import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { isJsonObject } from "../json.ts";
import { isFolder, readText } from "./files.ts";
import { type Path, readDocuments, SourceError } from "./read-yaml.ts";

const FILE_NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const LIST_FIELDS = ["resources", "bases"];
const INERT_FIELDS = ["apiVersion", "kind", "metadata", "sortOptions", "buildMetadata"];

export function kustomizationIn(folder: string): string | undefined {
  return FILE_NAMES.map((name) => join(folder, name)).find((file) => existsSync(file));
}

/**
 * The files that a kustomization lists, those of its bases included. One that patches, generates or fetches is
 * refused, since reading past that would give other objects than Kustomize does.
 */
export function kustomizedFiles(file: string, within: readonly string[] = []): string[] {
  const folder = join(file, "..");
  const [document] = readDocuments(readText(file), file);
  if (document instanceof SourceError) throw document;
  if (!document) return [];
  const remedy = `Render it first: kustomize build ${folder} | vapsmith check --policies - PATH`;
  const refusal = (path: Path, problem: string, advice?: string): SourceError =>
    new SourceError(file, document.locate(path, "key"), problem, advice);
  if (!isJsonObject(document.value)) throw refusal([], "a kustomization must be a map");
  const chain = [...within, realpathSync(file)];

  return Object.entries(document.value).flatMap(([field, entries = null]) => {
    if (INERT_FIELDS.includes(field) || entries === null) return [];
    if (!LIST_FIELDS.includes(field))
      throw refusal([field], `only plain resources can be read, and this has "${field}"`, remedy);
    if (!Array.isArray(entries)) throw refusal([field], `"${field}" must be a list of paths`);
    return entries.flatMap((entry, index) => {
      const at = [field, index];
      if (typeof entry !== "string") throw refusal(at, `"${field}" must be a list of paths`);
      const path = join(folder, entry);
      if (!existsSync(path)) {
        const isRemote = /^(\w+:\/\/|git@|github\.com\/)/.test(entry);
        throw isRemote
          ? refusal(at, "a remote resource is not fetched", remedy)
          : refusal(at, `no such file or folder: ${path}`);
      }
      if (!isFolder(path)) return [path];
      const base = kustomizationIn(path);
      if (base === undefined) throw refusal(at, `${path} has no kustomization.yaml`);
      if (chain.includes(realpathSync(base))) throw refusal(at, `${path} includes itself`);
      return kustomizedFiles(base, chain);
    });
  });
}
