import type { JsonObject } from "../../json.ts";

const PACKAGE = "io.k8s.apimachinery.pkg.apis.meta.v1";
export const OBJECT_META = `${PACKAGE}.ObjectMeta`;

const string = { type: "string" };
const integer = { type: "integer" };
const boolean = { type: "boolean" };
const strings = { type: "object", additionalProperties: string };
const listOf = (name: string): JsonObject => ({ type: "array", items: { $ref: `#/definitions/${PACKAGE}.${name}` } });

export const OBJECT_META_FIELDS: JsonObject = {
  annotations: strings,
  creationTimestamp: string,
  deletionGracePeriodSeconds: integer,
  deletionTimestamp: string,
  finalizers: { type: "array", items: string },
  generateName: string,
  generation: integer,
  labels: strings,
  managedFields: listOf("ManagedFieldsEntry"),
  name: string,
  namespace: string,
  ownerReferences: listOf("OwnerReference"),
  resourceVersion: string,
  selfLink: string,
  uid: string,
};

/** The schema of `metadata`, which CRDs leave out. */
export const OBJECT_META_SCHEMA: JsonObject = {
  definitions: {
    [OBJECT_META]: { properties: OBJECT_META_FIELDS },
    [`${PACKAGE}.ManagedFieldsEntry`]: {
      properties: {
        apiVersion: string,
        fieldsType: string,
        fieldsV1: { type: "object" },
        manager: string,
        operation: string,
        subresource: string,
        time: string,
      },
    },
    [`${PACKAGE}.OwnerReference`]: {
      properties: {
        apiVersion: string,
        blockOwnerDeletion: boolean,
        controller: boolean,
        kind: string,
        name: string,
        uid: string,
      },
    },
  },
};
