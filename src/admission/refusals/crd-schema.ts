import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type Json, type JsonObject } from "../../json.ts";
import { findShapeFaults } from "../../schema/faults.ts";
import { shapeOfResource } from "../../schema/plain-shape.ts";
import type { Shape } from "../../schema/shape.ts";
import { valueAt } from "../../schema/value-at.ts";
import type { ServedKind } from "../kinds.ts";
import { objectOf } from "../metadata.ts";
import type { FieldPath } from "../policy-error.ts";
import { asCreated, asStored, asUpdated } from "../prepare.ts";
import { schemaOfField } from "../prune.ts";
import { identityOfItem } from "./list-items.ts";
import type { Refusal } from "./refusal.ts";
import { SchemaKeywords } from "./schema-keywords.ts";
import { SchemaRules, type Visit } from "./schema-rules.ts";

/** Validates custom resources by the schemas of their CRDs, as the server does for kubectl. */
export class CrdSchemas {
  private readonly keywords = new SchemaKeywords();
  private readonly rules: SchemaRules;
  private readonly shapes = new WeakMap<JsonObject, Shape>();

  constructor(kubernetes?: string) {
    this.rules = new SchemaRules(kubernetes);
  }

  refusals(object: JsonObject, oldObject: JsonObject | undefined, kind: ServedKind, namespace: string): Refusal[] {
    const { schema } = kind;
    if (!schema) return [];
    const old = oldObject && asStored(oldObject, kind, namespace);
    const value = old ? asUpdated(object, old, kind, "") : asCreated(object, kind, namespace);
    const visits = [...visitsOf(value, old, schema, [], false)];

    let shape = this.shapes.get(schema);
    if (!shape) this.shapes.set(schema, (shape = shapeOfResource(schema)));
    const isKept = (at: FieldPath): boolean =>
      old !== undefined && isDeepStrictEqual(valueAt(old, at), valueAt(value, at));
    const structural = [
      ...findShapeFaults(object, shape).filter(({ rule, segments }) => {
        const isDropped = segments[0] === "status" && kind.hasStatusSubresource === true;
        return segments[0] !== "metadata" && (rule === "unknown-field" || !(isDropped || isKept(segments)));
      }),
      ...visits.flatMap((visit) => (visit.isUnchanged ? [] : this.valueRefusals(visit))),
    ];
    // Rules may rely on types and required fields, so the server holds them back while those are wrong.
    if (structural.some(({ rule, message }) => rule === "field-types" || message.endsWith(" is required")))
      return structural;
    return [...structural, ...visits.flatMap((visit) => (visit.value === null ? [] : this.rules.refusals(visit)))];
  }

  private valueRefusals({ value, schema, at }: Visit): Refusal[] {
    if (value === null) {
      const isAllowed = schema.nullable === true || schema.type === undefined;
      return isAllowed ? [] : [{ rule: "field-types", segments: at, message: "an item must not be empty" }];
    }
    const seen = new Set<string>();
    const repeats = (Array.isArray(value) ? value : []).flatMap((item, index): Refusal[] => {
      const identity = identityOfItem(item, schema);
      if (identity === undefined) return [];
      const isRepeat = seen.has(identity);
      seen.add(identity);
      return isRepeat ? [{ rule: "crd-schema", segments: [...at, index], message: `duplicate item ${identity}` }] : [];
    });
    return [...this.keywords.refusals(value, schema, at), ...repeats];
  }
}

/** Every value that the schema describes. An item has an old version only in a list with keys. */
function* visitsOf(
  value: Json,
  old: Json | undefined,
  schema: JsonObject,
  at: FieldPath,
  isWithinUnchanged: boolean,
): Generator<Visit> {
  const isUnchanged = isWithinUnchanged || (old !== undefined && isDeepStrictEqual(value, old));
  yield { value, old, schema, at, isUnchanged };
  if (Array.isArray(value) && isJsonObject(schema.items)) {
    const isKeyed = schema["x-kubernetes-list-type"] === "map" && Array.isArray(old);
    const stored = new Map(isKeyed ? old.map((item) => [identityOfItem(item, schema), item]) : []);
    for (const [index, item] of value.entries()) {
      const before = isKeyed ? stored.get(identityOfItem(item, schema)) : undefined;
      yield* visitsOf(item, before, schema.items, [...at, index], isUnchanged);
    }
  } else if (isJsonObject(value)) {
    for (const [field, item] of Object.entries(value)) {
      const own = schemaOfField(schema, field);
      if (own && item !== undefined)
        yield* visitsOf(item, valueAt(objectOf(old), [field]), own, [...at, field], isUnchanged);
    }
  }
}
