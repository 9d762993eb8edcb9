import { nameOf, objectOf } from "../admission/metadata.ts";
import type { Action } from "../admission/types.ts";
import type { Pack } from "../builder/pack.ts";
import type { CompiledPolicy } from "../compile/policy.ts";
import type { JsonObject } from "../json.ts";
import { hasOptions, OPTIONS_LABEL } from "./options.ts";

/** What the config says about how policies reach a cluster. */
export interface Delivery {
  readonly name: string;
  readonly kubernetes: { readonly oldest: string; readonly newest: string };
  readonly excludedNamespaces: readonly string[];
  /** Left out, the label counts for advisory packs alone. */
  readonly namespaceModes?: boolean;
}

export const MODE_LABEL = "vapsmith/mode";
export const NAMESPACE_NAME_LABEL = "kubernetes.io/metadata.name";
/** On a policy's main binding. Overlays and the chart choose its actions by this. */
export const ROLE_LABEL = "vapsmith/role";

type Role = CompiledPolicy["role"];
export type Mode = "audit" | "warn" | "deny" | "strict";

/** The base is in mode `deny`. A warning is also audited while on trial, as nobody reads a controller's warnings. */
export const ACTIONS: Readonly<Record<Mode, Readonly<Record<Role, Action[]>>>> = {
  audit: { deny: ["Audit"], warn: ["Audit"], notice: ["Audit"] },
  warn: { deny: ["Warn", "Audit"], warn: ["Warn"], notice: ["Warn"] },
  deny: { deny: ["Deny"], warn: ["Warn"], notice: ["Warn"] },
  strict: { deny: ["Deny"], warn: ["Deny"], notice: ["Warn"] },
};

const EVERYTHING = { apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*/*"] };

/** A labelled policy, followed by its bindings. */
export function resourcesOf(
  policy: CompiledPolicy,
  { name: pack, skippable = false }: Pack,
  delivery: Delivery,
): JsonObject[] {
  const { namespaceModes = skippable } = delivery;
  const { apiVersion, kind, spec } = policy.resource;
  const { labels: own, annotations } = objectOf(policy.resource.metadata);
  const labels = { "app.kubernetes.io/name": pack, "app.kubernetes.io/part-of": delivery.name };
  const name = nameOf(policy.resource);
  const binding = (metadata: JsonObject, actions: Action[], match: JsonObject): JsonObject => ({
    apiVersion,
    kind: "ValidatingAdmissionPolicyBinding",
    metadata,
    spec: { policyName: name, validationActions: actions, matchResources: withDefaults(match) },
  });

  const warnedRules = rulesOfWarnedNamespaces(policy);
  const hasTwin = namespaceModes && policy.role !== "notice" && warnedRules.length > 0;
  const leftOut = namespaceModes ? (hasTwin ? ["warn", "off"] : ["off"]) : [];
  const main = binding(
    { name, labels: { ...labels, [ROLE_LABEL]: policy.role } },
    ACTIONS.deny[policy.role],
    namespaceMatch("NotIn", leftOut, delivery),
  );
  const twin = binding({ name: `${name}.warned-namespaces`, labels }, ["Warn"], {
    ...namespaceMatch("In", ["warn"], delivery),
    resourceRules: warnedRules,
  });
  const metadata = {
    name,
    labels: { ...objectOf(own), ...labels, ...(hasOptions(policy.resource) && { [OPTIONS_LABEL]: pack }) },
    ...(annotations !== undefined && { annotations }),
  };
  const matchConstraints = withDefaults(objectOf(objectOf(spec).matchConstraints));
  return [
    { apiVersion, kind, metadata, spec: { ...objectOf(spec), matchConstraints } },
    main,
    ...(hasTwin ? [twin] : []),
  ];
}

/**
 * Spells out what the server would fill in. It owns a match as one value, so without these a server-side apply
 * conflicts with a client-side one, and a tool that compares sees a change.
 */
function withDefaults(match: JsonObject): JsonObject {
  const { resourceRules: rules, matchPolicy = "Equivalent", namespaceSelector = {}, objectSelector = {} } = match;
  const scoped = Array.isArray(rules) && rules.map(objectOf).map((rule) => ({ ...rule, scope: rule.scope ?? "*" }));
  return { ...match, ...(scoped && { resourceRules: scoped }), matchPolicy, namespaceSelector, objectSelector };
}

/** A namespace selector matches every cluster-scoped object, except a Namespace, whose own labels count. */
function rulesOfWarnedNamespaces({ kinds }: CompiledPolicy): JsonObject[] {
  const isNamespaced = kinds.some(({ scope }) => scope === "Namespaced");
  const isNamespace = kinds.some(({ group, kind }) => group === "" && kind === "Namespace");
  return [
    ...(isNamespaced ? [{ ...EVERYTHING, scope: "Namespaced" }] : []),
    ...(isNamespace ? [{ ...EVERYTHING, apiGroups: [""], resources: ["namespaces"] }] : []),
  ];
}

function namespaceMatch(operator: string, modes: string[], { excludedNamespaces }: Delivery): JsonObject {
  const matchExpressions = [
    { key: MODE_LABEL, operator, values: modes },
    { key: NAMESPACE_NAME_LABEL, operator: "NotIn", values: [...excludedNamespaces] },
  ].filter(({ values }) => values.length > 0);
  return matchExpressions.length > 0 ? { namespaceSelector: { matchExpressions } } : {};
}
