import { impersonated, type User } from "../../admission/users.ts";
import { InputError } from "../../errors.ts";

/** Who sends the objects, and to what end. */
export interface RequestOptions {
  readonly as?: string;
  readonly asGroup?: readonly string[];
  /** For UPDATE, an object that has no stored version is its own. */
  readonly operation?: "CREATE" | "UPDATE" | "DELETE";
}

export function checkRequestOptions({ as, asGroup, operation, old }: RequestOptions & { old?: unknown }): void {
  if (as === "") throw new InputError("--as", "the user has no name");
  if (asGroup && as === undefined) throw new InputError("--as-group", "a group needs a user", "Give --as too.");
  if (old !== undefined && (operation ?? "UPDATE") !== "UPDATE") {
    throw new InputError(
      "--old",
      `this is for updates, and the operation is ${operation}`,
      "Leave out one of the two.",
    );
  }
}

export function userOf({ as, asGroup }: RequestOptions): User | undefined {
  return as === undefined ? undefined : impersonated({ username: as, groups: asGroup });
}
