import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { valueAt } from "../schema/value-at.ts";
import type { Client } from "./client.ts";
import { apiPath, type Served } from "./discover.ts";

/**
 * What a kind's schema says of `status.conditions`: the fields of a condition, that anything goes, that it has no
 * conditions, or nothing, as it does not declare a status but keeps one.
 */
export type ConditionSchema = readonly string[] | "free-form" | "none" | "undeclared";

/** Reads kinds' condition schemas from the cluster's OpenAPI, which every user may read. It is large, so only once. */
export class ConditionSchemas {
  readonly #byApi = new Map<string, Map<string, ConditionSchema>>();

  constructor(private readonly client: Client) {}

  async of({ apiVersion, kind }: Served): Promise<ConditionSchema> {
    if (!this.#byApi.get(apiVersion)?.has(kind)) {
      const reply = await this.client.call("GET", `/openapi/v3${apiPath(apiVersion)}`);
      this.#byApi.set(apiVersion, conditionSchemas(reply.body, apiVersion));
    }
    return this.#byApi.get(apiVersion)?.get(kind) ?? "undeclared";
  }
}

function conditionSchemas(document: JsonObject, apiVersion: string): Map<string, ConditionSchema> {
  const schemas = valueAt(document, ["components", "schemas"]);
  const resolve = (schema: Json | undefined): JsonObject | undefined => {
    const reference = valueAt(schema, ["$ref"]) ?? valueAt(schema, ["allOf", 0, "$ref"]);
    const target = typeof reference === "string" ? valueAt(schemas, reference.split("/").slice(-1)) : schema;
    return isJsonObject(target) ? target : undefined;
  };
  const field = (schema: JsonObject, name: string): JsonObject | undefined =>
    resolve(valueAt(schema, ["properties", name]));
  const keepsUnknown = (schema: JsonObject): boolean => schema["x-kubernetes-preserve-unknown-fields"] === true;

  const describe = (root: JsonObject): ConditionSchema => {
    const status = field(root, "status");
    if (!status) return keepsUnknown(root) || !root.properties ? "undeclared" : "none";
    const conditions = field(status, "conditions");
    if (!conditions) return keepsUnknown(status) ? "free-form" : "none";
    const item = conditions.type === "array" ? resolve(conditions.items) : undefined;
    if (!item) return "none";
    if (!isJsonObject(item.properties)) return keepsUnknown(item) ? "free-form" : "none";
    // Without a message, our condition could not be told from the controller's.
    return item.properties.type && item.properties.message ? Object.keys(item.properties) : "none";
  };

  return new Map(
    Object.values(isJsonObject(schemas) ? schemas : {}).flatMap((schema) => {
      const identity = valueAt(schema, ["x-kubernetes-group-version-kind", 0]);
      if (!isJsonObject(schema) || !isJsonObject(identity)) return [];
      const { group, version, kind } = identity as Record<string, string>;
      return kind && (group ? `${group}/${version}` : version) === apiVersion
        ? [[kind, describe(schema)] as const]
        : [];
    }),
  );
}
