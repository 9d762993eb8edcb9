import { dirname, relative, resolve, sep } from "node:path";
import { isSupported, KUBERNETES_VERSIONS, minorOf, NEWEST_KUBERNETES, VERSION_REMEDY } from "../../cel/versions.ts";
import { InputError } from "../../errors.ts";
import { isJsonObject } from "../../json.ts";
import type { Pack, PackFactory } from "../../builder/pack.ts";
import { IDENTIFIER } from "../../builder/rule.ts";
import { suggestionFor } from "../../schema/suggest.ts";
import { blameUserCode } from "../../testing/user-code.ts";
import type { BuildSettings } from "../../testing/built-pack.ts";
import type { Config } from "./config.ts";

const FORMAT = 1;
const KEYS = [
  "format",
  "name",
  "packs",
  "optIn",
  "kubernetes",
  "excludedNamespaces",
  "namespaceModes",
  "rules",
  "output",
];
const SEVERITIES: readonly unknown[] = ["deny", "warn", "audit", "off"];
const DNS_LABEL = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

/** A config that has been checked, with its defaults filled in. */
export interface Project {
  readonly packs: readonly Pack[];
  readonly optIn: readonly string[];
  readonly settings: BuildSettings;
  /** An absolute path. */
  readonly output: string;
}

type Refuse = (problem: string, remedy: string) => never;

const shown = (value: unknown): string =>
  typeof value === "function" || typeof value === "bigint" ? `a ${typeof value}` : String(JSON.stringify(value));

/** Checks what a config file exports, since its loader checks no types. */
export function projectOf(exported: unknown, file: string): Project {
  const refuse: Refuse = (problem, remedy) => {
    throw new InputError(relative(process.cwd(), file), problem, remedy);
  };
  if (!isJsonObject(exported) || !("packs" in exported || "format" in exported)) {
    refuse("it exports no config", "Write: export default defineConfig({ format: 1, packs: [myPack] });");
  }
  const config = exported as { readonly [Key in keyof Config]?: unknown };
  if (config.format === undefined) refuse("it states no format", `Add \`format: ${FORMAT}\` to the config.`);
  if (config.format !== FORMAT) {
    refuse(
      `it has format ${shown(config.format)}, and this vapsmith reads format ${FORMAT}`,
      "Use the version of vapsmith that it was written for.",
    );
  }
  for (const key of Object.keys(config).filter((key) => !KEYS.includes(key))) {
    refuse(`there is no setting "${key}"`, suggestionFor(key, KEYS));
  }
  const { name = "policies", namespaceModes } = config;
  if (typeof name !== "string" || !IDENTIFIER.test(name) || name.length > 53) {
    refuse(`name is ${shown(name)}`, "Use up to 53 characters of lower-case words joined by hyphens.");
  }
  if (namespaceModes !== undefined && typeof namespaceModes !== "boolean")
    refuse(`namespaceModes is ${shown(namespaceModes)}`, "Use true or false.");
  const packs = packsOf(config.packs, refuse);
  return {
    packs,
    optIn: optInOf(config.optIn, packs, refuse),
    output: outputOf(config.output, file, refuse),
    settings: {
      name,
      namespaceModes,
      kubernetes: versionsOf(config.kubernetes, refuse),
      excludedNamespaces: namespacesOf(config.excludedNamespaces, refuse),
      severities: severitiesOf(config.rules, packs, refuse),
    },
  };
}

function packsOf(given: unknown, refuse: Refuse): Pack[] {
  if (!Array.isArray(given) || given.length === 0) refuse("it lists no packs", "Write packs: [myPack].");
  const packs = (given as unknown[]).map((item, index) => {
    const pack = typeof item === "function" ? blameUserCode(`packs[${index}]`, item as PackFactory) : item;
    if (isJsonObject(pack) && typeof pack.name === "string" && Array.isArray(pack.rules) && "site" in pack) {
      return pack as unknown as Pack;
    }
    return refuse(`packs[${index}] is no pack`, "Make it with definePack(), and check the name that you import.");
  });
  for (const [index, { name, rules }] of packs.entries()) {
    // A pack is plain data, so it may have been renamed or extended since definePack() checked it.
    if (!IDENTIFIER.test(name) || name.length > 40 || name === "overlays" || name === "chart") {
      refuse(`${shown(name)} is no pack name`, "Use up to 40 characters of lower-case words joined by hyphens.");
    }
    if (rules.some((rule: unknown) => !isJsonObject(rule) || !("site" in rule))) {
      refuse(`the rules of pack ${name} are no list of rules`, "Make each with rule(), and spread lists with `...`.");
    }
    if (packs.findIndex((other) => other.name === name) < index) {
      refuse(`two packs are named "${name}"`, "List each pack once.");
    }
  }
  return packs;
}

