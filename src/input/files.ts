import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { legacyHookDecode as decode } from "@exodus/bytes/encoding-lite.js";
import { InputError } from "../errors.ts";
import { inMebibytes, READ_LIMITS } from "./limits.ts";

export const KUSTOMIZATION_NAMES: readonly string[] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "no such file or folder",
  EACCES: "permission denied",
  EISDIR: "this is a folder, not a file",
  ELOOP: "a link leads back to itself",
};

function orInputError<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw asInputError(path, error);
  }
}

/** A failure of the system to read a path, in plain words. Any other error stays as it is. */
export function asInputError(path: string, error: unknown): unknown {
  const { code, message } = error as NodeJS.ErrnoException;
  return code === undefined ? error : new InputError(path, REASONS[code] ?? message);
}

function tooLarge(file: string): InputError {
  return new InputError(file, `larger than ${inMebibytes(READ_LIMITS.fileBytes)}`, "Split it into several files.");
}

/** The text of a file, in UTF-8 unless a byte order mark says UTF-16, as kubectl reads it. Throws an `InputError` if it is missing, unreadable or too large. */
export function readText(file: string): string {
  return orInputError(file, () => {
    if (statSync(file).size > READ_LIMITS.fileBytes) throw tooLarge(file);
    return decode(readFileSync(file));
  });
}

/** The text of a stream, such as standard input. */
export async function readStream(stream: AsyncIterable<Buffer>, name: string): Promise<string> {
  const chunks = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > READ_LIMITS.fileBytes) throw tooLarge(name);
    chunks.push(chunk);
  }
  return decode(Buffer.concat(chunks));
}

export function isFolder(path: string): boolean {
  return orInputError(path, () => statSync(path).isDirectory());
}

type Skips = (path: string, isFolder: boolean) => boolean;

const hiddenFolders: Skips = (path, isFolder) => isFolder && /^(\.|node_modules$)/.test(basename(path));

/** The YAML and JSON files in a folder and below it, sorted. A folder that links reach twice is read once. */
export function manifestFiles(folder: string, skips = hiddenFolders, visited = new Set<string>()): string[] {
  const real = orInputError(folder, () => realpathSync(folder));
  if (visited.has(real)) return [];
  visited.add(real);
  return orInputError(folder, () => readdirSync(folder, { withFileTypes: true }))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory() || (entry.isSymbolicLink() && leadsToFolder(path))) {
        return skips(path, true) ? [] : manifestFiles(path, skips, visited);
      }
      const isWanted = /\.(ya?ml|json)$/i.test(entry.name) || KUSTOMIZATION_NAMES.includes(entry.name);
      return isWanted && (entry.isFile() || entry.isSymbolicLink()) && !skips(path, false) ? [path] : [];
    });
}

function leadsToFolder(link: string): boolean {
  try {
    return statSync(link).isDirectory();
  } catch {
    // A broken link with a manifest's name is reported when it is read.
    return false;
  }
}
