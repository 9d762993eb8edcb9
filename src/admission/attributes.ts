import type { Activation } from "../cel/index.ts";
import { InputError } from "../errors.ts";
import type { JsonObject } from "../json.ts";
import type { Kinds } from "./kinds.ts";
import { type GroupVersionKind, kindOf, nameOf, namespaceOf } from "./metadata.ts";
import { asSent, writtenThrough } from "./pod-subresources.ts";
import { asCreated, asStored, asUpdated } from "./prepare.ts";
import type { AdmissionRequest } from "./types.ts";
import { DEFAULT_USER } from "./users.ts";

const OPTIONS_KINDS = { CREATE: "CreateOptions", UPDATE: "UpdateOptions", DELETE: "DeleteOptions", CONNECT: undefined };

/** A request with its defaults filled in, and its objects as admission sees them. */
export interface Attributes {
  readonly request: AdmissionRequest;
  readonly operation: NonNullable<AdmissionRequest["operation"]>;
  readonly kind: GroupVersionKind;
  readonly resource: NonNullable<AdmissionRequest["resource"]>;
  readonly subresource: string;
  /** The other versions in which the resource is served. */
  readonly equivalentVersions: readonly string[];
  readonly name: string;
  /** Empty for a cluster-scoped object; for a Namespace, its own name. */
  readonly namespace: string;
  readonly isNamespace: boolean;
  readonly object?: JsonObject;
  readonly oldObject?: JsonObject;
}

export function attributesOf(request: AdmissionRequest, kinds: Kinds): Attributes {
  const subject = request.object ?? request.oldObject;
  if (!subject) throw new InputError("request", "it has neither an object nor an old object");
  const operation = request.operation ?? (!request.object ? "DELETE" : request.oldObject ? "UPDATE" : "CREATE");
  const kind = kindOf(subject);
  const served = kinds.lookUp(kind);
  const resource = request.resource ?? { group: kind.group, version: kind.version, resource: served.plural };
  const subresource = request.subresource ?? "";
  const namespace = namespaceOf(subject) || namespaceOf(request.oldObject) || request.namespace || "default";

  const oldObject = request.oldObject && asStored(request.oldObject, served, namespace);
  let { object } = request;
  if (object && request.oldObject) object = writtenThrough(subresource, object, request.oldObject);
  if (object && oldObject) object = asUpdated(object, oldObject, served, subresource);
  else if (object && subresource !== "") object = asSent(object, operation, namespace);
  else if (object) object = asCreated(object, served, namespace);
  const name = nameOf(object ?? oldObject) || (request.name ?? "");
  const isNamespace = resource.group === "" && resource.resource === "namespaces";
  return {
    request,
    operation,
    kind,
    resource,
    subresource,
    equivalentVersions: served.versions?.filter((version) => version !== kind.version) ?? [],
    name,
    namespace: isNamespace ? name : served.isNamespaced ? namespace : "",
    isNamespace,
    object,
    oldObject,
  };
}

/** What expressions read, for a policy that matched the request in the given version. */
export function activationOf(attributes: Attributes, version: string): Activation {
  const { kind, resource, subresource, namespace, name, operation } = attributes;
  const isConverted = version !== resource.version;
  const convert = (object: JsonObject | undefined): JsonObject | undefined =>
    object && isConverted ? { ...object, apiVersion: `${kind.group}/${version}` } : object;
  const { username, groups = [] } = attributes.request.user ?? DEFAULT_USER;
  const options = OPTIONS_KINDS[operation];
  return {
    object: convert(attributes.object),
    oldObject: convert(attributes.oldObject),
    permissions: attributes.request.permissions,
    request: {
      uid: "",
      kind: isConverted ? { ...kind, version } : kind,
      resource: { ...resource, version },
      requestKind: kind,
      requestResource: resource,
      ...(subresource !== "" && { subResource: subresource, requestSubResource: subresource }),
      ...(name !== "" && { name }),
      ...(namespace !== "" && { namespace }),
      operation,
      userInfo: { username, ...(groups.length > 0 && { groups }) },
      object: null,
      oldObject: null,
      dryRun: false,
      options: options === undefined ? null : { apiVersion: "meta.k8s.io/v1", kind: options },
    },
  };
}