function optInOf(given: unknown = [], packs: readonly Pack[], refuse: Refuse): string[] {
  if (!Array.isArray(given)) refuse(`optIn is ${shown(given)}`, 'Give the names of packs, such as ["pod-security"].');
  const names = packs.map(({ name }) => name);
  for (const name of (given as unknown[]).filter((name) => !names.includes(name as string))) {
    refuse(`${shown(name)} in optIn is the name of none of the packs`, suggestionFor(String(name), names));
  }
  if (names.every((name) => given.includes(name)))
    refuse("every pack is in optIn, so the base would be empty", "Take one out of it.");
  return given as string[];
}

function versionsOf(given: unknown = {}, refuse: Refuse): BuildSettings["kubernetes"] {
  if (!isJsonObject(given) || Object.keys(given).some((key) => key !== "oldest" && key !== "newest")) {
    refuse(`kubernetes is ${shown(given)}`, 'Write kubernetes: { oldest: "1.30", newest: "1.37" }.');
  }
  const known = (key: string, version: unknown): string =>
    typeof version === "string" && isSupported(version)
      ? version
      : refuse(`kubernetes.${key} is ${shown(version)}`, VERSION_REMEDY);
  const oldest = known("oldest", given.oldest ?? KUBERNETES_VERSIONS[0]);
  const newest = known("newest", given.newest ?? NEWEST_KUBERNETES);
  if (minorOf(oldest) > minorOf(newest)) {
    refuse(`kubernetes.oldest is ${oldest}, which is newer than ${newest}`, "Swap them.");
  }
  return { oldest, newest };
}

function namespacesOf(given: unknown = [], refuse: Refuse): string[] {
  if (!Array.isArray(given)) refuse(`excludedNamespaces is ${shown(given)}`, 'Give a list, such as ["kube-system"].');
  return [...new Set(given as unknown[])].map((name) =>
    typeof name === "string" && DNS_LABEL.test(name)
      ? name
      : refuse(
          `${shown(name)} in excludedNamespaces is no namespace name`,
          "Give whole names; there are no wildcards.",
        ),
  );
}

function severitiesOf(given: unknown = {}, packs: readonly Pack[], refuse: Refuse): BuildSettings["severities"] {
  if (!isJsonObject(given)) refuse(`rules is ${shown(given)}`, 'Give severities by id, such as { "my-rule": "warn" }.');
  const ids = packs.flatMap(({ name, rules }) => rules.flatMap(({ id }) => [id, `${name}/${id}`]));
  for (const [id, severity] of Object.entries(given)) {
    const alike = [...new Set(ids.filter((other) => other.includes("/") === id.includes("/")))];
    if (!ids.includes(id)) refuse(`no pack has a rule "${id}"`, suggestionFor(id, alike));
    if (!SEVERITIES.includes(severity))
      refuse(`rule ${id} is set to ${shown(severity)}`, 'Use "deny", "warn", "audit" or "off".');
  }
  return given as BuildSettings["severities"];
}

function outputOf(given: unknown = "dist-manifests", file: string, refuse: Refuse): string {
  if (typeof given !== "string") refuse(`output is ${shown(given)}`, "Give the path of a folder.");
  const output = resolve(dirname(file), given);
  if (file.startsWith(output.endsWith(sep) ? output : output + sep)) {
    refuse(`output is ${shown(given)}, which holds the project itself`, "Give the manifests a folder of their own.");
  }
  return output;
}
