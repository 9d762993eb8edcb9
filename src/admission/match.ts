import type { JsonObject } from "../json.ts";
import type { Attributes } from "./attributes.ts";
import { labelsOf } from "./metadata.ts";
import { ADMISSION_GROUP, type MatchResources, type ResourceRule, type Selector } from "./resources.ts";

/** No policy applies to policies themselves, or to reviews, which are never stored. */
export function isExempt({ resource: { group, resource } }: Attributes): boolean {
  if (group === ADMISSION_GROUP) return /admissionpolic(ies|ybindings)$/.test(resource);
  return (group === "authentication.k8s.io" || group === "authorization.k8s.io") && resource.endsWith("reviews");
}

export function selects(selector: Selector | undefined, labels: JsonObject): boolean {
  if (!selector) return true;
  const { matchLabels = {}, matchExpressions = [] } = selector;
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key = "", operator, values = [] }) => {
      if (operator === "Exists" || operator === "DoesNotExist")
        return Object.hasOwn(labels, key) === (operator === "Exists");
      return values.some((value) => labels[key] === value) === (operator === "In");
    })
  );
}

/** The version in which the request matches, or undefined if it does not. */
export function matchedVersion(
  match: MatchResources | undefined,
  attributes: Attributes,
  namespace: JsonObject | undefined,
): string | undefined {
  const { resourceRules, excludeResourceRules, matchPolicy, namespaceSelector, objectSelector } = match ?? {};
  const { object, oldObject, resource } = attributes;
  const version = resourceRules?.length ? versionUnder(resourceRules, matchPolicy, attributes) : resource.version;
  if (version === undefined) return undefined;
  if (excludeResourceRules && versionUnder(excludeResourceRules, matchPolicy, attributes) !== undefined)
    return undefined;
  const labelled = attributes.isNamespace ? (attributes.subresource === "" && object) || oldObject : namespace;
  if (labelled && !selects(namespaceSelector, labelsOf(labelled))) return undefined;
  // The options of a CONNECT cannot have labels, so that even a selector for a label's absence leaves them out.
  if (attributes.operation === "CONNECT") return isEmpty(objectSelector) ? version : undefined;
  return [object, oldObject].some((each) => each && selects(objectSelector, labelsOf(each))) ? version : undefined;
}

function isEmpty({ matchLabels = {}, matchExpressions = [] }: Selector = {}): boolean {
  return Object.keys(matchLabels).length + matchExpressions.length === 0;
}

function versionUnder(
  rules: readonly ResourceRule[],
  matchPolicy: string | undefined,
  attributes: Attributes,
): string | undefined {
  let equivalent: string | undefined;
  for (const rule of rules) {
    if (!covers(rule, attributes)) continue;
    if (lists(rule.apiVersions, attributes.resource.version)) return attributes.resource.version;
    equivalent ??= attributes.equivalentVersions.find((other) => lists(rule.apiVersions, other));
  }
  return matchPolicy === "Exact" ? undefined : equivalent;
}

function lists(values: readonly string[] | undefined, wanted: string): boolean {
  return values?.some((pattern) => fits(pattern, wanted)) ?? false;
}

/** Everything but the version. */
function covers(rule: ResourceRule, attributes: Attributes): boolean {
  const { resource, subresource, operation, name } = attributes;
  if (!lists(rule.apiGroups, resource.group) || !lists(rule.operations, operation)) return false;
  const scope = attributes.isNamespace || attributes.namespace === "" ? "Cluster" : "Namespaced";
  return (
    fits(rule.scope ?? "*", scope) &&
    (!rule.resourceNames?.length || rule.resourceNames.includes(name)) &&
    (rule.resources ?? []).some((pattern) => {
      if (!pattern.includes("/")) return subresource === "" && fits(pattern, resource.resource);
      const [main = "", sub = ""] = pattern.split("/");
      return fits(main, resource.resource) && fits(sub, subresource);
    })
  );
}

const fits = (pattern: string, wanted: string): boolean => pattern === wanted || pattern === "*";
