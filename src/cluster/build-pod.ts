import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import type { Path } from "../input/read-yaml.ts";
import type { PodSource, StandIns } from "../schema/pod-source.ts";
import { valueAt } from "../schema/value-at.ts";

/** The Pod that one pod template would become. */
export interface BuiltPod {
  readonly pod: JsonObject;
  /** Where the template is in the user's object. */
  readonly template: Path;
  /** Where a field of the Pod is in the user's object. Undefined if a stand-in or the server put it there. */
  origin(field: Path): Path | undefined;
}

const STAND_IN_IMAGE = "registry.k8s.io/pause:3.10";

/** The Pods of an object's templates, with stand-ins for what its operator adds. */
export function buildPods(object: JsonObject, source: PodSource): BuiltPod[] {
  if (source.unless !== undefined && select(object, source.unless).length > 0) return [];
  return source.templates
    .flatMap((path) => select(object, path))
    .flatMap(({ path, value }) => {
      if (!isJsonObject(value) || Object.keys(value).length === 0) return [];
      return buildPod(value, path, valueAt(object, path.slice(0, -1)), source.standIns ?? {});
    });
}

function buildPod(template: JsonObject, at: Path, holder: Json | undefined, standIns: StandIns): BuiltPod {
  const { labels, annotations } = isJsonObject(template.metadata) ? template.metadata : ({} as JsonObject);
  const spec = isJsonObject(template.spec) ? copy(template.spec) : {};
  /** The parts of the Pod that are not the template's, each with its own origin if it has one. The last match counts. */
  const foreign: { field: Path; origin?: Path }[] = [];

  for (const [key, value] of Object.entries(standIns.spec ?? {})) {
    if (spec[key] != null) continue;
    spec[key] = structuredClone(value);
    foreign.push({ field: ["spec", key] });
  }

  const append = (list: string, item: JsonObject): void => {
    const items = (spec[list] ??= []);
    if (Array.isArray(items)) foreign.push({ field: ["spec", list, items.push(item) - 1] });
  };
  const lacks = (list: string, name: string): boolean => !objectsIn(spec[list]).some(([item]) => item.name === name);
  const { containers = [], mergedContainers = [] } = standIns;
  for (const name of containers) if (lacks("containers", name)) append("containers", { name });

  for (const list of ["containers", "initContainers"]) {
    for (const [container, index] of objectsIn(spec[list])) {
      const isMerged = [...containers, ...mergedContainers].some((name) => name === container.name);
      if (container.image || !(list === "containers" ? isMerged : standIns.initContainersInheritImage)) continue;
      container.image = STAND_IN_IMAGE;
      foreign.push({ field: ["spec", list, index, "image"] });
    }
  }

  const [main] = objectsIn(spec.containers).filter(([{ name }]) => name === containers[0]);
  const [override] = standIns.resourcesFrom === undefined ? [] : select(holder, standIns.resourcesFrom);
  if (main && override) {
    const field = ["spec", "containers", main[1], "resources"];
    for (const side of overlayResources(main[0], override.value)) {
      foreign.push({ field: [...field, side], origin: [...at.slice(0, -1), ...override.path, side] });
    }
  }

  const claims = (standIns.volumesFrom ?? []).flatMap((path) => select(holder, path)).map(({ value }) => value);
  for (const name of mountedNames(spec)) {
    if (!lacks("volumes", name)) continue;
    if (claims.includes(name)) append("volumes", { name, persistentVolumeClaim: { claimName: "stand-in" } });
    else if (standIns.volumes?.some((pattern) => matches(pattern, name))) append("volumes", { name, emptyDir: {} });
  }

  return {
    pod: { apiVersion: "v1", kind: "Pod", metadata: { generateName: "vapsmith-dry-run-", labels, annotations }, spec },
    template: at,
    origin(field) {
      const part = foreign.findLast((each) => each.field.every((segment, index) => field[index] === segment));
      if (part) return part.origin && [...part.origin, ...field.slice(part.field.length)];
      if (field[0] === "metadata" && field[1] !== "labels" && field[1] !== "annotations") return undefined;
      // A list item that the template lacks was injected by the server or a webhook.
      const item = field.slice(0, field.findLastIndex((segment) => typeof segment === "number") + 1);
      return valueAt(template, item) === undefined ? undefined : [...at, ...field];
    },
  };
}

/** Returns which of `requests` and `limits` it changed. */
function overlayResources(container: JsonObject, override: Json): string[] {
  const resources = (container.resources ??= {});
  return ["requests", "limits"].filter((side) => {
    const amounts = valueAt(override, [side]);
    if (!isJsonObject(resources) || !isJsonObject(amounts)) return false;
    const given = Object.entries(amounts).filter(([, amount]) => amount != null);
    resources[side] = { ...(isJsonObject(resources[side]) && resources[side]), ...Object.fromEntries(given) };
    return given.length > 0;
  });
}

function mountedNames(spec: JsonObject): Set<string> {
  const uses = ["volumeMounts[].name", "volumeDevices[].name", "env[].valueFrom.fileKeyRef.volumeName"];
  const paths = ["containers", "initContainers"].flatMap((list) => uses.map((use) => `${list}[].${use}`));
  const names = paths.flatMap((path) => select(spec, path)).map(({ value }) => value);
  return new Set(names.filter((name) => typeof name === "string"));
}

function matches(pattern: string, name: string): boolean {
  const parts = pattern.split("*").map((part) => part.replace(/\W/g, "\\$&"));
  // No valid name is longer, and the bound keeps a pattern with many stars quick.
  return name.length <= 63 && new RegExp(`^${parts.join(".*")}$`).test(name);
}

/** The values that are set at a path such as `spec.nodeSets[].podTemplate`. */
function select(root: Json | undefined, pattern: string): { path: Path; value: Json }[] {
  let found: { path: Path; value: Json }[] = root == null ? [] : [{ path: [], value: root }];
  for (const step of pattern.match(/\[\]|[^.[\]]+/g) ?? []) {
    found = found.flatMap(({ path, value }) => {
      const segments = step !== "[]" ? [step] : Array.isArray(value) ? [...value.keys()] : [];
      return segments.flatMap((segment) => {
        const child = valueAt(value, [segment]);
        return child == null ? [] : [{ path: [...path, segment], value: child }];
      });
    });
  }
  return found;
}

function objectsIn(list: Json | undefined): [JsonObject, number][] {
  const items = Array.isArray(list) ? list : [];
  return items.flatMap((item, index): [JsonObject, number][] => (isJsonObject(item) ? [[item, index]] : []));
}

/** Unlike `structuredClone`, this parts the values that a YAML alias shares. */
function copy<T extends Json | undefined>(value: T): T {
  if (Array.isArray(value)) return value.map(copy) as T;
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item)])) as T;
}
