import { objectOf } from "../admission/metadata.ts";
import type { User } from "../admission/users.ts";
import { type Permission, PERMISSION_FIELDS } from "../cel/index.ts";
import { type Path, type SourceDocument, SourceError } from "../input/read-yaml.ts";
import { TESTS_TYPE } from "../input/test-files.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { findShapeFaults } from "../schema/faults.ts";
import { objectShape } from "../schema/plain-shape.ts";
import type { Shape } from "../schema/shape.ts";

export const VERDICTS = ["allow", "warn", "deny", "unmatched"] as const;

export interface Expectation {
  readonly verdict: (typeof VERDICTS)[number];
  readonly message?: readonly string[];
  readonly warnings?: readonly string[];
  /** Null for one that must be absent. */
  readonly auditAnnotations?: Readonly<Record<string, string | null>>;
  readonly error?: string;
}

/** A test with its short forms spelt out. An object is inline, or the name of a file. */
export interface WrittenTest {
  readonly name?: string;
  readonly policy?: string;
  readonly object?: Json;
  readonly set?: JsonObject;
  readonly oldObject?: Json;
  readonly operation?: string;
  readonly subresource?: string;
  readonly target?: string;
  readonly namespace?: {
    readonly name?: string;
    readonly labels?: Readonly<Record<string, string>>;
    readonly annotations?: Readonly<Record<string, string>>;
  };
  readonly user?: Partial<User>;
  readonly permissions?: readonly Permission[];
  readonly params?: readonly Json[];
  readonly expect?: Partial<Expectation>;
}

export interface TestEntry {
  readonly written: WrittenTest;
  /** Where a key of the test is written, which may be among the defaults. With no key, the test's own place. */
  readonly pathOf: (key?: keyof WrittenTest) => Path;
}

const ANY: Shape = { kind: "any" };
const STRING: Shape = { kind: "string" };
const STRINGS: Shape = { kind: "list", items: STRING };
const STRING_MAP: Shape = { kind: "map", values: STRING };

const SHARED_KEYS = {
  policy: STRING,
  object: ANY,
  set: { kind: "map", values: ANY },
  oldObject: ANY,
  operation: STRING,
  subresource: STRING,
  target: STRING,
  namespace: objectShape({ name: STRING, labels: STRING_MAP, annotations: STRING_MAP }),
  user: objectShape({ username: STRING, groups: STRINGS }),
  permissions: { kind: "list", items: objectShape(Object.fromEntries(PERMISSION_FIELDS.map((key) => [key, STRING]))) },
  params: ANY,
} satisfies Record<Exclude<keyof WrittenTest, "name" | "expect">, Shape>;

const EXPECTATION = objectShape({
  verdict: STRING,
  message: STRINGS,
  warnings: STRINGS,
  auditAnnotations: STRING_MAP,
  error: STRING,
} satisfies Record<keyof Expectation, Shape>);

const DOCUMENT = objectShape({
  apiVersion: STRING,
  kind: STRING,
  defaults: objectShape(SHARED_KEYS),
  tests: { kind: "list", items: objectShape({ name: STRING, ...SHARED_KEYS, expect: EXPECTATION }) },
});

function spelledOut(test: Json | undefined): Json | undefined {
  if (!isJsonObject(test)) return test;
  const long = (value: Json | undefined, key: string): Json | undefined =>
    typeof value === "string" ? { [key]: value } : value;
  const listed = (value: Json | undefined): Json | undefined =>
    value === undefined || value === null || Array.isArray(value) ? value : [value];
  const expect = long(test.expect, "verdict");
  return {
    ...test,
    namespace: long(test.namespace, "name"),
    user: long(test.user, "username"),
    params: listed(test.params),
    expect: isJsonObject(expect)
      ? { ...expect, message: listed(expect.message), warnings: listed(expect.warnings) }
      : expect,
  };
}

/** Null stays under `set` and `auditAnnotations`, where it means absence, and within objects. */
const NULL_KEEPING = ["object", "oldObject", "params", "set", "auditAnnotations"];

function withoutNulls(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map((item) => withoutNulls(item) ?? null);
  if (!isJsonObject(value)) return value ?? undefined;
  const entries = Object.entries(value).filter(([, item = null]) => item !== null);
  return Object.fromEntries(
    entries.map(([key, item]) => [key, NULL_KEEPING.includes(key) ? item : withoutNulls(item)]),
  );
}

/** The tests of a document, each with the defaults for the keys that it lacks, or else the faults in its form. */
export function entriesOf(document: SourceDocument): (TestEntry | SourceError)[] {
  const fault = (path: Path, problem: string, remedy?: string, part?: "key"): SourceError =>
    new SourceError(document.file, document.locate(path, part), problem, remedy);
  const given = objectOf(document.value);
  const wrong = (["apiVersion", "kind"] as const).find((key) => given[key] !== TESTS_TYPE[key]);
  if (wrong) return [fault([wrong], `the ${wrong} of tests is "${TESTS_TYPE[wrong]}" for this release of vapsmith`)];

  const defaults = spelledOut(given.defaults);
  const tests = Array.isArray(given.tests) ? given.tests.map((test) => spelledOut(test) ?? null) : given.tests;
  const faults = findShapeFaults({ ...given, defaults, tests }, DOCUMENT).map(({ rule, segments, path, message }) =>
    fault(segments, `${path}: ${message}`, undefined, rule === "unknown-field" ? "key" : undefined),
  );
  if (faults.length > 0) return faults;
  if (!Array.isArray(tests) || tests.length === 0)
    return [fault(["tests"], "there is no test here", "List some under `tests`.")];
  return tests.map(objectOf).map((test, index) => {
    const own = Object.entries(test).filter(([, value]) => value !== undefined);
    const isShared = (key: string): boolean => test[key] === undefined && objectOf(defaults)[key] !== undefined;
    return {
      written: withoutNulls({ ...objectOf(defaults), ...Object.fromEntries(own) }) as WrittenTest,
      pathOf: (key) =>
        key === undefined ? ["tests", index] : isShared(key) ? ["defaults", key] : ["tests", index, key],
    };
  });
}
