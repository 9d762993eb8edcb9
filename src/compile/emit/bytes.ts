import type { JsonObject } from "../../json.ts";

/** Client-side apply can keep 256 KiB of an object. This leaves room for labels, site lists and a name prefix. */
const MOST_BYTES = 255_000;
/** The server parses no expression of over 100,000 code points. */
const LONGEST_EXPRESSION = 100_000;
const MOST_AUDIT_ANNOTATIONS = 20;

/** The size of an object as kubectl records it, with Go's escapes for `<`, `>` and `&`. */
export function appliedBytes(resource: JsonObject): number {
  const text = JSON.stringify(resource);
  return Buffer.byteLength(text) + 5 * (text.match(/[<>&]/g)?.length ?? 0);
}

export function expressionsOf({ spec }: JsonObject): string[] {
  const parts = spec as Record<string, { expression: string; messageExpression?: string }[] | undefined>;
  return [parts.matchConditions, parts.variables, parts.validations]
    .flatMap((list) => list ?? [])
    .flatMap(({ expression, messageExpression }) =>
      messageExpression ? [expression, messageExpression] : [expression],
    );
}

export const fitsServer = (resource: JsonObject): boolean =>
  appliedBytes(resource) <= MOST_BYTES &&
  expressionsOf(resource).every(({ length }) => length <= LONGEST_EXPRESSION) &&
  ((resource.spec as { auditAnnotations?: unknown[] }).auditAnnotations?.length ?? 0) <= MOST_AUDIT_ANNOTATIONS;
