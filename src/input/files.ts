import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../errors.ts";
import { inMebibytes, READ_LIMITS } from "./limits.ts";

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
    const { code, message } = error as NodeJS.ErrnoException;
    throw code === undefined ? error : new InputError(path, REASONS[code] ?? message);
  }
}

function tooLarge(file: string): InputError {
  return new InputError(file, `larger than ${inMebibytes(READ_LIMITS.fileBytes)}`, "Split it into several files.");
}

/** Like kubectl, takes UTF-8 unless a byte order mark says UTF-16, as in files that PowerShell writes. */
function decode(bytes: Buffer): string {
  const mark = bytes.length >= 2 ? bytes.readUInt16BE(0) : 0;
  if (mark !== 0xfffe && mark !== 0xfeff) return bytes.toString().replace(/^\uFEFF/, "");
  return new TextDecoder(mark === 0xfffe ? "utf-16le" : "utf-16be").decode(bytes);
}

/** The text of a file. Throws an `InputError` if it is missing, unreadable or too large. */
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

/**
 * The YAML and JSON files in a folder and below it, sorted. Hidden folders and `node_modules` are left out, and a
 * folder that links reach twice is read once.
 */
export function manifestFiles(folder: string, visited = new Set<string>()): string[] {
  const real = orInputError(folder, () => realpathSync(folder));
  if (visited.has(real)) return [];
  visited.add(real);
  return orInputError(folder, () => readdirSync(folder, { withFileTypes: true }))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory() || (entry.isSymbolicLink() && leadsToFolder(path))) {
        return entry.name.startsWith(".") || entry.name === "node_modules" ? [] : manifestFiles(path, visited);
      }
      return /\.(ya?ml|json)$/i.test(entry.name) && (entry.isFile() || entry.isSymbolicLink()) ? [path] : [];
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
