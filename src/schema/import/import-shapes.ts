import { InputError } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import type { Kind } from "../shape.ts";
import { suggestionFor } from "../suggest.ts";
import { tableOf, type Resource, type ShapeTable } from "../table.ts";
import { ANY, reachable, type DraftObject } from "./draft.ts";
import { nameTypes, pascalCase } from "./name-types.ts";
import { contentsOf, type FoundKind, type FoundType, type Source } from "./sources.ts";
import { shareEqualObjects, Union, versionsHaving } from "./unite.ts";

export interface Selection {
  /** By default every kind, unless `types` are given. */
  readonly kinds?: readonly string[];
  /** Named types to import, such as `PodTemplateSpec`. */
  readonly types?: readonly string[];
  /** Which of a CRD's versions, such as `v1beta1`. By default the stored one. */
  readonly apiVersion?: string;
  /** The CRDs will be installed without their schemas, and so set no defaults. */
  readonly isSchemaless?: boolean;
}

export interface Imported {
  readonly table: ShapeTable;
  /** The types that were asked for, besides the kinds. */
  readonly rootTypes: readonly string[];
  /** Each kind, with its CRD where a source was one. */
  readonly kinds: readonly { readonly kind: Kind; readonly crd?: JsonObject }[];
  /** What was chosen or assumed, for the user to see. */
  readonly notes: readonly string[];
}

/** The names and types that some CRDs and schemas describe, as one table. */
export function importShapes(sources: readonly Source[], selection: Selection = {}): Imported {
  const contents = sources.map(contentsOf);
  const notes: string[] = [];
  const found = selectKinds(
    contents.flatMap(({ kinds }) => kinds),
    selection,
    notes,
  );
  const foundTypes = selectTypes(
    contents.flatMap(({ types }) => types),
    selection,
  );
  if (found.length === 0 && foundTypes.length === 0)
    throw nothingFound(
      sources,
      contents.some(({ types }) => types.length > 0),
    );

  const versions = [...new Set(sources.flatMap(({ version }) => version ?? []))].sort(byVersion);
  const union = new Union();
  const read = (kind: FoundKind): DraftObject =>
    kind.hasDefaults && !selection.isSchemaless ? kind.read() : withoutDefaults(kind.read());
  const kinds = found.map((descriptions) => {
    const [newest, ...older] = newestFirst(describingFields(descriptions));
    const shape = union.add(read(newest), newest.source.version ?? "");
    for (const description of older) union.add(read(description), description.source.version ?? "", shape);
    const served = newestFirst(descriptions).find(({ from }) => from !== "json-schema");
    if (served?.resource.hasStatusSubresource) shape.fields.set("status", ANY);
    if (!served) notes.push(assumption(newest.resource));
    return { kind: { ...(served ?? newest).resource, shape }, crd: served?.crd };
  });
  const types = foundTypes.map((descriptions) => {
    const [newest, ...older] = newestFirst(descriptions);
    const shape = union.add(objectOf(newest), newest.source.version ?? "");
    for (const description of older) union.add(objectOf(description), description.source.version ?? "", shape);
    return shape;
  });

  const roots = [...kinds.map(({ kind }) => kind.shape), ...types];
  shareEqualObjects(roots, versions);
  nameTypes(roots);
  const table = tableOf(
    kinds.map(({ kind }) => kind),
    types,
  );
  return {
    table: { ...table, ...(versions.length > 0 && { versions, only: fieldsByVersion(roots, versions) }) },
    rootTypes: [...new Set(types.map(({ name }) => name))].filter((name) => !Object.hasOwn(table.kinds, name)),
    kinds,
    notes,
  };
}

type Some<T> = [T, ...T[]];

