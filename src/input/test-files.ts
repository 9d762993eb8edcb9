/** Keeps the tests of policies, and the files that they use, from being taken for manifests. */
import { dirname, isAbsolute, join, resolve } from "node:path";
import { objectOf, textOf } from "../admission/metadata.ts";
import type { JsonObject } from "../json.ts";
import type { Entry, Unchecked } from "./objects.ts";
import { isWithin } from "./search.ts";

export const TESTS_TYPE = { apiVersion: "vapsmith/v1", kind: "PolicyTests" } as const;

/** One of the two is enough, so that a slip in the other is reported. */
export function isTestDocument({ apiVersion, kind }: JsonObject): boolean {
  return textOf(apiVersion).startsWith("vapsmith/") || kind === TESTS_TYPE.kind;
}

/** The path of a file that a test names. */
export const pathFrom = (testFile: string, name: string): string =>
  isAbsolute(name) ? name : join(dirname(testFile), name);

/** A file elsewhere than beside the tests or below them is taken for a real manifest that they borrow. */
export function testEntry({ defaults, tests }: JsonObject, file: string): Unchecked {
  const uses = [defaults, tests]
    .flat()
    .map(objectOf)
    .flatMap(({ object, oldObject, params }) => [object, oldObject, params].flat())
    .flatMap((name) => (typeof name === "string" ? resolve(pathFrom(file, name)) : []));
  return { unchecked: file, why: "test", uses: uses.filter((path) => isWithin(dirname(file), path)) };
}

export const isTestEntry = (entry: Entry): entry is Unchecked & { why: "test" } =>
  typeof entry === "object" && "unchecked" in entry && entry.why === "test";

/** Marks what a search found in files that tests use. A file that is named, or that a tool renders, still counts. */
export function withTestDataMarked(entries: readonly Entry[]): readonly Entry[] {
  const used = new Set(entries.filter(isTestEntry).flatMap(({ uses = [] }) => uses));
  if (used.size === 0) return entries;
  return entries.map((entry) => {
    if (typeof entry !== "object" || !("object" in entry) || !entry.isFound || entry.origin) return entry;
    const { file } = entry.document;
    return used.has(resolve(file)) ? { unchecked: file, why: "test" } : entry;
  });
}
