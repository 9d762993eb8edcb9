import type { JsonObject } from "../json.ts";

/** Two thirds of the 256 KiB that client-side apply can keep of an object, less room for labels and a name prefix. */
export const MOST_BYTES = 173_500;
/** The server parses no expression of over 100,000 code points. */
const LONGEST_EXPRESSION = 98_000;

/** The size of an object as kubectl records it, with Go's escapes for `<`, `>` and `&`. */
export function appliedBytes(resource: JsonObject): number {
  const text = JSON.stringify(resource);
  return Buffer.byteLength(text) + 5 * (text.match(/[<>&]/g)?.length ?? 0);
}

export function fitsServer(resource: JsonObject): boolean {
  const { matchConditions, variables } = resource.spec as Record<string, { expression: string }[] | undefined>;
  const expressions = [...(matchConditions ?? []), ...(variables ?? [])];
  return (
    appliedBytes(resource) <= MOST_BYTES &&
    expressions.every(({ expression }) => expression.length <= LONGEST_EXPRESSION)
  );
}
