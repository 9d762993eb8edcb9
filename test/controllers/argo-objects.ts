export const ofKind = (kind: string) => (name: string, spec: object) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind,
  metadata: { name },
  spec,
});
