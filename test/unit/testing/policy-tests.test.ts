import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadAdmission } from "vapsmith/vitest";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { checkFiles } from "../../../src/commands/check/index.ts";
import { policyTestCommand } from "../../../src/commands/test/policy-command.ts";
import { loadPolicies } from "../../../src/input/policy-set.ts";
import { formatPolicyTests, formatPolicyTestsJunit } from "../../../src/report/policy-tests.ts";
import { runPolicyTests } from "../../../src/testing/policy-tests.ts";
import { binding, policy, thing } from "../admission/builders.ts";
import { folderOf } from "../folder.ts";

const suite = fileURLToPath(new URL("./hand-written", import.meta.url));
const HEAD = "apiVersion: vapsmith/v1\nkind: PolicyTests\n";
const small = { validations: [{ expression: "object.spec.size < 5", message: "too large" }] };
const testsOf = (...tests) => [
  { apiVersion: "vapsmith/v1", kind: "PolicyTests", tests: tests.map((each) => ({ name: "a test", ...each })) },
];

async function run(files, policies = [policy("small", small), binding("small")]) {
  const folder = folderOf({ "policies.yaml": policies, ...files });
  const result = await runPolicyTests(await loadPolicies([join(folder, "policies.yaml")]), [folder], {
    coverage: true,
  });
  const shown = (text) => text.replace(new RegExp(`\\S*${basename(folder)}/?`, "g"), "");
  return { ...result, shown, problems: result.errors.map(({ place, problem }) => shown(`${place}: ${problem}`)) };
}

const differenceOf = async (test, policies?) =>
  (await run({ "t.yaml": testsOf(test) }, policies)).outcomes[0].difference;

test("every kind of request holds on the sample policies", async () => {
  const { outcomes, errors } = await runPolicyTests(await loadPolicies([suite]), [suite]);
  expect(errors).toEqual([]);
  expect(outcomes).toHaveLength(31);
  expect(outcomes.flatMap(({ name, difference }) => difference.map((line) => `${name}: ${line}`))).toEqual([]);
});

describe("a test fails", () => {
  const [large, little] = [thing({ size: 9 }), thing({ size: 1 })];

  test("for another verdict or message", async () => {
    expect(await differenceOf({ object: little, expect: "deny" })).toEqual(["- expected  deny", "+ found     allow"]);
    expect(await differenceOf({ object: large, expect: { verdict: "deny", message: ["too", "small"] } })).toEqual([
      "- expected  message: small",
      "+ found     deny: too large [small]",
    ]);
  });

  test("if no policy was asked", async () => {
    const lines = await differenceOf({ object: { ...little, kind: "Thong" }, expect: "allow" });
    expect(lines).toEqual(["- expected  allow", "+ found     unmatched", expect.stringContaining("No policy")]);
    expect(await differenceOf({ object: little, expect: "allow" }, [policy("small", small)])).toEqual(lines);
    const lenient = [
      policy("small", { ...small, paramKind: { apiVersion: "v1", kind: "ConfigMap" } }),
      binding("small", { paramRef: { name: "a", parameterNotFoundAction: "Allow" } }),
    ];
    expect((await differenceOf({ object: little, expect: "allow" }, lenient)).at(-1)).toContain("finds no param");
  });

  test("for an error that it does not expect, even an ignored one, and for the lack of one that it does", async () => {
    const ignoring = [policy("small", { ...small, failurePolicy: "Ignore" }), binding("small")];
    const error = [
      expect.stringMatching(/^evaluation error: small: .*no such key: size$/),
      expect.stringContaining("`error`"),
    ];
    expect(await differenceOf({ object: thing(), expect: "deny" })).toEqual(error);
    expect(await differenceOf({ object: thing(), expect: "allow" }, ignoring)).toEqual(error);
    expect(await differenceOf({ object: thing(), expect: { verdict: "allow", error: "no such" } }, ignoring)).toEqual(
      [],
    );
    expect(await differenceOf({ object: large, expect: { verdict: "deny", error: "no such" } })).toContain(
      "- expected  error: no such",
    );
  });

  test("for other warnings or audit annotations", async () => {
    const auditAnnotations = [{ key: "size", valueExpression: "string(object.spec.size)" }];
    const warning = [
      policy("small", { ...small, auditAnnotations }),
      binding("small", { validationActions: ["Warn"] }),
    ];
    const firstLine = async (more) =>
      (await differenceOf({ object: large, expect: { verdict: "warn", ...more } }, warning))[0];
    expect(await firstLine({ warnings: "large", auditAnnotations: { "small/size": "9" } })).toBeUndefined();
    expect(await firstLine({ verdict: "allow" })).toBe("- expected  allow");
    expect(await firstLine({ warnings: [] })).toBe("- expected  no more than 0 warnings");
    expect(await firstLine({ warnings: ["large", "large"] })).toBe("- expected  warning: large");
    expect(await firstLine({ auditAnnotations: { size: "8" } })).toBe("- expected  audit annotation size: 8");
    expect(await firstLine({ auditAnnotations: { size: null } })).toBe("- expected  no audit annotation size");
  });
});

