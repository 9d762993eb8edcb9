import { describe, expect, test } from "vitest";
import { createAdmission, formatFieldPath, PolicyError, validatePolicies } from "../../../src/admission/index.ts";
import { binding, policy, rule, thing } from "./builders.ts";
import { refusals, scenarios, surroundings } from "./scenarios.ts";

const NO = [{ expression: "false", message: "no" }];
const admit = (spec, request, { bind = {}, options = {}, others = [] as any[] } = {}) =>
  createAdmission([policy("p", spec), binding("p", bind), ...others], options).admit(request);

describe("answers as the API server does", () => {
  const admission = createAdmission([...surroundings, ...scenarios.flatMap(({ resources }) => resources)]);

  test.each(scenarios)("$name", ({ requests }) => {
    for (const { request, answer } of requests) {
      const { verdict, failures } = admission.admit(request);
      const messages = (action) =>
        failures.filter(({ actions }) => actions.includes(action)).map(({ message }) => message);
      expect({ deny: messages("Deny")[0], warn: messages("Warn").sort(), allow: [] }[verdict]).toEqual(answer);
    }
  });

  test.each(refusals.map(([resource, path, cause]) => ({ resource, path, cause })))(
    "refuses $path: $cause",
    ({ resource, path, cause }) => {
      const [error] = validatePolicies([resource]);
      expect(error.resource).toBe(resource);
      expect(formatFieldPath(error.faults[0].path)).toBe(path);
      expect(error.faults[0].problem).toContain(cause);
    },
  );

  test("accepts every policy that the server does", () => {
    expect(validatePolicies(scenarios.flatMap(({ resources }) => resources))).toEqual([]);
  });
});

describe("compiling", () => {
  test("waits until a request reaches the expression", () => {
    const admission = createAdmission([policy("p", { validations: [{ expression: "1 +" }] }), binding("p")]);
    expect(admission.admit({ object: { ...thing(), kind: "Other" } }).matched).toBe(false);
    expect(() => admission.admit({ object: thing() })).toThrow(PolicyError);
  });

  test("a malformed policy is refused at once", () => {
    expect(() => createAdmission([policy("p", { validations: "true" })])).toThrow(
      'ValidatingAdmissionPolicy "p": spec.validations: expected a list, got "true"',
    );
  });

  test("follows the version", () => {
    const resources = [policy("p", { validations: [{ expression: "isIP('::1')" }] })];
    expect(validatePolicies(resources, { kubernetes: "1.30" })[0].message).toContain("undeclared reference to 'isIP'");
    expect(validatePolicies(resources, { kubernetes: "1.32" })).toEqual([]);
    expect(() => createAdmission([], { kubernetes: "1.12" })).toThrow('version "1.12" is not known');
  });

  test("a long chain of variables does not overflow the stack", () => {
    const variables = Array.from({ length: 5000 }, (_, index) => ({
      name: `v${index}`,
      expression: index === 0 ? "1" : `variables.v${index - 1} + 1`,
    }));
    const result = admit({ variables, validations: [{ expression: "variables.v4999 == 5000" }] }, { object: thing() });
    expect(result.failures).toEqual([]);
  });

  test("variables that read each other through a repeated name end in an error", () => {
    const variables = [
      { name: "a", expression: "1" },
      { name: "b", expression: "variables.a" },
      { name: "a", expression: "variables.b" },
    ];
    const result = admit({ variables, validations: [{ expression: "variables.a == 1" }] }, { object: thing() });
    expect(result.failures[0].message).toContain('variable "a" reads itself');
  });

  test("the observer is told each expression, and can replace a result", () => {
    const seen = [];
    const observe = ({ policy, name, text }) => {
      seen.push([policy, name, text]);
      return (node) => (node.kind === "binary" ? (value) => !value : undefined);
    };
    const spec = {
      variables: [{ name: "a", expression: "object.spec.n > 1" }],
      validations: [{ expression: "variables.a" }],
    };
    expect(admit(spec, { object: thing({ n: 2 }) }, { options: { observe } }).verdict).toBe("deny");
    expect(seen).toEqual([
      ["p", "variables.a", "object.spec.n > 1"],
      ["p", "validations[0]", "variables.a"],
    ]);
  });
});

