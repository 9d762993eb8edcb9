import { existsSync } from "node:fs";
import { join } from "node:path";
import { SERVER_RULES } from "../admission/refusals/refusal.ts";
import { readText } from "./files.ts";
import type { PolicySet } from "./policy-set.ts";

const RULE_ROW = /^\| `([a-z][a-z0-9-]*)` \| (?:deny|warn) \| .*? \| (.*?) \| /gm;

/** What each rule asks for, from the reference that `build` writes beside a pack's policies. */
export function explanationsOf({ packFolders = [] }: PolicySet): Map<string, string> {
  const rows = packFolders
    .map((folder) => join(folder, "README.md"))
    .filter((file) => existsSync(file))
    .flatMap((file) => [...readText(file).matchAll(RULE_ROW)])
    .map(([, id = "", markdown = ""]) => [id, markdown.replace(/\\([^\w\s]|_)/g, "$1")] as const);
  return new Map([...rows, ...Object.entries(SERVER_RULES)]);
}
