import { isPolicy, kindOf, type KnownKind, nameOf } from "../admission/index.ts";
import { apiVersionOf, type GroupVersionKind } from "../admission/metadata.ts";
import { boundNames, type PolicySet } from "../input/policy-set.ts";
import { InputError } from "../errors.ts";
import type { Json, JsonObject } from "../json.ts";
import { valueAt } from "../schema/value-at.ts";
import type { Client } from "./client.ts";

/** A kind as one cluster serves it. */
export interface Served {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  /** As kubectl writes it, such as `rollouts.argoproj.io`. */
  readonly name: string;
  readonly isNamespaced: boolean;
  readonly hasStatusSubresource: boolean;
}

export interface Discovery {
  readonly served: readonly Served[];
  /** Resources that a policy names and the cluster does not have. */
  readonly missing: readonly string[];
  readonly errors: readonly InputError[];
}

/** A group, version or plural of `*` stands for any. */
interface Wanted {
  readonly group: string;
  readonly versions: readonly string[];
  readonly plural: string;
}

interface ApiGroup {
  readonly name: string;
  /** The preferred one first. */
  readonly versions: readonly { readonly version: string }[];
}

interface ApiResource {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
  readonly verbs?: readonly string[];
}

/** The path of a kind's objects: those of one namespace, or else all. */
export function collectionPath(
  { apiVersion, plural }: Pick<Served, "apiVersion" | "plural">,
  namespace?: string,
): string {
  return `${apiPath(apiVersion)}${namespace === undefined ? "" : `/namespaces/${encodeURIComponent(namespace)}`}/${plural}`;
}

export function apiPath(apiVersion: string): string {
  return `${apiVersion.includes("/") ? "/apis" : "/api"}/${apiVersion}`;
}

/** The kinds in the cluster that the policies judge on creation, and with `pods` those that have pod templates. */
export async function discover(client: Client, policies: PolicySet, { pods = false } = {}): Promise<Discovery> {
  const wanted = [...ruleTargets(policies), ...(pods ? podTargets(policies) : [])];
  const reply = await client.call("GET", "/apis");
  if (!reply.ok || !Array.isArray(reply.body.groups)) {
    throw new InputError(
      client.server,
      `cannot list its APIs: ${reply.ok ? "this is no Kubernetes API server" : reply.message}`,
    );
  }
  const groups = [{ name: "", versions: [{ version: "v1" }] }, ...(reply.body.groups as unknown as ApiGroup[])];

  const served = new Map<string, Served>();
  const found = new Set<Wanted>();
  const errors: InputError[] = [];
  for (const { name: group, versions } of groups) {
    for (const { version } of versions) {
      const here = wanted.filter((each) => covers([each.group], group) && covers(each.versions, version));
      if (here.length === 0) continue;
      const apiVersion = apiVersionOf({ group, version });
      const list = await client.call("GET", apiPath(apiVersion));
      if (!list.ok && list.status !== 404) {
        errors.push(new InputError(apiVersion, `cannot list its kinds: ${list.message}`));
        for (const each of here) found.add(each);
      }
      for (const kind of servedIn(apiVersion, list.body)) {
        const askers = here.filter((each) => covers([each.plural], kind.plural));
        for (const each of askers) found.add(each);
        if (askers.length > 0 && !served.has(kind.name)) served.set(kind.name, kind);
      }
    }
  }
  const missing = wanted.filter((each) => !found.has(each)).map(({ plural, group }) => qualified(plural, group));
  return {
    served: [...served.values()].sort((a, b) => (a.name < b.name ? -1 : 1)),
    missing: [...new Set(missing)].filter((name) => !served.has(name)).sort(),
    errors,
  };
}

/** Undefined if the cluster does not have the kind. */
export async function findServed(client: Client, type: GroupVersionKind): Promise<Served | undefined> {
  const apiVersion = apiVersionOf(type);
  const list = await client.call("GET", apiPath(apiVersion));
  if (!list.ok && list.status !== 404) throw new InputError(apiVersion, `cannot list its kinds: ${list.message}`);
  return servedIn(apiVersion, list.body).find(({ kind }) => kind === type.kind);
}

/** A kind as the admission simulator takes it, which would otherwise guess its scope. */
export function knownKindOf({ apiVersion, kind, plural, isNamespaced, hasStatusSubresource }: Served): KnownKind {
  return {
    ...kindOf({ apiVersion, kind }),
    plural,
    scope: isNamespaced ? "Namespaced" : "Cluster",
    hasStatusSubresource,
  };
}

/** The kinds of one API version that can be listed. */
function servedIn(apiVersion: string, list: JsonObject): Served[] {
  const resources = (list.resources ?? []) as unknown as ApiResource[];
  return resources
    .filter(({ name, verbs }) => !name.includes("/") && verbs?.includes("list"))
    .map(({ name: plural, kind, namespaced }) => ({
      apiVersion,
      kind,
      plural,
      name: qualified(plural, kindOf({ apiVersion }).group),
      isNamespaced: namespaced,
      hasStatusSubresource: resources.some((other) => other.name === `${plural}/status`),
    }));
}

function ruleTargets({ resources }: PolicySet): Wanted[] {
  const bound = boundNames({ resources });
  return resources
    .filter((resource) => isPolicy(resource) && bound.has(nameOf(resource)))
    .flatMap((policy) => valueAt(policy, ["spec", "matchConstraints", "resourceRules"]) ?? [])
    .filter((rule) => covers(texts(rule, "operations"), "CREATE"))
    .flatMap((rule) => {
      // `rollouts/*` covers the main resource too.
      const plurals = texts(rule, "resources").map((name) => name.replace(/\/\*$/, ""));
      return texts(rule, "apiGroups").flatMap((group) =>
        plurals
          .filter((plural) => !plural.includes("/"))
          .map((plural) => ({ group, versions: texts(rule, "apiVersions"), plural })),
      );
    });
}

function podTargets({ kinds, pods }: PolicySet): Wanted[] {
  return kinds
    .filter(({ group, kind }) => pods.some((source) => source.group === group && source.kind === kind))
    .map(({ group, version, plural }) => ({ group, versions: [version], plural }));
}

function texts(rule: Json | undefined, field: string): string[] {
  const list = valueAt(rule, [field]);
  return Array.isArray(list) ? list.filter((item) => typeof item === "string") : [];
}

function covers(patterns: readonly string[], name: string): boolean {
  return patterns.includes("*") || patterns.includes(name);
}

function qualified(plural: string, group: string): string {
  return group === "" ? plural : `${plural}.${group}`;
}
