import type { Permission } from "../cel/index.ts";
import { InputError } from "../errors.ts";
import type { JsonObject } from "../json.ts";
import { Site } from "./site.ts";

/** An object written inline, or a YAML file that holds one: `new URL("./cron.yaml", import.meta.url)`. */
export type FixtureObject = object | URL;

/** The rest of the request that a fixture stands for. */
export interface FixtureRequest {
  /** Makes the request an update. */
  readonly old?: FixtureObject;
  /** The fixture's object is the stored one, and the request deletes it. */
  readonly operation?: "DELETE";
  /** Sends the change from `old` through the subresource. */
  readonly subresource?: "scale" | "status" | "ephemeralcontainers" | "resize";
  /** For what is sent to another object, such as a PodExecOptions: the name of that object. */
  readonly name?: string;
  /** For an object that names none. */
  readonly namespace?: string;
  readonly namespaceLabels?: Readonly<Record<string, string>>;
  readonly user?: { readonly username: string; readonly groups?: readonly string[] };
  /** What the authorizer allows during the request. By default, nothing. */
  readonly permissions?: readonly Permission[];
  /** The pack's param. */
  readonly params?: FixtureObject;
  /** Values of the pack's site lists. In a fixture, a list that is not named here is empty. */
  readonly siteLists?: Readonly<Record<string, readonly string[]>>;
}

export interface Fixture extends Omit<FixtureRequest, "name"> {
  readonly name: string;
  /** The request's `name`. */
  readonly requestName?: string;
  readonly object: FixtureObject;
  /** For each finding of the rule, a part of its `path: message`. Empty for a fixture that passes. */
  readonly findings: readonly string[];
  /** Other rules that may deny a passing fixture. */
  readonly despite?: readonly string[] | "any";
  readonly site: Site;
}

/**
 * A fixture in which the rule finds exactly the given faults. Each is a part of a finding's `path: message`.
 *
 * @example flags("a missing template", workflow({ entrypoint: "mian" }), 'spec.entrypoint: no template named "mian"')
 */
export function flags(
  name: string,
  object: FixtureObject,
  findings: string | readonly [string, ...string[]],
  request: FixtureRequest = {},
): Fixture {
  const expected = findings as string | readonly string[] | undefined;
  return {
    ...request,
    name,
    requestName: request.name,
    object,
    findings: typeof expected === "object" ? expected : [expected ?? ""],
    site: new Site(),
  };
}

/**
 * A fixture in which the rule finds nothing, and which no other rule of the pack denies unless `despite` names it.
 *
 * @example passes("a tag in place of the name", workflow({ onExit: "{{workflow.parameters.handler}}" }))
 */
export function passes(
  name: string,
  object: FixtureObject,
  request: FixtureRequest & Pick<Fixture, "despite"> = {},
): Fixture {
  return { ...request, name, requestName: request.name, object, findings: [], site: new Site() };
}

/**
 * A copy of `base` with values set at paths; `undefined` removes one. In a path, `[…]` picks a list item by position or
 * name, or a key that contains dots. Missing parents are created.
 *
 * @example edit(base, { "spec.templates[main].container.image": undefined, "metadata.labels[example.com/team]": "a" })
 */
export function edit(base: object, changes: Readonly<Record<string, unknown>>): JsonObject {
  const copy = cloned(base) as JsonObject;
  for (const [path, value] of Object.entries(changes)) {
    const steps = [...path.matchAll(/\[([^\]]*)\]|([^.[]+)/g)].map(([, picked, field]) => picked ?? field ?? "");
    setAt(copy, steps, cloned(value), path);
  }
  return copy;
}

// structuredClone would keep one object that appears twice shared, so that an edit changed both places.
function cloned(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(cloned);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, cloned(item)]));
}

function setAt(parent: object, [step = "", ...rest]: readonly string[], value: unknown, path: string): void {
  const key = Array.isArray(parent) ? positionIn(parent, step, path) : step;
  const own: unknown = Object.hasOwn(parent, key) ? Reflect.get(parent, key) : undefined;
  const put = (item: unknown): void => {
    Object.defineProperty(parent, key, { value: item, enumerable: true, writable: true, configurable: true });
  };
  if (rest[0] !== undefined) {
    const child = typeof own === "object" && own !== null ? own : /^\d+$/.test(rest[0]) ? [] : {};
    put(child);
    setAt(child, rest, value, path);
  } else if (value !== undefined) put(value);
  else if (Array.isArray(parent)) parent.splice(Number(key), 1);
  else Reflect.deleteProperty(parent, key);
}

function positionIn(list: readonly unknown[], step: string, path: string): number {
  const position = /^\d+$/.test(step)
    ? Number(step)
    : list.findIndex((item) => (item as { name?: unknown } | null)?.name === step);
  if (position >= 0 && position <= list.length) return position;
  throw new InputError(
    new Site().toString(),
    `"${path}" picks no list item with [${step}]`,
    "Give an item's name or position.",
  );
}
