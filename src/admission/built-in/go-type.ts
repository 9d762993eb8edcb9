import type { JsonObject } from "../../json.ts";

/**
 * What becomes of a struct's fields on their way through Go, which is how a policy gets a built-in kind. A field that
 * is null, "", 0, false or empty vanishes, unless this says otherwise.
 */
export interface GoType {
  /** Only a kind has it. */
  readonly apiVersion?: string;
  /** The fields that hold a struct or a `quantity`, after `[]` for a list of them and `{}` for a map. */
  readonly holds?: Readonly<Record<string, string>>;
  /** The fields whose zero stays: pointers, mostly. */
  readonly keepsZero?: readonly string[];
  /** The fields that are always there, with their value where none is given. */
  readonly always?: JsonObject;
}
