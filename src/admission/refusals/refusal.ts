import type { FieldPath } from "../policy-error.ts";

/** The checks that the server makes before any policy, and what each stands for. */
export const SERVER_RULES = {
  "unknown-kind": "The cluster must serve the object's kind in its apiVersion.",
  "object-metadata": "Names, namespaces, labels and annotations must have the form that the API server takes.",
  "unknown-field": "A field must be one that the kind has.",
  "field-types": "A value must have the type of its field.",
  "crd-schema": "A value must keep to the schema in its CRD.",
  "crd-validation": "A value must pass the x-kubernetes-validations in its CRD.",
} as const;

/** A cause for which the server refuses an object, whatever the policies say. */
export interface Refusal {
  readonly rule: keyof typeof SERVER_RULES;
  readonly segments: FieldPath;
  readonly message: string;
  /** Only the cluster could tell. */
  readonly isUnsure?: boolean;
}

const LONGEST_VALUE = 70;

export function quoted(value: unknown): string {
  const text = JSON.stringify(value, (_, each: unknown) => (typeof each === "bigint" ? Number(each) : each));
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}
