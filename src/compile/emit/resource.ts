import { print } from "../../cel/print.ts";
import type { Node } from "../../cel/tree.ts";
import type { JsonObject } from "../../json.ts";
import { skipsForSize, type Pack } from "../../builder/pack.ts";
import type { Params } from "../../builder/pack-scope.ts";
import type { Rule } from "../../builder/rule.ts";
import { KNOWN, RULES_ANNOTATION, SIZE_LIMIT_RULE } from "../finding.ts";
import type { Draft } from "./draft.ts";
import { matchConstraintsOf } from "./match.ts";
import { optionsExpression } from "./options.ts";
import type { Variables } from "./variables.ts";

export const POLICY_TYPE = { apiVersion: "admissionregistration.k8s.io/v1", kind: "ValidatingAdmissionPolicy" };

export const paramKindOf = ({ kind: { group, version, kind } }: Params): JsonObject => ({
  apiVersion: group === "" ? version : `${group}/${version}`,
  kind,
});

interface Parts {
  readonly rules: readonly Rule[];
  readonly params?: Params;
  readonly match: { readonly name: string; readonly condition: Node };
  readonly variables: Variables;
  readonly validations: readonly { expression: Node; message?: Node; text: string }[];
  readonly auditAnnotations?: readonly { key: string; value: Node }[];
}

export function resourceOf(pack: Pack, draft: Draft, parts: Parts): JsonObject {
  const { rules, params, match, variables, validations, auditAnnotations = [] } = parts;
  const lists = Object.fromEntries(pack.siteLists.map((list) => [list.name, list.value]));
  const expressions = [
    ...validations.flatMap(({ expression, message }) => (message ? [expression, message] : [expression])),
    ...auditAnnotations.map(({ value }) => value),
  ];
  const readsOptions = variables.namesReadBy(expressions).has(KNOWN.options);
  const options = readsOptions ? [{ name: KNOWN.options, expression: optionsExpression(lists) }] : [];
  const declared = [
    ...options,
    ...variables.neededBy(expressions).map(({ name, value }) => ({ name, expression: print(value) })),
  ];
  const condition = print(match.condition);
  const annotations = { [RULES_ANNOTATION]: rules.map(({ id }) => id).join(", ") || SIZE_LIMIT_RULE };
  return {
    ...POLICY_TYPE,
    metadata: { name: draft.name, annotations },
    spec: {
      // An audit annotation that fails denies, whatever the binding says.
      failurePolicy: skipsForSize(pack) || draft.severity === "audit" ? "Ignore" : "Fail",
      ...(params && { paramKind: paramKindOf(params) }),
      matchConstraints: matchConstraintsOf(pack, draft),
      ...(condition !== "true" && { matchConditions: [{ name: match.name, expression: condition }] }),
      ...(declared.length > 0 && { variables: declared }),
      validations: validations.map(({ expression, message, text }) => ({
        expression: print(expression),
        ...(message && { messageExpression: print(message) }),
        message: text,
        reason: pack.reason ?? "Forbidden",
      })),
      ...(auditAnnotations.length > 0 && {
        auditAnnotations: auditAnnotations.map(({ key, value }) => ({ key, valueExpression: print(value) })),
      }),
    },
  };
}
