import { InputError } from "../../errors.ts";
import type { Pack } from "../../builder/pack.ts";
import { suggestionFor } from "../../schema/suggest.ts";
import { compileOptionsFor } from "../../testing/built-pack.ts";
import type { Project } from "./project.ts";

export interface Filter {
  readonly pack?: readonly string[];
  readonly rule?: readonly string[];
}

/** The packs that a filter leaves. A name that matches nothing is an error, lest a run pass for having no tests. */
export function selectPacks({ packs, settings }: Project, filter: Filter, place?: string): Pack[] {
  const names = packs.map(({ name }) => name);
  for (const name of (filter.pack ?? []).filter((name) => !names.includes(name))) {
    throw new InputError(place ?? "--pack", `there is no pack "${name}"`, suggestionFor(name, names));
  }
  const named = packs.filter(({ name }) => filter.pack?.includes(name) ?? true);
  const isOn = (pack: Pack, id: string): boolean =>
    pack.rules.some((rule) => rule.id === id) && compileOptionsFor(pack, settings).severities?.[id] !== "off";
  const ids = [...new Set(named.flatMap(({ rules }) => rules.map(({ id }) => id)))];
  for (const id of (filter.rule ?? []).filter((id) => !named.some((pack) => isOn(pack, id)))) {
    throw ids.includes(id)
      ? new InputError(place ?? "--rule", `the config turns rule ${id} off`, "Turn it on under `rules`.")
      : new InputError(place ?? "--rule", `there is no rule "${id}"`, suggestionFor(id, ids));
  }
  return named.filter((pack) => filter.rule?.some((id) => isOn(pack, id)) ?? true);
}
