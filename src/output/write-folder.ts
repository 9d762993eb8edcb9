import * as fs from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { InputError } from "../errors.ts";
import type { Files } from "./base.ts";

/** Lists what the last build wrote, which is all that the next may replace or remove. */
export const INVENTORY = ".vapsmith.json";
const FORMAT = 1;

export interface Change {
  readonly path: string;
  readonly change: "added" | "changed" | "removed";
}

const shown = (...parts: string[]): string => relative(process.cwd(), join(...parts));

/** How the folder would change if it were written now. */
export function changesTo(folder: string, files: Files): Change[] {
  return explainingFileErrors(folder, () => {
    const owned = readInventory(folder);
    const wanted = withInventory(files);
    return [...new Set([...wanted.keys(), ...owned])].sort().flatMap((path): Change[] => {
      const [before, after] = [readOwnFile(folder, path), wanted.get(path)];
      if (before === after) return [];
      if (before !== undefined && path !== INVENTORY && !owned.includes(path)) {
        const remedy = "Move it away or delete it, or set another `output` in the config.";
        throw new InputError(shown(folder, path), "this file is in the way, and vapsmith did not write it", remedy);
      }
      return [{ path, change: before === undefined ? "added" : after === undefined ? "removed" : "changed" }];
    });
  });
}

/** Makes the folder hold these files, whole or not at all. Files that vapsmith did not write stay. */
export function writeFolder(given: string, files: Files): Change[] {
  return explainingFileErrors(given, () => {
    const folder = fs.existsSync(given) ? fs.realpathSync(given) : given;
    recoverInterruptedWrites(folder);
    const changes = changesTo(folder, files);
    if (changes.length === 0) return changes;
    const work = `${workPrefix(folder)}${process.pid}`;
    try {
      stage(folder, join(work, "next"), changes, withInventory(files));
      if (fs.existsSync(folder)) fs.renameSync(folder, join(work, "previous"));
      fs.renameSync(join(work, "next"), folder);
    } finally {
      cleanUp(work, folder);
    }
    return changes;
  });
}

function stage(folder: string, next: string, changes: readonly Change[], files: Files): void {
  fs.mkdirSync(dirname(next), { recursive: true });
  if (fs.existsSync(folder)) {
    fs.cpSync(folder, next, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
  }
  for (const { path } of changes) {
    const [file, text] = [join(next, path), files.get(path)];
    fs.rmSync(file, { force: true });
    if (text === undefined) {
      for (let parent = dirname(file); fs.readdirSync(parent).length === 0; parent = dirname(parent)) {
        if (parent === next) break;
        fs.rmdirSync(parent);
      }
    } else {
      fs.mkdirSync(dirname(file), { recursive: true });
      fs.writeFileSync(file, text);
    }
  }
}

const workPrefix = (folder: string): string => join(dirname(folder), `.${basename(folder)}.vapsmith-`);

/** Between the two renames, the previous output is only in the work folder. */
function cleanUp(work: string, folder: string): void {
  const previous = join(work, "previous");
  if (!fs.existsSync(folder) && fs.existsSync(previous)) fs.renameSync(previous, folder);
  fs.rmSync(work, { recursive: true, force: true });
}

function recoverInterruptedWrites(folder: string): void {
  const prefix = workPrefix(folder);
  for (const name of fs.existsSync(dirname(folder)) ? fs.readdirSync(dirname(folder)) : []) {
    const work = join(dirname(folder), name);
    const owner = work.startsWith(prefix) ? work.slice(prefix.length) : "";
    if (/^\d+$/.test(owner) && !isAnotherLiveProcess(Number(owner))) cleanUp(work, folder);
  }
}

function isAnotherLiveProcess(id: number): boolean {
  try {
    return id !== process.pid && process.kill(id, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function withInventory(files: Files): Files {
  const inventory = { format: FORMAT, files: [...files.keys()].sort() };
  return new Map(files).set(INVENTORY, `${JSON.stringify(inventory, undefined, 2)}\n`);
}

function readInventory(folder: string): string[] {
  const text = readOwnFile(folder, INVENTORY);
  if (text === undefined) return [];
  const refuse = (problem: string): never => {
    const remedy = "Restore it from version control, or delete the generated files and build again.";
    throw new InputError(shown(folder, INVENTORY), problem, remedy);
  };
  let inventory: { format?: unknown; files?: unknown } | null = null;
  try {
    inventory = JSON.parse(text) as { format?: unknown; files?: unknown } | null;
  } catch {
    refuse("this list of generated files is no valid JSON");
  }
  const { format, files } = inventory ?? {};
  if (format !== FORMAT) refuse(`it has format ${JSON.stringify(format)}, and this vapsmith reads format ${FORMAT}`);
  const isInside = (path: unknown): boolean =>
    typeof path === "string" && path.split("/").every((part) => /^\w[\w.-]*$/.test(part));
  if (!Array.isArray(files) || !files.every(isInside)) refuse("it lists something other than files in this folder");
  return files as string[];
}

/** Git may have changed the line endings. A link is refused, since writing through it would reach outside. */
function readOwnFile(folder: string, path: string): string | undefined {
  let file = folder;
  for (const part of path.split("/")) {
    file = join(file, part);
    const status = fs.lstatSync(file, { throwIfNoEntry: false });
    if (status === undefined) return undefined;
    if (status.isSymbolicLink()) throw new InputError(shown(file), "this link is in the way", "Move it away.");
  }
  return fs.readFileSync(file, "utf8").replaceAll("\r\n", "\n");
}

function explainingFileErrors<T>(folder: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    const remedy = "Nothing was changed. The folder and its parent must be writable folders with free space.";
    throw new InputError(shown(folder), `cannot use this output folder: ${message}`, remedy);
  }
}
