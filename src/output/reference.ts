import { skipsForSize } from "../builder/pack.ts";
import { statedSizeOf } from "../compile/emit/size.ts";
import type { CompiledPack } from "../compile/policy.ts";
import type { Kind } from "../schema/shape.ts";
import { hasOptions } from "./options.ts";
import { renderTemplate } from "./template.ts";
import { GENERATED_NOTICE } from "./write-yaml.ts";

/** An author's text as one cell of a Markdown table. Code in backticks stays code, and nothing else is markup. */
export function markdownCell(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .split(/((?<!`)`[^`]+`(?!`))/)
    .map((part, index) => (index % 2 === 1 ? part.replaceAll("|", "\\|") : part.replace(/[\\`*_[\]<>&|~]/g, "\\$&")))
    .join("");
}

const namesOf = (kinds: readonly Kind[]): string => [...new Set(kinds.map(({ kind }) => kind))].join(", ");

/** The README of a pack's folder. */
export function referenceOf({ pack, rules, policies }: CompiledPack, version: string): string {
  const tunable = policies.filter(({ resource }) => hasOptions(resource));
  return renderTemplate("reference.md", {
    notice: GENERATED_NOTICE,
    name: pack.name,
    version,
    description: markdownCell(pack.description),
    covers: markdownCell(pack.covers ?? ""),
    skippable: pack.skippable ?? false,
    statedSize: skipsForSize(pack) ? statedSizeOf(pack) : "",
    createOnly: namesOf(pack.createOnly ?? []),
    rules: rules.map(({ id, severity, kinds, description, source = "" }) => ({
      id,
      severity,
      kinds: namesOf(kinds),
      description: markdownCell(description),
      source: markdownCell(source),
    })),
    off: pack.rules.filter(({ id }) => !rules.some((rule) => rule.id === id)).map(({ id }) => id),
    settings: pack.settings.map(({ name, description, value, values }) => ({
      name: markdownCell(name),
      description: markdownCell(description),
      value: markdownCell(value),
      values: markdownCell(values.join(", ")),
    })),
    siteLists: pack.siteLists.map(({ name, description, value }) => ({
      name,
      description: markdownCell(description),
      value: markdownCell(value.join(", ")) || "(empty)",
    })),
    tunable: tunable.map(({ name }) => `\`${name}\``).join(", "),
    notChecked: (pack.notChecked ?? []).map(({ id, reason }) => ({
      id: markdownCell(id),
      reason: markdownCell(reason),
    })),
    policies: policies.map(({ name, role, kinds }) => ({
      name,
      role,
      kinds: namesOf(kinds),
    })),
  });
}
