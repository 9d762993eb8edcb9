import { spawnSync } from "node:child_process";
import { afterAll, beforeAll, expect, test } from "vitest";
import { BUILT_IN_KINDS } from "../../src/admission/refusals/built-in-kinds.ts";
import { type ApiServer, findTool, startApiServer } from "../../src/testing/api-server.ts";
import { REFUSAL_CASES, THINGS } from "../unit/admission/refusal-cases.ts";
import { folderOf } from "../unit/folder.ts";

let server: ApiServer;
beforeAll(async () => {
  server = await startApiServer();
  await server.installCrd(THINGS);
});
afterAll(() => server.stop());

test("kubectl and the server refuse the same objects as we do", async () => {
  const flags = ["--kubeconfig", server.kubeconfig, "--cache-dir", folderOf({})];
  const program = await findTool("kubectl");
  const kubectl = (object, ...args) =>
    spawnSync(program, [...flags, ...args, "-f", "-"], { input: JSON.stringify(object), encoding: "utf8" });
  const disagreements = REFUSAL_CASES.flatMap(([object, paths, old], index) => {
    const named = (each) => ({ ...each, metadata: { name: `stored-${index}` } });
    if (old) expect(kubectl(named(old), "create").stderr).toBe("");
    const { status, stderr } = kubectl(old ? named(object) : object, old ? "replace" : "create", "--dry-run=server");
    return (status === 0) === (paths.length === 0) ? [] : [`case ${index}: ${stderr || "admitted"}`];
  });
  expect(disagreements).toEqual([]);
});

test("the server has each built-in kind that we list", async () => {
  for (const { group, version, kind } of BUILT_IN_KINDS) {
    const { body } = await server.request("GET", group === "" ? "/api/v1" : `/apis/${group}/${version}`);
    expect(body.resources).toContainEqual(expect.objectContaining({ kind }));
  }
});
