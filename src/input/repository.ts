import { existsSync, realpathSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { Charts, type HelmOptions, renderChart } from "./chart.ts";
import {
  isKustomizationFile,
  type Kustomization,
  kustomizationIn,
  Kustomizations,
  layersOf,
  resourceFilesOf,
} from "./kustomization.ts";
import { type Entry, type InputFile, inputFiles, isObject, readObjects, STANDARD_INPUT } from "./objects.ts";
import { type KustomizeOptions, renderKustomization } from "./render-kustomization.ts";
import { foldersUpFrom, isExcluded, isWithin, searchFolder, type SearchOptions } from "./search.ts";
import { withTestDataMarked } from "./test-files.ts";
import { valueAt } from "../schema/value-at.ts";

export interface RepositoryOptions extends SearchOptions, KustomizeOptions, HelmOptions {
  readonly onRead?: (done: number, total: number) => void;
}

export interface Inputs {
  readonly entries: readonly Entry[];
  readonly files: readonly string[];
  /** The folders of the charts among them. */
  readonly charts: readonly string[];
}

type Reading = () => Entry[] | Promise<Entry[]>;

const identityOf = (path: string): string => (existsSync(path) ? realpathSync.native(path) : resolve(path));

/**
 * What applying some files and folders would send to a cluster: kustomizations and charts as they render, and other
 * manifests as they are written.
 */
export async function readInputs(paths: readonly string[], options: RepositoryOptions = {}): Promise<Inputs> {
  const given = await inputFiles(paths, (folder) => searchFolder(folder, options));
  const files = given
    .filter((file): file is InputFile => !(file instanceof InputError))
    .filter(({ name, isFound }) => isFound || !isExcluded(name, false, options));
  const charts = new Charts();
  const chartOf = ({ name }: InputFile): string | undefined =>
    name === STANDARD_INPUT ? undefined : charts.holding(name);
  const layout = new KustomizeLayout(files.filter((file) => chartOf(file) === undefined));

  const chartFolders = new Set<string>();
  const readings = files.flatMap((file): Reading[] => {
    const chart = chartOf(file);
    if (chart === undefined) return layout.takes(file) ? [] : [() => layout.readLoose(file)];
    if (chartFolders.has(chart) || layout.inflates(chart)) return [];
    chartFolders.add(chart);
    return [() => renderChart(chart, options)];
  });
  for (const top of layout.tops) {
    readings.push(() =>
      top.isComponent ? [{ unchecked: dirname(top.file), why: "component" }] : renderKustomization(top, options),
    );
  }
  return {
    entries: [
      ...given.filter((file) => file instanceof InputError),
      ...withTestDataMarked(await readAll(readings, options)),
    ],
    files: files.map(({ name }) => name),
    charts: [...chartFolders],
  };
}

/** Renderers are processes, so several can run at once. */
async function readAll(readings: readonly Reading[], { onRead }: RepositoryOptions): Promise<Entry[]> {
  const results: Entry[][] = [];
  const queue = readings.entries();
  const work = async (): Promise<void> => {
    for (const [index, read] of queue) {
      onRead?.(index + 1, readings.length);
      results[index] = await read();
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return results.flat();
}

/** What the kustomizations among some files, and above them, make of each file. */
class KustomizeLayout {
  /** Those that no other builds on. A base may be incomplete, so it is judged through its overlays. */
  readonly tops: readonly Kustomization[];
  private readonly resources: ReadonlySet<string>;
  private readonly parts: ReadonlySet<string>;
  /** Where a file that no kustomization lists is most likely a patch that is out of use. */
  private readonly folders: ReadonlySet<string>;

  constructor(files: readonly InputFile[]) {
    const reader = new Kustomizations();
    const names = files.map(({ name }) => name).filter((name) => name !== STANDARD_INPUT);
    const own = names.filter(isKustomizationFile).map((name) => reader.read(name));
    const above = [...new Set([...new Set(names.map(dirname))].flatMap(foldersUpFrom))]
      .flatMap((folder) => kustomizationIn(folder) ?? [])
      .map((file) => reader.read(file));
    const given = new Set(above.length > 0 ? names.map(identityOf) : []);
    const patching = above.filter(({ parts }) => parts.some((part) => given.has(identityOf(part))));
    const wanted = [...new Set([...own, ...patching])].filter((each) => !isFluxObject(each));

    const layers = [...new Set(wanted.flatMap(layersOf))];
    const bases = new Set(layers.flatMap(({ resources }) => resources));
    this.tops = wanted.filter((each) => !bases.has(each));
    this.resources = new Set(layers.flatMap(resourceFilesOf).map(identityOf));
    this.parts = new Set(layers.flatMap(({ file, parts }) => [file, ...parts]).map(identityOf));
    this.folders = new Set([...this.parts].map(dirname));
  }

  /** A whole object that the user names is also judged as it is written. */
  takes({ name, isFound }: InputFile): boolean {
    if (this.parts.size === 0) return false;
    return this.parts.has(identityOf(name)) || (isFound && this.resources.has(identityOf(name)));
  }

  inflates(chart: string): boolean {
    return [...this.parts].some((part) => isWithin(part, identityOf(chart)));
  }

  readLoose(file: InputFile): Entry[] {
    const entries = readObjects(file);
    const isUnlisted = file.isFound && this.folders.size > 0 && this.folders.has(identityOf(dirname(file.name)));
    return isUnlisted && entries.some(isObject) ? [{ unchecked: file.name, why: "unlisted" }] : entries;
  }
}

/** Flux has a kind of that name, which people save as `kustomization.yaml`. */
function isFluxObject({ document }: Kustomization): boolean {
  const apiVersion = valueAt(document?.value, ["apiVersion"]);
  return typeof apiVersion === "string" && apiVersion.startsWith("kustomize.toolkit.fluxcd.io/");
}
