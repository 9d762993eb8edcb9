import type { Pack, PackFactory } from "../../builder/pack.ts";
import type { Severity } from "../../severity.ts";

export const CONFIG_FILE = "vapsmith.config.ts";

/** What `vapsmith.config.ts` exports by default. */
export interface Config {
  /** The version of this file's format. */
  readonly format: 1;
  /** Names the Helm chart, and labels every object as `app.kubernetes.io/part-of`. "policies" if left out. */
  readonly name?: string;
  /** A pack that is not called takes its default options. */
  readonly packs: readonly (Pack | PackFactory)[];
  /** The names of packs that get a base of their own, but are left out of the top one and the overlays, and off in the chart. */
  readonly optIn?: readonly string[];
  /** The minor versions that the policies must run on. By default, all that vapsmith knows. */
  readonly kubernetes?: { readonly oldest?: string; readonly newest?: string };
  /** Namespaces in which nothing is checked. */
  readonly excludedNamespaces?: readonly string[];
  /**
   * Whether the namespace label `vapsmith/mode` counts, which anyone who can label a namespace can set. By default it
   * does for advisory packs alone.
   */
  readonly namespaceModes?: boolean;
  /** Severities by rule id. `pack/id` names the rule in one pack alone. */
  readonly rules?: Readonly<Record<string, Severity | "off">>;
  /** The folder to write, from the folder of this file. "dist-manifests" if left out. */
  readonly output?: string;
}

/**
 * Gives `vapsmith.config.ts` its types. The values are checked when the file is loaded.
 *
 * @example
 * export default defineConfig({ format: 1, packs: [argoWorkflows], rules: { "unknown-field": "warn" } });
 */
export function defineConfig(config: Config): Config {
  return config;
}
