import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { NEWEST_KUBERNETES } from "../cel/versions.ts";
import { InputError } from "../errors.ts";
import { valueAt } from "../schema/value-at.ts";
import { readText } from "./files.ts";
import { documentsIn } from "./kustomization.ts";
import { type Entry, isObject, type Place, readObjects } from "./objects.ts";
import type { Part, Path, Position } from "./read-yaml.ts";
import { NotRendered, runTool } from "./run-tool.ts";
import { foldersUpFrom } from "./search.ts";

const CHART_FILE = "Chart.yaml";
const SOURCE_COMMENT = /^# Source: [^/\n]+\/(.+)$/m;

export interface HelmOptions {
  /** As for `helm template`. They apply to every chart. */
  readonly values?: readonly string[];
  readonly set?: readonly string[];
  readonly namespace?: string;
  readonly kubernetes?: string;
}

/** Finds the chart that a file is rendered with. */
export class Charts {
  private readonly around = new Map<string, string[]>();

  /** The outermost, since a subchart takes its values from its parent. */
  holding(file: string): string | undefined {
    const folder = dirname(file);
    let charts = this.around.get(folder);
    if (!charts) {
      charts = foldersUpFrom(folder).filter((each) => existsSync(join(each, CHART_FILE)));
      this.around.set(folder, charts);
    }
    return charts.findLast((chart) => {
      const [first = "", ...below] = relative(chart, file).split(sep);
      if (below.length > 0) return ["templates", "charts", "crds"].includes(first);
      return first === CHART_FILE || /^values\b/.test(basename(file));
    });
  }
}

/** The objects that the user's `helm template` makes of a chart. */
export async function renderChart(folder: string, options: HelmOptions): Promise<Entry[]> {
  const [chart] = documentsIn(join(folder, CHART_FILE));
  if (chart instanceof InputError) return [chart];
  if (valueAt(chart?.value, ["type"]) === "library") return ["skipped"];
  const outcome = await runTool("helm", [
    ...["template", resolve(folder), "--include-crds"],
    `--namespace=${options.namespace ?? "default"}`,
    `--kube-version=${options.kubernetes ?? NEWEST_KUBERNETES}.0`,
    ...(options.values ?? []).map((file) => `--values=${file}`),
    ...(options.set ?? []).map((setting) => `--set=${setting}`),
  ]);
  const otherwise = "or leave the chart out with --exclude.";
  if (outcome.status === "missing") {
    return [new NotRendered(folder, "a chart needs helm on PATH", `Install it, ${otherwise}`)];
  }
  if (outcome.status === "failed") {
    const missing = /missing in charts\/ directory: (.*)/.exec(outcome.complaint)?.[1];
    const complaint = outcome.complaint.replace(/\s*Use --debug flag.*/, "");
    return [
      missing === undefined
        ? new NotRendered(
            folder,
            `Helm cannot render it: ${complaint}`,
            `Mend it, give --values or --set, ${otherwise}`,
          )
        : new NotRendered(folder, `it depends on ${missing}`, `Run \`helm dependency build ${folder}\`, ${otherwise}`),
    ];
  }

  const entries = outcome.output
    .split(/^(?=---\n# Source: )/m)
    .flatMap((text) => fromTemplate(join(folder, SOURCE_COMMENT.exec(text)?.[1] ?? CHART_FILE), text, folder));
  return entries.length > 0 ? entries : [{ unchecked: folder, why: "empty chart" }];
}

function fromTemplate(file: string, text: string, renderedFrom: string): Entry[] {
  return readObjects({ name: file, isFound: false, text: () => text }).map((entry) => {
    // The line of such an error is one of the output, not of the template.
    if (entry instanceof InputError) return new InputError(file, `in what it renders: ${entry.problem}`, entry.remedy);
    if (!isObject(entry)) return entry;
    const locate = (path: Path, part: Part): Place => ({
      file,
      position: lineInTemplate(file, entry.document.locate([...entry.path, ...path], part)),
    });
    return { ...entry, origin: { renderedFrom, file, locate } };
  });
}

/** The one line of a template that reads like a rendered line, or else that fills in its key. */
function lineInTemplate(file: string, rendered: Position): Position | undefined {
  // A packed subchart has no file to show.
  if (!existsSync(file)) return undefined;
  const lines = readText(file).split(/\r?\n/);
  const text = rendered.source.trim();
  const key = /^.*?: /.exec(text)?.[0];
  const only = (test: (line: string) => boolean): number => {
    const matches = lines.map((line) => test(line.trim()));
    return matches.indexOf(true) === matches.lastIndexOf(true) ? matches.indexOf(true) : -1;
  };
  const index = lines.some((line) => line.trim() === text)
    ? only((line) => line === text)
    : only((line) => key !== undefined && line.startsWith(key) && line.includes("{{"));
  const source = lines[index];
  if (source === undefined) return undefined;
  const within = rendered.column - 1 - rendered.source.search(/\S/);
  const column = source.search(/\S/) + Math.min(within, source.trim() === text ? within : (key?.length ?? 0)) + 1;
  return { line: index + 1, column, source };
}
