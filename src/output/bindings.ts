import { objectOf } from "../admission/metadata.ts";
import type { Action } from "../admission/types.ts";
import type { Pack } from "../builder/pack.ts";
import { sourcesOf, type LabelSelector, type ParamSource } from "../builder/pack-scope.ts";
import type { CompiledPolicy } from "../compile/policy.ts";
import type { JsonObject } from "../json.ts";
import { hasOptions, OPTIONS_LABEL } from "./options.ts";
import { POLICY_VERSION_LABEL, policyVersionOf } from "./versions.ts";

/** What the config says about how policies reach a cluster. */
export interface Delivery {
  readonly name: string;
  readonly kubernetes: { readonly oldest: string; readonly newest: string };
  readonly excludedNamespaces: readonly string[];
  /** Left out, the label counts for advisory packs alone. */
  readonly namespaceModes?: boolean;
}

export const MODE_LABEL = "vapsmith/mode";
/** On a policy's main binding. Overlays and the chart choose its actions by this. */
export const ROLE_LABEL = "vapsmith/role";

type Role = CompiledPolicy["role"];
export type Mode = "audit" | "warn" | "deny" | "strict";

/** The base is in mode `deny`. A warning is also audited while on trial, as nobody reads a controller's warnings. */
export const ACTIONS: Readonly<Record<Mode, Readonly<Record<Role, Action[]>>>> = {
  audit: { deny: ["Audit"], warn: ["Audit"], audit: ["Audit"], notice: ["Audit"], params: ["Audit"] },
  warn: { deny: ["Warn", "Audit"], warn: ["Warn"], audit: ["Audit"], notice: ["Warn"], params: ["Audit"] },
  deny: { deny: ["Deny"], warn: ["Warn"], audit: ["Audit"], notice: ["Warn"], params: ["Audit"] },
  strict: { deny: ["Deny"], warn: ["Deny"], audit: ["Audit"], notice: ["Warn"], params: ["Audit"] },
};

const EVERYTHING = { apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*/*"] };

/** A labelled policy, followed by its bindings. */
export function resourcesOf(policy: CompiledPolicy, pack: Pack, delivery: Delivery): [JsonObject, ...JsonObject[]] {
  const { apiVersion, kind, spec } = policy.resource;
  const { labels: own, annotations } = objectOf(policy.resource.metadata);
  const labels = { "app.kubernetes.io/name": pack.name, "app.kubernetes.io/part-of": delivery.name };
  const { name, role } = policy;
  const { namespaceModes = pack.skippable ?? false } = delivery;
  const warnedRules = rulesOfWarnedNamespaces(policy);
  const hasTwin = namespaceModes && (role === "deny" || role === "warn") && warnedRules.length > 0;
  const leftOut = namespaceModes ? (hasTwin || role === "params" ? ["warn", "off"] : ["off"]) : [];

  const bindingsFor = (source?: ParamSource): JsonObject[] => {
    const { namespaceSelector, ...param } = source ?? { name: "" };
    const stem = [name, source?.namespace, source?.name].filter(Boolean).join(".");
    const paramRef = { ...param, parameterNotFoundAction: role === "params" ? "Deny" : "Allow" };
    const binding = (metadata: JsonObject, actions: Action[], match: JsonObject): JsonObject => ({
      apiVersion,
      kind: "ValidatingAdmissionPolicyBinding",
      metadata,
      spec: {
        policyName: name,
        validationActions: actions,
        ...(source && { paramRef }),
        matchResources: withDefaults(match),
      },
    });
    const main = binding(
      { name: stem, labels: { ...labels, [ROLE_LABEL]: role } },
      ACTIONS.deny[role],
      namespaceMatch("NotIn", leftOut, delivery, namespaceSelector),
    );
    const twin = binding({ name: `${stem}.warned-namespaces`, labels }, ["Warn"], {
      ...namespaceMatch("In", ["warn"], delivery, namespaceSelector),
      resourceRules: warnedRules,
    });
    return hasTwin ? [main, twin] : [main];
  };
  const sources = pack.params && objectOf(spec).paramKind ? sourcesOf(pack.params) : [undefined];
  const metadata = {
    name,
    labels: {
      ...objectOf(own),
      ...labels,
      ...(hasOptions(policy.resource) && { [OPTIONS_LABEL]: pack.name }),
      [POLICY_VERSION_LABEL]: policyVersionOf(policy.resource),
    },
    ...(annotations !== undefined && { annotations }),
  };
  const matchConstraints = withDefaults(objectOf(objectOf(spec).matchConstraints));
  return [
    { apiVersion, kind, metadata, spec: { ...objectOf(spec), matchConstraints } },
    ...sources.flatMap(bindingsFor),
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

export const exclusionOf = ({ excludedNamespaces }: Delivery): { key: string; operator: string; values: string[] } => ({
  key: "kubernetes.io/metadata.name",
  operator: "NotIn",
  values: [...excludedNamespaces],
});

/** All as expressions, which the chart adds its exclusions to. */
function namespaceMatch(operator: string, modes: string[], delivery: Delivery, own: LabelSelector = {}): JsonObject {
  const ours = [{ key: MODE_LABEL, operator, values: modes }, exclusionOf(delivery)];
  const matchExpressions = [
    ...Object.entries(own.matchLabels ?? {}).map(([key, value]) => ({ key, operator: "In", values: [value] })),
    ...(own.matchExpressions ?? []).map(({ key, operator, values }) => ({
      key,
      operator,
      ...(values && { values: [...values] }),
    })),
    ...ours.filter(({ values }) => values.length > 0),
  ];
  return matchExpressions.length > 0 ? { namespaceSelector: { matchExpressions } } : {};
}
