import { symlinkSync, truncateSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { checkFiles } from "../../../../src/commands/check/index.ts";
import { explanationsOf } from "../../../../src/input/explanations.ts";
import { bundledPolicies, defaultPolicies, loadPolicies, notesOn } from "../../../../src/input/policy-set.ts";
import { exitStatusOf } from "../../../../src/commands/print-report.ts";
import { importShapes } from "../../../../src/schema/import/import-shapes.ts";
import { serializeKinds } from "../../../../src/schema/serialize.ts";
import { binding, crd, policy, thing } from "../../admission/builders.ts";
import { folderOf } from "../../folder.ts";
import { KNOWN } from "../../../../src/compile/finding.ts";

const small = [
  policy("small", { validations: [{ expression: "object.spec.size < 5", message: "too large" }] }),
  binding("small"),
];
const yaml = (spec) => `apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\nspec:\n${spec}\n`;

/** A policy that reports in the form of a generated one. */
function reporting(...findings: [path: string, message: string, rule: string][]) {
  const records = findings.map(([path, message, rule]) => ({ rule, path, message }));
  const variables = [{ name: KNOWN.newFindings, expression: JSON.stringify(records) }];
  const message = findings.map(([path, text, rule]) => `${path}: ${text} [${rule}]`).join("; ");
  const generated = policy("rules", { variables, validations: [{ expression: "false", message }] });
  generated.metadata.annotations = { "vapsmith/rules": "some-rule" };
  return [generated, binding("rules")];
}

async function check(files, { paths = ["in"], old = [], ...options }: any = {}) {
  const folder = folderOf({ "policies/small.yaml": small, ...files });
  const within = (names) => names.map((name) => join(folder, name));
  const report = await checkFiles(within(paths), {
    ...options,
    policies: within(["policies"]),
    old: within(old),
  });
  return {
    ...report,
    status: exitStatusOf(report),
    verdicts: report.results.map(({ file, verdict }) => `${relative(folder, file)} ${verdict}`),
    findings: report.results.flatMap(({ findings }) =>
      findings.map(({ position, severity, message }) => `${position.line}:${position.column} ${severity} ${message}`),
    ),
    errors: report.errors.map(({ message }) => message.replaceAll(`${folder}/`, "")),
  };
}

describe("input", () => {
  test("a folder gives its manifests in any encoding, and counts other documents", async () => {
    const report = await check({
      "in/a.YML": Buffer.from(`\uFEFF${yaml("  size: 9").replaceAll("\n", "\r\n")}`, "utf16le"),
      "in/b.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: [thing({ size: 1 }), thing({ size: 7 })] }),
      "in/deeper/c.yaml": [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "c" } }],
      "in/values.yaml": "replicas: 1",
      "in/kind.yaml": "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster",
      "in/tsconfig.json": "{ // comment\n}",
      "in/notes.txt": "a: [",
      "in/.git/x.yaml": "a: [",
      "in/node_modules/x.yaml": "a: [",
    });
    expect(report.verdicts).toEqual(["in/a.YML deny", "in/b.json allow", "in/b.json deny", "in/deeper/c.yaml allow"]);
    expect(report.results.map(({ matched }) => matched)).toEqual([true, true, true, false]);
    expect(report).toMatchObject({ skipped: 3, errors: [], status: 1 });
  });

  test("what cannot be read is reported, and the rest is still checked", async () => {
    const files = {
      "in/a.yaml": `a:\n\tb: 1\n---\n${yaml("  size: 9")}`,
      "in/b.yaml": "apiversion: v1\nkind: Pod\nmetadata: {name: a}",
      "values.yaml": "replicas: 1",
    };
    const report = await check(files, { paths: ["absent.yaml", "in", "values.yaml"] });
    expect(report.errors).toEqual([
      "absent.yaml: no such file or folder",
      "in/a.yaml:2:1: a tab is used for indentation\n  Indent with spaces.",
      "in/b.yaml:1:1: this is no Kubernetes object: it has no apiVersion",
      "values.yaml:1:1: this is no Kubernetes object: it has no apiVersion and no kind",
    ]);
    expect(report).toMatchObject({ findings: ["4:1 deny too large"], status: 2 });
  });

  test("empty input is no pass", async () => {
    expect(await check({ "in/a.yaml": "# nothing\n" })).toMatchObject({
      errors: ["in/a.yaml: there is nothing to check"],
      status: 2,
    });
  });

  test("a huge file is refused unread, and a link to a folder above is followed once", async () => {
    const folder = folderOf({ "p.yaml": small, "in/huge.yaml": "", "in/a.yaml": [thing({ size: 1 })] });
    truncateSync(join(folder, "in/huge.yaml"), 2 ** 27 + 1);
    symlinkSync(join(folder, "in"), join(folder, "in/loop"));
    const { results, errors } = await checkFiles([join(folder, "in")], { policies: [join(folder, "p.yaml")] });
    expect(results).toHaveLength(1);
    expect(errors.map(({ problem }) => problem)).toEqual(["larger than 128 MiB"]);
  });
});

