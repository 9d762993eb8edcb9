import { isJsonObject, type Json } from "../../json.ts";
import type { Path } from "../../input/read-yaml.ts";
import type { ReportedFinding } from "../../input/results.ts";

export interface Resolved {
  readonly segments: Path;
  /** The end of the path that names nothing in the object. */
  readonly rest: string;
}

/**
 * The keys and positions that a finding's path stands for, as far as they exist. Keys may contain dots and names may
 * repeat, so every reading is tried and the one that gets furthest wins.
 *
 * @example resolvePath(workflow, "spec.templates[main].dag") // { segments: ["spec", "templates", 2, "dag"], rest: "" }
 */
export function resolvePath(value: Json | undefined, path: string): Resolved {
  let best: Resolved = { segments: [], rest: path };
  if (path === "") return best;
  for (const [segment, child, rest] of stepsInto(value, path)) {
    const deeper = resolvePath(child, rest);
    if (deeper.rest.length < best.rest.length) best = { segments: [segment, ...deeper.segments], rest: deeper.rest };
    if (best.rest === "") break;
  }
  return best;
}

export function segmentsOf(object: Json, { segments, path = "" }: ReportedFinding): Resolved {
  return segments ? { segments, rest: "" } : resolvePath(object, path);
}

type Step = readonly [segment: string | number, child: Json | undefined, rest: string];

function* stepsInto(value: Json | undefined, path: string): Generator<Step> {
  const isBracketed = path.startsWith("[");
  const text = isBracketed || path.startsWith(".") ? path.slice(1) : path;
  const restAfter = (name: string | undefined): string | undefined => {
    const length = name === undefined ? undefined : lengthAsShown(name, text);
    if (length === undefined) return undefined;
    if (isBracketed) return text[length] === "]" ? text.slice(length + 1) : undefined;
    return length === text.length || text[length] === "." || text[length] === "[" ? text.slice(length) : undefined;
  };

  if (isJsonObject(value)) {
    for (const [key, child] of Object.entries(value)) {
      const rest = restAfter(key);
      if (rest !== undefined) yield [key, child, rest];
    }
  } else if (Array.isArray(value) && isBracketed) {
    for (const label of [itemName, (_: Json, index: number) => String(index), scalarText]) {
      for (const [index, item] of value.entries()) {
        const rest = restAfter(label(item, index));
        if (rest !== undefined) yield [index, item, rest];
      }
    }
    // In a list of lists, such as Argo's steps, a path may name the inner item alone.
    for (const [index, item] of value.entries()) if (Array.isArray(item)) yield [index, item, path];
  }
}

function itemName(item: Json): string | undefined {
  if (!isJsonObject(item)) return undefined;
  return scalarText(item.name ?? (isJsonObject(item.metadata) ? item.metadata.name : undefined));
}

function scalarText(value: Json | undefined): string | undefined {
  return value === undefined || typeof value === "object" ? undefined : String(value);
}

/** How much of `text` shows `name`, which a message may cut with `…` and in which `?` stands for unsafe characters. */
function lengthAsShown(name: string, text: string): number | undefined {
  const isUnsafe = (index: number): boolean => index < name.length && !/[ -~]/.test(name.charAt(index));
  let shown = 0;
  for (let at = 0; at < name.length; shown++) {
    if (text[shown] === name[at]) at++;
    else if (text[shown] === "…" && at > 0) return shown + 1;
    else if (text[shown] !== "?" || !isUnsafe(at)) return undefined;
    else while (isUnsafe(at) && name[at] !== text[shown + 1]) at++;
  }
  return shown;
}
