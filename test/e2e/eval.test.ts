import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const MAIN = fileURLToPath(new URL("../../src/cli/main.ts", import.meta.url));

function run(args, input = "") {
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--import", "tsx", MAIN, "eval", ...args], {
    input,
    encoding: "utf8",
  });
  return { status, stdout, stderr };
}

test("prints the value, and its type and cost apart", () => {
  const pod = "{apiVersion: v1, kind: Pod, metadata: {name: web}}";
  expect(run(["request.operation + ' ' + object.metadata.name + '\\x1b'", "--object", "-"], pod)).toEqual({
    status: 0,
    stdout: '"CREATE web\\u001b"\n',
    stderr: "string, cost 9\n",
  });
});

test("a version that is newer than all known gets a note, and the newest answer", () => {
  expect(run(["[2, 1].sort()", "--kubernetes", "1.99"])).toEqual({
    status: 0,
    stdout: "[1, 2]\n",
    stderr: "note: Kubernetes 1.99 is newer than this vapsmith knows, so it answers as 1.37\nlist, cost 19\n",
  });
});

test("keeps the types and digits of JSON numbers", () => {
  const { stdout } = run(
    ["[dyn(type(object.a)), object.b]", "--object", "-", "--format", "json"],
    '{"a": 1.0, "b": 9007199254740993}',
  );
  expect(stdout).toBe('{ "value": ["double", 9007199254740993], "type": "list", "cost": 16 }\n');
});

test("reports a failure with status 1", () => {
  expect(run(["1 / 0", "--format", "json"])).toMatchObject({ status: 1, stdout: '{ "error": "division by zero" }\n' });
});

test("refuses what the chosen version refuses", () => {
  expect(run(["isIP('::')", "--kubernetes", "1.30"])).toEqual({
    status: 1,
    stdout: "",
    stderr: "ERROR: <input>:1:5: undeclared reference to 'isIP' (in container '')\n | isIP('::')\n | ....^\n",
  });
});

test("needs exactly one document", () => {
  expect(run(["1", "--object", "-"], "a: 1\n---\nb: 2\n")).toMatchObject({
    status: 2,
    stderr: "error: <stdin>: it holds 2 documents\n  Give a file with exactly one.\n",
  });
});
