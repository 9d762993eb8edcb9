import type { JsonObject } from "../json.ts";
import type { Kinds } from "./kinds.ts";
import { selects } from "./match.ts";
import { kindOf, labelsOf, nameOf, namespaceOf } from "./metadata.ts";
import { asStored } from "./prepare.ts";
import type { ParamKind, ParamRef } from "./resources.ts";

const NAMESPACE = { group: "", version: "v1", kind: "Namespace" };

/** The objects that admission looks up: namespaces and params. */
export class Store {
  private readonly byKind = new Map<string, JsonObject[]>();
  private readonly namespaces = new Map<string, JsonObject>();

  constructor(
    private readonly resources: readonly JsonObject[],
    private readonly kinds: Kinds,
  ) {
    for (const resource of this.given({ apiVersion: "v1", kind: "Namespace" })) {
      this.namespaces.set(nameOf(resource), this.asNamespace(resource));
    }
  }

  /** A namespace that is not among the resources is taken to exist, with no labels but its name. */
  namespace(name: string): JsonObject {
    let namespace = this.namespaces.get(name);
    if (!namespace) this.namespaces.set(name, (namespace = this.asNamespace({ metadata: { name } })));
    return namespace;
  }

  /** As `namespaceObject` shows it, which is without `apiVersion` and `kind`. */
  asNamespace(resource: JsonObject): JsonObject {
    const typed = { ...resource, apiVersion: "v1", kind: "Namespace" };
    const { metadata, spec, status } = asStored(typed, this.kinds.lookUp(NAMESPACE), "");
    return { metadata, spec, status };
  }

  /** A kind counts as served if it is built in or declared, or if an object of it is given. */
  serves(paramKind: ParamKind): boolean {
    return this.kinds.lookUp(kindOf(paramKind)).source !== "guess" || this.stored(paramKind).length > 0;
  }

  /** The params of a binding, or the server's words for why there are none. */
  params(paramKind: ParamKind, ref: ParamRef, requestNamespace: string): JsonObject[] | string {
    const isNamespaced = this.isNamespaced(paramKind, ref);
    const namespace = ref.namespace || requestNamespace;
    if (isNamespaced && namespace === "") {
      return "cannot use namespaced paramRef in policy binding that matches cluster-scoped resources";
    }
    if (!isNamespaced && ref.namespace)
      return "paramRef.namespace must not be provided for a cluster-scoped `paramKind`";
    const params = this.stored(paramKind).filter(
      (param) =>
        (!isNamespaced || (namespaceOf(param) || "default") === namespace) &&
        (ref.name ? nameOf(param) === ref.name : selects(ref.selector, labelsOf(param))),
    );
    return params.length === 0 && ref.parameterNotFoundAction === "Deny"
      ? "no params found for policy binding with `Deny` parameterNotFoundAction"
      : params;
  }

  /** Without a CRD, a kind is namespaced if the binding or a param names a namespace. */
  private isNamespaced(paramKind: ParamKind, ref?: ParamRef): boolean {
    const { source, isNamespaced } = this.kinds.lookUp(kindOf(paramKind));
    if (source !== "guess") return isNamespaced;
    return Boolean(ref?.namespace) || this.stored(paramKind).some((param) => namespaceOf(param) !== "");
  }

  private given(paramKind: ParamKind): JsonObject[] {
    const { group, kind } = kindOf(paramKind);
    return this.resources.filter((resource) => resource.kind === kind && kindOf(resource).group === group);
  }

  /** Of two objects with one name the later counts, as when both are applied. */
  private stored(paramKind: ParamKind): JsonObject[] {
    const key = `${paramKind.apiVersion}/${paramKind.kind}`;
    const known = this.byKind.get(key);
    if (known) return known;
    const kind = this.kinds.lookUp(kindOf(paramKind));
    const byName = new Map<string, JsonObject>();
    for (const resource of this.given(paramKind)) {
      const namespace = namespaceOf(resource);
      const served = kind.source === "guess" ? { ...kind, isNamespaced: namespace !== "" } : kind;
      const param = asStored({ ...resource, apiVersion: paramKind.apiVersion }, served, namespace || "default");
      byName.set(`${namespaceOf(param)}/${nameOf(param)}`, param);
    }
    this.byKind.set(key, [...byName.values()]);
    return [...byName.values()];
  }
}
