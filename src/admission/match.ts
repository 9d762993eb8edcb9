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
  const { resourceRules = [], excludeResourceRules = [], matchPolicy, namespaceSelector, objectSelector } = match ?? {};
  const { object, oldObject, resource, equivalentVersions } = attributes;
  const versionUnder = (rules: readonly ResourceRule[]): string | undefined => {
    const covering = rules.filter((rule) => covers(rule, attributes));
    if (covering.some(({ apiVersions }) => lists(apiVersions, resource.version))) return resource.version;
    if (matchPolicy === "Exact") return undefined;
    return covering.flatMap(({ apiVersions }) => equivalentVersions.filter((other) => lists(apiVersions, other)))[0];
  };

  const version = resourceRules.length === 0 ? resource.version : versionUnder(resourceRules);
  if (version === undefined || versionUnder(excludeResourceRules) !== undefined) return undefined;
  const labelled = attributes.isNamespace ? (attributes.subresource === "" && object) || oldObject : namespace;
  if (labelled && !selects(namespaceSelector, labelsOf(labelled))) return undefined;
  return [object, oldObject].some((each) => each && selects(objectSelector, labelsOf(each))) ? version : undefined;
}

function lists(values: readonly string[] | undefined, wanted: string): boolean {
  return values !== undefined && (values.includes(wanted) || values.includes("*"));
}

/** Everything but the version. */
function covers(rule: ResourceRule, attributes: Attributes): boolean {
  const { resource, subresource, operation, name } = attributes;
  if (!lists(rule.apiGroups, resource.group) || !lists(rule.operations, operation)) return false;
  const scope = attributes.isNamespace || attributes.namespace === "" ? "Cluster" : "Namespaced";
  return (
    lists([rule.scope ?? "*"], scope) &&
    (!rule.resourceNames?.length || rule.resourceNames.includes(name)) &&
    (rule.resources ?? []).some((pattern) => {
      const [main = "", sub = ""] = pattern.split("/");
      return lists([main], resource.resource) && lists([sub], subresource);
    })
  );
}
