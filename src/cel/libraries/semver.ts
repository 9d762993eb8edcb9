import { BOOL, INT, STRING, struct } from "../types.ts";
import { int } from "../values/numbers.ts";
import { goQuote } from "../values/text.ts";
import { Box, CelError, NO_OVERLOAD, type Result, type Value } from "../values/value.ts";
import { global, type Library, method, scanFirst } from "./library.ts";

const SEMVER = struct("kubernetes.Semver");
const PARTS = ["major", "minor", "patch"];

type Identifier = bigint | string;

class Version extends Box {
  readonly typeName: string = SEMVER.name;

  constructor(
    private readonly text: string,
    readonly release: readonly Identifier[],
    readonly prerelease: readonly Identifier[],
  ) {
    super();
  }

  equals(other: Value): boolean | CelError {
    return other instanceof Version ? compare(this, other) === 0 : NO_OVERLOAD;
  }

  toString(): string {
    return this.text;
  }

  override reread(): Result {
    return new CelError(`unsupported conversion to ref.Val: (semver.Version)${this.text}`);
  }
}

function compareIdentifiers(left: readonly Identifier[], right: readonly Identifier[]): number {
  for (const [index, a] of left.entries()) {
    const b = right[index];
    if (b === undefined) return 1;
    if (typeof a !== typeof b) return typeof a === "bigint" ? -1 : 1;
    if (a !== b) return a < b ? -1 : 1;
  }
  return left.length < right.length ? -1 : 0;
}

function compare(a: Version, b: Version): number {
  return (
    compareIdentifiers(a.release, b.release) ||
    Number(a.prerelease.length === 0) - Number(b.prerelease.length === 0) ||
    compareIdentifiers(a.prerelease, b.prerelease)
  );
}

function threeParts(text: string): string[] {
  const parts = text.split(".");
  return parts.length <= 3 ? parts : [...parts.slice(0, 2), parts.slice(2).join(".")];
}

function numberProblem(digits: string, label: string): string | undefined {
  if (/^0./.test(digits)) return `${label} must not contain leading zeroes ${goQuote(digits)}`;
  if (digits !== "" && digits.length <= 20 && BigInt(digits) < 2n ** 64n) return undefined;
  return `strconv.ParseUint: parsing ${goQuote(digits)}: ${digits === "" ? "invalid syntax" : "value out of range"}`;
}

const badCharacter = (where: string, text: string): string => `Invalid character(s) found in ${where} ${goQuote(text)}`;

function releaseProblem(part: string, index: number): string | undefined {
  const label = `${PARTS[index] ?? ""} number`;
  return /\D/.test(part)
    ? badCharacter(label, part)
    : numberProblem(part, label.charAt(0).toUpperCase() + label.slice(1));
}

function prereleaseProblem(part: string): string | undefined {
  if (part === "") return "Prerelease is empty";
  if (!/\D/.test(part)) return numberProblem(part, "Numeric PreRelease version");
  return /[^a-zA-Z\d-]/.test(part) ? badCharacter("prerelease", part) : undefined;
}

function buildProblem(part: string): string | undefined {
  if (part === "") return "Build meta data is empty";
  return /[^a-zA-Z\d-]/.test(part) ? badCharacter("build meta data", part) : undefined;
}

function parseStrictly(text: string): Version | CelError {
  if (text === "") return new CelError("Version string empty");
  const [major = "", minor = "", rest] = threeParts(text);
  if (rest === undefined) return new CelError("No Major.Minor.Patch elements found");
  const [, patch = "", tags, build] = /^([^+-]*)(?:-([^+]*))?(?:\+(.*))?$/s.exec(rest) ?? [];
  const release = [major, minor, patch];
  const prerelease = tags?.split(".") ?? [];
  const problem = [
    ...release.map(releaseProblem),
    ...prerelease.map(prereleaseProblem),
    ...(build?.split(".") ?? []).map(buildProblem),
  ].find((found) => found !== undefined);
  if (problem !== undefined) return new CelError(problem);
  return new Version(
    text,
    release.map(BigInt),
    prerelease.map((part) => (/\D/.test(part) ? part : BigInt(part))),
  );
}

/** Normalising drops a leading "v" and leading zeros, and fills in a missing minor or patch. */
function parse(text: string, normalize: boolean = false): Version | CelError {
  if (!normalize) return parseStrictly(text);
  const parts = threeParts(text.replace(/^v/, "")).map((part) =>
    Buffer.byteLength(part) > 1 ? part.replace(/^0+/, "").replace(/^(?!\d)/, "0") : part,
  );
  if (parts.length < 3 && /[+-]/.test(parts.at(-1) ?? "")) {
    return new CelError("short version cannot contain PreRelease/Build meta data");
  }
  return parseStrictly([...parts, "0", "0"].slice(0, 3).join("."));
}

const isSemver = (text: string, normalize?: boolean): boolean => parse(text, normalize) instanceof Version;

export const semver: Library = {
  since: 34,
  overloads: () => [
    global("semver", [STRING], SEMVER, parse),
    global("semver", [STRING, BOOL], SEMVER, parse),
    global("isSemver", [STRING], BOOL, isSemver),
    global("isSemver", [STRING, BOOL], BOOL, isSemver),
    method("isGreaterThan", [SEMVER, SEMVER], BOOL, (a: Version, b: Version) => compare(a, b) > 0),
    method("isLessThan", [SEMVER, SEMVER], BOOL, (a: Version, b: Version) => compare(a, b) < 0),
    method("compareTo", [SEMVER, SEMVER], INT, compare),
    ...PARTS.map((name, index) =>
      method(name, [SEMVER], INT, ({ release }: Version) => int(BigInt.asIntN(64, BigInt(release[index] ?? 0)))),
    ),
  ],
  strictCosts: { semver: scanFirst, isSemver: scanFirst },
};
