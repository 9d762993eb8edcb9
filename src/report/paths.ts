import { isAbsolute, normalize, relative, sep } from "node:path";
import { STANDARD_INPUT } from "../input/objects.ts";
import { isWithin } from "../input/search.ts";

/** A path as code hosts want it: from the current folder, with `/` and without `./`. */
export function repositoryPath(file: string): string {
  if (file === STANDARD_INPUT) return "stdin";
  return (isAbsolute(file) && isWithin(".", file) ? relative(".", file) : normalize(file)).replaceAll(sep, "/");
}