describe("requests", () => {
  test("an object with a stored version is an update", async () => {
    const grows = policy("small", {
      validations: [{ expression: "oldObject == null || object.spec.size >= oldObject.spec.size" }],
    });
    const files = {
      "policies/small.yaml": [grows, binding("small")],
      "old.yaml": [thing({ size: 5 }, { namespace: "team" })],
      "in/a.yaml": [
        thing({ size: 1 }),
        thing({ size: 1 }, { name: "new" }),
        thing({ size: 1 }, { namespace: "other" }),
      ],
    };
    const { results } = await check(files, { old: ["old.yaml"], namespace: "team" });
    expect(results.map(({ namespace, name, verdict }) => `${namespace}/${name} ${verdict}`)).toEqual([
      "team/a deny",
      "team/new allow",
      "other/a allow",
    ]);
  });

  test("objects meet the labels of a Namespace that comes before them", async () => {
    const inTeam = thing({ size: 9 }, { namespace: "team" });
    const { results } = await check({
      "policies/small.yaml": [
        small[0],
        binding("small", { matchResources: { namespaceSelector: { matchLabels: { a: "b" } } } }),
      ],
      "in/a.yaml": [
        inTeam,
        { apiVersion: "v1", kind: "Namespace", metadata: { name: "team", labels: { a: "b" } } },
        inTeam,
      ],
    });
    expect(results.map(({ verdict }) => verdict)).toEqual(["allow", "allow", "deny"]);
  });

  test("a finding is placed at its value, or at the deepest part of its path that exists", async () => {
    const { findings } = await check({
      "policies/small.yaml": reporting(
        ["spec.items[b].size", "wrong", "some-rule"],
        ["spec.items[b].colour", "missing", "some-rule"],
      ),
      "in/a.yaml": yaml("  items:\n    - name: a\n    - name: b\n      size: 3"),
    });
    expect(findings).toEqual(["8:13 deny wrong", "7:7 deny missing"]);
  });

  test("a further judge can add findings, which are placed too", async () => {
    const notChecked = [{ path: "spec.pod", reason: "no answer" }];
    const extraJudge = () => async (object) => ({
      findings: [{ severity: "deny", path: "spec.size", message: `is ${object.spec.size}` }],
      notChecked,
    });
    expect(await check({ "in/a.yaml": yaml("  size: 1") }, { extraJudge })).toMatchObject({
      findings: ["5:9 deny is 1"],
      results: [{ notChecked }],
      status: 1,
    });
  });

  test("without limits a costly expression is evaluated to its end", async () => {
    const files = {
      "policies/small.yaml": [
        policy("small", { validations: [{ expression: "object.spec.a.contains(object.spec.a)" }] }),
        binding("small"),
      ],
      "in/a.yaml": [thing({ a: "x".repeat(20_000) })],
    };
    expect((await check(files)).findings[0]).toContain("cost limit exceeded");
    expect((await check(files, { limits: false })).findings).toEqual([]);
  });
});

