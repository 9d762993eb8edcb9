import { exec } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { type ApiServer, findTool, startApiServer } from "../../src/testing/api-server.ts";
import { isExhaustive } from "./exhaustive.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "vapsmith-install-"));
let tarball: string;
let server: ApiServer;

/** A shell in a new folder outside the checkout, without what npm and vitest put in the environment. */
function shellIn(name: string, variables = {}) {
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  const inherited = Object.entries(process.env).filter(
    ([key]) => !/^(npm_(package|lifecycle|config_local)|VITEST)/.test(key),
  );
  const env = { ...Object.fromEntries(inherited), NO_COLOR: "1", ...variables };
  const run = (command: string) =>
    new Promise<{ status: number; output: string }>((resolve) => {
      exec(command, { cwd, env }, (error, out, err) =>
        resolve({ status: error ? (error.code ?? -1) : 0, output: out + err }),
      );
    });
  const must = async (command: string) => {
    const { status, output } = await run(command);
    expect(status, `${command}\n${output}`).toBe(0);
    return output;
  };
  return { cwd, run, must };
}

beforeAll(async () => {
  const { cwd, must } = shellIn("packed");
  const packing = must(`cd "${ROOT}" && npm pack --pack-destination "${cwd}"`);
  await Promise.all([packing, startApiServer().then((started) => (server = started))]);
  tarball = join(cwd, readdirSync(cwd)[0]!);
});
afterAll(async () => {
  await server?.stop();
  rmSync(scratch, { recursive: true });
});

test.each(["tutorial.md", "tutorial-cluster.md"])("%s works as it is written", async (name) => {
  const { cwd, run } = shellIn(name, {
    VAPSMITH: tarball,
    KUBECONFIG: server.kubeconfig,
    KUBECACHEDIR: join(scratch, "kube-cache"),
    PATH: dirname(await findTool("kubectl")) + delimiter + process.env.PATH,
  });
  const page = readFileSync(join(ROOT, "docs", name), "utf8");
  const blocks = [...page.matchAll(/(?:^`(\S+)`:\n\n)?^```(\w+)\n([^]*?)^```/gm)];
  expect(blocks.length).toBeGreaterThan(8);

  for (const [, file, language, text] of blocks) {
    if (language === "diff") {
      const side = (dropped: string) => text.replace(new RegExp(`^[${dropped}].*\n`, "gm"), "").replace(/^./gm, "");
      writeFileSync(
        join(cwd, file),
        readFileSync(join(cwd, file), "utf8").replace(side("+"), () => side("-")),
      );
    } else if (language !== "console") {
      mkdirSync(dirname(join(cwd, file)), { recursive: true });
      writeFileSync(join(cwd, file), text);
    }
    for (const step of language === "console" ? text.split(/^\$ /m).slice(1) : []) {
      const [command, ...shown] = step.trimEnd().split("\n");
      const isDenied = /\bdeny:|denied request/.test(step);
      const attempt = async () => {
        const { status, output } = await run(command);
        for (const line of shown) expect(output, command).toContain(line.replace(/^… /, ""));
        expect(status, `${command}\n${output}`).toBe(isDenied ? 1 : 0);
      };
      await (isDenied && command.startsWith("kubectl")
        ? vi.waitFor(attempt, { timeout: 120_000, interval: 500 })
        : attempt());
    }
  }
});

const CRON = `{apiVersion: argoproj.io/v1alpha1, kind: CronWorkflow, metadata: {name: ${"a".repeat(53)}}}`;

const EXTENDING_CONFIG = `import { check, defineConfig, flags, passes, rule } from "vapsmith";
import { argoWorkflows } from "vapsmith/packs/argo-workflows";
import { Scaler } from "./policies/example/shapes.generated.ts";

const named = (name: string) => ({ apiVersion: "example.com/v1", kind: "Scaler", metadata: { name } });
const added = rule({
  id: "added",
  description: "No Scaler is named test.",
  on: Scaler,
  check: ({ metadata }) => check(metadata.name.neq("test"), "is reserved"),
  fixtures: [flags("test", named("test"), "reserved"), passes("another", named("web"))],
});
const pack = argoWorkflows({ version: "4.1" });
export default defineConfig({
  format: 1,
  packs: [{ ...pack, rules: [...pack.rules, added] }],
  rules: { "cron-name-length": "warn" },
});
`;

test("from a tarball, the bundled packs can be used, explained, configured and extended", async () => {
  const { cwd, run, must } = shellIn("bundled");
  await must(`npm init -y && npm install "${tarball}"`);
  writeFileSync(join(cwd, "cron.yaml"), `---\n${CRON}`);
  expect((await run("npx vapsmith check cron.yaml")).output).toMatch(/deny: .*52.*\[cron-name-length\]/);
  expect(await must("npx vapsmith explain cron-name-length")).toContain("CEL that a valid object meets");

  await must("npx vapsmith init");
  writeFileSync(join(cwd, "vapsmith.config.ts"), EXTENDING_CONFIG);
  await must("npx vapsmith build");
  expect(readFileSync(join(cwd, "dist-manifests/argo-workflows/README.md"), "utf8")).toContain("| `added` | deny |");
  expect((await run("npx vapsmith check cron.yaml")).output).toMatch(/warn: .*52.*\[cron-name-length\]/);
});

// npm installs all development dependencies and compiles the package once more for this.
test.runIf(isExhaustive && existsSync(join(ROOT, ".git")))("from a git URL, init, test and build work", async () => {
  const { cwd, must } = shellIn("git");
  await must(`npm init -y && npm install "git+${pathToFileURL(ROOT).href.replace(/\/$/, "")}"`);
  await must("npx vapsmith init && npx vapsmith test && npx vapsmith build");
  expect(existsSync(join(cwd, "dist-manifests/example/kustomization.yaml"))).toBe(true);
});
