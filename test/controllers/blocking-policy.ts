/** The metadata of an object that may be created, but neither changed nor tried in a dry run. */
export const BLOCKED = { name: "blocked", labels: { blocked: "true" } };

const apiVersion = "admissionregistration.k8s.io/v1";
const metadata = { name: BLOCKED.name };

/** A policy that does block controllers, to show that the suite notices. */
export const BLOCKING_POLICY = [
  {
    apiVersion,
    kind: "ValidatingAdmissionPolicy",
    metadata,
    spec: {
      matchConstraints: {
        objectSelector: { matchLabels: BLOCKED.labels },
        resourceRules: [{ apiGroups: ["*"], apiVersions: ["*"], operations: ["CREATE", "UPDATE"], resources: ["*/*"] }],
      },
      validations: [{ expression: "request.operation == 'CREATE' && !request.dryRun" }],
    },
  },
  {
    apiVersion,
    kind: "ValidatingAdmissionPolicyBinding",
    metadata,
    spec: { policyName: metadata.name, validationActions: ["Deny"] },
  },
];
