import { type Activation, toJson } from "../cel/index.ts";
import { minorOf, NEWEST_KUBERNETES } from "../cel/versions.ts";
import type { Json, JsonObject } from "../json.ts";
import { activationOf, type Attributes } from "./attributes.ts";
import { decide, errorObjection, type Objection } from "./decide.ts";
import type { Evaluator } from "./evaluator.ts";
import { matchedVersion } from "./match.ts";
import { kindOf } from "./metadata.ts";
import type { Policy } from "./policy.ts";
import type { BindingSpec, Decoded } from "./resources.ts";
import type { Store } from "./store.ts";
import type { Action, AdmissionOptions, AdmissionResult, Failure, IgnoredError, Spending } from "./types.ts";

export const FAILURE_ANNOTATION = "validation.policy.admission.k8s.io/validation_failure";

export type Binding = Decoded<BindingSpec>;
type VariableReader = Failure["variable"];

/** A warning is an HTTP header, and the server drops one that has a control character. */
export function reachesClientAsWarning({ actions, message }: Failure): boolean {
  return actions.includes("Warn") && !/\p{Cc}/u.test(message);
}

/** Takes one request through the policies and gathers what they say. */
export class Dispatch {
  private matched = false;
  private readonly failures: Failure[] = [];
  private readonly ignored: IgnoredError[] = [];
  private readonly spending: Spending[] = [];
  private readonly annotations = new Map<string, Set<string>>();
  private readonly audited: object[] = [];
  private readonly activations = new Map<string, Activation>();
  private readonly namespace: JsonObject | undefined;

  constructor(
    private readonly attributes: Attributes,
    private readonly store: Store,
    private readonly options: Pick<AdmissionOptions, "kubernetes" | "unlimited">,
  ) {
    const { namespace, isNamespace, request } = attributes;
    if (namespace === "" || isNamespace) return;
    this.namespace = request.namespaceObject ? store.asNamespace(request.namespaceObject) : store.namespace(namespace);
  }

  run(policy: Policy, bindings: readonly Binding[]): void {
    const { matchConstraints, paramKind } = policy.spec;
    const version = matchedVersion(matchConstraints, this.attributes, this.namespace);
    if (version === undefined) return;
    if (paramKind && !this.store.serves(paramKind)) {
      const { group, version, kind } = kindOf(paramKind);
      const cause = `failed to find resource referenced by paramKind: '${group}/${version}, Kind=${kind}'`;
      this.misconfigured(policy, "", `failed to configure policy: ${cause}`);
      return;
    }
    for (const binding of bindings) {
      const { matchResources, paramRef } = binding.spec;
      if (matchedVersion(matchResources, this.attributes, this.namespace) === undefined) continue;
      this.matched = true;
      const params = paramKind && paramRef ? this.store.params(paramKind, paramRef, this.attributes.namespace) : [null];
      if (typeof params === "string") {
        this.misconfigured(policy, binding.name, `failed to configure binding: ${params}`);
        continue;
      }
      const activation = this.activation(version);
      for (const param of params) this.evaluate(policy, binding, param ? { ...activation, params: param } : activation);
    }
  }

  result(): AdmissionResult {
    const { matched, failures, ignored, spending } = this;
    const denies = failures.some(({ actions }) => actions.includes("Deny"));
    const warns = failures.some(reachesClientAsWarning);
    const auditAnnotations = Object.fromEntries(
      [...this.annotations].map(([key, values]) => [key, [...values].join(", ")]),
    );
    if (this.audited.length > 0) {
      // Before 1.37 the server writes the annotation for each failure, and cannot overwrite the first.
      const most = minorOf(this.options.kubernetes ?? NEWEST_KUBERNETES) >= 37 ? 50 : 1;
      auditAnnotations[FAILURE_ANNOTATION] = JSON.stringify(this.audited.slice(0, most));
    }
    const namespace = this.namespace && this.attributes.namespace;
    return {
      verdict: denies ? "deny" : warns ? "warn" : "allow",
      matched,
      namespace,
      failures,
      ignored,
      auditAnnotations,
      spending,
    };
  }

  private activation(version: string): Activation {
    let activation = this.activations.get(version);
    if (!activation) {
      activation = { ...activationOf(this.attributes, version), namespaceObject: this.namespace };
      this.activations.set(version, activation);
    }
    return activation;
  }

  private evaluate(policy: Policy, binding: Binding, activation: Activation): void {
    const { objections, annotations, spending, evaluator } = decide(
      policy,
      activation,
      this.options.unlimited ?? false,
    );
    this.spending.push({ policy: policy.name, binding: binding.name, ...spending });
    for (const [key, value] of annotations) {
      const name = `${policy.name}/${key}`;
      this.annotations.set(name, (this.annotations.get(name) ?? new Set<string>()).add(value));
    }
    const actions = binding.spec.validationActions as readonly Action[];
    const variable = variableReader(policy, evaluator);
    for (const objection of objections) {
      this.object(policy, binding.name, objection.alwaysDenies ? ["Deny"] : actions, objection, variable);
    }
  }

  /** This denies even under a binding that only warns. */
  private misconfigured(policy: Policy, binding: string, message: string): void {
    this.matched = true;
    this.object(policy, binding, ["Deny"], errorObjection(message), () => undefined);
  }

  private object(
    policy: Policy,
    binding: string,
    actions: readonly Action[],
    objection: Objection,
    variable: VariableReader,
  ): void {
    const { message, reason, isError, index } = objection;
    if (isError && policy.spec.failurePolicy === "Ignore")
      return void this.ignored.push({ policy: policy.name, message });
    const { name, annotations } = policy;
    this.failures.push({ policy: name, binding, actions, message, reason, isError, annotations, variable });
    if (actions.includes("Audit")) {
      this.audited.push({ message, policy: name, binding, expressionIndex: index, validationActions: actions });
    }
  }
}

function variableReader(policy: Policy, limited: Evaluator): VariableReader {
  let evaluator: Evaluator | undefined;
  return (name): Json | undefined => {
    const expression = policy.variables.get(name);
    if (!expression) return undefined;
    evaluator ??= limited.withoutLimits();
    policy.hasAuthorizer = true;
    const { value, error } = evaluator.variable(expression);
    return error ? undefined : toJson(value);
  };
}
