import { skipsForSize } from "../builder/pack.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import type { GateResult } from "./gate.ts";

/** The largest request that the server takes. */
const LARGEST_OBJECT = 3 * 1024 * 1024;
const GROWN_LEVELS = 2;
const CLOSE_ENOUGH = 1.25;

/** Where an enforcing pack begins to deny for cost. */
export interface Reach {
  readonly pack: string;
  /** In characters of JSON; Infinity if even the largest request is checked. */
  readonly size: number;
}

/**
 * Measured on the pack's largest valid fixture, with the outer lists made longer and longer. Undefined for an advisory
 * pack, and if no such fixture has a list.
 */
export function reachOf({ built, cases }: GateResult): Reach | undefined {
  const [sample] = cases
    .flatMap(({ fixture, submission }) =>
      fixture.findings.length === 0 && submission && !submission.old ? submission : [],
    )
    .map((submission) => ({ submission, length: lengthOf(grown(submission.object, 2)) }))
    .filter(({ submission, length }) => length > lengthOf(submission.object))
    .sort((a, b) => b.length - a.length);
  if (sample === undefined || skipsForSize(built.pack)) return undefined;
  let [fits, fails, size] = [1, Infinity, 0];
  while (fails > Math.max(fits + 1, fits * CLOSE_ENOUGH)) {
    if (size >= LARGEST_OBJECT) return { pack: built.pack.name, size: Infinity };
    const times = fails === Infinity ? 2 * fits : Math.floor((fits + fails) / 2);
    const object = grown(sample.submission.object, times);
    if (built.admit({ ...sample.submission, object }).errors.length > 0) fails = times;
    else [fits, size] = [times, lengthOf(object)];
  }
  return { pack: built.pack.name, size };
}

const lengthOf = (object: JsonObject): number => JSON.stringify(object).length;

function grown(object: JsonObject, times: number): JsonObject {
  const renamed = (item: Json, copy: number): Json =>
    copy > 0 && isJsonObject(item) && typeof item.name === "string" ? { ...item, name: `${item.name}${copy}` } : item;
  const grow = (value: Json | undefined, levels: number): Json => {
    if (levels === 0 || value === undefined) return value ?? null;
    if (Array.isArray(value)) {
      const items = value.map((item) => grow(item, levels - 1));
      return Array.from({ length: times }, (_, copy) => items.map((item) => renamed(item, copy))).flat();
    }
    return isJsonObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, grow(item, levels)]))
      : value;
  };
  return { ...(grow(object, GROWN_LEVELS) as JsonObject), metadata: object.metadata ?? {} };
}
