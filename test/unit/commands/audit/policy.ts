/** A policy that denies any `spec.fault`, outside namespaces that are labelled off. */
export function policyWithBinding(group: string, resources: string[], expression = "!has(object.spec.fault)"): any[] {
  const apiVersion = "admissionregistration.k8s.io/v1";
  const metadata = { name: "no-fault" };
  const resourceRules = [{ apiGroups: [group], apiVersions: ["*"], operations: ["CREATE"], resources }];
  const validations = [{ expression, messageExpression: "'the fault is ' + string(object.spec.fault)" }];
  const namespaceSelector = { matchExpressions: [{ key: "vapsmith/mode", operator: "NotIn", values: ["off"] }] };
  return [
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicy",
      metadata,
      spec: { matchConstraints: { resourceRules }, validations },
    },
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicyBinding",
      metadata,
      spec: { policyName: metadata.name, validationActions: ["Deny"], matchResources: { namespaceSelector } },
    },
  ];
}