describe("the bundled packs", () => {
  async function checkWorkflow(templates, options = {}) {
    const workflow = {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Workflow",
      metadata: { name: "w" },
      spec: { entrypoint: "main", templates },
    };
    const folder = folderOf({ "w.json": JSON.stringify(workflow, undefined, 1) });
    const { results } = await checkFiles([folder], { ...options, policies: [defaultPolicies(folder)] });
    return results[0].findings.map(({ rule, severity, position }) => [rule, severity, position.source.trim()]);
  }
  const calling = (template) => ({ name: "main", steps: [[{ name: "call", template }]] });
  const leaf = (name) => ({ name, container: { image: "alpine" } });

  test("serve outside a project, and their findings lead to the source", async () => {
    expect(await checkWorkflow([calling("absent")])).toEqual([
      ["call-template-defined", "deny", '"template": "absent"'],
    ]);
    expect(await checkWorkflow([{ ...leaf("main"), retryStrategi: {} }])).toEqual([
      ["unknown-field", "deny", '"retryStrategi": {}'],
    ]);
  });

  test("check an object of any size in full, and say that the cluster would not", async () => {
    const templates = [calling("absent"), ...Array.from({ length: 8000 }, (_, index) => leaf(`t${index}`))];
    expect(await checkWorkflow(templates)).toEqual([
      ["call-template-defined", "deny", '"template": "absent"'],
      ["size-limit", "warn", "{"],
    ]);
  });
});

describe("shapes", () => {
  const spec = { type: "object", properties: { size: { type: "integer" }, label: { type: "string" } } };
  const things = crd("Thing", "things", { schema: { type: "object", properties: { spec } } });
  const faulty = { "in/a.yaml": yaml("  size: 1\n  lable: x\n  label: 1") };
  const warnings = ['6:3 warn unknown field, did you mean "label"?', "7:10 warn expected a string, got 1; quote it"];

  const stored = serializeKinds(importShapes([{ place: "things", document: things }]).kinds.map(({ kind }) => kind));

  test("from a pack's shapes.json warn, and from a CRD deny as the server would", async () => {
    expect(await check({ ...faulty, "policies/shapes.json": stored })).toMatchObject({ findings: warnings, status: 0 });
    const findings = warnings.map((text) => text.replace("warn", "deny"));
    expect(await check({ ...faulty, "policies/crd.yaml": [things] })).toMatchObject({ findings, status: 1 });
  });

  test("a kind that is nearly a known one is pointed out", async () => {
    const objects = ["Thnig", "Widget"].map((kind) => ({ ...thing(), kind }));
    const { findings } = await check({ "in/a.yaml": objects, "policies/crd.yaml": [things] });
    expect(findings).toEqual(['2:7 warn unknown kind, did you mean "Thing"?']);
  });

  test("a CRD without a schema gives none", async () => {
    expect((await check({ ...faulty, "policies/crd.yaml": [crd("Thing", "things")] })).findings).toEqual([]);
  });

  test("a fault that a policy reports is not repeated", async () => {
    const policies = reporting(["spec.lable", "typo", "unknown-field"]);
    expect(
      (await check({ ...faulty, "policies/shapes.json": stored, "policies/small.yaml": policies })).findings,
    ).toEqual(["6:3 deny typo", warnings[1]]);
  });

  test("old faults, skipped rules and --no-shape-warnings are silent", async () => {
    const files = { ...faulty, "policies/shapes.json": stored, "old.yaml": yaml("  lable: x") };
    expect((await check(files, { old: ["old.yaml"] })).findings).toEqual([warnings[1]]);
    expect((await check(files, { shapeWarnings: false })).findings).toEqual([]);
    const skipping = [thing({ size: 1, lable: "x" }, { annotations: { "vapsmith/skip": "a, unknown-field" } })];
    expect((await check({ ...files, "in/a.yaml": skipping })).findings).toEqual([]);
  });
});

