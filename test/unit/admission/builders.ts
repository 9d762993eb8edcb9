const apiVersion = "admissionregistration.k8s.io/v1";

export const rule = (more = {}) => ({
  apiGroups: ["example.com"],
  apiVersions: ["v1"],
  operations: ["*"],
  resources: ["things"],
  ...more,
});

export const policy = (name, spec): any => ({
  apiVersion,
  kind: "ValidatingAdmissionPolicy",
  metadata: { name },
  spec: { matchConstraints: { resourceRules: [rule()] }, ...spec },
});

export const binding = (name, spec = {}): any => ({
  apiVersion,
  kind: "ValidatingAdmissionPolicyBinding",
  metadata: { name },
  spec: { policyName: name, validationActions: ["Deny"], ...spec },
});

export const thing = (spec = {}, metadata = {}, more = {}): any => ({
  apiVersion: "example.com/v1",
  kind: "Thing",
  metadata: { name: "a", ...metadata },
  spec,
  ...more,
});

export const freeForm = { type: "object", "x-kubernetes-preserve-unknown-fields": true };

export const crd = (kind, plural, { scope = "Namespaced", schema = freeForm, versions = ["v1"] }: any = {}): any => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${plural}.example.com` },
  spec: {
    group: "example.com",
    scope,
    names: { kind, plural },
    versions: versions.map((name, index) => ({
      name,
      served: true,
      storage: index === 0,
      subresources: { status: {} },
      schema: { openAPIV3Schema: schema },
    })),
  },
});
