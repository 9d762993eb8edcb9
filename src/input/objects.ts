import { InputError } from "../errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { isFolder, manifestFiles, readStream, readText } from "./files.ts";
import { type Path, readDocuments, type SourceDocument, SourceError } from "./read-yaml.ts";

export const STANDARD_INPUT = "<stdin>";

/** A Kubernetes object, and where it is written. */
export interface SourceObject {
  readonly object: JsonObject;
  readonly document: SourceDocument;
  /** Where the object stands in the document: empty, unless it is an item of a list. */
  readonly path: Path;
}

export interface InputFile {
  readonly name: string;
  /** It was found in a folder, where other YAML is expected too. */
  readonly isFound: boolean;
  /** Throws an `InputError`. */
  text(): string;
}

/** `skipped` stands for a document that is no Kubernetes object. */
export type Entry = SourceObject | InputError | "skipped";

/** The files that some arguments name: files, folders, and `-` for standard input. Each is given once. */
export async function inputFiles(paths: readonly string[]): Promise<(InputFile | InputError)[]> {
  const files = new Map<string, InputFile | InputError>();
  for (const path of new Set(paths)) {
    try {
      if (path === "-") {
        const text = await readStream(process.stdin, STANDARD_INPUT);
        files.set(path, { name: STANDARD_INPUT, isFound: false, text: () => text });
        continue;
      }
      const isFound = isFolder(path);
      for (const name of isFound ? manifestFiles(path) : [path]) {
        if (!isFound || !files.has(name)) files.set(name, { name, isFound, text: () => readText(name) });
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      files.set(path, error);
    }
  }
  return [...files.values()];
}

/** The objects of a file, with lists taken apart. Faults are given in their place, and reading goes on. */
export function* readObjects(file: InputFile): Generator<Entry> {
  let text;
  try {
    text = file.text();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    yield error;
    return;
  }
  // Folders hold settings in dialects of JSON, such as tsconfig.json with its comments.
  if (file.isFound && /\.json$/i.test(file.name) && !/"(apiVersion|kind)"/.test(text)) {
    yield "skipped";
    return;
  }
  for (const document of readDocuments(text, file.name)) {
    if (document instanceof SourceError) yield document;
    else yield* objectsAt(document.value, { document, path: [] }, file.isFound);
  }
}

const isText = (value: Json | undefined): value is string => typeof value === "string" && value !== "";

function* objectsAt(value: Json, place: Omit<SourceObject, "object">, maySkip: boolean): Generator<Entry> {
  const object = isJsonObject(value) ? value : {};
  const { apiVersion, kind, items, metadata } = object;
  if (!isText(apiVersion) || !isText(kind)) {
    const looksMeant = isJsonObject(metadata) && (apiVersion !== undefined || kind !== undefined);
    const missing = ["apiVersion", "kind"].filter((field) => !isText(object[field])).join(" and no ");
    const problem = `this is no Kubernetes object: it has no ${missing}`;
    yield maySkip && !looksMeant
      ? "skipped"
      : new SourceError(place.document.file, place.document.locate(place.path), problem);
  } else if (apiVersion.startsWith("kustomize.config.k8s.io/")) {
    yield "skipped";
  } else if (Array.isArray(items) || items === null) {
    for (const [index, item] of (items ?? []).entries()) {
      // The items of a typed list, as the server gives it, do not repeat their kind.
      const isBare = isJsonObject(item) && item.kind === undefined && item.apiVersion === undefined;
      const whole = isBare ? { apiVersion, kind: kind.replace(/List$/, ""), ...item } : item;
      yield* objectsAt(whole, { document: place.document, path: [...place.path, "items", index] }, false);
    }
  } else {
    yield { ...place, object };
  }
}