describe("results", () => {
  const dear = {
    variables: [{ name: "found", expression: "object.spec.text.contains(object.spec.text)" }],
    validations: [{ expression: "!variables.found", messageExpression: "string(variables.found)" }],
  };

  test("spending counts a variable once for the validations and once for the messages", () => {
    const [{ total, dearest }] = admit(dear, { object: thing({ text: "x".repeat(1000) }) }).spending;
    expect(dearest).toEqual({ name: "variables.found", cost: 10_006 });
    expect(Math.floor(total / dearest.cost)).toBe(2);
  });

  test("past the limit a variable can still be read, and `unlimited` lifts the limit", () => {
    const request = { object: thing({ text: "x".repeat(40_000) }) };
    const [failure] = admit(dear, request).failures;
    expect([failure.isError, failure.variable("found"), failure.variable("other")]).toEqual([true, true, undefined]);
    expect(admit(dear, request, { options: { unlimited: true } }).failures).toMatchObject([
      { isError: false, message: "true" },
    ]);
  });

  test("audit annotations are joined over bindings, and before 1.37 only the first failure is recorded", () => {
    const spec = {
      paramKind: { apiVersion: "example.com/v1", kind: "Setting" },
      validations: NO,
      auditAnnotations: [
        { key: "param", valueExpression: "string(params.metadata.name)" },
        { key: "none", valueExpression: "null" },
      ],
    };
    const bind = { validationActions: ["Audit"], paramRef: { selector: {}, parameterNotFoundAction: "Deny" } };
    const others = ["x", "y"].map((name) => ({ ...thing({}, { name }), kind: "Setting" }));
    expect(
      admit(spec, { object: thing() }, { bind, others, options: { kubernetes: "1.36" } }).auditAnnotations,
    ).toEqual({
      "p/param": "x, y",
      "validation.policy.admission.k8s.io/validation_failure":
        '[{"message":"no","policy":"p","binding":"p","expressionIndex":0,"validationActions":["Audit"]}]',
    });
  });

  test("from 1.37 the first 50 failures are recorded", () => {
    const validations = Array.from({ length: 51 }, () => NO[0]);
    const { auditAnnotations } = admit(
      { validations },
      { object: thing() },
      { bind: { validationActions: ["Audit"] } },
    );
    const recorded = JSON.parse(auditAnnotations["validation.policy.admission.k8s.io/validation_failure"]);
    expect(recorded.map(({ expressionIndex }) => expressionIndex)).toEqual([...Array(50).keys()]);
  });

  test("the authorizer answers from the request's permissions", () => {
    const spec = { validations: [{ expression: "authorizer.requestResource.check('approve').allowed()" }] };
    const verdict = (permissions) => admit(spec, { object: thing(), permissions }).verdict;
    expect(verdict([{ verb: "approve", resource: "things" }])).toBe("allow");
    expect(verdict([{ verb: "get" }])).toBe("deny");
    expect(verdict(undefined)).toBe("deny");
  });

  test("the request's objects are left as they are", () => {
    const object = thing({ size: null }, { generateName: "a-", name: undefined }, { kind: "Gadget", status: {} });
    const before = structuredClone(object);
    createAdmission(surroundings).admit({ object, oldObject: object });
    expect(object).toEqual(before);
  });
});

describe("kinds without a CRD", () => {
  const matches = (apiVersion, kind, more, options = {}) =>
    admit(
      { matchConstraints: { resourceRules: [rule({ apiGroups: ["*"], ...more })] }, validations: NO },
      { object: { ...thing(), apiVersion, kind } },
      { options },
    ).matched;

  test.each([
    ["v1", "Endpoints", "endpoints"],
    ["networking.k8s.io/v1", "Ingress", "ingresses"],
    ["networking.k8s.io/v1", "NetworkPolicy", "networkpolicies"],
    ["example.com/v1", "Gateway", "gateways"],
    ["example.com/v1", "Elasticsearch", "elasticsearches"],
    ["example.com/v1", "Analysis", "analyses"],
    ["example.com/v1", "Redis", "redis"],
  ])("%s %s is served as %s", (apiVersion, kind, plural) => {
    expect(matches(apiVersion, kind, { resources: [plural] })).toBe(true);
    expect(matches(apiVersion, kind, { resources: ["things"] })).toBe(false);
  });

  test("a declared kind outranks the guess", () => {
    const kinds = [{ group: "example.com", kind: "Mouse", plural: "mice", scope: "Cluster" }];
    expect(matches("example.com/v1", "Mouse", { resources: ["mice"] })).toBe(false);
    expect(matches("example.com/v1", "Mouse", { resources: ["mice"], scope: "Cluster" }, { kinds })).toBe(true);
  });

  test("scope", () => {
    const cluster = { resources: ["*"], scope: "Cluster" };
    expect(matches("rbac.authorization.k8s.io/v1", "ClusterRole", cluster)).toBe(true);
    expect(matches("rbac.authorization.k8s.io/v1", "Role", cluster)).toBe(false);
    expect(matches("resource.k8s.io/v1", "DeviceTaintRule", cluster)).toBe(true);
    expect(matches("storagemigration.k8s.io/v1", "StorageVersionMigration", cluster)).toBe(true);
    expect(matches("example.com/v1", "ClusterThing", cluster)).toBe(true);
    expect(matches("example.com/v1", "Thing", cluster)).toBe(false);
  });

  test("no policy applies to policies", () => {
    expect(matches("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", { resources: ["*"] })).toBe(false);
  });
});

describe("a policy that is known to be sound", () => {
  const options = { isSound: () => true };

  test("is refused with all its faults once a request reaches one", () => {
    const validations = [{ expression: "object.spec.size < 5 || nope" }, { expression: "true || neither" }];
    expect(admit({ validations }, { object: thing({ size: 1 }) }, { options }).verdict).toBe("allow");
    expect(() => admit({ validations }, { object: thing({ size: 9 }) }, { options })).toThrow(/'nope'[^]*'neither'/);
  });

  test("compiles a long chain of variables", () => {
    const variables = Array.from({ length: 2000 }, (_, index) => ({
      name: `v${index}`,
      expression: index === 0 ? "0" : `variables.v${index - 1} + 1`,
    }));
    const validations = [{ expression: "variables.v1999 == 1999" }];
    expect(admit({ variables, validations }, { object: thing() }, { options }).verdict).toBe("allow");
  });
});
