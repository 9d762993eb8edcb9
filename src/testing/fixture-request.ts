import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { apiVersionOf, type GroupVersionKind, kindOf, nameOf, namespaceOf, objectOf } from "../admission/metadata.ts";
import { POD_SUBRESOURCES } from "../admission/pod-subresources.ts";
import type { AdmissionRequest } from "../admission/types.ts";
import { type Permission, PERMISSION_FIELDS } from "../cel/index.ts";
import { InputError } from "../errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { readText } from "../input/files.ts";
import { readYaml } from "../input/read-yaml.ts";
import type { Fixture, FixtureObject, FixtureRequest } from "../builder/fixture.ts";
import type { Kind } from "../schema/shape.ts";
import { suggestionFor } from "../schema/suggest.ts";

/** The place of an error in the fixture itself, whose line the caller knows. */
export const FIXTURE = "fixture";

const DEFAULT_NAME = "example";

/** A fixture with its files read: what a client would send. */
export interface Submission extends Omit<FixtureRequest, "old" | "params"> {
  readonly kind: Kind;
  /** For a DELETE, the stored one. */
  readonly object: JsonObject;
  readonly old?: JsonObject;
  /** Whole objects that the cluster holds during the request. */
  readonly params?: readonly JsonObject[];
  readonly namespaceAnnotations?: Readonly<Record<string, string>>;
}

function refuse(problem: string, remedy: string): never {
  throw new InputError(FIXTURE, problem, remedy);
}

/** Throws an `InputError` for a fixture that could not be sent, or that is of none of the kinds. */
export function submissionOf(fixture: Omit<Fixture, "name" | "findings" | "site">, kinds: readonly Kind[]): Submission {
  const { operation, subresource, requestName, namespace, namespaceLabels, user, permissions, siteLists } = fixture;
  const [object, old] = [
    readFixtureObject(fixture.object),
    fixture.old === undefined ? undefined : readFixtureObject(fixture.old),
  ];
  const params = fixture.params === undefined ? undefined : [readFixtureObject(fixture.params)];
  const typeName = (type: GroupVersionKind): string => `${type.kind} (${apiVersionOf(type)})`;
  const given = kindOf(object);
  const kind =
    kinds.find(({ group, kind }) => group === given.group && kind === given.kind) ??
    refuse(`no rule of the pack is about ${typeName(given)}`, suggestionFor(typeName(given), kinds.map(typeName)));
  const request = { operation, subresource, name: requestName, namespace, namespaceLabels, user, permissions };
  return checked({ ...request, kind, object, old, params, siteLists });
}

/** Throws an `InputError` for a request that no client could send. */
export function checked(submission: Submission): Submission {
  const { kind, object, old, subresource, name, namespace, permissions = [] } = submission;
  const operation: string | undefined = submission.operation;
  if (operation !== undefined && operation !== "DELETE") {
    refuse(`the operation cannot be "${operation}"`, 'Only "DELETE" is given: the others follow from the objects.');
  }
  if (operation !== undefined && (old ?? subresource) !== undefined) {
    refuse("a DELETE has one object, and no subresource", "Give the stored object alone.");
  }
  if (old !== undefined && old.kind !== object.kind) refuse("the old object is of another kind", "Give both one kind.");
  if (kind.sentTo && (old ?? operation ?? subresource) !== undefined) {
    const remedy = "Leave out the old object, the operation and the subresource.";
    refuse(`${kind.kind} is only ever sent to ${kind.plural}/${kind.sentTo.subresource}`, remedy);
  }
  if (name !== undefined && !kind.sentTo) refuse(`${kind.kind} has a name of its own`, "Give it as metadata.name.");
  const isAtOdds = (own: string, given = own): boolean => own !== "" && own !== given;
  if (isAtOdds(nameOf(object), name) || isAtOdds(namespaceOf(object), namespace)) {
    refuse("the object's metadata and the request name different places", "Leave out one of the two.");
  }
  if (subresource !== undefined) {
    if (!subresourcesOf(kind).includes(subresource)) {
      refuse(`${kind.kind} has no subresource "${subresource}"`, "Leave out `subresource`.");
    }
    if (old === undefined) refuse("a subresource can only be updated", "Give the stored object as `old`.");
  }
  if (!Array.isArray(permissions)) refuse("the permissions are no list", 'Write [{ verb: "get", resource: "pods" }].');
  permissions.forEach(checkPermission);
  return submission;
}

function subresourcesOf({ group, kind, scalePath, hasStatusSubresource }: Kind): string[] {
  return [
    ...(scalePath ? ["scale"] : []),
    ...(hasStatusSubresource ? ["status"] : []),
    ...(group === "" && kind === "Pod" ? POD_SUBRESOURCES : []),
  ];
}

