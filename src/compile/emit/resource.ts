import { print } from "../../cel/print.ts";
import type { Node } from "../../cel/tree.ts";
import type { JsonObject } from "../../json.ts";
import { skipsForSize, type Pack } from "../../builder/pack.ts";
import type { Rule } from "../../builder/rule.ts";
import { kindKey } from "../../builder/target.ts";
import type { Kind } from "../../schema/shape.ts";
import { KNOWN, RULES_ANNOTATION, SIZE_LIMIT_RULE } from "../finding.ts";
import type { Draft } from "./draft.ts";
import { optionsExpression } from "./options.ts";
import type { Variables } from "./variables.ts";

export function resourceOf(
  pack: Pack,
  { name, kinds, subresource }: Draft,
  rules: readonly Rule[],
  match: { name: string; condition: Node },
  variables: Variables,
  validations: readonly { expression: Node; message?: Node; text: string }[],
): JsonObject {
  const lists = Object.fromEntries(pack.siteLists.map((list) => [list.name, list.value]));
  const expressions = validations.flatMap(({ expression, message }) =>
    message ? [expression, message] : [expression],
  );
  const readsOptions = variables.namesReadBy(expressions).has(KNOWN.options);
  const options = readsOptions ? [{ name: KNOWN.options, expression: optionsExpression(lists) }] : [];
  const declared = [
    ...options,
    ...variables.neededBy(expressions).map(({ name, value }) => ({ name, expression: print(value) })),
  ];
  const isCreateOnly = (kind: Kind): boolean =>
    (pack.createOnly ?? []).some((other) => kindKey(other) === kindKey(kind));
  return {
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingAdmissionPolicy",
    metadata: { name, annotations: { [RULES_ANNOTATION]: rules.map(({ id }) => id).join(", ") || SIZE_LIMIT_RULE } },
    spec: {
      failurePolicy: skipsForSize(pack) ? "Ignore" : "Fail",
      matchConstraints: {
        resourceRules: kinds.map((kind) => ({
          apiGroups: [kind.group],
          apiVersions: [kind.version],
          operations: subresource ? ["UPDATE"] : isCreateOnly(kind) ? ["CREATE"] : ["CREATE", "UPDATE"],
          resources: [subresource ? `${kind.plural}/${subresource}` : kind.plural],
        })),
      },
      matchConditions: [{ name: match.name, expression: print(match.condition) }],
      ...(declared.length > 0 && { variables: declared }),
      validations: validations.map(({ expression, message, text }) => ({
        expression: print(expression),
        ...(message && { messageExpression: print(message) }),
        message: text,
        reason: pack.reason ?? "Forbidden",
      })),
    },
  };
}
