import { InputError } from "../errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { isFolder, manifestFiles, readStream, readText } from "./files.ts";
import { isToolConfig, looksLikeManifest } from "./other-files.ts";
import {
  type Part,
  type Path,
  type Position,
  readDocuments,
  type SourceDocument,
  SourceError,
  TemplateError,
} from "./read-yaml.ts";
import { isTestDocument, testEntry } from "./test-files.ts";

export const STANDARD_INPUT = "<stdin>";

/** A Kubernetes object, and where it is written. */
export interface SourceObject {
  readonly object: JsonObject;
  readonly document: SourceDocument;
  /** Where the object stands in the document: empty, unless it is an item of a list. */
  readonly path: Path;
  /** It was found in a folder, so it may not be meant for a cluster. */
  readonly isFound: boolean;
  /** Set if the document is a tool's output. */
  readonly origin?: Origin;
}

export interface Place {
  readonly file: string;
  readonly position?: Position;
}

/** The sources of a rendered object. */
export interface Origin {
  /** The folder of the kustomization or chart. */
  readonly renderedFrom: string;
  /** The file that defines the object. */
  readonly file: string;
  locate(path: Path, part: Part): Place;
}

/** A file or folder that holds manifests, but none that can be judged. The user is told of it. */
export interface Unchecked {
  readonly unchecked: string;
  readonly why: "template" | "unlisted" | "component" | "empty chart" | "test";
  /** For a file of tests: the files that are its own. */
  readonly uses?: readonly string[];
}

export interface InputFile {
  readonly name: string;
  /** It was found in a folder, where other YAML is expected too. */
  readonly isFound: boolean;
  /** Throws an `InputError`. */
  readonly text: () => string;
}

/** `skipped` stands for a document that is no Kubernetes object. */
export type Entry = SourceObject | InputError | Unchecked | "skipped";

export const isObject = (entry: Entry): entry is SourceObject => typeof entry === "object" && "object" in entry;

/** The files that some arguments name: files, folders, and `-` for standard input. Each is given once. */
export async function inputFiles(
  paths: readonly string[],
  search: (folder: string) => string[] = manifestFiles,
): Promise<(InputFile | InputError)[]> {
  const files = new Map<string, InputFile | InputError>();
  for (const path of new Set(paths)) {
    try {
      if (path === "-") {
        const text = await readStream(process.stdin, STANDARD_INPUT);
        files.set(path, { name: STANDARD_INPUT, isFound: false, text: () => text });
        continue;
      }
      const isFound = isFolder(path);
      for (const name of isFound ? search(path) : [path]) {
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
export function readObjects({ name, isFound, text: read }: InputFile): Entry[] {
  let text;
  try {
    text = read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [error];
  }
  if (isFound && !/apiVersion|kind/i.test(text)) return /^[ \t]*[^\s#]/m.test(text) ? ["skipped"] : [];
  const documents = [...readDocuments(text, name)];
  if (isFound && documents.some((document) => document instanceof SourceError)) {
    if (!looksLikeManifest(text)) return ["skipped"];
    if (documents.some((document) => document instanceof TemplateError)) return [{ unchecked: name, why: "template" }];
  }
  return documents.flatMap((document) =>
    document instanceof SourceError
      ? document
      : [...objectsAt(document.value, { document, path: [], isFound }, isFound)],
  );
}

const isText = (value: Json | undefined): value is string => typeof value === "string" && value !== "";

function* objectsAt(value: Json, place: Omit<SourceObject, "object">, maySkip: boolean): Generator<Entry> {
  const object = isJsonObject(value) ? value : {};
  const { apiVersion, kind, items, metadata } = object;
  if (isToolConfig(object)) {
    yield "skipped";
  } else if (isTestDocument(object)) {
    yield testEntry(object, place.document.file);
  } else if (!isText(apiVersion) || !isText(kind)) {
    const looksMeant = isJsonObject(metadata) && Object.keys(object).some((key) => /^(apiVersion|kind)$/i.test(key));
    const missing = ["apiVersion", "kind"].filter((field) => !isText(object[field])).join(" and no ");
    const problem = `this is no Kubernetes object: it has no ${missing}`;
    yield maySkip && !looksMeant
      ? "skipped"
      : new SourceError(place.document.file, place.document.locate(place.path), problem);
  } else if (Array.isArray(items) || items === null) {
    for (const [index, item] of (items ?? []).entries()) {
      // The items of a typed list, as the server gives it, do not repeat their kind.
      const isBare = isJsonObject(item) && item.kind === undefined && item.apiVersion === undefined;
      const whole = isBare ? { apiVersion, kind: kind.replace(/List$/, ""), ...item } : item;
      yield* objectsAt(whole, { ...place, path: [...place.path, "items", index] }, false);
    }
  } else {
    yield { ...place, object };
  }
}
