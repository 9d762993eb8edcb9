/** How `vapsmith check` scales, how soon it starts, and how it compares with other ways to check. Runs the compiled command. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compareWithDryRuns } from "./check-dry-runs.ts";
import { COMMAND, POLICIES, ROUNDS, workflow, workflows, writeFiles } from "./check-inputs.ts";
import { compareWithPeers } from "./check-peers.ts";

const REPORT_MEMORY = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";

/** The least of some rounds, which is the one that other work disturbed least. */
function fastest(action: () => unknown): number {
  const times = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    action();
    return performance.now() - start;
  });
  return Math.min(...times);
}

function check(path: string, count: number): { milliseconds: number; megabytes: number } {
  let megabytes = 0;
  const milliseconds = fastest(() => {
    const args = ["--import", REPORT_MEMORY, COMMAND, "check", path, "--policies", POLICIES];
    const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8", maxBuffer: 1e9 });
    const denied = Math.floor(count / 10);
    if (!stdout.includes(`: ${denied} denied, 0 warned, ${count - denied} allowed`)) {
      throw new Error(`check gave another result than expected:\n${stdout.slice(-500)}${stderr}`);
    }
    megabytes = Math.max(megabytes, Number(stderr) / 1024);
  });
  return { milliseconds, megabytes };
}

const LAYOUTS: Record<string, (path: string, texts: readonly string[]) => void> = {
  "a file each": writeFiles,
  "one file": (path, texts) => writeFileSync(path, texts.join("---\n")),
};

/** With `manifests`, only compares that folder with dry runs. */
export async function run({ manifests, released }: { manifests?: string; released?: string }): Promise<void> {
  if (manifests !== undefined) return compareWithDryRuns(manifests);
  const folder = mkdtempSync(join(tmpdir(), "vapsmith-bench-"));
  try {
    console.log(
      "| Workflows in | 1,000 | 10,000 | Ratio (at most 11) | Peak memory (under 400 MB) |\n|---|---|---|---|---|",
    );
    for (const [layout, write] of Object.entries(LAYOUTS)) {
      const measure = (count: number): ReturnType<typeof check> => {
        const path = join(folder, `${layout}-${count}`);
        write(path, workflows(count));
        return check(path, count);
      };
      const [few, many] = [measure(1000), measure(10_000)];
      const times = [few, many].map(({ milliseconds }) => `${milliseconds.toFixed(0)} ms`).join(" | ");
      const ratio = (many.milliseconds / few.milliseconds).toFixed(1);
      console.log(`| ${layout} | ${times} | ${ratio} | ${many.megabytes.toFixed(0)} MB |`);
    }

    writeFileSync(join(folder, "one.yaml"), workflow(0));
    const single = check(join(folder, "one.yaml"), 1).milliseconds;
    const empty = fastest(() => spawnSync(process.execPath, ["-e", "0"]));
    console.log(
      `\nOne Workflow: ${single.toFixed(0)} ms, ${(single / empty).toFixed(1)} times an empty run of Node.js.`,
    );

    compareWithPeers(folder, released);
    writeFiles(join(folder, "dry-runs"), workflows(1000));
    await compareWithDryRuns(join(folder, "dry-runs"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
