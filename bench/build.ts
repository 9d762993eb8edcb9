/** The time and peak memory of `build` and `test` on the shipped packs. Runs the compiled command. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const COMMAND = fileURLToPath(new URL("../lib/src/cli/main.js", import.meta.url));
const CONFIG = fileURLToPath(new URL("../vapsmith.config.ts", import.meta.url));
const REPORT_USAGE =
  "data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))";
const ROUNDS = 3;

interface Measure {
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly megabytes: number;
  readonly tally: string;
}

function measure(args: readonly string[]): Measure {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--import", REPORT_USAGE, COMMAND, ...args], {
    encoding: "utf8",
    maxBuffer: 1e8,
  });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(`vapsmith ${args.join(" ")} failed:\n${stdout.slice(-2000)}${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr) as NodeJS.ResourceUsage;
  const [tally = ""] = /^\d+ fixtures? of .*/m.exec(stdout) ?? [];
  return { seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024, tally };
}

export function run(): void {
  const folder = mkdtempSync(join(tmpdir(), "vapsmith-bench-"));
  const config = join(folder, "vapsmith.config.ts");
  writeFileSync(
    config,
    `import config from ${JSON.stringify(CONFIG)};\nexport default { ...config, output: "out" };\n`,
  );
  try {
    console.log("| Command | Time | CPU time | Against build | Peak memory |\n|---|---|---|---|---|");
    let build: Measure | undefined;
    for (const args of [["build"], ["test"], ["test", "--mutate"]]) {
      const rounds = Array.from({ length: ROUNDS }, () => {
        rmSync(join(folder, "out"), { recursive: true, force: true });
        return measure([...args, "--config", config]);
      });
      // The least is the one that other work disturbed least.
      const best = rounds.reduce((least, round) => (round.seconds < least.seconds ? round : least));
      build ??= best;
      const peak = Math.max(...rounds.map(({ megabytes }) => megabytes));
      const times = [best.seconds, best.cpuSeconds].map((seconds) => `${seconds.toFixed(1)} s`).join(" | ");
      console.log(
        `| ${args.join(" ")} | ${times} | ${(best.seconds / build.seconds).toFixed(2)} | ${peak.toFixed(0)} MB |`,
      );
    }
    console.log(`\n${build?.tally}. The target for build is under 20 s and 1 GB.`);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
