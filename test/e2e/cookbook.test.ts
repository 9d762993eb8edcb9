import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { folderOf } from "../unit/folder.ts";

const main = fileURLToPath(new URL("../../src/cli/main.ts", import.meta.url));
const tsx = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;
const page = readFileSync(new URL("../../docs/cookbook.md", import.meta.url), "utf8");

test("the cookbook works as it is written", () => {
  const files: Record<string, string> = {};
  const commands: string[] = [];
  for (const [, file = "pipelines.ts", language, text] of page.matchAll(/(?:^`(\S+)`:\n\n)?^```(\w+)\n([^]*?)^```/gm)) {
    if (language === "sh") commands.push(text.trim());
    else files[file] = (files[file] ?? "") + text;
  }
  const options = { cwd: folderOf(files), encoding: "utf8", env: { ...process.env, NO_COLOR: "1" } } as const;
  const run = (command: string) => {
    const args = command.replace(/^npx vapsmith /, "").split(" ");
    const { status, stdout, stderr } = spawnSync(process.execPath, ["--import", tsx, main, ...args], options);
    expect(status, `${command}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  };

  const report = commands.map(run).at(-1);
  expect(report).toMatch(/in 1 pack: [1-9]\d* passed, 0 failed/);
  expect(report, "a condition of the page is not covered").not.toMatch(/pipelines\.ts:\d+: never/);

  // A rule that the pack leaves out would not be tested.
  const [recipes, pack] = files["pipelines.ts"].split("export const pipelines");
  const names = [...recipes.matchAll(/^const (\w+) = (?:rule|shapeRules|podTemplateRules)\(/gm)].map(
    ([, name]) => name,
  );
  expect(names.length).toBeGreaterThan(12);
  expect(pack.match(/\w+/g)).toEqual(expect.arrayContaining(names));
});
