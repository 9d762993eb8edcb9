import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { InputError } from "../../src/errors.ts";
import { inputFiles, readObjects } from "../../src/input/objects.ts";
import { readSimple } from "../../src/input/read-simple.ts";
import { findTool } from "../../src/testing/api-server.ts";
import { damaged, SAMPLES } from "../unit/input/yaml-samples.ts";

const object = (name, body = "") => `apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: ${name}}\n${body}`;
const byName = (objects) => Object.fromEntries(objects.map(({ metadata, ...rest }) => [metadata.name, rest]));

/** What each side reads from some files, by the objects' names. */
async function readBoth(files: (string | Buffer)[]) {
  const folder = mkdtempSync(join(tmpdir(), "vapsmith-kubectl-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  files.forEach((content, index) => writeFileSync(join(folder, `${index}.yaml`), content));
  const kubeconfig = join(folder, "kubeconfig");
  writeFileSync(kubeconfig, "");
  const flags = ["--kubeconfig", kubeconfig, "annotate", "--local", "-f", folder, "absent-", "-o", "json"];
  const { stdout } = spawnSync(await findTool("kubectl"), flags, { encoding: "utf8", maxBuffer: 1e8 });
  const entries = (await inputFiles([folder])).flatMap((file: any) => [...readObjects(file)]);
  return {
    real: byName(stdout.split(/^(?=\{)/m).map((text) => JSON.parse(text))),
    ours: byName(entries.flatMap((entry) => (entry === "skipped" || entry instanceof InputError ? [] : entry.object))),
  };
}

test("kubectl reads the samples, and files as people save them, as we do", async () => {
  const json = (name) =>
    JSON.stringify({ apiVersion: "v1", kind: "Pod", metadata: { name }, spec: { n: 1.5 } }, undefined, "\t");
  const { real, ours } = await readBoth([
    ...SAMPLES.map(([text], index) => object(`sample-${index}`, text)),
    object("crlf", "a: |\n  x\n  y\n").replaceAll("\n", "\r\n"),
    `\uFEFF${object("bom", "a: é")}`,
    Buffer.from(`\uFEFF${object("little", "a: é😀")}`, "utf16le"),
    Buffer.from(`\uFEFF${object("big", "a: é😀")}`, "utf16le").swap16(),
    `---\n# nothing\n---\n${object("first")}--- # next\n${object("second")}...\n---\n`,
    `${json("json-1")}\n${json("json-2")}`,
    `apiVersion: v1\nkind: List\nitems: [${json("item-1")}, ${json("item-2")}]`.replaceAll("\t", " "),
    "apiVersion: v1\nkind: PodList\nitems: [{metadata: {name: bare}}]",
  ]);
  expect(ours).toEqual(real);
  expect(Object.keys(real)).toHaveLength(SAMPLES.length + 11);
});

test("whatever the quick reader makes of a damaged sample, kubectl makes the same", async () => {
  const texts = fc.sample(damaged, { seed: 1, numRuns: 3000 }).map((text, index) => object(`n${index}`, text));
  // kubectl refuses some tabs between brackets, which JSON needs.
  const { real, ours } = await readBoth(
    texts.filter((text) => typeof readSimple(text) !== "number" && !text.includes("\t")),
  );
  expect(Object.keys(real).length).toBeGreaterThan(500);
  expect(ours).toEqual(real);
});
