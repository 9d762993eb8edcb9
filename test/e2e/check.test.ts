import { spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { binding, policy, thing } from "../unit/admission/builders.ts";
import { folderOf } from "../unit/folder.ts";

const main = fileURLToPath(new URL("../../src/cli/main.ts", import.meta.url));
const tsx = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;

function check(args: string[], { actions = ["Deny"], input = "", output = "pipe" as any, env = {} } = {}) {
  const cwd = folderOf({
    "dist-manifests/small.yaml": [
      policy("small", { validations: [{ expression: "object.spec.size < 5", message: "too large" }] }),
      binding("small", { validationActions: actions }),
    ],
    "apps/large.yaml": [thing({ size: 9 })],
  });
  const options = {
    cwd,
    input,
    stdio: ["pipe", output, "pipe"],
    encoding: "utf8",
    maxBuffer: 1e8,
    env: { ...process.env, NO_COLOR: "1", ...env },
  } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--import", tsx, main, "check", ...args], options);
  return { status, stdout, stderr };
}

test("it starts without the authoring API and the large libraries", () => {
  const { stderr } = check(["apps"], { env: { NODE_DEBUG: "esm" } });
  const loaded = stderr.match(/(?<=Storing )file:\S+/g) ?? [];
  expect(loaded.filter((url) => url.includes("/commands/check/")).length).toBeGreaterThan(0);
  expect(
    loaded.filter((url) => /\/src\/builder\/|node_modules\/(re2js|ajv|yaml|handlebars|@kubernetes)\//.test(url)),
  ).toEqual([]);
});

test("a denial by the project's policies gives status 1", () => {
  expect(check(["apps"])).toEqual({
    status: 1,
    stderr: "",
    stdout: [
      "apps/large.yaml:1:1: deny: too large [small]",
      "  Thing default/a",
      "    1 | apiVersion: example.com/v1",
      "      | ^",
      "",
      "1 object in 1 file: 1 denied, 0 warned, 0 allowed\n",
    ].join("\n"),
  });
});

test("a warning gives status 0, or 1 with --warnings-as-errors", () => {
  expect(check(["apps"], { actions: ["Warn"] }).status).toBe(0);
  expect(check(["apps", "--warnings-as-errors"], { actions: ["Warn"] }).status).toBe(1);
});

test("errors go to standard error and give status 2, beside the results", () => {
  const input = `a: {{ .Values.a }}\n---\n${JSON.stringify(thing({ size: 1 }))}`;
  const { status, stdout, stderr } = check(["-", "--format", "json"], { input });
  expect(status).toBe(2);
  expect(stderr).toContain("error: <stdin>:1:4: this is an unrendered template");
  expect(JSON.parse(stdout).results).toEqual([
    { file: "<stdin>", kind: "Thing", namespace: "default", name: "a", verdict: "allow", findings: [] },
  ]);
});

test("an unknown version is refused, with the remedy", () => {
  const { status, stdout, stderr } = check(["apps", "--kubernetes", "1.2"]);
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(/^error: kubernetes: version "1.2" is not known\n {2}Give a minor version, "1.30" or later/);
});

test("output that cannot be written gives status 2, and no stack trace", () => {
  const readOnly = openSync(main, "r");
  onTestFinished(() => closeSync(readOnly));
  const { status, stderr } = check(["apps"], { actions: ["Warn"], output: readOnly });
  expect(status).toBe(2);
  expect(stderr).toMatch(/^error: standard output: cannot write to it \(EBADF.*\)\n$/);
});
