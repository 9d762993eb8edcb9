import { minorOf, NEWEST_KUBERNETES } from "../cel/versions.ts";
import type { Json, JsonObject } from "../json.ts";
import type { ObjectShape } from "../schema/shape.ts";
import { BuiltInKind } from "./built-in/decode.ts";
import { type GroupVersionKind, objectOf, textOf } from "./metadata.ts";
import { ADMISSION_GROUP, type ResourceRule } from "./resources.ts";
import { hasDefaults } from "./shape-defaults.ts";
import type { KnownKind } from "./types.ts";

/** The built-in groups, each with its cluster-scoped kinds. */
const BUILT_IN = new Map<string, readonly string[]>([
  ["", ["ComponentStatus", "Namespace", "Node", "PersistentVolume"]],
  [
    ADMISSION_GROUP,
    ["Mutating", "Validating"].flatMap((verb) =>
      ["WebhookConfiguration", "AdmissionPolicy", "AdmissionPolicyBinding"].map((noun) => verb + noun),
    ),
  ],
  ["apiextensions.k8s.io", ["CustomResourceDefinition"]],
  ["apiregistration.k8s.io", ["APIService"]],
  ["apps", []],
  ["authentication.k8s.io", ["SelfSubjectReview", "TokenReview"]],
  ["authorization.k8s.io", ["SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"]],
  ["autoscaling", []],
  ["batch", []],
  ["certificates.k8s.io", ["CertificateSigningRequest", "ClusterTrustBundle"]],
  ["coordination.k8s.io", []],
  ["discovery.k8s.io", []],
  ["events.k8s.io", []],
  ["flowcontrol.apiserver.k8s.io", ["FlowSchema", "PriorityLevelConfiguration"]],
  ["internal.apiserver.k8s.io", ["StorageVersion"]],
  ["lifecycle.k8s.io", []],
  ["networking.k8s.io", ["IngressClass", "IPAddress", "ServiceCIDR"]],
  ["node.k8s.io", ["RuntimeClass"]],
  ["policy", []],
  ["rbac.authorization.k8s.io", ["ClusterRole", "ClusterRoleBinding"]],
  ["resource.k8s.io", ["DeviceClass", "DeviceTaintRule", "ResourcePoolStatusRequest", "ResourceSlice"]],
  ["scheduling.k8s.io", ["PriorityClass"]],
  ["storage.k8s.io", ["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"]],
  ["storagemigration.k8s.io", ["StorageVersionMigration"]],
]);

export interface ServedKind {
  readonly plural: string;
  readonly isNamespaced: boolean;
  /** `guess` where nothing declares the kind. */
  readonly source: "built-in" | "declared" | "guess";
  readonly hasStatusSubresource?: boolean;
  /** The OpenAPI schema, if the CRD is known. */
  readonly schema?: JsonObject;
  /** Without the CRD, an imported shape that has its defaults. */
  readonly defaults?: ObjectShape;
  readonly builtIn?: BuiltInKind;
  /** All the versions that the CRD serves. */
  readonly versions?: readonly string[];
}

/** The kind that a CRD defines, as "group/Kind". */
export function definedKind({ spec }: JsonObject): string {
  const { group, names } = objectOf(spec);
  return `${textOf(group)}/${textOf(objectOf(names).kind)}`;
}

/** What discovery would say of a kind. */
export class Kinds {
  private readonly cache = new Map<string, ServedKind>();

  constructor(
    private readonly crds: readonly JsonObject[],
    private readonly declared: readonly KnownKind[],
    /** The policies' rules, which hint at the plural and scope of a kind that is not declared. */
    private readonly rules: readonly ResourceRule[],
    private readonly kubernetes: string = NEWEST_KUBERNETES,
  ) {}

  lookUp(type: GroupVersionKind): ServedKind {
    const key = `${type.group}/${type.version}/${type.kind}`;
    let served = this.cache.get(key);
    if (!served) this.cache.set(key, (served = this.find(type)));
    return served;
  }

  private find(type: GroupVersionKind): ServedKind {
    const builtIn = BUILT_IN.has(type.group) ? BuiltInKind.of(type, minorOf(this.kubernetes)) : undefined;
    if (builtIn) return { ...this.guess(type), builtIn, hasStatusSubresource: builtIn.hasStatus };
    return this.fromCrd(type) ?? this.fromDeclaration(type) ?? this.guess(type);
  }

  private fromCrd({ group, version, kind }: GroupVersionKind): ServedKind | undefined {
    const spec = this.crds
      .map((crd) => objectOf(crd.spec))
      .findLast((spec) => spec.group === group && objectOf(spec.names).kind === kind);
    if (!spec) return undefined;
    const versions = (Array.isArray(spec.versions) ? spec.versions : []).map(objectOf);
    const own = versions.find(({ name }) => name === version);
    const schema: Json | undefined = objectOf(own?.schema).openAPIV3Schema;
    return {
      plural: textOf(objectOf(spec.names).plural),
      isNamespaced: spec.scope !== "Cluster",
      source: "declared",
      hasStatusSubresource: (objectOf(own?.subresources).status ?? null) !== null,
      schema: schema === undefined ? undefined : objectOf(schema),
      versions: versions.filter(({ served }) => served === true).map(({ name }) => textOf(name)),
    };
  }

  private fromDeclaration({ group, version, kind }: GroupVersionKind): ServedKind | undefined {
    const known = this.declared.find((known) => known.group === group && known.kind === kind);
    if (!known) return undefined;
    const { plural, scope, hasStatusSubresource, shape } = known;
    const defaults = known.version === version && shape && hasDefaults(shape) ? shape : undefined;
    const source = BUILT_IN.has(group) ? "built-in" : "declared";
    return { plural, isNamespaced: scope === "Namespaced", source, hasStatusSubresource, defaults };
  }

  private guess({ group, kind }: GroupVersionKind): ServedKind {
    const plurals = pluralsOf(kind.toLowerCase());
    const clusterScoped = BUILT_IN.get(group);
    if (clusterScoped) {
      const plural = kind === "Endpoints" ? "endpoints" : plurals[0];
      return { plural, isNamespaced: !clusterScoped.includes(kind), source: "built-in" };
    }
    const rulesFor = (plural: string): ResourceRule[] =>
      this.rules.filter(
        ({ apiGroups, resources }) =>
          apiGroups?.some((name) => name === group || name === "*") &&
          resources?.some((name) => name.split("/")[0] === plural),
      );
    const plural = plurals.find((candidate) => rulesFor(candidate).length > 0) ?? plurals[0];
    const scope = rulesFor(plural).find(({ scope = "*" }) => scope !== "*")?.scope;
    return { plural, isNamespaced: scope ? scope === "Namespaced" : !/^Cluster[A-Z]/.test(kind), source: "guess" };
  }
}

/** The likeliest first. */
function pluralsOf(word: string): [string, ...string[]] {
  const usual = /(s|x|z|ch|sh)$/.test(word)
    ? `${word}es`
    : /[^aeiou]y$/.test(word)
      ? `${word.slice(0, -1)}ies`
      : `${word}s`;
  return [usual, `${word}s`, `${word}es`, word.replace(/y$/, "ies"), word.replace(/is$/, "es"), word];
}
