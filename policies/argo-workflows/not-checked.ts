/** Faults that a policy cannot tell from the object alone. */
export const notChecked = [
  {
    id: "workflow-template-ref-resolves",
    reason: "The template that `workflowTemplateRef` names is another object, which may be applied later.",
  },
  {
    id: "call-template-ref-resolves",
    reason: "The template that a `templateRef` names, with its inputs and outputs, is in another object.",
  },
  {
    id: "library-workflow-parameter",
    reason: "Only the Workflow that uses a template can tell which workflow parameters there are.",
  },
  { id: "resource-manifest-yaml", reason: "Telling whether a `manifest` is YAML takes a parser, which CEL lacks." },
  {
    id: "var-unclosed",
    reason: "Whether Argo refuses an unclosed `{{` depends on the order in which Go writes fields.",
  },
  {
    id: "expression-evaluates",
    reason:
      "Beyond common slips, whether an expression parses and has the right type takes Argo's evaluators and the values of a run.",
  },
  {
    id: "runtime-json",
    reason: "`withParam` and `podSpecPatch` are parsed only after a run has filled in their tags.",
  },
  {
    id: "cluster-objects-exist",
    reason:
      "ConfigMaps, Secrets, service accounts, artifact repositories and the controller's settings are not part of the object.",
  },
];
