import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";

/** A folder with these files, for the length of a test. A list of objects is written as YAML documents. */
export function folderOf(files: Record<string, string | Buffer | object[]>): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "vapsmith-check-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      Array.isArray(content) ? content.map((each) => stringify(each)).join("---\n") : content,
    );
  }
  return folder;
}
