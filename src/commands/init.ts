import { existsSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { KUBERNETES_VERSIONS } from "../cel/versions.ts";
import { InputError } from "../errors.ts";
import { readYaml } from "../input/read-yaml.ts";
import { renderTemplate } from "../output/template.ts";
import { printable } from "../report/printable.ts";
import { importShapes } from "../schema/import/import-shapes.ts";
import { writeTypes } from "../schema/import/write-types.ts";
import { CONFIG_FILE } from "./project/config.ts";

export interface Scaffolded {
  readonly file: string;
  /** False for a file that was there already, and was left alone. */
  readonly isWritten: boolean;
}

/** Each example's pack, and its files. */
const EXAMPLES = {
  crd: { pack: "example", files: crdFiles },
  workloads: { pack: "workloads", files: () => ({ "index.ts": renderTemplate("init/workloads.ts", {}) }) },
};
export type Example = keyof typeof EXAMPLES;

/** Starts a project, and says what was written and what to do next. */
export function initCommand(folder: string, example: Example): void {
  const files = initProject(folder, example);
  for (const { file, isWritten } of files) console.log(`${isWritten ? "wrote" : "kept "} ${printable(file)}`);
  console.log("\nNext: `npx vapsmith test` runs the fixtures, and `npx vapsmith build` writes the manifests.");
}

/** Writes a project with an example pack. It overwrites nothing, and leaves a project that exists alone. */
export function initProject(folder: string, example: Example = "crd"): Scaffolded[] {
  if (existsSync(join(folder, CONFIG_FILE))) return [{ file: join(folder, CONFIG_FILE), isWritten: false }];
  const { pack, files: packFiles } = EXAMPLES[example];
  const values = { name: nameFor(folder), oldest: KUBERNETES_VERSIONS[0], pack, coversSystem: example === "workloads" };
  const files = {
    "package.json": renderTemplate("init/package.json", values),
    "tsconfig.json": renderTemplate("init/tsconfig.json", values),
    ...Object.fromEntries(Object.entries(packFiles()).map(([name, text]) => [`policies/${pack}/${name}`, text])),
    // Last, so that a run that fails half-way can be repeated.
    [CONFIG_FILE]: renderTemplate("init/config.ts", values),
  };
  return Object.entries(files).map(([path, text]) => writeUnlessPresent(join(folder, path), text));
}

function crdFiles(): Record<string, string> {
  const crd = renderTemplate("init/crd.yaml", {});
  const shapes = importShapes(readYaml(crd, "crd.yaml").map((document) => ({ place: "crd.yaml", document })));
  return { "crd.yaml": crd, "shapes.generated.ts": writeTypes(shapes), "index.ts": renderTemplate("init/pack.ts", {}) };
}

function writeUnlessPresent(file: string, text: string): Scaffolded {
  try {
    if (lstatSync(file, { throwIfNoEntry: false })) return { file, isWritten: false };
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
    return { file, isWritten: true };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new InputError(file, `cannot write it (${code})`, "Start the project in a folder that you can write to.");
  }
}

function nameFor(folder: string): string {
  const words = basename(resolve(folder))
    .toLowerCase()
    .slice(0, 53)
    .match(/[a-z][a-z0-9]*/g);
  return words?.join("-").slice(0, 53).replace(/-$/, "") ?? "policies";
}
