import { arithmetic } from "./libraries/arithmetic.ts";
import { authorizer } from "./libraries/authorizer.ts";
import { calendar } from "./libraries/calendar.ts";
import { cidr } from "./libraries/cidr.ts";
import { comparisons } from "./libraries/comparisons.ts";
import { comprehensions } from "./libraries/comprehensions.ts";
import { conversions } from "./libraries/conversions.ts";
import { ip } from "./libraries/ip.ts";
import type { Cost, Overload } from "./libraries/library.ts";
import { listExtensions } from "./libraries/list-extensions.ts";
import { lists } from "./libraries/lists.ts";
import { namedFormats } from "./libraries/named-formats.ts";
import { optionals } from "./libraries/optionals.ts";
import { quantity } from "./libraries/quantity.ts";
import { regex } from "./libraries/regex.ts";
import { semver } from "./libraries/semver.ts";
import { sets } from "./libraries/sets.ts";
import { standard } from "./libraries/standard.ts";
import { stringFormat } from "./libraries/string-format.ts";
import { strings } from "./libraries/strings.ts";
import { url } from "./libraries/url.ts";
import * as types from "./types.ts";

/** In the server's order, which decides between overloads that both fit. */
const LIBRARIES = [
  ...[standard, arithmetic, comparisons, conversions, calendar],
  ...[url, regex, lists, authorizer, optionals, quantity, strings, stringFormat, sets],
  ...[ip, cidr, namedFormats, comprehensions, semver, listExtensions],
];

const { BOOL, BYTES, DOUBLE, DURATION, DYN, INT, NULL, STRING, TIMESTAMP, UINT } = types;
const NAMED_TYPES = [
  ...[BOOL, BYTES, DOUBLE, DURATION, INT, NULL, STRING, TIMESTAMP, UINT],
  ...[types.listOf(DYN), types.mapOf(DYN, DYN), types.makeType("type", "type")],
];

/** What one version of Kubernetes offers to a new policy. */
export interface Environment {
  readonly minor: number;
  readonly functions: ReadonlyMap<string, readonly Overload[]>;
  readonly types: ReadonlyMap<string, types.Type>;
  /** Undefined before 1.32, where the server leaves out the costs of its own libraries. */
  readonly strictCosts: ReadonlyMap<string, Cost> | undefined;
}

const environments = new Map<number, Environment>();

export function environmentOf(minor: number): Environment {
  let environment = environments.get(minor);
  if (!environment) environments.set(minor, (environment = assemble(minor)));
  return environment;
}

function assemble(minor: number): Environment {
  const offered = LIBRARIES.filter((library) => library.since <= minor);
  const functions = new Map<string, Overload[]>();
  for (const overload of offered.flatMap((library) => library.overloads(minor))) {
    functions.set(overload.name, [...(functions.get(overload.name) ?? []), overload]);
  }
  // A stored policy already runs with next version's libraries, whose overloads can make a call on dyn ambiguous.
  for (const library of LIBRARIES.filter(({ since }) => since === minor + 1)) {
    for (const overload of library.overloads(minor)) functions.get(overload.name)?.push(overload);
  }
  const named = [...NAMED_TYPES, ...offered.flatMap((library) => library.types ?? [])];
  if (minor >= 31) named.push(minor >= 37 ? types.optionalOf(DYN) : types.makeType("opaque", "optional_type"));
  const costs = offered.flatMap((library) => Object.entries(library.strictCosts ?? {}));
  return {
    minor,
    functions,
    types: new Map(named.map((type) => [type.name, type])),
    strictCosts: minor >= 32 ? new Map(costs) : undefined,
  };
}
