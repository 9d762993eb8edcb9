import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { findShapeFaults } from "../schema/faults.ts";
import { COMMON_FIELDS, objectShape } from "../schema/plain-shape.ts";
import type { Shape } from "../schema/shape.ts";
import { nameOf, objectOf, textOf } from "./metadata.ts";
import { PolicyError } from "./policy-error.ts";
import type { BindingSpec, Decoded, PolicySpec } from "./resources.ts";

const STRING: Shape = { kind: "string" };
const STRINGS: Shape = { kind: "list", items: STRING };
const listOf = (fields: Record<string, Shape>): Shape => ({ kind: "list", items: objectShape(fields) });

const SELECTOR = objectShape({
  matchLabels: { kind: "map", values: STRING },
  matchExpressions: listOf({ key: STRING, operator: STRING, values: STRINGS }),
});
const RULES = listOf({
  apiGroups: STRINGS,
  apiVersions: STRINGS,
  operations: STRINGS,
  resources: STRINGS,
  resourceNames: STRINGS,
  scope: STRING,
});
const MATCH = objectShape({
  namespaceSelector: SELECTOR,
  objectSelector: SELECTOR,
  resourceRules: RULES,
  excludeResourceRules: RULES,
  matchPolicy: STRING,
});
const NAMED = listOf({ name: STRING, expression: STRING });
const POLICY = objectShape({
  failurePolicy: STRING,
  paramKind: objectShape({ apiVersion: STRING, kind: STRING }),
  matchConstraints: MATCH,
  matchConditions: NAMED,
  variables: NAMED,
  validations: listOf({ expression: STRING, message: STRING, messageExpression: STRING, reason: STRING }),
  auditAnnotations: listOf({ key: STRING, valueExpression: STRING }),
});
const BINDING = objectShape({
  policyName: STRING,
  paramRef: objectShape({ name: STRING, namespace: STRING, selector: SELECTOR, parameterNotFoundAction: STRING }),
  matchResources: MATCH,
  validationActions: STRINGS,
});

/** As Go decodes null: a field is absent, and an item or a map's value is empty. */
function withoutNulls(value: Json | undefined, shape: Shape): Json {
  if (value === null || value === undefined) return shape.kind === "string" ? "" : {};
  if (shape.kind === "list" && Array.isArray(value)) return value.map((item) => withoutNulls(item, shape.items));
  if (!isJsonObject(value) || (shape.kind !== "map" && shape.kind !== "object")) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item = null]) => {
      const field = shape.kind === "map" ? shape.values : item === null ? undefined : shape.fields.get(key);
      return field ? [[key, withoutNulls(item, field)]] : [];
    }),
  );
}

function decode<Spec>(resource: JsonObject, spec: Shape): Decoded<Spec> {
  const shape = objectShape({ ...COMMON_FIELDS, spec, status: { kind: "any" } });
  const faults = findShapeFaults(resource, shape).map(({ segments, message }) => ({
    path: segments,
    problem: message,
  }));
  if (faults.length > 0) throw new PolicyError(resource, faults);
  const decoded = objectOf(withoutNulls(resource, shape));
  const metadata = objectOf(decoded.metadata);
  return {
    name: nameOf(decoded) || textOf(metadata.generateName),
    metadata,
    spec: objectOf(decoded.spec) as Spec,
  };
}

/** Throws a `PolicyError` for unknown fields and wrong types, as the server does for kubectl. */
export const decodePolicy = (resource: JsonObject): Decoded<PolicySpec> => decode(resource, POLICY);
export const decodeBinding = (resource: JsonObject): Decoded<BindingSpec> => decode(resource, BINDING);
