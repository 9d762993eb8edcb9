import type { Pack } from "../../builder/pack.ts";
import type { Params } from "../../builder/pack-scope.ts";
import { distinctKinds, kindKey } from "../../builder/target.ts";
import type { CompiledPolicy } from "../policy.ts";
import type { Draft } from "./draft.ts";
import { matchConstraintsOf } from "./match.ts";
import { POLICY_TYPE, paramKindOf } from "./resource.ts";

/**
 * The policy whose bindings deny while a param is missing. The server then denies all that a policy matches, before any
 * match condition, so this one sees no update or deletion: those would block controllers.
 */
export function paramsRequiredBy(pack: Pack, params: Params, readers: readonly Draft[]): CompiledPolicy[] {
  const creating = readers.filter(
    ({ severity, requests }) => severity === "deny" && (requests === "write" || requests === "subresources"),
  );
  // Otherwise the param itself could never be created.
  const kinds = distinctKinds(creating.flatMap((draft) => draft.kinds)).filter(
    (kind) => kindKey(kind) !== kindKey(params.kind),
  );
  if (kinds.length === 0) return [];
  const name = `vapsmith-${pack.name}-params-required`;
  const spec = {
    failurePolicy: "Fail",
    paramKind: paramKindOf(params),
    matchConstraints: matchConstraintsOf({ ...pack, createOnly: kinds }, { kinds, requests: "write" }),
    validations: [{ expression: "true" }],
  };
  return [{ name, role: "params", rules: [], kinds, resource: { ...POLICY_TYPE, metadata: { name }, spec } }];
}
