import { isSupported, VERSION_REMEDY, whileUnchanged } from "../cel/index.ts";
import { InputError } from "../errors.ts";
import type { JsonObject } from "../json.ts";
import { attributesOf } from "./attributes.ts";
import { decodeBinding } from "./decode.ts";
import { type Binding, Dispatch } from "./dispatch.ts";
import { Kinds } from "./kinds.ts";
import { isExempt } from "./match.ts";
import { kindOf } from "./metadata.ts";
import { PolicyError } from "./policy-error.ts";
import { Policy } from "./policy.ts";
import { ADMISSION_GROUP, BINDING_KIND, POLICY_KIND } from "./resources.ts";
import { Store } from "./store.ts";
import type { Admission, AdmissionOptions } from "./types.ts";
import { bindingFaults } from "./validate.ts";

export { BINDING_BUDGET, MATCH_CONDITIONS_BUDGET } from "./evaluator.ts";
export { type FieldFault, formatFieldPath, PolicyError } from "./policy-error.ts";
export { kindOf, nameOf, namespaceOf } from "./metadata.ts";
export type * from "./types.ts";

const is =
  (group: string, kind: string) =>
  (resource: JsonObject): boolean =>
    resource.kind === kind && kindOf(resource).group === group;

export const isPolicy = is(ADMISSION_GROUP, POLICY_KIND);
export const isBinding = is(ADMISSION_GROUP, BINDING_KIND);
export const isCrd = is("apiextensions.k8s.io", "CustomResourceDefinition");

/**
 * The admission of a cluster that holds these policies, bindings, params, Namespaces and CRDs. Throws a `PolicyError`
 * for a malformed policy or binding. Expressions are compiled only when a request reaches them; see `validatePolicies`.
 *
 * @example
 * const admission = createAdmission([policy, binding], { kubernetes: "1.30" });
 * admission.admit({ object }).verdict; // "deny"
 */
export function createAdmission(resources: readonly JsonObject[], options: AdmissionOptions = {}): Admission {
  checkVersion(options);
  const policies = new Map<string, Policy>();
  for (const resource of resources.filter(isPolicy)) {
    const policy = new Policy(resource, options);
    if (policy.faults.length > 0) throw new PolicyError(resource, policy.allFaults());
    policies.set(policy.name, policy);
  }
  const bindings = [
    ...new Map(
      resources
        .filter(isBinding)
        .map(readBinding)
        .map((binding) => [binding.name, binding]),
    ).values(),
  ];
  const bound = [...policies.values()]
    .map((policy) => ({ policy, bindings: bindings.filter(({ spec }) => spec.policyName === policy.name) }))
    .filter(({ bindings }) => bindings.length > 0);

  const rules = bound.flatMap(({ policy }) => policy.spec.matchConstraints?.resourceRules ?? []);
  const kinds = new Kinds(resources.filter(isCrd), options.kinds ?? [], rules, options.kubernetes);
  const store = new Store(resources, kinds);
  return {
    admit(request) {
      const attributes = attributesOf(request, kinds);
      const held = request.params?.length ? new Store([...resources, ...request.params], kinds) : store;
      const dispatch = new Dispatch(attributes, held, options);
      whileUnchanged(() => {
        if (!isExempt(attributes)) for (const { policy, bindings } of bound) dispatch.run(policy, bindings);
      });
      return dispatch.result();
    },
  };
}

/**
 * One error for each policy or binding that the server would refuse to create. Compiles every expression.
 *
 * @example for (const error of validatePolicies(resources, { kubernetes: "1.30" })) console.error(error.message);
 */
export function validatePolicies(resources: readonly JsonObject[], options: AdmissionOptions = {}): PolicyError[] {
  checkVersion(options);
  return resources.flatMap((resource) => {
    try {
      if (isBinding(resource)) readBinding(resource);
      const faults = isPolicy(resource) ? new Policy(resource, { kubernetes: options.kubernetes }).allFaults() : [];
      return faults.length > 0 ? [new PolicyError(resource, faults)] : [];
    } catch (error) {
      if (error instanceof PolicyError) return [error];
      throw error;
    }
  });
}

function readBinding(resource: JsonObject): Binding {
  const binding = decodeBinding(resource);
  const faults = bindingFaults(binding);
  if (faults.length > 0) throw new PolicyError(resource, faults);
  return binding;
}

function checkVersion({ kubernetes }: AdmissionOptions): void {
  if (kubernetes === undefined || isSupported(kubernetes)) return;
  throw new InputError("kubernetes", `version ${JSON.stringify(kubernetes)} is not known`, VERSION_REMEDY);
}
