import { isDeepStrictEqual } from "node:util";
import type { GoType } from "../src/admission/built-in/go-type.ts";
import { apiVersionOf, objectOf, textOf } from "../src/admission/metadata.ts";
import type { Json, JsonObject } from "../src/json.ts";
import { aliasOf } from "../src/schema/import/keywords.ts";
import { contentsOf } from "../src/schema/import/sources.ts";
import type { Resource } from "../src/schema/table.ts";
import { valueAt } from "../src/schema/value-at.ts";
import type { ApiServer } from "../src/testing/api-server.ts";
import { BUILT_IN_KINDS } from "./built-in-kinds.ts";
import type { DecodingServer } from "./decoding-server.ts";

export const GO_TYPES_FILE = "src/admission/built-in/go-types.generated.ts";

const ZEROS: JsonObject = { string: "", integer: 0, boolean: false, array: [], object: {} };

/** Without this, the server drops the struct that is asked about. */
const BESIDE: Readonly<Record<string, JsonObject>> = { sessionAffinityConfig: { sessionAffinity: "ClientIP" } };

/** A struct of the built-in kinds, at the first place where one of them has it. */
export interface Struct {
  readonly name: string;
  readonly kind: Resource;
  readonly path: readonly (string | 0)[];
  readonly holds: Readonly<Record<string, string>>;
  /** The zero of each field that is no struct. */
  readonly zeros: JsonObject;
  /** The fields for which the server publishes a default. Every struct that is no pointer has one. */
  readonly published: readonly string[];
}

export async function structsOf(server: ApiServer): Promise<Struct[]> {
  const schemas: JsonObject = {};
  const places = new Map<string, Pick<Struct, "name" | "kind" | "path">>();
  for (const [api, names] of Object.entries(BUILT_IN_KINDS)) {
    const { body: document } = await server.request("GET", `/openapi/v3/${api === "v1" ? "api" : "apis"}/${api}`);
    Object.assign(schemas, objectOf(document.components).schemas);
    for (const found of contentsOf({ place: api, document }).kinds) {
      const { resource: kind } = found;
      if (names.includes(kind.kind)) places.set(textOf(found.read().id), { name: kind.kind, kind, path: [] });
    }
  }

  const idOf = (schema: JsonObject): string | undefined => aliasOf(schema)?.split("/").at(-1);
  function typeOf(schema: JsonObject, kind: Resource, path: Struct["path"]): string | undefined {
    const id = idOf(schema);
    if (id?.endsWith(".Quantity")) return "quantity";
    if (id === undefined) {
      const inner = schema.items ?? schema.additionalProperties;
      const type = inner === undefined ? undefined : typeOf(objectOf(inner), kind, [...path, schema.items ? 0 : "key"]);
      return type && (schema.items ? "[]" : "{}") + type;
    }
    if (objectOf(schemas[id]).properties === undefined) return undefined;
    // The server writes into an object's own metadata, so that is asked of a template.
    if (id.endsWith(".ObjectMeta") && path.length === 1) return "ObjectMeta";
    const [name = "", , group = ""] = id.split(".").reverse();
    const isTaken = [...places.values()].some((place) => place.name === name);
    const distinct = isTaken ? group.charAt(0).toUpperCase() + group.slice(1) + name : name;
    if (!places.has(id)) places.set(id, { name: distinct, kind, path });
    return places.get(id)?.name;
  }
  function zeroOf(schema: JsonObject): Json | undefined {
    const id = idOf(schema);
    return id === undefined ? ZEROS[textOf(schema.type)] : id.endsWith(".IntOrString") ? 0 : undefined;
  }

  const structs: Struct[] = [];
  // A Map's iterator also visits the entries that the loop adds.
  for (const [id, place] of places) {
    const fields = Object.entries(objectOf(objectOf(schemas[id]).properties)).map(
      ([field, schema]) => [field, objectOf(schema)] as const,
    );
    const byField = <T>(get: (schema: JsonObject, field: string) => T | undefined): Record<string, T> =>
      Object.fromEntries(
        fields.flatMap(([field, schema]) => [get(schema, field)].flatMap((v) => (v === undefined ? [] : [[field, v]]))),
      ) as Record<string, T>;
    structs.push({
      ...place,
      holds: byField((schema, field) => typeOf(schema, place.kind, [...place.path, field])),
      zeros: byField(zeroOf),
      published: Object.keys(byField((schema) => schema.default)),
    });
  }
  return structs;
}

/** The fields of an object that has `value` in the struct's place. */
export function around({ path }: Struct, value: JsonObject): JsonObject {
  return path.reduceRight<Json>(
    (inner, step) => (step === 0 ? [inner] : { ...BESIDE[step], [step]: inner }),
    value,
  ) as JsonObject;
}

async function goTypeOf(struct: Struct, { decode }: DecodingServer): Promise<GoType> {
  const { name, kind, path, holds, zeros, published } = struct;
  const decoded = async (value: JsonObject): Promise<JsonObject> => {
    const found = valueAt(await decode(kind, around(struct, value)), path);
    if (found === undefined) throw new Error(`the server drops ${name} at ${kind.kind}.${path.join(".")}`);
    return objectOf(found);
  };
  const [ofNothing, ofZeros] = await Promise.all([decoded({}), decoded(zeros)]);
  const always = Object.fromEntries(
    Object.entries(ofNothing)
      .filter(([field, value]) => value === null || published.includes(field))
      .map(([field, value]) => [field, value !== null && field in holds ? {} : value]),
  );
  const keepsZero = Object.keys(zeros).filter(
    (field) => isDeepStrictEqual(ofZeros[field], zeros[field]) && !isDeepStrictEqual(always[field], zeros[field]),
  );
  const parts = Object.entries({ holds, keepsZero, always }).filter(([, part]) => Object.keys(part).length > 0);
  return { ...(path.length === 0 && { apiVersion: apiVersionOf(kind) }), ...Object.fromEntries(parts) };
}

/** Asks a server what it makes of each struct with no field, and with every field at zero. */
export async function writeGoTypes(decoding: DecodingServer): Promise<string> {
  const lines = [];
  for (const struct of await structsOf(decoding.server)) {
    const type = JSON.stringify(await goTypeOf(struct, decoding)).replace(/"(\w+)":/g, "$1:");
    lines.push(`  ${struct.name}: ${type},\n`);
  }
  return `// Generated by tools/generate-kinds.ts. Do not edit.
import type { GoType } from "./go-type.ts";

/** A function, so that only an object of a built-in kind pays for it. */
export const goTypes = (): Record<string, GoType> => ({
${lines.sort().join("")}});
`;
}
