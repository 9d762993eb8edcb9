import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { isFolder } from "./files.ts";
import { type Inputs, readInputs, type RepositoryOptions } from "./repository.ts";
import { runTool } from "./run-tool.ts";
import { isWithin } from "./search.ts";

async function git(folder: string, args: readonly string[], remedy?: string, env?: NodeJS.ProcessEnv): Promise<string> {
  // A hook may inherit GIT_DIR, with which Git takes any folder for the top of the working tree.
  const outcome = await runTool("git", ["-C", folder, ...args], { GIT_DIR: undefined, ...env });
  if (outcome.status === "done") return outcome.output.trim();
  if (outcome.status === "missing") throw new InputError("--since", "this needs git on PATH");
  throw new InputError("--since", outcome.complaint.replace(/^fatal: /, ""), remedy);
}

const realPathOf = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));

/** The inputs as they were at a ref. */
export interface EarlierInputs extends Inputs {
  /** What a path of theirs is in the working tree, as an absolute path. */
  readonly today: (path: string) => string;
}

/**
 * Reads the same paths from a copy of the repository at a ref. The working tree and the index are left alone.
 * `charts` are today's, which lend their packed dependencies, since Git seldom has those.
 */
export async function readInputsAt(
  ref: string,
  paths: readonly string[],
  charts: readonly string[],
  options: RepositoryOptions,
): Promise<EarlierInputs> {
  const first = paths.find((path) => existsSync(path)) ?? ".";
  const root = await git(isFolder(first) ? first : join(first, ".."), ["rev-parse", "--show-toplevel"]);
  const outside = paths.find((path) => path === "-" || !isWithin(root, realPathOf(path)));
  if (outside !== undefined) throw new InputError("--since", `${outside} is not in the repository ${root}`);
  const remedy = `"${ref}" must name a commit of this clone. In CI, fetch it first: git fetch origin BRANCH`;
  const tree = await git(root, ["rev-parse", "--verify", "--end-of-options", `${ref}^{tree}`], remedy);

  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "vapsmith-since-")));
  try {
    const copy = join(scratch, "tree");
    // It marks where the search for kustomizations and `.gitignore` files ends.
    mkdirSync(join(copy, ".git"), { recursive: true });
    const env = { GIT_INDEX_FILE: join(scratch, "index"), GIT_LFS_SKIP_SMUDGE: "1" };
    await git(root, ["read-tree", "--no-sparse-checkout", tree], undefined, env);
    await git(root, ["checkout-index", "--all", `--prefix=${copy}/`], undefined, env);

    const then = (path: string): string =>
      isWithin(root, realPathOf(path)) ? join(copy, relative(root, realPathOf(path))) : path;
    for (const packed of charts.map((chart) => join(chart, "charts")).filter(existsSync)) {
      if (existsSync(then(packed)) || then(packed) === packed) continue;
      cpSync(packed, then(packed), { recursive: true, filter: (path) => path === packed || path.endsWith(".tgz") });
    }
    const inputs = await readInputs(paths.map(then).filter(existsSync), {
      ...options,
      cwd: then("."),
      values: options.values?.map((file) => (existsSync(then(file)) ? then(file) : file)),
    });
    return { ...inputs, today: (path) => path.replace(copy, () => root) };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
