import { InputError } from "../../errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json.ts";
import type { Resource } from "../table.ts";
import { valueAt } from "../value-at.ts";
import { ANY, draftObject, type Draft, type DraftObject } from "./draft.ts";
import { addResourceFields, SchemaReader, titleOf } from "./read-schema.ts";

/** One document to import: a CRD, a JSON Schema or an OpenAPI document. */
export interface Source {
  /** Names it in errors. */
  readonly place: string;
  readonly document: Json;
  /** The release of the operator that it describes, such as "4.1". */
  readonly version?: string;
}

/** A kind that a source describes. */
export interface FoundKind {
  readonly source: Source;
  readonly resource: Resource;
  readonly from: "crd" | "openapi" | "json-schema";
  /** The API version that is imported unless another is asked for. */
  readonly isPreferred: boolean;
  /** The server sets the defaults in its schema. It does not read a JSON Schema, and has code for built-in kinds. */
  readonly hasDefaults: boolean;
  /** For a kind from a CRD. */
  readonly crd?: JsonObject;
  read(): DraftObject;
}

/** A named type that a source describes. */
export interface FoundType {
  readonly source: Source;
  readonly id: string;
  /** It is what a JSON Schema as a whole describes. */
  readonly isRoot: boolean;
  read(): Draft;
}

export interface Contents {
  readonly kinds: readonly FoundKind[];
  readonly types: readonly FoundType[];
}

const BUILT_IN_TYPE = /^io\.k8s\.(api|apimachinery|apiextensions-apiserver|kube-aggregator)\./;

/** What a document offers. Nothing for one that is neither a CRD nor a schema. */
export function contentsOf(source: Source): Contents {
  const { document } = source;
  if (!isJsonObject(document)) return { kinds: [], types: [] };
  if (document.kind === "CustomResourceDefinition") return { kinds: crdKinds(source, document), types: [] };
  if (typeof document.kind === "string" && Array.isArray(document.items)) {
    return { kinds: document.items.flatMap((item) => contentsOf({ ...source, document: item }).kinds), types: [] };
  }
  return typeof document.kind === "string" ? { kinds: [], types: [] } : schemaContents(source, document);
}

function crdKinds(source: Source, crd: JsonObject): FoundKind[] {
  const name = valueAt(crd, ["metadata", "name"]);
  const place = typeof name === "string" ? `${source.place} (${name})` : source.place;
  if (crd.apiVersion !== "apiextensions.k8s.io/v1") {
    throw new InputError(place, "its apiVersion is not apiextensions.k8s.io/v1", "Use the v1 form of this CRD.");
  }
  const text = (node: Json, ...path: string[]): string => {
    const value = valueAt(node, path);
    if (typeof value === "string" && value !== "") return value;
    throw new InputError(place, `${node === crd ? "the CRD" : "a version"} has no ${path.join(".")}`);
  };
  const versions = valueAt(crd, ["spec", "versions"]);
  if (!Array.isArray(versions) || versions.length === 0) throw new InputError(place, "the CRD has no spec.versions");
  const scope = text(crd, "spec", "scope");
  if (scope !== "Namespaced" && scope !== "Cluster") {
    throw new InputError(place, `spec.scope is "${scope}"`, "It must be Namespaced or Cluster.");
  }

  const served = versions.filter((version) => valueAt(version, ["served"]) !== false);
  const preferred = served.find((version) => valueAt(version, ["storage"]) === true) ?? served[0];
  if (preferred === undefined) throw new InputError(place, "the CRD serves none of its versions");
  return served.map((version) => {
    const replicas = valueAt(version, ["subresources", "scale", "specReplicasPath"]);
    const resource: Resource = {
      group: text(crd, "spec", "group"),
      version: text(version, "name"),
      kind: text(crd, "spec", "names", "kind"),
      plural: text(crd, "spec", "names", "plural"),
      scope,
      hasStatusSubresource: isJsonObject(valueAt(version, ["subresources", "status"])),
      ...(typeof replicas === "string" && { scalePath: replicas.split(".").slice(1) }),
    };
    const schema = valueAt(version, ["schema", "openAPIV3Schema"]);
    const read = (): DraftObject =>
      asKind(new SchemaReader(place, isJsonObject(schema) ? schema : {}, true).read(schema, resource.kind), resource);
    return { source, resource, from: "crd", isPreferred: version === preferred, hasDefaults: true, crd, read };
  });
}

