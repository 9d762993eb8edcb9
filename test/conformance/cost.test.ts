import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createAdmission } from "../../src/admission/index.ts";
import { answerLocally } from "../../tools/vectors.ts";

const { vectors } = JSON.parse(readFileSync(new URL("cost-vectors.json", import.meta.url), "utf8"));

const range = (n) => [...Array(n).keys()];
const names = (n) => range(n).map((index) => `n${String(index).padStart(6, "0")}`);
const SPECS = {
  ints: (n) => ({ l: range(n) }),
  names: (n) => ({ l: names(n) }),
  keys: (n) => ({ m: Object.fromEntries(names(n).map((name) => [name, 1])) }),
  boxes: (n) => ({ l: names(n).map((name) => ({ name, image: "reg.example/app:1" })) }),
  text: (n) => ({ s: "a".repeat(n) }),
  emoji: (n) => ({ s: "😀".repeat(n) }),
};

/** The limits are met in a whole policy, since one of them is the binding's. */
function errorsAt({ expr, variables = {}, input }, n, kubernetes) {
  const head = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name: "curve" } };
  const spec = {
    matchConstraints: {
      resourceRules: [{ apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: ["*"] }],
    },
    variables: Object.entries(variables).map(([name, expression]) => ({ name, expression })),
    validations: [{ expression: expr }],
  };
  const resources: any[] = [
    { ...head, kind: "ValidatingAdmissionPolicy", spec },
    { ...head, kind: "ValidatingAdmissionPolicyBinding", spec: { policyName: "curve", validationActions: ["Deny"] } },
  ];
  const object = { apiVersion: "probe.example/v1", kind: "Free", metadata: { name: "probe" }, spec: SPECS[input](n) };
  return createAdmission(resources, { kubernetes })
    .admit({ object })
    .failures.map(({ message }) => message);
}

const versions = [...new Set<string>(vectors.flatMap(({ on }) => Object.keys(on)))];

describe.each(versions)("cost curves on Kubernetes %s", (kubernetes) => {
  test.each(vectors.filter(({ on }) => kubernetes in on))("$id", (vector: any) => {
    const at = (n) => answerLocally(vector, { object: { spec: SPECS[vector.input](n) } }, kubernetes);
    const { costAt, maxN, beyond, passesAt } = vector.on[kubernetes];
    expect(Object.fromEntries(Object.keys(costAt).map((n) => [n, at(Number(n)).cost]))).toEqual(costAt);
    if (maxN === undefined && passesAt === undefined) return;
    expect(errorsAt(vector, maxN ?? passesAt, kubernetes)).toEqual([]);
    if (maxN !== undefined) expect(errorsAt(vector, maxN + 1, kubernetes)).toEqual([expect.stringContaining(beyond)]);
  });
});
