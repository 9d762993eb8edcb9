import { InputError } from "../errors.ts";
import type { PodSource } from "../schema/pod-source.ts";
import type { Kind } from "../schema/shape.ts";
import type { Bool } from "./bool.ts";
import type { Fixture } from "./fixture.ts";
import { checkScope, type PackScope } from "./pack-scope.ts";
import { IDENTIFIER, type Rule } from "./rule.ts";
import type { SiteList } from "./site-list.ts";
import { Site } from "./site.ts";
import type { Target } from "./target.ts";

/** An option that changes the rules, and so needs a rebuild. The first value is the default. */
export interface Setting<Value extends string = string> {
  readonly description: string;
  readonly values: readonly [Value, ...Value[]];
}

const OLD_FAULTS = ["tolerated", "untouched", "refused"] as const;
type OldFaults = (typeof OLD_FAULTS)[number];

interface PackTraits extends PackScope {
  /** Names the pack's folder and its policies. */
  readonly name: string;
  readonly description: string;
  /** The versions of the operator that the rules are known to fit. */
  readonly covers?: string;
  /** Kinds whose updates are not judged, because their controller rewrites the spec. */
  readonly createOnly?: readonly Kind[];
  /** Objects that no rule judges, such as those that a controller creates from a stored parent. */
  readonly exempt?: readonly Target<Bool>[];
  /**
   * Makes the pack advisory: whoever writes an object may overrule it, by the annotation `vapsmith/skip`, by the
   * namespace label `vapsmith/mode` or by its size. Otherwise the pack enforces.
   */
  readonly skippable?: boolean;
  /** What happens to an object that is too large to check. By default "warn" if `skippable`, and otherwise "deny". */
  readonly oversize?: "warn" | "deny";
  /**
   * Which of the stored object's faults an update may keep: all, those whose pod template or list item it leaves
   * untouched, or none. By default "tolerated" if `skippable`, and otherwise "untouched".
   */
  readonly oldFaults?: OldFaults;
  /**
   * Kinds whose controller writes the spec back in its own form, such as with `resources: {}` added. That looks like an
   * edit, so their old faults are not asked to be "untouched". By default those of Argo and ECK.
   */
  readonly rewritten?: readonly Kind[];
  /** The number of fields and list items up to which an advisory pack runs every rule. 4,500 if left out. */
  readonly mostValues?: number;
  /** False leaves out the quick pass for valid objects: they take longer, and the policies are a third smaller. */
  readonly screen?: boolean;
  /** "Forbidden" if left out. */
  readonly reason?: "Forbidden" | "Invalid" | "RequestEntityTooLarge";
  /** Faults that admission cannot tell, for the pack's reference. */
  readonly notChecked?: readonly { readonly id: string; readonly reason: string }[];
  /** Where the kinds hold pod templates, for `--dry-run-pods`. */
  readonly pods?: readonly PodSource[];
  /** Fixtures of no one rule, made with `passes`: objects that the pack must admit. */
  readonly fixtures?: readonly Fixture[];
}

type Settings = Readonly<Record<string, Setting>>;
type Chosen<S extends Settings> = { readonly [Name in keyof S]: S[Name]["values"][number] };

export interface PackDefinition<S extends Settings, Lists extends string> extends PackTraits {
  readonly settings?: S;
  readonly siteLists?: readonly SiteList<Lists>[];
  readonly rules: readonly Rule[] | ((settings: Chosen<S>) => readonly Rule[]);
}

/** A pack with its options filled in. It is plain data: spread it to add rules. */
export interface Pack extends PackTraits {
  readonly rules: readonly Rule[];
  readonly settings: readonly (Setting & { readonly name: string; readonly value: string })[];
  readonly siteLists: readonly {
    readonly name: string;
    readonly description: string;
    readonly value: readonly string[];
  }[];
  readonly site: Site;
}

/** The pack admits, with a warning, what is too large to check. */
export const skipsForSize = ({ skippable, oversize }: Pack): boolean =>
  oversize === undefined ? skippable === true : oversize === "warn";

export const oldFaultsOf = ({ skippable, oldFaults }: Pack): OldFaults =>
  oldFaults ?? (skippable ? "tolerated" : "untouched");

const REWRITING_GROUPS = /^argoproj\.io$|\.k8s\.elastic\.co$/;

export const rewrittenAmong = (kinds: readonly Kind[], { rewritten }: Pack): readonly Kind[] =>
  rewritten ?? kinds.filter(({ group }) => REWRITING_GROUPS.test(group));

export type PackFactory<Options = never> = (options?: Options) => Pack;

/**
 * Declares a pack: rules that are built and shipped together. Call the result to set its options.
 *
 * @example
 * const registries = siteList("registries", "Registries that images may come from.");
 * export const images = definePack({ name: "images", description: "…", siteLists: [registries], rules: [imageRegistry] });
 * images({ registries: ["registry.example.com"] });
 */
