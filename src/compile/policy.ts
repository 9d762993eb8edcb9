import type { Pack } from "../builder/pack.ts";
import type { Rule } from "../builder/rule.ts";
import type { Severity } from "../severity.ts";
import type { JsonObject } from "../json.ts";
import type { Kind } from "../schema/shape.ts";

export interface CompileOptions {
  /** The oldest Kubernetes version that must accept the policies, such as "1.30". */
  readonly oldestKubernetes?: string;
  /** Rules turned to another severity, or off, by id. */
  readonly severities?: Readonly<Record<string, Severity | "off">>;
}

export interface CompiledPolicy {
  readonly name: string;
  /**
   * What a binding should do about a failure. A `notice` says that rules were skipped, and never denies. `params` checks
   * nothing, and is there for its bindings to deny while a param is missing.
   */
  readonly role: Severity | "notice" | "params";
  readonly rules: readonly Rule[];
  readonly kinds: readonly Kind[];
  /** The ValidatingAdmissionPolicy. If its rules read site lists, its first variable is `options`. */
  readonly resource: JsonObject;
}

export interface CompiledPack {
  readonly pack: Pack;
  /** The rules that are not off, with the severities that the config gives them. */
  readonly rules: readonly Rule[];
  readonly policies: readonly CompiledPolicy[];
}