describe("an error has its place", () => {
  const object = "object: thing.yaml";
  test.each([
    [`{name: a, ${object}, expcet: deny}`, '4:35: tests[a].expcet: unknown field, did you mean "expect"?'],
    [`{name: a, ${object}, expect: {verdict: deny, mesage: x}}`, "4:59: tests[a].expect.mesage: unknown field"],
    [
      `{name: a, ${object}, expect: deny, message: x}`,
      '4:49: tests[a].message: unknown field, but valid under "expect"',
    ],
    [`{name: a, ${object}, expect: deny, permissions: [{verbs: get}]}`, "4:64: tests[a].permissions[0].verbs: unknown"],
    [`{name: a, ${object}, expect: denied}`, '4:43: there is no verdict "denied"'],
    [`{name: a, ${object}}`, "4:5: this test expects no verdict"],
    [`{${object}, expect: deny}`, "4:5: this test has no name"],
    ["{name: a, expect: deny}", "4:5: this test has no object"],
    ["{name: a, object: no.yaml, expect: deny}", "4:23: no.yaml: no such file or folder"],
    ["{name: a, object: {spec: {}}, expect: deny}", "4:15: this is no Kubernetes object"],
    [`{name: a, ${object}, expect: deny, policy: smal}`, '4:57: there is no policy "smal"'],
    [`{name: a, ${object}, expect: deny, operation: UPDATE}`, "4:60: with these objects the operation is CREATE"],
    [`{name: a, ${object}, expect: deny, params: thing.yaml}`, "4:57: no policy has the paramKind Thing"],
    [
      `{name: a, ${object}, expect: deny, set: {"spec.parts[b].size": 1}}`,
      '4:49: "spec.parts[b].size" picks no list item',
    ],
  ])("%s", async (text, problem) => {
    const { problems, outcomes } = await run({
      "t.yaml": `${HEAD}tests:\n  - ${text}\n`,
      "thing.yaml": [thing({ parts: [] })],
    });
    expect(problems).toEqual([expect.stringContaining(`t.yaml:${problem}`)]);
    expect(outcomes).toEqual([]);
  });

  test.each([
    [{}, ": there is no test here"],
    [{ "t.yaml": `${HEAD}tests: []\n` }, "t.yaml:3:1: there is no test here"],
    [{ "t.yaml": HEAD.replace("v1", "v2") }, 't.yaml:1:13: the apiVersion of tests is "vapsmith/v1"'],
    [{ "t.yaml": HEAD.replace("Tests", "Test") }, 't.yaml:2:7: the kind of tests is "PolicyTests"'],
    [{ "t.yaml": `${HEAD}tests: [\n` }, "t.yaml:3:"],
  ])("where there is nothing to run (%#)", async (files, problem) => {
    expect((await run(files)).problems).toEqual([expect.stringContaining(problem)]);
  });

  test("in a policy that the server would refuse", async () => {
    const { problems } = await run({}, [policy("small", { validations: [{ expression: "objekt.a" }] })]);
    expect(problems).toEqual([expect.stringMatching(/^policies.yaml:\d+:\d+: .*objekt/)]);
  });
});

test("the report has what the tests that hold did not cover, and the failures", async () => {
  const policies = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: small}
spec:
  matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]}
  matchConditions: [{name: named, expression: "object.metadata.name != ''"}]
  variables: [{name: parts, expression: "object.spec.parts.filter(part, has(part.size))"}]
  validations:
    - expression: |
        variables.parts.all(part, part.size < 5 ||
          !object.spec.isStrict)
