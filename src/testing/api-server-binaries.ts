import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { InputError } from "../errors.ts";

const run = promisify(execFile);

/** The newest that conda-forge has a server of. */
export const DEFAULT_KUBERNETES = "1.34";

/** The releases that this project is tested on. For another minor version, conda-forge's newest is taken. */
const RELEASES: Readonly<Record<string, string>> = { "1.30": "1.30.3", "1.32": "1.32.3", "1.34": "1.34.3" };

const TOOL_PACKAGES = {
  kubectl: `kubernetes-client=${RELEASES[DEFAULT_KUBERNETES]}`,
  kustomize: "kustomize",
  helm: "kubernetes-helm",
} as const;

interface Binaries {
  readonly apiServer: string;
  readonly etcd: string;
}

/** By minor version, the first server in `KUBEBUILDER_ASSETS` or on `PATH`. */
async function ownServers(): Promise<Map<string, Binaries>> {
  const servers = new Map<string, Binaries>();
  for (const apiServer of located("kube-apiserver")) {
    const { stdout } = await run(apiServer, ["--version"]).catch(() => ({ stdout: "" }));
    const version = /v(1\.\d+)\./.exec(stdout)?.[1];
    const etcd = [join(dirname(apiServer), "etcd"), ...located("etcd")].find((file) => existsSync(file));
    if (version && etcd && !servers.has(version)) servers.set(version, { apiServer, etcd });
  }
  return servers;
}

/** The newest version in a range of which a server is at hand or can be installed; failing that, the oldest. */
export async function newestServer(oldest: string, newest: string): Promise<string> {
  const order = new Intl.Collator("en", { numeric: true }).compare;
  if (order(newest, DEFAULT_KUBERNETES) <= 0) return newest;
  const versions = [oldest, DEFAULT_KUBERNETES, ...(await ownServers()).keys()];
  return versions.sort(order).findLast((version) => order(version, newest) <= 0) ?? oldest;
}

/** The paths of etcd and of a kube-apiserver of one minor version, installed if need be. */
export async function serverBinaries(kubernetes: string): Promise<Binaries> {
  if (!/^1\.\d+$/.test(kubernetes)) {
    throw new InputError("kubernetes", `"${kubernetes}" is no minor version`, `Write it like "${DEFAULT_KUBERNETES}".`);
  }
  const own = (await ownServers()).get(kubernetes);
  if (own) return own;
  const packages = [`kubernetes-server=${RELEASES[kubernetes] ?? kubernetes}`, "etcd"];
  const folder = await installed(`kubernetes-${kubernetes}`, packages, `kube-apiserver ${kubernetes} and etcd`);
  return { apiServer: join(folder, "kube-apiserver"), etcd: join(folder, "etcd") };
}

/**
 * The path of a Kubernetes client program: from `KUBEBUILDER_ASSETS` or `PATH`, or else installed with micromamba.
 *
 * @example
 * execFileSync(await findTool("kustomize"), ["build", "dist-manifests"]);
 */
export async function findTool(name: keyof typeof TOOL_PACKAGES): Promise<string> {
  return located(name)[0] ?? join(await installed(name, [TOOL_PACKAGES[name]], name), name);
}

export function located(program: string): string[] {
  const folders = [process.env.KUBEBUILDER_ASSETS ?? "", ...(process.env.PATH ?? "").split(delimiter)];
  return folders.flatMap((folder) => (folder !== "" && existsSync(join(folder, program)) ? join(folder, program) : []));
}

/** The `bin` folder of some conda-forge packages in the user's cache. */
async function installed(name: string, packages: readonly string[], what: string): Promise<string> {
  const prefix = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "vapsmith", name);
  if (existsSync(prefix)) return join(prefix, "bin");

  const [micromamba] = located("micromamba");
  const remedy = "Put it in KUBEBUILDER_ASSETS or on PATH, or install micromamba so that vapsmith can fetch it.";
  if (micromamba === undefined) throw new InputError(what, "not found", remedy);
  console.error(`installing ${what} into ${prefix}`);
  // Moved into place when whole, so that neither an interrupted nor a concurrent run leaves half of it.
  const partial = `${prefix}.${randomUUID()}`;
  try {
    await mkdir(dirname(prefix), { recursive: true });
    await run(micromamba, ["create", "--yes", "--quiet", "--prefix", partial, "--channel", "conda-forge", ...packages]);
    await rename(partial, prefix);
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    const cause = (stderr || message).trim().split("\n").slice(-3).join(" ");
    if (!existsSync(prefix))
      throw new InputError(
        what,
        `micromamba could not install it: ${cause}`,
        "Put it in KUBEBUILDER_ASSETS or on PATH.",
      );
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
  return join(prefix, "bin");
}
