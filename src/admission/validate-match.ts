import { type FieldFaults, labelValue, pathSegment, qualifiedName } from "./field-faults.ts";
import type { FieldPath } from "./policy-error.ts";
import type { MatchResources, ResourceRule, Selector } from "./resources.ts";

export function validateSelector(selector: Selector | undefined, path: FieldPath, faults: FieldFaults): void {
  for (const [key, value] of Object.entries(selector?.matchLabels ?? {})) {
    faults.name([...path, "matchLabels"], key, qualifiedName);
    faults.name([...path, "matchLabels"], value, labelValue);
  }
  selector?.matchExpressions?.forEach(({ key = "", operator = "", values = [] }, index) => {
    const at = [...path, "matchExpressions", index];
    if (operator === "In" || operator === "NotIn") {
      if (values.length === 0)
        faults.required([...at, "values"], "must be specified when `operator` is 'In' or 'NotIn'");
    } else if (operator !== "Exists" && operator !== "DoesNotExist") {
      faults.invalid([...at, "operator"], operator, "not a valid selector operator");
    } else if (values.length > 0) {
      faults.add([...at, "values"], "Forbidden: may not be specified when `operator` is 'Exists' or 'DoesNotExist'");
    }
    faults.name([...at, "key"], key, qualifiedName);
    values.forEach((value, position) => faults.name([...at, "values", position], value, labelValue));
  });
}

export function validateMatch(match: MatchResources, path: FieldPath, faults: FieldFaults): void {
  faults.oneOf([...path, "matchPolicy"], match.matchPolicy, ["Equivalent", "Exact"]);
  validateSelector(match.namespaceSelector, [...path, "namespaceSelector"], faults);
  validateSelector(match.objectSelector, [...path, "objectSelector"], faults);
  for (const field of ["resourceRules", "excludeResourceRules"] as const) {
    match[field]?.forEach((rule, index) => validateRule(rule, [...path, field, index], faults));
  }
}

const WILDCARD_LISTS = [
  ["operations", "operations"],
  ["apiGroups", "API groups"],
  ["apiVersions", "API versions"],
] as const;

function validateRule(rule: ResourceRule, path: FieldPath, faults: FieldFaults): void {
  rule.resourceNames?.forEach((name, index) => faults.name([...path, "resourceNames", index], name, pathSegment));
  faults.unique(rule.resourceNames ?? [], (index) => [...path, "resourceNames", index]);
  for (const [field, noun] of WILDCARD_LISTS) {
    const values = rule[field] ?? [];
    if (values.length === 0) faults.required([...path, field]);
    if (values.length > 1 && values.includes("*")) {
      faults.invalid([...path, field], values, `if '*' is present, must not specify other ${noun}`);
    }
  }
  rule.operations?.forEach((operation, index) => {
    faults.oneOf([...path, "operations", index], operation, ["*", "CONNECT", "CREATE", "DELETE", "UPDATE"]);
  });
  rule.apiVersions?.forEach((version, index) => {
    if (version === "") faults.required([...path, "apiVersions", index]);
  });
  validateResources(rule.resources ?? [], [...path, "resources"], faults);
  faults.oneOf([...path, "scope"], rule.scope, ["*", "Cluster", "Namespaced"]);
}

function validateResources(resources: readonly string[], path: FieldPath, faults: FieldFaults): void {
  if (resources.length === 0) faults.required(path);
  const earlier = new Set<string>();
  resources.forEach((resource, index) => {
    if (resource === "") faults.required([...path, index]);
    const slash = resource.indexOf("/");
    if (slash < 0) return;
    for (const wildcard of [`${resource.slice(0, slash)}/*`, `*${resource.slice(slash)}`]) {
      if (earlier.has(wildcard)) {
        faults.invalid([...path, index], resource, `if '${wildcard}' is present, must not specify ${resource}`);
      }
    }
    earlier.add(resource);
  });
  if (resources.length > 1 && resources.includes("*/*")) {
    faults.invalid(path, resources, "if '*/*' is present, must not specify other resources");
  }
  // The server looks only at the last resource that has no subresource.
  if (resources.includes("*") && resources.findLast((name) => name !== "" && !name.includes("/")) !== "*") {
    faults.invalid(path, resources, "if '*' is present, must not specify other resources without subresources");
  }
}
