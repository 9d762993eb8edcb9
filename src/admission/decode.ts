import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { nameOf, objectOf, textOf } from "./metadata.ts";
import { type FieldFault, type FieldPath, PolicyError } from "./policy-error.ts";
import type { BindingSpec, Decoded, PolicySpec } from "./resources.ts";

/** A list is written as its one item; `*` stands for any other key of an object. */
type Layout = "string" | "any" | readonly [Layout] | { readonly [field: string]: Layout };

const STRINGS: Layout = ["string"];
const STRING_MAP: Layout = { "*": "string" };
const SELECTOR: Layout = {
  matchLabels: STRING_MAP,
  matchExpressions: [{ key: "string", operator: "string", values: STRINGS }],
};
const RULES: Layout = [
  {
    apiGroups: STRINGS,
    apiVersions: STRINGS,
    operations: STRINGS,
    resources: STRINGS,
    resourceNames: STRINGS,
    scope: "string",
  },
];
const MATCH: Layout = {
  namespaceSelector: SELECTOR,
  objectSelector: SELECTOR,
  resourceRules: RULES,
  excludeResourceRules: RULES,
  matchPolicy: "string",
};
const NAMED: Layout = [{ name: "string", expression: "string" }];
const POLICY: Layout = {
  failurePolicy: "string",
  paramKind: { apiVersion: "string", kind: "string" },
  matchConstraints: MATCH,
  matchConditions: NAMED,
  variables: NAMED,
  validations: [{ expression: "string", message: "string", messageExpression: "string", reason: "string" }],
  auditAnnotations: [{ key: "string", valueExpression: "string" }],
};
const BINDING: Layout = {
  policyName: "string",
  paramRef: { name: "string", namespace: "string", selector: SELECTOR, parameterNotFoundAction: "string" },
  matchResources: MATCH,
  validationActions: STRINGS,
};
const METADATA: Layout = {
  name: "string",
  generateName: "string",
  labels: STRING_MAP,
  annotations: STRING_MAP,
  "*": "any",
};

const isList = (layout: Layout): layout is readonly [Layout] => Array.isArray(layout);

function conform(value: Json, layout: Layout, path: FieldPath, faults: FieldFault[]): Json {
  const refuse = (expected: string): null => {
    faults.push({ path, problem: `expected ${expected}` });
    return null;
  };
  if (layout === "any") return value;
  if (layout === "string") return value === null ? "" : typeof value === "string" ? value : refuse("a string");
  if (isList(layout)) {
    if (!Array.isArray(value)) return refuse("a list");
    return value.map((item, index) => conform(item, layout[0], [...path, index], faults));
  }
  if (value !== null && !isJsonObject(value)) return refuse("a map");
  return Object.fromEntries(
    Object.entries(value ?? {}).flatMap(([key, item]) => {
      const field = Object.hasOwn(layout, key) ? layout[key] : layout["*"];
      if (field === undefined) faults.push({ path: [...path, key], problem: "unknown field" });
      if (field === undefined || item === undefined || (item === null && layout !== STRING_MAP)) return [];
      return [[key, conform(item, field, [...path, key], faults)]];
    }),
  );
}

function decode<Spec>(resource: JsonObject, spec: Layout): Decoded<Spec> {
  const faults: FieldFault[] = [];
  const layout: Layout = { apiVersion: "string", kind: "string", metadata: METADATA, spec, status: "any" };
  const decoded = objectOf(conform(resource, layout, [], faults));
  if (faults.length > 0) throw new PolicyError(resource, faults);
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
