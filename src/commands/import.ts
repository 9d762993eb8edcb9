import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { stringify } from "yaml";
import { InputError } from "../errors.ts";
import { isFolder, manifestFiles, readStream, readText } from "../input/files.ts";
import { readYaml } from "../input/read-yaml.ts";
import { printable } from "../report/printable.ts";
import { formatShapeChanges } from "../report/shape-changes.ts";
import { compareShapes } from "../schema/import/compare-shapes.ts";
import { importShapes, type Selection } from "../schema/import/import-shapes.ts";
import { minimalCrds } from "../schema/import/minimal-crd.ts";
import { readTypes } from "../schema/import/read-types.ts";
import type { Source } from "../schema/import/sources.ts";
import { GENERATED_MARK, writeTypes } from "../schema/import/write-types.ts";
import { Client } from "../cluster/client.ts";
import type { ClusterOptions } from "../cluster/kubeconfig.ts";

export interface ImportOptions extends Omit<Selection, "isSchemaless">, ClusterOptions {
  /** Where to write the types. Without it they are only returned. */
  readonly output?: string;
  /** Where to write the kinds' CRDs without their schemas. */
  readonly minimalCrd?: string;
  /** False leaves out the CRDs' defaults, as `minimalCrd` does. */
  readonly defaults?: boolean;
}

export interface ImportFlags extends ImportOptions {
  readonly kind?: string[];
  readonly type?: string[];
  readonly update?: string;
}

const CLUSTER = "cluster:";

/** Prints the types, unless they go to a file, and then the notes. */
export async function importCommand(sources: readonly string[], flags: ImportFlags): Promise<void> {
  const options = { ...flags, kinds: flags.kind, types: flags.type };
  const output = flags.update ?? flags.output;
  const selection = flags.update === undefined ? {} : selectionIn(flags.update, options);
  const { types, notes } = await runImport(sources, { ...options, ...selection, output });
  if (output === undefined) process.stdout.write(types);
  for (const note of notes) console.error(printable(note));
}

/** What an earlier import chose, where `given` does not say otherwise. */
function selectionIn(file: string, given: Selection): Selection {
  const written = readTypes(readText(file));
  if (!written) throw new InputError(file, "it holds no shapes that this vapsmith can read", "Import anew, with -o.");
  const kinds = Object.values(written.table.kinds);
  const [version, ...others] = new Set(kinds.map(({ version }) => version));
  return {
    kinds: given.kinds ?? [...new Set(kinds.map(({ kind }) => kind))],
    types: given.types ?? written.rootTypes,
    apiVersion: given.apiVersion ?? (others.length === 0 && given.kinds === undefined ? version : undefined),
  };
}

/** `vapsmith import`. Each source is a file, a folder, `-` or `cluster:GROUP/VERSION`, after an optional `RELEASE=`. */
export async function runImport(
  names: readonly string[],
  options: ImportOptions,
): Promise<{ types: string; notes: string[] }> {
  const sources: Source[] = [];
  for (const name of names) {
    const [, version, rest = name] = (existsSync(name) ? null : /^(\w[\w.+-]*)=(.+)$/.exec(name)) ?? [];
    sources.push(...(await readSources(rest, options)).map((source) => ({ ...source, version })));
  }
  if (sources.length === 0) throw new InputError(names.join(", "), "it holds no YAML or JSON document");

  const isSchemaless = options.minimalCrd !== undefined || options.defaults === false;
  const imported = importShapes(sources, { ...options, isSchemaless });
  const types = writeTypes(imported);
  const notes = [...imported.notes];
  const files = new Map<string, string>();
  if (options.output !== undefined) files.set(options.output, types);
  if (options.minimalCrd !== undefined) {
    if (files.has(options.minimalCrd)) throw new InputError("--minimal-crd", "it names the same file as --output");
    const minimal = minimalCrds(imported);
    const documents = minimal.crds.map((crd) => stringify(crd, { compat: "yaml-1.1", aliasDuplicateObjects: false }));
    files.set(options.minimalCrd, `# ${GENERATED_MARK}\n${documents.join("---\n")}`);
    notes.push(...minimal.notes);
  }
  for (const file of files.keys()) assertReplaceable(file);
  const earlier = options.output !== undefined && existsSync(options.output) && readTypes(readText(options.output));
  if (earlier) notes.push(...formatShapeChanges(compareShapes(earlier, imported)));
  for (const [file, content] of files) writeWhole(file, content);
  const written = [...files.keys()].map((file) => `wrote ${file}`);
  return { types, notes: [...notes, ...written] };
}

async function readSources(name: string, options: ClusterOptions): Promise<Source[]> {
  if (name === "cluster" && !existsSync(name)) {
    throw new InputError(name, "which API?", 'Name its group and version, as in "cluster:apps/v1" or "cluster:v1".');
  }
  if (name.startsWith(CLUSTER)) return [await readOpenApi(name, options)];
  const documentsOf = (text: string, place: string): Source[] =>
    readYaml(text, place).map((document) => ({ place, document }));
  if (name === "-") return documentsOf(await readStream(process.stdin, "standard input"), "standard input");
  return (isFolder(name) ? manifestFiles(name) : [name]).flatMap((file) => documentsOf(readText(file), file));
}

async function readOpenApi(place: string, options: ClusterOptions): Promise<Source> {
  const api = place.slice(CLUSTER.length);
  if (!/^([a-z0-9][a-z0-9.-]*\/)?[a-z0-9]+$/.test(api)) {
    throw new InputError(place, `"${api}" is no API version`, 'Write it as in an object, such as "apps/v1" or "v1".');
  }
  const client = await Client.connect(options);
  try {
    const reply = await client.call("GET", `/openapi/v3/${api.includes("/") ? "apis" : "api"}/${api}`);
    if (reply.ok) return { place, document: reply.body };
    if (reply.status !== 404) throw new InputError(place, reply.message);
    throw new InputError(place, `the cluster does not serve ${api}`, "`kubectl api-versions` lists what it does.");
  } finally {
    client.close();
  }
}

function assertReplaceable(file: string): void {
  if (!existsSync(file)) return;
  if (isFolder(file)) throw new InputError(file, "this is a folder", "Name a file in it.");
  const content = readFileSync(file, "utf8");
  if (content !== "" && !content.slice(0, 200).includes(GENERATED_MARK)) {
    throw new InputError(file, "`vapsmith import` did not write this file", "Name another, or remove it first.");
  }
}

function writeWhole(file: string, content: string): void {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(draft, content);
    renameSync(draft, file);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw new InputError(file, `cannot write it (${(error as NodeJS.ErrnoException).code})`);
  }
}
