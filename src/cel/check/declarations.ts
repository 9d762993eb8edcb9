import { AUTHORIZER, RESOURCE_CHECK } from "../libraries/authorizer.ts";
import {
  BOOL,
  DURATION,
  DYN,
  type Fields,
  INT,
  listOf,
  makeType,
  mapOf,
  STRING,
  struct,
  TIMESTAMP,
  type Type,
} from "../types.ts";

const STRINGS = listOf(STRING);
const KIND = struct("kubernetes.GroupVersionKind", { group: STRING, version: STRING, kind: STRING });
const RESOURCE = struct("kubernetes.GroupVersionResource", { group: STRING, version: STRING, resource: STRING });

const REQUEST = struct("kubernetes.AdmissionRequest", {
  kind: KIND,
  resource: RESOURCE,
  subResource: STRING,
  requestKind: KIND,
  requestResource: RESOURCE,
  requestSubResource: STRING,
  name: STRING,
  namespace: STRING,
  operation: STRING,
  userInfo: struct("kubernetes.UserInfo", {
    username: STRING,
    uid: STRING,
    groups: STRINGS,
    extra: mapOf(STRING, STRINGS),
  }),
  dryRun: BOOL,
  options: DYN,
});

const CONDITION = struct("kubernetes.NamespaceCondition", {
  status: STRING,
  type: STRING,
  lastTransitionTime: TIMESTAMP,
  message: STRING,
  reason: STRING,
});

const NAMESPACE = struct("kubernetes.Namespace", {
  metadata: struct("kubernetes.NamespaceMetadata", {
    name: STRING,
    generateName: STRING,
    namespace: STRING,
    labels: mapOf(STRING, STRING),
    annotations: mapOf(STRING, STRING),
    UID: STRING,
    creationTimestamp: TIMESTAMP,
    deletionGracePeriodSeconds: INT,
    deletionTimestamp: TIMESTAMP,
    generation: INT,
    resourceVersion: STRING,
    finalizers: STRINGS,
  }),
  spec: struct("kubernetes.NamespaceSpec", { finalizers: STRINGS }),
  status: struct("kubernetes.NamespaceStatus", { conditions: listOf(CONDITION), phase: STRING }),
});

export const VARIABLES_TYPE_NAME: string = "kubernetes.variables";

export interface Declarations {
  readonly hasParams: boolean;
  readonly hasAuthorizer: boolean;
  /** Undefined in a match condition. */
  readonly variables: Fields | undefined;
}

/** The type of a name that the server binds, or undefined. */
export function globalType(name: string, declared: Declarations): Type | undefined {
  switch (name) {
    case "object":
    case "oldObject":
      return DYN;
    case "params":
      return declared.hasParams ? DYN : undefined;
    case "request":
      return REQUEST;
    case "namespaceObject":
      return NAMESPACE;
    case "variables":
      return declared.variables && makeType("struct", VARIABLES_TYPE_NAME, [], declared.variables);
    case "authorizer":
      return declared.hasAuthorizer ? AUTHORIZER : undefined;
    case "authorizer.requestResource":
      return declared.hasAuthorizer ? RESOURCE_CHECK : undefined;
    default:
      return undefined;
  }
}

/** A variable keeps its type as far as a schema could state it. Optionals, quantities and the like become dyn. */
export function asVariableType(type: Type): Type {
  if (type.kind === "simple" || type === DURATION || type === TIMESTAMP) return type;
  return type.kind === "list" || type.kind === "map"
    ? makeType(type.kind, type.name, type.parameters.map(asVariableType))
    : DYN;
}