export function definePack<const S extends Settings = Record<never, never>, Lists extends string = never>(
  definition: PackDefinition<S, Lists>,
): PackFactory<Partial<Chosen<S> & Record<Lists, readonly string[]>>> {
  const site = new Site();
  const { settings = {} as S, siteLists = [], rules, ...traits } = definition;
  checkTraits(traits, site);
  return (options = {}) => {
    const given: Record<string, unknown> = options;
    const refuse = (problem: string, remedy: string): never => {
      throw new InputError(new Site().toString(), `pack ${traits.name} ${problem}`, remedy);
    };
    const known = [...Object.keys(settings), ...siteLists.map((list) => list.name)];
    for (const name of Object.keys(given).filter((name) => !known.includes(name))) {
      refuse(`has no option "${name}"`, known.length > 0 ? `Its options are ${known.join(", ")}.` : "It has none.");
    }
    const chosen = Object.entries(settings).map(([name, setting]) => {
      const value = (given[name] ?? setting.values[0]) as string;
      if (!setting.values.includes(value)) {
        refuse(`cannot take ${JSON.stringify(value)} for "${name}"`, `Use one of ${JSON.stringify(setting.values)}.`);
      }
      return { ...setting, name, value };
    });
    const lists = siteLists.map(({ name, description }) => {
      const value: unknown = given[name] ?? [];
      if (!Array.isArray(value) || value.some((item) => typeof item !== "string")) {
        refuse(`cannot take ${JSON.stringify(value)} for "${name}"`, "Give a list of strings.");
      }
      return { name, description, value: value as string[] };
    });
    const values = Object.fromEntries(chosen.map(({ name, value }) => [name, value])) as Chosen<S>;
    const declared: unknown = typeof rules === "function" ? rules(values) : rules;
    if (!Array.isArray(declared) || declared.some((item) => !((item as Rule | undefined)?.site instanceof Site))) {
      throw new InputError(
        site.toString(),
        `the rules of pack ${traits.name} are no list of rules`,
        "Make each with rule(), and spread lists of rules with `...`.",
      );
    }
    return { ...traits, rules: declared as Rule[], settings: chosen, siteLists: lists, site };
  };
}

const TRAITS = [
  "name",
  "description",
  "covers",
  "createOnly",
  "exempt",
  "skippable",
  "oversize",
  "oldFaults",
  "rewritten",
  "namespaceSelector",
  "objectSelector",
  "exemptSubjects",
  "params",
  "mostValues",
  "screen",
  "reason",
  "notChecked",
  "pods",
  "fixtures",
];
const RESERVED_NAMES = ["overlays", "chart"];

/** A pack is plain data, so it may have changed since `definePack` checked it. */
export function checkTraitsOf(pack: Pack): void {
  const traits = Object.entries(pack).filter(([key]) => !["rules", "settings", "siteLists", "site"].includes(key));
  checkTraits(Object.fromEntries(traits) as unknown as PackTraits, pack.site);
}

function checkTraits(traits: PackTraits, site: Site): void {
  const { name, oversize = "warn", reason = "Forbidden" } = traits as unknown as Record<string, unknown>;
  const refuse = (problem: string, remedy: string): never => {
    throw new InputError(site.toString(), problem, remedy);
  };
  if (typeof name !== "string" || !IDENTIFIER.test(name) || name.length > 40 || RESERVED_NAMES.includes(name)) {
    refuse(
      `${JSON.stringify(name)} is no pack name`,
      'Use up to 40 characters of lower-case words joined by hyphens, other than "overlays" and "chart".',
    );
  }
  for (const key of Object.keys(traits).filter((key) => !TRAITS.includes(key))) {
    refuse(
      `pack ${traits.name} has the unknown key "${key}"`,
      `Its keys are rules, settings, siteLists, ${TRAITS.join(", ")}.`,
    );
  }
  checkScope(traits, (problem, remedy) => refuse(`pack ${traits.name}: ${problem}`, remedy));
  const { mostValues = 1, screen = true, oldFaults = "untouched" } = traits;
  if (!OLD_FAULTS.includes(oldFaults))
    refuse(`oldFaults is ${JSON.stringify(oldFaults)}`, `Use one of ${JSON.stringify(OLD_FAULTS)}.`);
  if (!Number.isSafeInteger(mostValues) || mostValues < 1)
    refuse(`mostValues is ${JSON.stringify(mostValues)}`, "Give a whole number above 0.");
  if (typeof screen !== "boolean") refuse(`screen is ${JSON.stringify(screen)}`, "Use true or false.");
  if (oversize !== "warn" && oversize !== "deny")
    refuse(`oversize is ${JSON.stringify(oversize)}`, 'Use "warn" or "deny".');
  if (reason !== "Forbidden" && reason !== "Invalid" && reason !== "RequestEntityTooLarge") {
    refuse(`reason is ${JSON.stringify(reason)}`, 'Use "Forbidden", "Invalid" or "RequestEntityTooLarge".');
  }
}
