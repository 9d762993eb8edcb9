import { existsSync, readdirSync } from "node:fs";
import { dirname, extname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";
import { InputError } from "../../errors.ts";
import * as library from "../../index.ts";
import { Site } from "../../builder/site.ts";
import { newerVersionNote } from "../../cel/versions.ts";
import { suggestionFor } from "../../schema/suggest.ts";
import { guardingOperands } from "../../testing/guard-operands.ts";
import { userCodeError } from "../../testing/user-code.ts";
import { CONFIG_FILE } from "./config.ts";
import { type Project, projectOf } from "./project.ts";

const OWN_FILE = fileURLToPath(import.meta.url);
const ROOT = join(dirname(OWN_FILE), "..", "..", "..");
const BUNDLED_PACKS = join(ROOT, "policies");
const INDEX = `index${extname(OWN_FILE)}`;

/** Loads a config file; by default the `vapsmith.config.ts` of the working folder or the nearest above it. */
export async function loadProject(given?: string): Promise<Project> {
  const file = given === undefined ? findConfig() : resolve(given);
  if (file === undefined) {
    const remedy = "Run `vapsmith init` to start a project, or name a file with --config.";
    throw new InputError(CONFIG_FILE, "there is none in this folder or above it", remedy);
  }
  if (!existsSync(file)) throw new InputError(given ?? file, "no such file");
  const project = projectOf(await importUserModule(file), file);
  const { oldest, newest } = project.settings.kubernetes;
  const note = newerVersionNote(newest) ?? newerVersionNote(oldest);
  if (note !== undefined) console.error(`note: ${note}`);
  return project;
}

/** The packs that come with vapsmith, with their default options. */
export async function loadBundledProject(): Promise<Project> {
  const modules: Record<string, unknown>[] = [];
  for (const file of bundledPacks().values()) modules.push(await loader().import<Record<string, unknown>>(file));
  const packs = [...bundledPacks().keys()].flatMap((name, index) => {
    const camelCase = name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
    return modules[index]?.[camelCase] ?? [];
  });
  return projectOf({ format: 1, name: "vapsmith", packs }, resolve(CONFIG_FILE));
}

export function findConfig(folder = process.cwd()): string | undefined {
  if (existsSync(join(folder, CONFIG_FILE))) return join(folder, CONFIG_FILE);
  return dirname(folder) === folder ? undefined : findConfig(dirname(folder));
}

function bundledPacks(): Map<string, string> {
  const entries = readdirSync(BUNDLED_PACKS)
    .sort()
    .map((name) => [name, join(BUNDLED_PACKS, name, INDEX)] as const);
  return new Map(entries.filter(([, file]) => existsSync(file)));
}

/** Rules must be made by the very modules that compile them, whichever copy of vapsmith the project has installed. */
function loader(): ReturnType<typeof createJiti> {
  return createJiti(import.meta.url, {
    ...guardingOperands(),
    virtualModules: { vapsmith: library },
    alias: {
      "vapsmith/kinds": join(ROOT, "kinds", INDEX),
      ...Object.fromEntries([...bundledPacks()].map(([name, file]) => [`vapsmith/packs/${name}`, file])),
    },
  });
}

async function importUserModule(file: string): Promise<unknown> {
  try {
    return await loader().import(file, { default: true });
  } catch (error) {
    throw explained(error, relative(process.cwd(), file));
  }
}

function explained(error: unknown, config: string): InputError {
  if (error instanceof InputError || !(error instanceof Error)) return userCodeError(config, error);
  const [, problem, file, line, column] = /^ParseError: (.*?)\s*\n (.*):(\d+):(\d+)$/s.exec(error.message) ?? [];
  if (problem !== undefined && file !== undefined) {
    const place = `${relative(process.cwd(), file)}:${line}:${Number(column) + 1}`;
    return new InputError(place, `syntax error: ${problem.replace(`${file}: `, "")}`);
  }
  const [, module] = /^Cannot find (?:module|package) '(.*?)'/.exec(error.message) ?? [];
  if (module === undefined) return userCodeError(config, error);
  const [, importer] = /^Require stack:\n- (.*)$/m.exec(error.message) ?? [];
  const [, pack] = /(?:^vapsmith\/packs|[\\/]lib[\\/]policies)[\\/]([^\\/]+)/.exec(module) ?? [];
  const site = new Site(error);
  const place = site.positions().length > 0 ? site.toString() : importer ? relative(process.cwd(), importer) : config;
  return pack === undefined
    ? new InputError(place, `cannot find "${module}"`, "Check the path, or install the package.")
    : new InputError(place, `no pack "${pack}" comes with vapsmith`, suggestionFor(pack, [...bundledPacks().keys()]));
}
