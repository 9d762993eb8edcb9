import { InputError } from "../../errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json.ts";
import { crdOf, schemalessRoot } from "../crd-of.ts";
import { valueAt } from "../value-at.ts";
import type { Imported } from "./import-shapes.ts";

/** What a schema does besides naming fields and their types, which `unknown-field` and `field-types` do not take over. */
const LOST: Readonly<Record<string, readonly string[]>> = {
  defaults: ["default"],
  "lists of required fields": ["required"],
  "value constraints": "enum pattern minimum maximum minLength maxLength minItems maxItems".split(" "),
  "CEL validations": ["x-kubernetes-validations"],
  "list merge keys": ["x-kubernetes-list-map-keys"],
};

/** Each imported kind's CRD without its schema, and notes on what goes with the schema. */
export function minimalCrds({ kinds }: Imported): { crds: JsonObject[]; notes: string[] } {
  if (kinds.length === 0) throw new InputError("--minimal-crd", "no kind was imported", "Name one with --kind.");
  const notes: string[] = [];
  const crds = kinds.map(({ kind, crd }) => {
    if (crd === undefined) {
      if (kind.group.includes(".")) return crdOf(kind, { schema: false });
      throw new InputError("--minimal-crd", `${kind.kind} is built into Kubernetes and has no CRD`);
    }
    const spec = crd.spec as JsonObject;
    const versions = (spec.versions as Json[]).filter(isJsonObject);
    const lost = lossesOf(versions);
    if (lost.length > 0) notes.push(`without its schema, ${kind.kind} loses: ${lost.join(", ")}`);
    const { name, labels, annotations } = isJsonObject(crd.metadata) ? crd.metadata : ({} as JsonObject);
    const kept = Object.entries(isJsonObject(annotations) ? annotations : {}).filter(
      ([key]) => key !== "kubectl.kubernetes.io/last-applied-configuration",
    );
    return {
      apiVersion: crd.apiVersion,
      kind: crd.kind,
      metadata: { name, labels, annotations: kept.length > 0 ? Object.fromEntries(kept) : undefined },
      spec: {
        ...spec,
        // The server refuses selectable fields that the schema does not declare.
        versions: versions.map((version) => ({
          ...version,
          schema: { openAPIV3Schema: schemalessRoot() },
          selectableFields: undefined,
        })),
      },
    };
  });
  return { crds, notes };
}

function lossesOf(versions: readonly JsonObject[]): string[] {
  const schemas = versions.flatMap((version) => subschemas(valueAt(version, ["schema", "openAPIV3Schema"])));
  const counts = Object.entries(LOST).map(
    ([what, keywords]) => [what, schemas.filter((schema) => keywords.some((key) => key in schema)).length] as const,
  );
  const selectable = versions.flatMap((version) => version.selectableFields ?? []).length;
  return [...counts, ["selectable fields", selectable] as const]
    .filter(([, count]) => count > 0)
    .map(([what, count]) => `${what} (${count})`);
}

function subschemas(schema: Json | undefined): JsonObject[] {
  if (!isJsonObject(schema)) return [];
  const properties = isJsonObject(schema.properties) ? Object.values(schema.properties) : [];
  return [schema, ...[...properties, schema.items, schema.additionalProperties].flatMap(subschemas)];
}
