import type { CompiledPolicy } from "../compile/index.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import type { GateResult } from "./gate.ts";

/** The largest request that the server takes. */
const LARGEST_OBJECT = 3 * 1024 * 1024;
const GROWN_LEVELS = 2;
const CLOSE_ENOUGH = 1.1;

/** In characters of JSON. */
export interface CheckedSizes {
  readonly create: number;
  /** An update is priced for both objects. */
  readonly update: number;
}

/**
 * The sizes up to which a policy skips no rule, for its largest valid fixture with the outer lists made longer and
 * longer. Undefined if no such fixture has a list.
 */
export function checkedSizesOf(policy: CompiledPolicy, { cases }: GateResult): CheckedSizes | undefined {
  const { reach, kinds } = policy;
  const objects = cases.flatMap(({ fixture, submission }) =>
    fixture.findings.length === 0 && kinds.some(({ kind }) => kind === submission?.kind.kind)
      ? submission
        ? [submission.object]
        : []
      : [],
  );
  const [sample] = objects
    .map((object) => ({ object, length: lengthOf(grown(object, 2)) }))
    .sort((a, b) => b.length - a.length);
  if (reach === undefined || sample === undefined || sample.length === lengthOf(sample.object)) return undefined;
  const largest = (isUpdate: boolean): number => {
    let [fits, fails, length] = [0, Infinity, 0];
    while (fails > Math.max(fits + 1, fits * CLOSE_ENOUGH) && length < LARGEST_OBJECT) {
      const times = fails === Infinity ? Math.max(1, 2 * fits) : Math.floor((fits + fails) / 2);
      const object = grown(sample.object, times);
      if (reach.checksAll(object, isUpdate ? object : undefined)) [fits, length] = [times, lengthOf(object)];
      else fails = times;
    }
    return Math.min(length, LARGEST_OBJECT);
  };
  return { create: largest(false), update: largest(true) };
}

const lengthOf = (object: JsonObject): number => JSON.stringify(object).length;

function grown(object: JsonObject, times: number): JsonObject {
  const grow = (value: Json | undefined, levels: number): Json => {
    if (levels === 0 || value === undefined) return value ?? null;
    if (Array.isArray(value))
      return Array.from({ length: times }, () => value.map((item) => grow(item, levels - 1))).flat();
    return isJsonObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, grow(item, levels)]))
      : value;
  };
  return { ...(grow(object, GROWN_LEVELS) as JsonObject), metadata: object.metadata ?? {} };
}
