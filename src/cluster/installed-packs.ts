import { labelsOf, nameOf, objectOf, textOf } from "../admission/metadata.ts";
import type { Action } from "../admission/types.ts";
import { groupBy } from "../group-by.ts";
import type { JsonObject } from "../json.ts";
import { ACTIONS, type Mode, ROLE_LABEL } from "../output/bindings.ts";
import { PACK_VERSION_LABEL, packVersionOf, POLICY_VERSION_LABEL, policyNameOf } from "../output/versions.ts";
import type { Installed } from "./installed.ts";

export interface InstalledPack {
  readonly name: string;
  /** The `name` of the project that built it. */
  readonly partOf: string;
  /** Absent if its bindings carry none. */
  readonly version?: string;
  /** `custom` if its bindings fit no mode, and `off` if it has none. */
  readonly mode: Mode | "custom" | "off";
  /** Whether the cluster has every policy and binding of that version. */
  readonly complete: boolean;
  readonly policies: readonly { readonly name: string; readonly version?: string }[];
  /** Of another version. Known only if the pack is complete. */
  readonly leftOver: readonly { readonly kind: string; readonly name: string; readonly actions?: readonly Action[] }[];
}

const label = (object: JsonObject, key: string): string => textOf(labelsOf(object)[key]);
const actionsOf = (binding: JsonObject): Action[] | undefined =>
  objectOf(binding.spec).validationActions as Action[] | undefined;

/** The packs among a cluster's policies, by their labels. */
export function packsIn({ policies, bindings }: Installed): InstalledPack[] {
  const keyOf = (object: JsonObject): string =>
    `${label(object, "app.kubernetes.io/part-of")}/${label(object, "app.kubernetes.io/name")}`;
  const isOurs = (object: JsonObject): boolean =>
    label(object, ROLE_LABEL) !== "" || label(object, POLICY_VERSION_LABEL) !== "";
  const keys = new Set([...policies, ...bindings].filter(isOurs).map(keyOf));
  return [...keys].sort().map((key) => {
    const [partOf = "", name = ""] = key.split("/");
    const own = (objects: readonly JsonObject[]): JsonObject[] => objects.filter((object) => keyOf(object) === key);
    return { name, partOf, ...stateOf(own(policies), own(bindings)) };
  });
}

function stateOf(policies: JsonObject[], bindings: JsonObject[]): Omit<InstalledPack, "name" | "partOf"> {
  const createdAt = (binding: JsonObject): string => textOf(objectOf(binding.metadata).creationTimestamp);
  const newestFirst = bindings.toSorted((a, b) => createdAt(b).localeCompare(createdAt(a)));
  const versions = [...groupBy(newestFirst, (binding) => label(binding, PACK_VERSION_LABEL))];
  // An upgrade relabels the bindings that it keeps, so what it leaves behind no longer adds up to a version.
  const whole = versions.find(([version, members]) => packVersionOf(policies, members) === version);
  const [version, current] = whole ?? versions.find(([version]) => version !== "") ?? ["", bindings];
  const bound = new Set(current.map(policyNameOf));
  const isCurrent = (policy: JsonObject): boolean => whole === undefined || bound.has(nameOf(policy));
  const isAllBound = bound.size === policies.length && policies.every((policy) => bound.has(nameOf(policy)));
  const leftOver = whole
    ? [...policies.filter((policy) => !isCurrent(policy)), ...bindings.filter((binding) => !current.includes(binding))]
    : [];
  return {
    version: version || undefined,
    mode: bindings.length === 0 ? "off" : modeOf(whole ? current : bindings),
    complete: whole !== undefined || (version === "" && isAllBound),
    policies: policies
      .filter(isCurrent)
      .map((policy) => ({ name: nameOf(policy), version: label(policy, POLICY_VERSION_LABEL) || undefined })),
    leftOver: leftOver.map((each) => ({ kind: textOf(each.kind), name: nameOf(each), actions: actionsOf(each) })),
  };
}

/** The mildest mode in which every binding would do what it does. */
function modeOf(bindings: readonly JsonObject[]): Mode | "custom" {
  const strongest = (actions: readonly Action[] = []): Action | undefined =>
    (["Deny", "Warn", "Audit"] as const).find((action) => actions.includes(action));
  const fits = (byRole: Readonly<Record<string, Action[]>>): boolean =>
    bindings.every((binding) => {
      const role = label(binding, ROLE_LABEL);
      return !Object.hasOwn(byRole, role) || strongest(byRole[role]) === strongest(actionsOf(binding));
    });
  return (Object.keys(ACTIONS) as Mode[]).find((mode) => fits(ACTIONS[mode])) ?? "custom";
}