function schemaContents(source: Source, document: JsonObject): Contents {
  const reader = new SchemaReader(source.place, document);
  const definitions = [["definitions"], ["$defs"], ["components", "schemas"]].flatMap((path) => {
    const schemas = valueAt(document, path);
    return Object.entries(isJsonObject(schemas) ? schemas : {}).map(([id, schema]) => ({
      id,
      schema,
      reference: `#/${path.join("/")}/${id.replaceAll("~", "~0").replaceAll("/", "~1").replaceAll("%", "%25")}`,
    }));
  });
  const describesValue = ["properties", "$ref", "allOf", "anyOf", "oneOf"].some((keyword) => keyword in document);
  const root = describesValue ? [{ id: titleOf(document, source.place), schema: document, reference: "#" }] : [];
  const all = [...root, ...definitions];

  // A schema that is "one of these kinds" also defines kinds that are only embedded in them.
  const listed = Array.isArray(document.oneOf) ? document.oneOf.map((choice) => valueAt(choice, ["$ref"])) : undefined;
  const kinds = all.flatMap(({ id, schema, reference }): FoundKind[] => {
    const identities = valueAt(schema, ["x-kubernetes-group-version-kind"]);
    if (!Array.isArray(identities) || identities.length !== 1 || listed?.includes(reference) === false) return [];
    const [group = "", version, kind] = ["group", "version", "kind"].map((key) => valueAt(identities[0], [key]));
    if (typeof group !== "string" || typeof version !== "string" || typeof kind !== "string") return [];
    const from = isJsonObject(document.paths) ? "openapi" : "json-schema";
    const identity = { group, version, kind };
    const resource = from === "openapi" ? servedAt(document.paths as JsonObject, identity) : guessed(identity);
    if (resource === undefined) return [];
    const hasDefaults = from === "openapi" && !BUILT_IN_TYPE.test(id);
    const read = (): DraftObject => asKind(reader.follow(reference), resource);
    return [{ source, resource, from, isPreferred: true, hasDefaults, read }];
  });
  const types = all.map(({ id, reference }) => ({
    source,
    id,
    isRoot: reference === "#" && kinds.length === 0,
    read: () => reader.follow(reference),
  }));
  return { kinds, types };
}

type Identity = Pick<Resource, "group" | "version" | "kind">;

/** A kind's plural, scope and subresources, from the paths of an OpenAPI document. */
function servedAt(paths: JsonObject, identity: Identity): Resource | undefined {
  const { group, version, kind } = identity;
  const base = group === "" ? `/api/${version}/` : `/apis/${group}/${version}/`;
  const path = Object.keys(paths).find(
    (candidate) =>
      candidate.startsWith(base) &&
      /^(namespaces\/\{namespace\}\/)?[^/]+\/\{name\}$/.test(candidate.slice(base.length)) &&
      valueAt(paths, [candidate, "get", "x-kubernetes-group-version-kind", "kind"]) === kind,
  );
  if (path === undefined) return undefined;
  return {
    ...identity,
    plural: path.split("/").at(-2) ?? "",
    scope: path.includes("{namespace}") ? "Namespaced" : "Cluster",
    hasStatusSubresource: `${path}/status` in paths,
    ...(`${path}/scale` in paths && { scalePath: ["spec", "replicas"] }),
  };
}

function guessed(identity: Identity): Resource {
  const plural = `${identity.kind
    .toLowerCase()
    .replace(/(?<=[^aeiou])y$/, "ie")
    .replace(/(s|x|ch|sh)$/, "$1e")}s`;
  const scope = /^Cluster./.test(identity.kind) ? "Cluster" : "Namespaced";
  return { ...identity, plural, scope, hasStatusSubresource: false };
}

function asKind(draft: Draft, { group, version, kind, hasStatusSubresource }: Resource): DraftObject {
  const object = draftObject((draft.kind === "object" ? draft.id : undefined) ?? `${group}.${version}.${kind}`);
  if (draft.kind === "object") draft.fields.forEach((field, name) => object.fields.set(name, field));
  else object.fields.set("spec", ANY).set("status", ANY);
  if (draft.kind === "object") draft.defaults.forEach((value, name) => object.defaults.set(name, value));
  object.open = draft.kind !== "object" || draft.open;
  if (hasStatusSubresource) object.fields.set("status", ANY);
  addResourceFields(object);
  return object;
}
