import { print } from "../cel/print.ts";
import type { Node } from "../cel/tree.ts";
import type { JsonObject } from "../json.ts";
import type { Pack } from "../builder/pack.ts";
import type { Rule, Severity } from "../builder/rule.ts";
import { kindKey } from "../builder/target.ts";
import type { Kind } from "../schema/shape.ts";
import { FALSE } from "../terms/build.ts";
import { RULES_ANNOTATION, SIZE_LIMIT_RULE } from "./finding.ts";
import { isJudged } from "./gate.ts";
import type { PlannedRule } from "./groups.ts";
import { exemptionOf } from "./instantiate.ts";
import { optionsExpression } from "./options.ts";
import type { Variables } from "./variables.ts";
import type { Walker } from "./walker/index.ts";
import { KNOWN } from "./variable-names.ts";

/** What goes into one policy. */
export interface Draft {
  readonly name: string;
  readonly severity: Severity;
  readonly kinds: readonly Kind[];
  readonly subresource?: "scale";
  readonly planned: readonly PlannedRule[];
  readonly walkers: readonly Walker[];
  /** Walkers in another policy, whose faults are the likely cause of this one's. */
  readonly defersTo: readonly Walker[];
}

export function judged(pack: Pack, { planned, walkers, kinds, subresource }: Draft): Node {
  return isJudged(planned, walkers, kinds, subresource ? FALSE : exemptionOf(pack, kinds));
}

export function resourceOf(
  pack: Pack,
  { name, kinds, subresource }: Draft,
  rules: readonly Rule[],
  gate: { name: string; condition: Node },
  variables: Variables,
  validations: readonly { expression: Node; message?: Node; text: string }[],
): JsonObject {
  const lists = Object.fromEntries(pack.siteLists.map((list) => [list.name, list.value]));
  const options = pack.siteLists.length > 0 ? [{ name: KNOWN.options, expression: optionsExpression(lists) }] : [];
  const needed = variables.neededBy(
    validations.flatMap(({ expression, message }) => (message ? [expression, message] : [expression])),
  );
  const isCreateOnly = (kind: Kind): boolean =>
    (pack.createOnly ?? []).some((other) => kindKey(other) === kindKey(kind));
  return {
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingAdmissionPolicy",
    metadata: { name, annotations: { [RULES_ANNOTATION]: rules.map(({ id }) => id).join(", ") || SIZE_LIMIT_RULE } },
    spec: {
      failurePolicy: "Fail",
      matchConstraints: {
        resourceRules: kinds.map((kind) => ({
          apiGroups: [kind.group],
          apiVersions: [kind.version],
          operations: subresource ? ["UPDATE"] : isCreateOnly(kind) ? ["CREATE"] : ["CREATE", "UPDATE"],
          resources: [subresource ? `${kind.plural}/${subresource}` : kind.plural],
        })),
      },
      matchConditions: [{ name: gate.name, expression: print(gate.condition) }],
      variables: [
        ...options,
        ...needed.map((variable) => ({ name: variable.name, expression: print(variable.value) })),
      ],
      validations: validations.map(({ expression, message, text }) => ({
        expression: print(expression),
        ...(message && { messageExpression: print(message) }),
        message: text,
        reason: pack.reason ?? "Forbidden",
      })),
    },
  };
}
