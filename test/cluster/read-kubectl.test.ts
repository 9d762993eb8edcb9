import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { inputFiles, isObject, readObjects } from "../../src/input/objects.ts";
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
    ours: byName(entries.filter(isObject).map(({ object }) => object)),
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

test("of damaged samples, we read nearly all that kubectl reads, and read them alike", async () => {
  const texts = fc.sample(damaged, { seed: 1, numRuns: 3000 }).map((text, index) => object(`n${index}`, text));
  const { real, ours } = await readBoth(texts);
  const names = Object.keys(real);
  const refused = names.filter((name) => !(name in ours));
  const misread = names.filter((name) => name in ours && !isDeepStrictEqual(ours[name], real[name]));
  expect(names.length).toBeGreaterThan(900);
  expect(refused.length / names.length).toBeLessThan(0.04);
  // The differences that the manual lists: `[?a]`, `[a:]`, a blank line after `\`, and punctuation in an anchor.
  const listed = /[[{,\n] *\?\S|\S:[,\]}]|\\\n *\n|&\w*[^\w\s]/;
  expect(misread.map((name) => texts[name.slice(1)]).filter((text) => !listed.test(text))).toEqual([]);
});
