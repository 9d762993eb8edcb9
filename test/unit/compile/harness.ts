import { definePack, rule } from "vapsmith";
import { createAdmission } from "../../../src/admission/index.ts";
import { findingsOf } from "../../../src/compile/finding.ts";
import { compilePack } from "../../../src/compile/index.ts";

const leaf = (kind) => ({ kind });
export const object = (name, fields, rest = {}) => ({
  kind: "object",
  name,
  fields: new Map(Object.entries(fields)),
  ...rest,
});
export const list = (items) => ({ kind: "list", items });
const string = leaf("string");

const Part = object("Part", {
  name: string,
  weight: leaf("integer"),
  needs: list(string),
  tags: { kind: "map", values: string },
});
const Spec = object("Spec", {
  text: string,
  other: string,
  count: leaf("integer"),
  replicas: leaf("integer"),
  ratio: leaf("number"),
  on: leaf("boolean"),
  port: leaf("int-or-string"),
  request: leaf("quantity"),
  limit: leaf("quantity"),
  value: leaf("scalar"),
  free: leaf("any"),
  words: list(string),
  parts: list(Part),
  spares: list(Part),
  rows: list(list(Part)),
  steps: list(object("Step", { weight: leaf("integer"), parts: list(Part) })),
  labels: { kind: "map", values: string },
  main: Part,
  size: string,
  in: string,
  "max-size": string,
});
Part.fields.set("child", Part);

export const kindOf = (kind, spec = Spec, rest = {}): any => ({
  group: "example.com",
  version: "v1",
  kind,
  plural: `${kind.toLowerCase()}s`,
  scope: "Namespaced",
  hasStatusSubresource: false,
  shape: object(kind, {
    metadata: object("ObjectMeta", { name: string, labels: Spec.fields.get("labels") }),
    spec,
    status: leaf("any"),
  }),
  ...rest,
});

export const Widget = kindOf("Widget", Spec, { scalePath: ["spec", "replicas"] });

export const widget = (spec, rest: any = {}) => ({
  apiVersion: "example.com/v1",
  kind: "Widget",
  ...rest,
  metadata: { name: "w", ...rest.metadata },
  spec,
});

export const ruleOn = (check, rest = {}) =>
  rule({ id: "r", description: "A rule.", on: Widget, check, fixtures: [], ...rest });

export const packOf = (rules, traits = {}, options = {}) =>
  definePack({ name: "p", description: "A pack.", rules, ...traits })(options);

export function admissionOf({ policies }, options = {}) {
  const bindings = policies.map(({ name, role }) => ({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingAdmissionPolicyBinding",
    metadata: { name },
    spec: { policyName: name, validationActions: [role === "deny" ? "Deny" : "Warn"] },
  }));
  return createAdmission([...policies.map(({ resource }) => resource), ...bindings], {
    kinds: policies.flatMap(({ kinds }) => kinds),
    ...options,
  });
}

/** Each finding as `path: message`, in order. An evaluation error throws. */
export function linesOf(result) {
  const error = result.failures.find(({ isError }) => isError) ?? result.ignored[0];
  if (error) throw new Error(error.message);
  return result.failures
    .flatMap(findingsOf)
    .map(({ path, message }) => (path ? `${path}: ${message}` : message))
    .sort();
}

/** A function from a spec, and perhaps the old one, to the findings of one rule on the oldest Kubernetes. */
export function findings(check, rest = {}, traits = {}) {
  const admission = admissionOf(compilePack(packOf([ruleOn(check, rest)], traits)), { kubernetes: "1.30" });
  return (spec, old?) => linesOf(admission.admit({ object: widget(spec), oldObject: old && widget(old) }));
}
