import { dirname, resolve } from "node:path";
import { type Kustomization, layersOf } from "./kustomization.ts";
import { KustomizeSources } from "./kustomize-sources.ts";
import { type Entry, isObject, readObjects } from "./objects.ts";
import { NotRendered, runTool } from "./run-tool.ts";

export interface KustomizeOptions {
  /** Lets Kustomize fetch remote bases and charts. */
  readonly fetchRemote?: boolean;
  /** As for `kustomize build`. */
  readonly loadRestrictor?: string;
}

/** The objects that the user's `kustomize`, or else `kubectl`, makes of a kustomization. */
export async function renderKustomization(top: Kustomization, options: KustomizeOptions): Promise<Entry[]> {
  const folder = dirname(top.file);
  const layers = layersOf(top);
  const fault = layers.find(({ fault }) => fault)?.fault;
  if (fault) return [fault];
  const remote = layers.find(({ remote }) => remote)?.remote;
  if (remote && !options.fetchRemote) {
    const remedy = "Allow that with --fetch-remote, or leave the folder out with --exclude.";
    return [new NotRendered(folder, `${remote.place} needs ${remote.address} from the network`, remedy)];
  }

  // A path that starts with a dash or a host's name must not be taken for a flag or a repository.
  const args = [resolve(folder), "--enable-helm"];
  if (options.loadRestrictor) args.push(`--load-restrictor=${options.loadRestrictor}`);
  const env = options.fetchRemote ? {} : { GIT_ALLOW_PROTOCOL: "file" };
  let outcome = await runTool("kustomize", ["build", ...args], env);
  if (outcome.status === "missing") outcome = await runTool("kubectl", ["kustomize", ...args], env);
  if (outcome.status === "missing") {
    const remedy = "Install one of them, or leave the folder out with --exclude.";
    return [new NotRendered(folder, "a kustomization needs kustomize or kubectl on PATH", remedy)];
  }
  if (outcome.status === "failed") {
    const remedy = outcome.complaint.includes("is not in or below")
      ? "If your deployment allows files from other folders, as Flux does, add --load-restrictor LoadRestrictionsNone."
      : "Mend it, or leave the folder out with --exclude.";
    return [new NotRendered(folder, `Kustomize cannot render it: ${outcome.complaint}`, remedy)];
  }

  const { output } = outcome;
  const sources = new KustomizeSources(top);
  return readObjects({ name: `<kustomize build ${folder}>`, isFound: false, text: () => output }).map((entry) =>
    isObject(entry) ? { ...entry, origin: { renderedFrom: folder, ...sources.originOf(entry.object) } } : entry,
  );
}
