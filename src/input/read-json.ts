import type { Json } from "../json.ts";
import { READ_LIMITS } from "./limits.ts";

/** The spans of the objects in a stream of JSON, such as `jq` prints. Undefined if the text is anything else. */
export function jsonPieces(text: string): { start: number; end: number }[] | undefined {
  if (!/^\s*\{\s*["}]/.test(text)) return undefined;
  const pieces = [];
  let [start, depth, inString] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (inString) {
      if (character === "\\") at++;
      else if (character === '"') inString = false;
    } else if (character === "{") {
      depth++;
    } else if (depth === 0) {
      if (character?.trim() !== "") return undefined;
    } else if (character === '"') {
      inString = true;
    } else if (character === "}" && --depth === 0) {
      pieces.push({ start, end: at + 1 });
      start = at + 1;
    }
  }
  return depth === 0 ? pieces : undefined;
}

/** The value of a JSON object, or undefined where the YAML reader must decide: it keeps large ints and finds faults. */
export function parsePlainJson(text: string): Json | undefined {
  if (!/^\s*\{/.test(text)) return undefined;
  try {
    const value = JSON.parse(text) as Json;
    return isPlain(value, 0) ? value : undefined;
  } catch {
    return undefined;
  }
}

function isPlain(value: Json | undefined, depth: number): boolean {
  if (depth > READ_LIMITS.depth) return false;
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER && !Object.is(value, -0);
  if (typeof value !== "object" || value === null) return true;
  return (Array.isArray(value) ? value : Object.values(value)).every((item) => isPlain(item, depth + 1));
}
