import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type ignore from "ignore";
import { manifestFiles, readText } from "./files.ts";

/** Marks a folder that `vapsmith build` wrote. It holds policies, not the objects that they judge. */
const OUTPUT_MARK = ".vapsmith.json";

export interface SearchOptions {
  /** Patterns as in `.gitignore`. */
  readonly exclude?: readonly string[];
  /** The folder that the patterns start from; by default the current one. */
  readonly cwd?: string;
}

interface Rules {
  readonly folder: string;
  readonly patterns: ignore.Ignore;
}

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** A folder and those above it, up to the root of its Git repository. */
export function foldersUpFrom(folder: string): string[] {
  const parent = join(folder, "..");
  const isTop = existsSync(join(folder, ".git")) || resolve(parent) === resolve(folder);
  return isTop ? [folder] : [folder, ...foldersUpFrom(parent)];
}

/** A run on named files has no patterns, and the library is slow to import. */
const library = (): typeof ignore => load("ignore") as typeof ignore;
const load = createRequire(import.meta.url);

function rulesOf(folder: string, patterns: string | readonly string[]): Rules {
  return { folder, patterns: library()({ ignorecase: false }).add(patterns) };
}

function gitignoreIn(folder: string): Rules[] {
  const file = join(folder, ".gitignore");
  return existsSync(file) ? [rulesOf(folder, readText(file))] : [];
}

/** The nearest rules that speak of a path decide. */
function isIgnored(nearestFirst: readonly Rules[], path: string, isFolder: boolean): boolean {
  for (const { folder, patterns } of nearestFirst) {
    const way = relative(folder, path);
    if (!library().isPathValid(way)) continue;
    const { ignored, unignored } = patterns.test(isFolder ? `${way}/` : way);
    if (ignored || unignored) return ignored;
  }
  return false;
}

function exclusions(searched: string, { exclude = [], cwd = "." }: SearchOptions): Rules[] {
  if (exclude.length === 0) return [];
  // A shell completes paths to `./a` and `../a/b`, which are no patterns.
  const rulesFrom = (folder: string): Rules =>
    rulesOf(
      folder,
      exclude.map((pattern) =>
        /^\.\.?\//.test(pattern) || (isAbsolute(pattern) && isWithin(folder, pattern))
          ? `/${relative(folder, resolve(cwd, pattern)).replaceAll(sep, "/")}`
          : pattern,
      ),
    );
  return [rulesFrom(searched), rulesFrom(cwd)];
}

export function isExcluded(path: string, isFolder: boolean, options: SearchOptions): boolean {
  return isIgnored(exclusions(dirname(path), options), path, isFolder);
}

/** The files of a repository that may hold manifests: those in hidden folders too, but none that Git ignores. */
export function searchFolder(folder: string, options: SearchOptions): string[] {
  const excluded = exclusions(folder, options);
  const above = foldersUpFrom(folder);
  const inherited = existsSync(join(above.at(-1) ?? folder, ".git")) ? above.slice(1).flatMap(gitignoreIn) : [];
  const top = join(folder, ".");
  // Whoever names an ignored folder, such as one of rendered manifests, wants it checked.
  const byFolder = new Map([[top, [...gitignoreIn(folder), ...(isIgnored(inherited, folder, true) ? [] : inherited)]]]);
  return manifestFiles(folder, (path, isFolder) => {
    const rules = byFolder.get(dirname(path)) ?? byFolder.get(top) ?? [];
    if (isIgnored(excluded, path, isFolder) || isIgnored(rules, path, isFolder)) return true;
    if (!isFolder) return false;
    if ([".git", "node_modules"].includes(basename(path)) || existsSync(join(path, OUTPUT_MARK))) return true;
    byFolder.set(path, [...gitignoreIn(path), ...rules]);
    return false;
  });
}
