import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { changesTo, INVENTORY, writeFolder } from "../../../src/output/write-folder.ts";
import { folderOf } from "../folder.ts";

const files = (texts: Record<string, string>) => new Map(Object.entries(texts));

function contentOf(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => path !== INVENTORY);
  const read = (path: string) => (statSync(path).isFile() ? readFileSync(path, "utf8") : "(folder)");
  return Object.fromEntries(paths.map((path) => [path, read(join(folder, path))]));
}

function written(texts: Record<string, string>) {
  const parent = folderOf({});
  const output = join(parent, "out");
  writeFolder(output, files(texts));
  return { parent, output };
}

test("a second build removes what the first wrote, and nothing else", () => {
  const { parent, output } = written({ "a/old.yaml": "1", "b/old.yaml": "1", "kept.yaml": "1" });
  writeFileSync(join(output, "b/mine.txt"), "mine");
  expect(writeFolder(output, files({ "kept.yaml": "2", "c/new.yaml": "3" }))).toEqual([
    { path: INVENTORY, change: "changed" },
    { path: "a/old.yaml", change: "removed" },
    { path: "b/old.yaml", change: "removed" },
    { path: "c/new.yaml", change: "added" },
    { path: "kept.yaml", change: "changed" },
  ]);
  expect(contentOf(output)).toEqual({
    b: "(folder)",
    "b/mine.txt": "mine",
    c: "(folder)",
    "c/new.yaml": "3",
    "kept.yaml": "2",
  });
  expect(readdirSync(parent)).toEqual(["out"]);
});

test("a folder that is up to date is not touched, even with Windows line endings", () => {
  const { output } = written({ "a.yaml": "1\n2\n" });
  writeFileSync(join(output, "a.yaml"), "1\r\n2\r\n");
  const before = statSync(output).ino;
  expect(writeFolder(output, files({ "a.yaml": "1\n2\n" }))).toEqual([]);
  expect(statSync(output).ino).toBe(before);
});

test("comparing writes nothing", () => {
  const output = join(folderOf({}), "out");
  expect(changesTo(output, files({ "a.yaml": "1" }))).toContainEqual({ path: "a.yaml", change: "added" });
  expect(existsSync(output)).toBe(false);
});

test("the user's own file is never replaced", () => {
  const output = folderOf({ "kustomization.yaml": "mine" });
  expect(() => writeFolder(output, files({ "a.yaml": "1", "kustomization.yaml": "2" }))).toThrow(
    "kustomization.yaml: this file is in the way, and vapsmith did not write it",
  );
  expect(contentOf(output)).toEqual({ "kustomization.yaml": "mine" });
});

test("a failure half-way leaves the previous output", () => {
  const { parent, output } = written({ "a.yaml": "1" });
  const tooLong = `new/${"z".repeat(300)}`;
  expect(() => writeFolder(output, files({ "a.yaml": "2", [tooLong]: "3" }))).toThrow("cannot use this output folder");
  expect(contentOf(output)).toEqual({ "a.yaml": "1" });
  expect(readdirSync(parent)).toEqual(["out"]);
});

test("a build that was killed between its two renames loses none of the user's files", () => {
  const { parent, output } = written({ "a.yaml": "1" });
  writeFileSync(join(output, "mine.txt"), "mine");
  const work = join(parent, `.out.vapsmith-${process.pid}`);
  mkdirSync(work);
  renameSync(output, join(work, "previous"));
  writeFolder(output, files({ "a.yaml": "2" }));
  expect(contentOf(output)).toEqual({ "a.yaml": "2", "mine.txt": "mine" });
  expect(readdirSync(parent)).toEqual(["out"]);
});

test("an output folder that is a link stays one, and a link within it is refused", () => {
  const { parent, output } = written({ "a.yaml": "1" });
  symlinkSync(output, join(parent, "link"));
  writeFolder(join(parent, "link"), files({ "a.yaml": "2" }));
  expect(contentOf(output)).toEqual({ "a.yaml": "2" });
  symlinkSync(parent, join(output, "pack"));
  expect(() => writeFolder(output, files({ "pack/a.yaml": "2" }))).toThrow("pack: this link is in the way");
});

test.each([
  ["<<<<<<< HEAD", "this list of generated files is no valid JSON"],
  ['{"format":2,"files":[]}', "it has format 2, and this vapsmith reads format 1"],
  ['{"format":1,"files":["../mine.txt"]}', "it lists something other than files in this folder"],
])("the inventory %s is refused", (inventory, problem) => {
  const parent = folderOf({ "mine.txt": "mine", [`out/${INVENTORY}`]: inventory });
  expect(() => writeFolder(join(parent, "out"), files({}))).toThrow(problem);
  expect(readFileSync(join(parent, "mine.txt"), "utf8")).toBe("mine");
});