/** A misspelt field would be one that is left out, and so allow anything. */
function checkPermission(permission: Permission): void {
  const stray = Object.keys(permission).find((key) => !PERMISSION_FIELDS.some((field) => field === key));
  if (stray !== undefined) refuse(`a permission has no field "${stray}"`, suggestionFor(stray, PERMISSION_FIELDS));
  const { resource = "*", subresource, path } = permission;
  if (resource.includes("/") || (resource !== "*" && subresource === "*")) {
    refuse("a permission names one resource and one subresource", 'Write { resource: "pods", subresource: "exec" }.');
  }
  if (path !== undefined && isAboutResources(permission)) {
    refuse("a permission is for a path or for resources", "Make two of it.");
  }
}

export function isAboutResources({ group, resource, subresource, namespace, name }: Permission): boolean {
  return (group ?? resource ?? subresource ?? namespace ?? name) !== undefined;
}

export function readFixtureObject(given: FixtureObject): JsonObject {
  const object = given instanceof URL ? readObject(given) : asJson(given);
  if (isJsonObject(object) && typeof object.apiVersion === "string" && typeof object.kind === "string") return object;
  return refuse("this is no Kubernetes object", "Give an object with apiVersion and kind, or the URL of a YAML file.");
}

function readObject(url: URL): Json {
  const file = relative(process.cwd(), fileURLToPath(url));
  const [object, ...others] = readYaml(readText(file), file);
  if (object !== undefined && others.length === 0) return object;
  throw new InputError(file, "a fixture's file must hold exactly one object", "Give each object a file of its own.");
}

/** As `JSON.stringify` would send it, but with large integers kept. */
function asJson(value: unknown): Json {
  if (Array.isArray(value)) return value.map(asJson);
  if (value instanceof Date) return value.toJSON();
  if (typeof value !== "object" || value === null) return (value ?? null) as Json;
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, asJson(item)]));
}

/** The namespace that the request names, if any. Otherwise a namespaced object goes to "default". */
export function namespaceNamedBy({ object, old, namespace = "" }: Submission): string {
  return namespaceOf(object) || namespaceOf(old) || namespace;
}

/** What the cluster holds under the request's name. */
export function storedFor({ operation, object, old }: Submission): JsonObject | undefined {
  return operation === "DELETE" ? object : old;
}

/** The request as admission gets it. */
export function requestOf(submission: Submission): AdmissionRequest & Required<Pick<AdmissionRequest, "resource">> {
  const { kind, object, subresource, namespaceLabels: labels, namespaceAnnotations: annotations } = submission;
  const { user, permissions, params } = submission;
  const namespace = namespaceNamedBy(submission) || "default";
  const namespaceObject = (labels ?? annotations) && { metadata: asJson({ name: namespace, labels, annotations }) };
  const common = { namespace, namespaceObject, user, permissions, params };
  const resource = { group: kind.group, version: kindOf(object).version, resource: kind.plural };
  if (kind.sentTo) {
    const { group, subresource, operation } = kind.sentTo;
    const name = nameOf(object) || (submission.name ?? DEFAULT_NAME);
    const sent = operation === "CONNECT" ? object : withMetadata(object, { name });
    return { ...common, object: sent, operation, resource: { ...resource, group }, subresource, name };
  }
  const sent = (whole: JsonObject): JsonObject => (subresource === "scale" ? scaleOf(whole, kind) : whole);
  const stored = storedFor(submission);
  return {
    ...common,
    object: submission.operation === "DELETE" ? undefined : sent(object),
    oldObject: stored && sent(stored),
    resource,
    subresource,
  };
}

/** A field that is undefined is removed. */
export function withMetadata(object: JsonObject, fields: JsonObject): JsonObject {
  const entries = Object.entries({ ...objectOf(object.metadata), ...fields });
  return { ...object, metadata: Object.fromEntries(entries.filter(([, value]) => value !== undefined)) };
}

/** The server leaves `replicas` out of a Scale when it is zero. */
export function scaleOf(object: JsonObject, { scalePath = [] }: Kind): JsonObject {
  const replicas = scalePath.reduce<Json | undefined>((value, field) => objectOf(value)[field], object);
  const { name, namespace } = objectOf(object.metadata);
  return {
    apiVersion: "autoscaling/v1",
    kind: "Scale",
    metadata: { name, ...(namespace !== undefined && { namespace }) },
    spec: replicas ? { replicas } : {},
    status: { replicas: objectOf(object.status).replicas ?? 0 },
  };
}
