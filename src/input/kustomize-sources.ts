import { isDeepStrictEqual } from "node:util";
import { nameOf, namespaceOf } from "../admission/metadata.ts";
import { InputError } from "../errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { valueAt } from "../schema/value-at.ts";
import { documentsIn, type Kustomization, layersOf, resourceFilesOf } from "./kustomization.ts";
import { isObject, type Origin, type Place, readObjects } from "./objects.ts";
import { type Part, type Path, readDocuments, type SourceDocument } from "./read-yaml.ts";
import { readText } from "./files.ts";

/** An object or a patch, as someone wrote it. */
interface Source {
  readonly value: Json;
  readonly file: string;
  locate(path: Path, part: Part): Place;
}

/** The fields by which a list's item is known again after a patch has moved it. */
const ITEM_KEYS = ["name", "mountPath", "containerPort", "port"];

/**
 * Traces rendered values back to the files that hold them. Kustomize does not say where a value came from, so a place
 * counts only if the same value is written there, at the same path.
 */
export class KustomizeSources {
  private readonly layers: readonly Kustomization[];
  private readonly resources: readonly Source[];
  private patches?: readonly Source[];

  constructor(private readonly top: Kustomization) {
    this.layers = layersOf(top);
    this.resources = this.layers
      .flatMap(resourceFilesOf)
      .flatMap((name) => readObjects({ name, isFound: false, text: () => readText(name) }))
      .filter(isObject)
      .map(({ object, document, path }) => sourceOf(document, object, path));
  }

  originOf(object: JsonObject): Omit<Origin, "renderedFrom"> {
    const resource = namesakes(this.resources, object)[0];
    return { file: resource?.file ?? this.top.file, locate: (path, part) => this.locate(object, resource, path, part) };
  }

  private locate(object: JsonObject, resource: Source | undefined, path: Path, part: Part): Place {
    // The patch that is applied last comes first.
    this.patches ??= this.layers.flatMap((layer) => patchesOf(layer).toReversed());
    const wanted = valueAt(object, path);
    const named = namesakes(this.patches, object);
    // A patch with a `target` may have any name, or be a list of operations.
    const unnamed = this.patches.filter(({ value }) => !isJsonObject(value) || value.kind === object.kind);
    const own = resource ? [resource] : [];
    const isScalar = typeof wanted !== "object";
    for (const source of isScalar ? [...named, ...own, ...unnamed] : [...own, ...named, ...unnamed]) {
      const at = pathsInto(source.value, object, path).find((at) =>
        isDeepStrictEqual(valueAt(source.value, at), wanted),
      );
      if (at) return source.locate(at, part);
    }
    // A map or list that several files add to is shown where it begins.
    for (const source of isScalar ? [] : [...own, ...named, ...unnamed]) {
      const [at] = pathsInto(source.value, object, path);
      if (at) return source.locate(at, part);
    }
    for (const { file, document } of this.layers) {
      const at = isScalar && document && settingOf(document.value, wanted, path.at(-1));
      if (at) return { file, position: document.locate(at, part) };
    }
    return { file: this.top.file, position: this.top.document?.locate([]) };
  }
}

function sourceOf(document: SourceDocument, value = document.value, above: Path = []): Source {
  const { file } = document;
  return { value, file, locate: (path, part) => ({ file, position: document.locate([...above, ...path], part) }) };
}

const readable = (documents: Iterable<SourceDocument | InputError>): SourceDocument[] =>
  [...documents].filter((document): document is SourceDocument => !(document instanceof InputError));

function patchesOf({ document, parts, file }: Kustomization): Source[] {
  const inFiles = readable(parts.filter((part) => /\.(ya?ml|json)$/i.test(part)).flatMap(documentsIn));
  const inline = ["patches", "patchesStrategicMerge", "patchesJson6902"].flatMap((field) => {
    const entries = valueAt(document?.value, [field]);
    if (!document || !Array.isArray(entries)) return [];
    return entries.flatMap((entry, index) => {
      const at = isJsonObject(entry) ? [field, index, "patch"] : [field, index];
      const text = valueAt(document.value, at);
      if (typeof text !== "string") return [];
      return readable(readDocuments(text, file)).map((patch): Source => {
        const locate = (path: Path, part: Part): Place => {
          const { line, column } = patch.locate(path, part);
          const offset = [...text.split("\n", line - 1), ""].join("\n").length + column - 1;
          return { file, position: document.locateWithin(at, text, offset) };
        };
        return { value: patch.value, file, locate };
      });
    });
  });
  return [...inFiles.map((each) => sourceOf(each)), ...inline];
}

/** The sources of an object's kind whose name it has, perhaps with a prefix or a suffix. The likeliest comes first. */
function namesakes(sources: readonly Source[], object: JsonObject): Source[] {
  const likeness = ({ value }: Source): number => {
    if (!isJsonObject(value) || value.kind !== object.kind || !nameOf(object).includes(nameOf(value))) return 0;
    return nameOf(value).length * 2 + Number(namespaceOf(value) === namespaceOf(object));
  };
  return sources.filter((source) => likeness(source) > 1).sort((a, b) => likeness(b) - likeness(a));
}

/** The places in an object or a patch that stand for a path of the rendered object. */
function pathsInto(source: Json, object: JsonObject, path: Path): Path[] {
  if (!Array.isArray(source)) return follow(source, object, path, []);
  return source
    .flatMap((operation, index) => {
      if (!isJsonObject(operation) || typeof operation.path !== "string" || operation.value === undefined) return [];
      const steps = operation.path.split("/").slice(1);
      const leadsThere = steps.every((step, depth) =>
        typeof path[depth] === "number"
          ? /^(-|\d+)$/.test(step)
          : step.replaceAll("~1", "/").replaceAll("~0", "~") === path[depth],
      );
      const rendered = valueAt(object, path.slice(0, steps.length));
      return leadsThere ? follow(operation.value, rendered, path.slice(steps.length), [index, "value"]) : [];
    })
    .toReversed();
}

function follow(source: Json | undefined, rendered: Json | undefined, [step, ...rest]: Path, above: Path): Path[] {
  if (source === undefined) return [];
  if (step === undefined) return [above];
  const child = valueAt(rendered, [step]);
  if (typeof step === "string") return follow(valueAt(source, [step]), child, rest, [...above, step]);
  if (!Array.isArray(source)) return [];
  const key = ITEM_KEYS.find((field) => valueAt(child, [field]) !== undefined);
  const isSame = (item: Json): boolean => key === undefined || valueAt(item, [key]) === valueAt(child, [key]);
  return [...new Set([step, ...source.keys()])].flatMap((index) =>
    isSame(source[index] ?? null) ? follow(source[index], child, rest, [...above, index]) : [],
  );
}

/** Where a kustomization itself has the value, as it has a `namespace` or a label. */
function settingOf(value: Json | undefined, wanted: Json | undefined, field: unknown, at: Path = []): Path | undefined {
  if (typeof value !== "object" || value === null) {
    const isSameField = at.at(-1) === field || (field === "replicas" && at.at(-1) === "count");
    return value === wanted && isSameField && !at.includes("target") ? at : undefined;
  }
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return entries.map(([step, child]) => settingOf(child, wanted, field, [...at, step])).find(Boolean);
}
