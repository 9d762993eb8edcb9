import type { AdmissionRequest } from "./types.ts";

export type User = NonNullable<AdmissionRequest["user"]>;

const [AUTHENTICATED, UNAUTHENTICATED] = ["system:authenticated", "system:unauthenticated"];

/** Who sends a request that names no user. */
export const DEFAULT_USER: Required<User> = { username: "vapsmith", groups: [AUTHENTICATED] };

/** The user that the server makes of kubectl's `--as` and `--as-group`. */
export function impersonated({ username, groups: given = [] }: User): Required<User> {
  const [, namespace] = /^system:serviceaccount:([^:]+):[^:]+$/.exec(username) ?? [];
  const isBareAccount = namespace !== undefined && given.length === 0;
  const groups = isBareAccount ? ["system:serviceaccounts", `system:serviceaccounts:${namespace}`] : given;
  const implied = username === "system:anonymous" ? UNAUTHENTICATED : AUTHENTICATED;
  const isSettled = groups.includes(implied) || groups.includes(UNAUTHENTICATED);
  return { username, groups: isSettled ? groups : [...groups, implied] };
}
