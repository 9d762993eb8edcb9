import { call, choose, constant, guard, item, loop, method, operator, TRUE } from "../terms/build.ts";
import { suggestName } from "../terms/names.ts";
import type { Term } from "../terms/term.ts";
import { describe, firstPath, termOf } from "./expr.ts";
import { Int } from "./numbers.ts";
import { make } from "./makers.ts";
import { Ordered, type Relation } from "./ordered.ts";
import type { Str } from "./str.ts";
import { refuse, withVariable } from "./trace.ts";

export const SEMANTIC_VERSION = "^[0-9]+[.][0-9]+[.][0-9]+(-[0-9A-Za-z.-]+)?([+][0-9A-Za-z.-]+)?$";

const DIGITS = 5;
const BASE = 10 ** DIGITS;

/**
 * A semantic version. A missing part counts as 0, and a pre-release comes just before its release. Pre-releases of one
 * release count as equal.
 *
 * @example spec.version.toVersion().gte("8.10.0-SNAPSHOT")
 */
export class Version extends Ordered<Version | string> {
  major(): Int {
    return new Int({ term: partOf(termOf(this), 0), path: firstPath(this) });
  }

  minor(): Int {
    return new Int({ term: partOf(termOf(this), 1), path: firstPath(this) });
  }

  patch(): Int {
    return new Int({ term: partOf(termOf(this), 2), path: firstPath(this) });
  }

  asText(): Str {
    return make.text({ term: termOf(this), path: firstPath(this) });
  }

  protected compare(other: Version | string, relation: Relation): Term {
    const otherRank = other instanceof Version ? rankOf(termOf(other)) : constant(rankOfLiteral(other));
    return relation(rankOf(termOf(this)), otherRank);
  }
}

function partOf(text: Term, index: number): Term {
  const pieces = method(method(text, "find", constant("[0-9][0-9.]*")), "findAll", constant("[0-9]+"), constant(3));
  const numbers = withVariable(
    pieces,
    (digits) => {
      const fits = method(digits, "matches", constant(`^0*[0-9]{1,${DIGITS}}$`));
      return loop("map", pieces, digits, TRUE, guard(fits, call("int", digits), constant(BASE - 1)));
    },
    "digits",
  );
  return item(suggestName(numbers, "versionParts"), constant(index), constant(0));
}

/** One number that orders versions. */
function rankOf(text: Term): Term {
  const shift = (high: Term, factor: number, low: Term): Term =>
    operator(operator(high, "*", constant(factor)), "+", low);
  const release = shift(shift(partOf(text, 0), BASE, partOf(text, 1)), BASE, partOf(text, 2));
  return suggestName(
    shift(release, 2, choose(method(text, "matches", constant("^[^+]*-")), constant(0), constant(1))),
    "versionRank",
  );
}

function rankOfLiteral(text: unknown): number {
  const parts = typeof text === "string" ? /^(\d{1,5})(?:\.(\d{1,5}))?(?:\.(\d{1,5}))?(-.+)?$/.exec(text) : null;
  if (parts === null)
    return refuse(`expected a version, got ${describe(text)}`, 'Write one such as "8.10.0", or use .toVersion().');
  const [, major, minor = 0, patch = 0, label] = parts;
  return ((Number(major) * BASE + Number(minor)) * BASE + Number(patch)) * 2 + (label === undefined ? 1 : 0);
}