/** For each kind to import, all that the sources say of it. */
function selectKinds(all: readonly FoundKind[], selection: Selection, notes: string[]): Some<FoundKind>[] {
  const { kinds = [], types = [], apiVersion } = selection;
  const names = [...new Set(all.map(({ resource }) => resource.kind))];
  for (const name of kinds) {
    if (!names.includes(name))
      throw new InputError("--kind", `the sources have no kind "${name}"`, suggestionFor(name, names));
  }
  const hasCrds = all.some(({ from }) => from === "crd");
  const isWanted = (descriptions: Some<FoundKind>): boolean => {
    if (kinds.length > 0) return kinds.includes(descriptions[0].resource.kind);
    return types.length === 0 && (!hasCrds || descriptions.some(({ from }) => from === "crd"));
  };

  return groupsOf(all, ({ resource }) => `${resource.kind} ${resource.group}`)
    .filter(isWanted)
    .map((descriptions) => {
      const { kind } = descriptions[0].resource;
      const served = [...new Set(descriptions.map(({ resource }) => resource.version))];
      const preferred = newestFirst(descriptions).find(({ isPreferred }) => isPreferred) ?? descriptions[0];
      const chosen = apiVersion?.split("/").at(-1) ?? preferred.resource.version;
      const [first, ...rest] = descriptions.filter(({ resource }) => resource.version === chosen);
      if (!first)
        throw new InputError("--api-version", `${kind} has no version "${chosen}"`, `It has: ${served.join(", ")}.`);
      if (served.length > 1 && apiVersion === undefined) {
        notes.push(`${kind} has the versions ${served.join(", ")}; took ${chosen} (--api-version picks another)`);
      }
      return [first, ...rest];
    });
}

function selectTypes(all: readonly FoundType[], { kinds = [], types = [] }: Selection): Some<FoundType>[] {
  if (kinds.length === 0 && types.length === 0) {
    return groupsOf(
      all.filter(({ isRoot }) => isRoot),
      ({ id }) => id,
    );
  }
  const shortName = ({ id }: FoundType): string => id.split(".").at(-1) ?? id;
  return [...types].sort().map((name) => {
    const named = all.filter(({ id }) => id === name || id.endsWith(`.${name}`));
    // `--update` knows a type only by the name that it got in TypeScript.
    const found = named.length > 0 ? named : all.filter((type) => pascalCase(shortName(type)) === name);
    const [only, ...others] = groupsOf(found, ({ id }) => id);
    if (!only)
      throw new InputError("--type", `the sources have no type "${name}"`, suggestionFor(name, all.map(shortName)));
    if (others.length === 0) return only;
    const ids = [only, ...others].map(([{ id }]) => id);
    throw new InputError("--type", `several types are called "${name}"`, `Give one of: ${ids.join(", ")}.`);
  });
}

/** Beside a JSON Schema, a CRD only says where its kind is served: it may well be one with no schema. */
function describingFields(descriptions: Some<FoundKind>): Some<FoundKind> {
  const [first, ...rest] = descriptions.filter(({ from }) => from === "json-schema");
  return first ? [first, ...rest] : descriptions;
}

function objectOf(type: FoundType): DraftObject {
  const draft = type.read();
  if (draft.kind === "object") return withoutDefaults(draft);
  throw new InputError(type.source.place, `"${type.id}" is no object with fields`, "Name one that is, with --type.");
}

function withoutDefaults(root: DraftObject): DraftObject {
  for (const { defaults } of reachable([root])) defaults.clear();
  return root;
}

function fieldsByVersion(roots: readonly DraftObject[], versions: readonly string[]): ShapeTable["only"] {
  return Object.fromEntries(
    reachable(roots).flatMap((object) => {
      const fields = [...object.fields.keys()].flatMap((field) => {
        const having = versionsHaving(object, field, versions);
        return having ? [[field, having] as const] : [];
      });
      return fields.length > 0 ? [[object.name, Object.fromEntries(fields)] as const] : [];
    }),
  );
}

/** Sorted by key, so that the order of the sources does not show in the output. */
function groupsOf<T>(items: readonly T[], keyOf: (item: T) => string): Some<T>[] {
  const groups = new Map<string, Some<T>>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group);
}

function newestFirst<T extends { readonly source: Source }>(items: Some<T>): Some<T> {
  return items.toSorted((a, b) => byVersion(b.source.version ?? "", a.source.version ?? "")) as Some<T>;
}

function byVersion(a: string, b: string): number {
  return a.localeCompare(b, "en", { numeric: true });
}

function assumption({ kind, plural, scope }: Resource): string {
  return `a JSON Schema does not say where ${kind} is served; assumed "${plural}", ${scope}, no subresources (give its CRD as a further source to be sure)`;
}

function nothingFound(sources: readonly Source[], hasTypes: boolean): InputError {
  const place = [...new Set(sources.map((source) => source.place))].join(", ");
  if (hasTypes) return new InputError(place, "it defines types, but no kind", "Name the types to import with --type.");
  return new InputError(
    place,
    "it holds no CustomResourceDefinition, JSON Schema or OpenAPI document",
    'Give the file that defines the kind, or "cluster:GROUP/VERSION".',
  );
}
