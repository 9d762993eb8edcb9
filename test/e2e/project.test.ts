import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { InputError } from "../../src/errors.ts";
import { build } from "../../src/commands/build/build.ts";
import { explainRule } from "../../src/commands/explain/explain-rule.ts";
import { initProject } from "../../src/commands/init.ts";
import { loadBundledProject, loadProject } from "../../src/commands/project/load.ts";
import { exitStatusOf, runTests } from "../../src/commands/test/run-tests.ts";
import { formatExplanation } from "../../src/report/explain.ts";
import { formatTestJunit, formatTestRun } from "../../src/report/fixtures.ts";
import { shipped } from "../packs/shipped.ts";
import { folderOf } from "../unit/folder.ts";

const main = fileURLToPath(new URL("../../src/cli/main.ts", import.meta.url));
const tsx = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;
const [CONFIG, PACK] = ["vapsmith.config.ts", "policies/example/index.ts"];

function vapsmith(cwd: string, ...args: string[]) {
  const options = { cwd, encoding: "utf8", env: { ...process.env, NO_COLOR: "1" } } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--import", tsx, main, ...args], options);
  return { status, stdout, stderr };
}

function contentOf(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

function replaceIn(file: string, from: string, to: string) {
  const text = readFileSync(file, "utf8");
  expect(text).toContain(from);
  writeFileSync(
    file,
    text.replace(from, () => to),
  );
}

/** What `init` writes, with one piece of one file replaced. */
function projectWith(file = PACK, from = "", to = "") {
  const folder = folderOf({});
  initProject(folder);
  replaceIn(join(folder, file), from, to);
  return folder;
}

const lineOf = (folder: string, file: string, part: string) =>
  readFileSync(join(folder, file), "utf8").split(part)[0]!.split("\n").length;

test("init, build and build --check, in a CommonJS package", () => {
  const folder = folderOf({ "package.json": '{ "type": "commonjs" }', "tsconfig.json": "mine" });
  expect(vapsmith(folder, "init").stdout).toMatch(/^kept {2}package.json\nkept {2}tsconfig.json\nwrote policies/);
  expect(contentOf(folder)).toMatchObject({ "package.json": '{ "type": "commonjs" }', "tsconfig.json": "mine" });

  const built = vapsmith(join(folder, "policies"), "build");
  expect(built).toMatchObject({ status: 0, stderr: "" });
  expect(built.stdout).toMatch(
    /^Policy +Bytes +Dearest expression.*\nvapsmith-example +[\d,]+ \(<1%\) +[\d,]+ \(<1%\)/,
  );
  expect(built.stdout).toMatch(
    /\nA starting API server refuses all writes while it compiles these policies: about [\d.]+ s of CPU\n\n/,
  );
  expect(vapsmith(folder, "build", "--check")).toMatchObject({ status: 0 });

  const before = contentOf(join(folder, "dist-manifests"));
  replaceIn(join(folder, PACK), "Rules for the Scaler kind.", "Other words.");
  expect(vapsmith(folder, "build", "--check")).toEqual({
    status: 1,
    stderr: "",
    stdout: [
      "4 fixtures of 1 rule in 1 pack: 4 passed, 0 failed",
      "dist-manifests is stale; run `vapsmith build`",
      "  differs   example/README.md\n",
    ].join("\n"),
  });

  replaceIn(join(folder, PACK), ".lte(", ".lt(");
  expect(vapsmith(folder, "build")).toEqual({
    status: 1,
    stderr: "",
    stdout: [
      "FAIL example/replicas-in-order: both the same",
      `  ${PACK}:${lineOf(folder, PACK, "both the same")}`,
      "  + found     spec.minReplicas: 5 is above maxReplicas (5)",
      "",
      "4 fixtures of 1 rule in 1 pack: 3 passed, 1 failed",
      "dist-manifests is left as it was\n",
    ].join("\n"),
  });
  expect(contentOf(join(folder, "dist-manifests"))).toEqual(before);
});

test("init --example workloads writes a project whose fixtures hold, and spares the cluster's own pods", async () => {
  const folder = folderOf({});
  expect(vapsmith(folder, "init", "--example", "workloads").stdout).toContain("wrote policies/workloads/index.ts\n");
  const project = await loadProject(join(folder, CONFIG));
  expect(project.settings.excludedNamespaces).toEqual(["kube-system"]);
  expect(formatTestRun(await runTests(project))).toContain("5 fixtures of 2 rules in 1 pack: 5 passed, 0 failed");
});

test("outside a project there is a short error and status 2", () => {
  expect(vapsmith(folderOf({}), "test")).toEqual({
    status: 2,
    stdout: "",
    stderr:
      "error: vapsmith.config.ts: there is none in this folder or above it\n" +
      "  Run `vapsmith init` to start a project, or name a file with --config.\n",
  });
});

test("init leaves a project that exists alone", () => {
  const folder = folderOf({ [CONFIG]: "mine" });
  initProject(folder);
  expect(contentOf(folder)).toEqual({ [CONFIG]: "mine" });
});

test("the output does not depend on where the project is", async () => {
  const [one, other] = [projectWith(), projectWith()];
  writeFileSync(join(other, CONFIG), readFileSync(join(one, CONFIG)));
  for (const folder of [one, other]) await build(await loadProject(join(folder, CONFIG)));
  expect(contentOf(join(one, "dist-manifests"))).toEqual(contentOf(join(other, "dist-manifests")));
});

const CONDITION = "minReplicas.lte(maxReplicas)";

test.each([
  ["a syntax error", PACK, CONDITION, "minReplicas.lte(,)", /:\d+: syntax error: Unexpected token/],
  [
    "a missing file",
    CONFIG,
    "./policies/example/",
    "./policies/sample/",
    /: cannot find ".\/policies\/sample\/index.ts"/,
  ],
  [
    "an unknown bundled pack",
    CONFIG,
    "./policies/example/index.ts",
    "vapsmith/packs/argo-workflow",
    /Did you mean "argo-workflows"/,
  ],
  ["a config that throws", CONFIG, "format: 1", "format: nothing.here", /: ReferenceError: nothing is not defined/],
  ["an unknown option", CONFIG, "[example]", "[example({ colour: 1 })]", /: pack example has no option "colour"/],
  ["a rule that throws", PACK, CONDITION, "minReplicas.atMost(maxReplicas)", /: rule replicas-in-order threw: /],
  [
    "a misspelt field",
    PACK,
    "{ minReplicas, maxReplicas }",
    "{ minReplicas, maxReplica }",
    /Did you mean "maxReplicas"/,
  ],
  ["an unused expression", PACK, CONDITION, `(minReplicas.gt(0), ${CONDITION})`, /does not use it/],
  ["a native operator", PACK, CONDITION, `${CONDITION} || minReplicas.gt(0)`, /`\|\|` cannot see.*\n {2}Use \.or\(\)/],
  ["an invalid pattern", PACK, CONDITION, 'minReplicas.asText().matches("(?=a)")', /\(\?=/],
])("%s is reported at its line, and nothing is written", async (_, file, from, to, message) => {
  const folder = projectWith(file, from, to);
  const error = await loadProject(join(folder, CONFIG))
    .then(build)
    .then(
      ({ tests }) => tests.errors[0],
      (thrown) => thrown,
    );
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(`${file}:${lineOf(folder, file, to)}:`);
  expect(error.message).toMatch(message);
  expect(readdirSync(folder)).not.toContain("dist-manifests");
});

test("a pack that does not compile stops no other, and a filter does not compile it", async () => {
  const broken = `{ ...example(), name: "broken", rules: [...example().rules, ...example().rules] }`;
  const project = await loadProject(join(projectWith(CONFIG, "[example]", `[${broken}, example]`), CONFIG));
  const all = await runTests(project);
  expect([exitStatusOf(all), all.errors.length, all.gates.length]).toEqual([2, 1, 1]);
  expect(exitStatusOf(await runTests(project, { pack: ["example"] }))).toBe(0);
});

test("test lists what the fixtures leave out", async () => {
  const folder = projectWith(PACK, 'passes("no maximum"', '// passes("no maximum"');
  const text = formatTestRun(await runTests(await loadProject(join(folder, CONFIG)), { mutate: true }));
  const place = `${PACK}:${lineOf(folder, PACK, "has(maxReplicas)")}`;
  expect(text).toMatch(new RegExp(`^Not covered in example\n.*${place}.*: never false \\[replicas-in-order\\]\n`));
  expect(text).toMatch(
    new RegExp(`Mutants that survive in example\n.*${place}.*: no fixture fails if it is always true`),
  );
  expect(text).toMatch(/\nexample +1 +3\/3 \(100%\) +1\/2 \(50%\) +5\/6 \(83%\)\n/);
});

test("a fixture's name stays text in the terminal and in JUnit", async () => {
  const folder = projectWith(
    PACK,
    'passes("both the same", edit(scaler, { "spec.minReplicas": 5',
    'passes("<b>\\x1b[2J", edit(scaler, { "spec.minReplicas": 7',
  );
  const run = await runTests(await loadProject(join(folder, CONFIG)));
  expect(formatTestRun(run)).toContain("FAIL example/replicas-in-order: <b>\\u001b[2J\n");
  expect(formatTestJunit(run)).toContain('<testsuites name="vapsmith" tests="4" failures="1" errors="0">');
  expect(formatTestJunit(run)).toContain(
    '<testcase classname="example/replicas-in-order" name="&#60;b&#62;\\u001b[2J">\n      <failure message="+ found     spec.minReplicas: 7',
  );
});

test("explain shows a rule's reason, examples, CEL and cost", async () => {
  const project = await loadProject(join(projectWith(), CONFIG));
  const text = formatExplanation(explainRule(project, "replicas-in-order"));
  expect(text).toMatch(/^example\/replicas-in-order\n {2}A Scaler's minReplicas is at most/);
  expect(text).toContain("    minReplicas: 6\n    maxReplicas: 5\n  => spec.minReplicas: 6 is above maxReplicas (5)\n");
  expect(text).toMatch(/\nPasses: .*\n {2}apiVersion: /);
  expect(text).toMatch(
    /\nCEL that a valid object meets\n[^]*object.spec.maxReplicas[^]*\n {2}Dearest expression +[1-9]/,
  );
  expect(() => explainRule(project, "example/replica-in-order")).toThrow('Did you mean "replicas-in-order"?');
});

test("outside a project, explain knows every shipped pack", async () => {
  const names = ({ packs }) => packs.map(({ name }) => name).sort();
  expect(names(await loadBundledProject())).toEqual(names(shipped));
});