`;
  const sized = (size, isStrict) => ({ policy: "small", object: thing({ parts: [{ size }], isStrict }) });
  const tests = testsOf(
    { ...sized(1, true), expect: "allow" },
    { ...sized(9, true), expect: "deny" },
    { ...sized(9, false), name: "<lenient>\u001b", expect: "deny" },
  );
  const result = await run({ "t.yaml": tests }, policies as any);
  expect(result.shown(formatPolicyTests(result)).split("\n")).toEqual([
    "Not covered in small",
    "  policies.yaml:6: never false [all of matchConditions.named]",
    "      object.metadata.name != ''",
    "  policies.yaml:7: never false [variables.parts]",
    "      has(part.size)",
    "  policies.yaml:11: never false [validations[0]]",
    "      object.spec.isStrict",
    "",
    "Policy  Validations covered  Conditions covered",
    "small             1/2 (50%)           1/3 (33%)",
    "",
    "FAIL t.yaml: <lenient>\\u001b",
    "  t.yaml:28",
    "  - expected  deny",
    "  + found     allow",
    "",
    "3 tests in 1 file: 2 passed, 1 failed",
    "",
  ]);
  expect(formatPolicyTestsJunit(result)).toMatch(/tests="3" failures="1" errors="0".*name="&#60;lenient&#62;\\u001b"/s);
});

test.each([
  [0, testsOf({ object: thing({ size: 9 }), expect: "deny" })],
  [1, testsOf({ object: thing({ size: 9 }), expect: "allow" })],
  [2, testsOf({ object: thing({ size: 9 }), expect: "deny" }, { expect: "deny" })],
  [2, [thing()]],
])("the command finds the tests beside the policies, and gives status %i", async (status, documents) => {
  const folder = folderOf({ "policies.yaml": [policy("small", small), binding("small")], "more/t.yaml": documents });
  const silenced = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, "write").mockReturnValue(true));
  onTestFinished(() => silenced.forEach((spy) => spy.mockRestore()));
  expect(await policyTestCommand([], { policies: [join(folder, "policies.yaml")], format: "text" })).toBe(status);
});

test("tests and their own files are no manifests, but a borrowed or named file is", async () => {
  const limits = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "limits" } };
  const folder = folderOf({
    "policies.yaml": [policy("small", small), binding("small")],
    "app.yaml": [thing({ size: 1 }, { name: "app" })],
    "tests/large.yaml": [thing({ size: 9 }, { name: "large" })],
    "tests/more/limits.yaml": [limits],
    "tests/t.yaml": testsOf({ object: "large.yaml", params: ["more/limits.yaml"] }, { object: "../app.yaml" }),
  });
  const names = (objects) => objects.map((each) => each.metadata?.name ?? each.name);
  expect(names((await loadPolicies([folder])).resources)).toEqual(["app", "small", "small"]);
  const check = (...paths) => checkFiles(paths, { policies: [folder] });
  const { results, errors, notes } = await check(folder);
  expect([names(results), errors]).toEqual([["app", "small", "small"], []]);
  expect(notes).toEqual([expect.stringMatching(/tests of policies.*large.yaml.*limits.yaml.*t.yaml/)]);
  expect(names((await check(folder, join(folder, "tests/large.yaml"))).results)).toContain("large");
});

describe("loadAdmission", () => {
  const deployment = new URL("./hand-written/tests/deployment.yaml", import.meta.url);

  test("puts requests to the policies, for the matchers", async () => {
    const admit = await loadAdmission(suite);
    const vault = { apiVersion: "v1", kind: "Namespace", metadata: { name: "vault", labels: { protected: "" } } };
    expect(admit(vault, { operation: "DELETE" })).toBeDeniedBy("protected", "vault is protected");
    expect(admit(vault, { operation: "DELETE", permissions: [{ verb: "unprotect" }] })).toBeAdmitted();
    expect(admit(vault)).toMatchObject({ verdict: "allow", matched: false });
    expect(admit({ apiVersion: "policy/v1", kind: "Eviction" }, { name: "db-1" })).toBeWarnedBy("evictions", "db-1");
    expect(admit(deployment).auditAnnotations).toEqual({ "replicas/replicas": "3" });
    expect(admit(deployment, { params: new URL("./tight.yaml", deployment) })).toBeDeniedBy("replicas", "at most 2");
  });

  test("refuses what could only pass in silence", async () => {
    const admit = await loadAdmission(suite);
    expect(() => expect(admit(deployment)).not.toBeDeniedBy("replica")).toThrow('Did you mean "replicas"?');
    expect(() => expect(admit(deployment)).not.toBeDeniedBy("colours")).toThrow('no rule or policy "colours"');
    await expect(loadAdmission(suite, { policy: "colors" })).rejects.toThrow('Did you mean "colours"?');
    await expect(loadAdmission(folderOf({ "p.yaml": [policy("small", small)] }))).rejects.toThrow(
      "no policy has a binding",
    );
  });
});
