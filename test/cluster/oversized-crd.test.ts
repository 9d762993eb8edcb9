import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { findTool, startApiServer } from "../../src/testing/api-server.ts";

const GUIDE = readFileSync(new URL("../../docs/oversized-crds.md", import.meta.url), "utf8");
const MAIN = fileURLToPath(new URL("../../src/cli/main.ts", import.meta.url));
const TSX = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;
const OBJECTS = "/apis/monitoring.coreos.com/v1/namespaces/default/prometheuses";
const LEVELS = Number(/checked up to (\d+) levels deep/.exec(GUIDE)![1]);
const SECTIONS = 60;

const described = (type) => ({ type, description: "What this field does, told at length. ".repeat(6) });
const objectOf = (properties) => ({ ...described("object"), properties });
const numbered = (prefix, count, valueOf) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${prefix}${index}`, valueOf(index)]));
const nest = (levels, leaf, wrap) => (levels === 0 ? leaf : wrap(nest(levels - 1, leaf, wrap)));

/** Has the names that the guide uses, and otherwise made-up fields. */
const fullCrd = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "prometheuses.monitoring.coreos.com" },
  spec: {
    group: "monitoring.coreos.com",
    names: { kind: "Prometheus", plural: "prometheuses" },
    scope: "Namespaced",
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        subresources: { status: {}, scale: { specReplicasPath: ".spec.shards", statusReplicasPath: ".status.shards" } },
        schema: {
          openAPIV3Schema: objectOf({
            status: objectOf({ shards: described("integer") }),
            spec: objectOf({
              retention: { ...described("string"), default: "24h" },
              replicas: described("integer"),
              shards: described("integer"),
              inner: nest(LEVELS + 2, objectOf({ on: described("boolean") }), (inner) => objectOf({ inner })),
              ...numbered("section", SECTIONS, (section) => ({
                ...described("array"),
                items: objectOf(numbered(`option${section}x`, 20, () => described("string"))),
              })),
            }),
          }),
        },
      },
    ],
  },
};

const cwd = mkdtempSync(join(tmpdir(), "vapsmith-oversized-"));
let server;
let kubectl;

function run(command: string) {
  const [program, ...words] = command.split(" ");
  const [file, args] =
    program === "kubectl" ? [kubectl, words] : [process.execPath, ["--import", TSX, MAIN, ...words.slice(1)]];
  const env = { ...process.env, NO_COLOR: "1", KUBECONFIG: server.kubeconfig, KUBECACHEDIR: join(cwd, "cache") };
  const { status, stdout, stderr } = spawnSync(file, args, { cwd, env, encoding: "utf8" });
  return { status, output: stdout + stderr };
}

const objectWith = (spec, name = "tried") => ({
  apiVersion: "monitoring.coreos.com/v1",
  kind: "Prometheus",
  metadata: { name },
  spec,
});
const tryOut = (spec) => server.request("POST", `${OBJECTS}?dryRun=All`, objectWith(spec));

beforeAll(async () => {
  [server, kubectl] = await Promise.all([startApiServer(), findTool("kubectl")]);
  writeFileSync(join(cwd, "prometheuses.yaml"), JSON.stringify(fullCrd));
});

afterAll(async () => {
  await server?.stop();
  rmSync(cwd, { recursive: true });
});

test("the full CRD does not fit a client-side apply", async () => {
  expect(run("kubectl apply -f prometheuses.yaml").output).toContain("Too long");
  // The guide's steps then meet a cluster that has it, and an object.
  await server.installCrd(fullCrd);
  expect((await server.request("POST", OBJECTS, objectWith({ shards: 1 }, "stored"))).ok).toBe(true);
});

test("the guide works as it is written", async () => {
  expect(run("npx vapsmith init").status).toBe(0);
  const blocks = [...GUIDE.matchAll(/(?:^`(\S+)`:\n\n)?^```(\w+)\n([^]*?)^```/gm)];
  for (const [, file, language, text] of blocks) {
    if (file !== undefined) {
      mkdirSync(dirname(join(cwd, file)), { recursive: true });
      writeFileSync(join(cwd, file), text);
    }
    for (const step of language === "console" ? text.split(/^\$ /m).slice(1) : []) {
      const [command, ...shown] = step.trimEnd().split("\n");
      const attempt = () => {
        const { status, output } = run(command);
        for (const line of shown) expect(output, command).toContain(line.replace(/^… | …$/g, ""));
        expect(status, `${command}\n${output}`).toBe(command.includes("typo.yaml") ? 1 : 0);
      };
      await (command.includes("--dry-run") ? vi.waitFor(attempt, { timeout: 120_000, interval: 500 }) : attempt());
    }
  }
  expect(statSync(join(cwd, "prometheuses.minimal.yaml")).size).toBeLessThan(1000);
});

test("valid fields are admitted, and a fault in any section is denied with its path", async () => {
  const valid = numbered("section", SECTIONS, (section) => [numbered(`option${section}x`, 20, () => "text")]);
  expect(await tryOut(valid)).toMatchObject({ status: 201, warnings: [] });
  for (let section = 0; section < SECTIONS; section++) {
    const [list, field] = [`section${section}`, `option${section}x7`];
    const { body } = await tryOut({ [list]: [{ [field]: 1 }, { [`${field}q`]: "text" }] });
    expect(body.message).toContain(`spec.${list}[0].${field}: expected a string`);
    expect(body.message).toContain(`spec.${list}[1].${field}q: unknown field`);
  }
});

test("maps are checked as deep as the guide says, and deeper ones denied", async () => {
  // The object is the first level, and its spec the second.
  const strayAt = (level) => tryOut(nest(level - 2, { stray: true }, (inner) => ({ inner })));
  expect((await strayAt(LEVELS)).body.message).toContain("inner.stray: unknown field");
  expect((await strayAt(LEVELS + 1)).body.message).toContain("is nested too deeply to check");
});

test("a stored object keeps its defaults and can be scaled, whereas a new one gets none", async () => {
  expect(run("kubectl scale prometheus stored --replicas 3").status).toBe(0);
  expect((await server.request("GET", `${OBJECTS}/stored`)).body.spec).toEqual({ shards: 3, retention: "24h" });
  expect((await tryOut({ replicas: 1 })).body.spec).toEqual({ replicas: 1 });
});