describe("policies", () => {
  test("one that the server would refuse is reported at its place, though nothing matches it", async () => {
    const text = [
      "apiVersion: admissionregistration.k8s.io/v1",
      "kind: ValidatingAdmissionPolicy",
      "metadata: {name: p}",
      "spec:",
      "  matchConstraints:",
      "    resourceRules: [{apiGroups: [a], apiVersions: [v1], operations: [PATCH], resources: [b]}]",
      "  validations:",
      "    - expression: |",
      "        true &&",
      "          objekt.a",
    ].join("\n");
    const { errors, results } = await check({ "policies/p.yaml": text, "in/a.yaml": [thing()] });
    expect(results).toEqual([]);
    expect(errors).toEqual([
      expect.stringMatching(/^policies\/p.yaml:6:70: .*operations\[0\]: Unsupported value: "PATCH"/),
      `policies/p.yaml:10:11: ValidatingAdmissionPolicy "p": spec.validations[0].expression: undeclared reference to 'objekt' (in container '')`,
    ]);
  });

  test("a Kustomize folder gives what it lists, and nothing else", async () => {
    const folder = folderOf({
      "kustomization.yaml": "resources: [base]",
      "base/kustomization.yaml": "resources: [small.yaml]",
      "base/small.yaml": small,
      "unlisted.yaml": [binding("other")],
    });
    expect((await loadPolicies([folder])).resources).toEqual(small);
  });

  test.each([
    [
      "resources:\n  - https://example.com/a.yaml",
      "kustomization.yaml:2 needs https://example.com/a.yaml from the network",
    ],
    ["resources: [absent.yaml]", "kustomization.yaml:1:13: no such file or folder"],
    ["resources: [.]", "includes itself"],
    ["resources: []", "no ValidatingAdmissionPolicy is here"],
  ])("a kustomization with %j is refused", async (text, message) => {
    await expect(loadPolicies([folderOf({ "kustomization.yaml": text, "a.yaml": small })])).rejects.toThrow(message);
  });

  test("a policy without a binding, and the reverse, are noted", () => {
    expect(notesOn({ resources: [small[0], binding("other")], kinds: [], pods: [] })).toEqual([
      'policy "small" has no binding, so it checks nothing',
      'a binding names policy "other", which is not given',
    ]);
  });

  test("a MutatingAdmissionPolicy is named as not simulated", async () => {
    const mutating = { ...policy("sidecar", {}), kind: "MutatingAdmissionPolicy" };
    const { notes } = await check({ "policies/m.yaml": [mutating], "in/a.yaml": [thing({ size: 1 })] });
    expect(notes).toEqual([expect.stringContaining('MutatingAdmissionPolicy "sidecar" is not simulated')]);
  });

  test("if none matches, the note says which were used and how to add the bundled packs", async () => {
    const { notes } = await check({ "in/a.yaml": [{ ...thing(), kind: "Other" }] });
    expect(notes).toEqual([
      expect.stringMatching(/those of (\S+policies); .* --policies \1 --policies \S+dist-manifests$/),
    ]);
  });

  test("only the packs for the kinds at hand are read", async () => {
    const packsFor = async (kind) => {
      const forKinds = [{ group: "argoproj.io", version: "v1alpha1", kind }];
      const { resources } = await loadPolicies([bundledPolicies()], { forKinds });
      return [...new Set(resources.map(({ metadata }: any) => metadata.labels["app.kubernetes.io/name"]))];
    };
    expect(await packsFor("Rollout")).toEqual(["argo-rollouts"]);
    expect(await packsFor("Application")).toEqual([]);
  });

  test("every bundled rule has its explanation", async () => {
    const policies = await loadPolicies([bundledPolicies()]);
    const explanations = explanationsOf(policies);
    const ids = policies.resources.flatMap(
      ({ metadata }: any) => metadata.annotations?.["vapsmith/rules"]?.match(/[\w-]+/g) ?? [],
    );
    expect(ids.length).toBeGreaterThan(300);
    expect(ids.filter((id) => id !== "size-limit" && !/\w.*\.$/.test(explanations.get(id) ?? ""))).toEqual([]);
  });

  test("the default is the output of the project around the folder, which must be built", () => {
    const built = folderOf({ "dist-manifests/a.yaml": small, "apps/a.yaml": "" });
    expect(resolve(defaultPolicies(join(built, "apps")))).toBe(join(built, "dist-manifests"));
    expect(() => defaultPolicies(folderOf({ "vapsmith.config.ts": "" }))).toThrow("the policies are not built yet");
  });
});
