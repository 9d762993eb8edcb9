import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { kindOf, objectOf } from "../admission/metadata.ts";
import type { AdmissionRequest } from "../admission/types.ts";
import { InputError } from "../errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { readText } from "../input/files.ts";
import { readYaml } from "../input/read-yaml.ts";
import type { FixtureObject, FixtureRequest } from "../builder/fixture.ts";
import type { Kind } from "../schema/shape.ts";
import { suggestionFor } from "../schema/suggest.ts";

/** The place of an error in the fixture itself, whose line the caller knows. */
export const FIXTURE = "fixture";

/** A fixture with its files read: what a client would send. */
export interface Submission extends Omit<FixtureRequest, "old"> {
  readonly kind: Kind;
  readonly object: JsonObject;
  readonly old?: JsonObject;
}

/** Throws an `InputError` for a fixture that could not be sent, or that is of none of the kinds. */
export function submissionOf(
  fixture: FixtureRequest & { readonly object: FixtureObject },
  kinds: readonly Kind[],
): Submission {
  const refuse = (problem: string, remedy: string): never => {
    throw new InputError(FIXTURE, problem, remedy);
  };
  const read = (given: unknown): JsonObject => {
    const object = given instanceof URL ? readObject(given) : asJson(given);
    if (isJsonObject(object) && typeof object.apiVersion === "string" && typeof object.kind === "string") return object;
    return refuse(
      "this is no Kubernetes object",
      "Give an object with apiVersion and kind, or the URL of a YAML file.",
    );
  };
  const { subresource, namespaceLabels, user, siteLists } = fixture;
  const [object, old] = [read(fixture.object), fixture.old === undefined ? undefined : read(fixture.old)];
  const typeName = ({ group, version, kind }: ReturnType<typeof kindOf>): string =>
    `${kind} (${group === "" ? version : `${group}/${version}`})`;
  const given = kindOf(object);
  const kind =
    kinds.find(({ group, kind }) => group === given.group && kind === given.kind) ??
    refuse(`no rule of the pack is about ${typeName(given)}`, suggestionFor(typeName(given), kinds.map(typeName)));
  if (old !== undefined && old.kind !== object.kind) refuse("the old object is of another kind", "Give both one kind.");
  if (subresource !== undefined) {
    const served: Record<string, boolean> = { scale: kind.scalePath !== undefined, status: kind.hasStatusSubresource };
    if (!served[subresource]) refuse(`${kind.kind} has no subresource "${subresource}"`, "Leave out `subresource`.");
    if (old === undefined) refuse("a subresource can only be updated", "Give the stored object as `old`.");
  }
  return { kind, object, old, subresource, namespaceLabels, user, siteLists };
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

/** The request as admission gets it. */
export function requestOf({ kind, object, old, subresource, namespaceLabels, user }: Submission): AdmissionRequest {
  const name = objectOf(object.metadata).namespace ?? "default";
  const sent = (whole: JsonObject): JsonObject => (subresource === "scale" ? scaleOf(whole, kind) : whole);
  return {
    object: sent(object),
    oldObject: old && sent(old),
    resource: { group: kind.group, version: kindOf(object).version, resource: kind.plural },
    subresource,
    namespaceObject: namespaceLabels && { metadata: { name, labels: namespaceLabels } },
    user,
  };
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
