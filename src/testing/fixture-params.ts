import { kindOf, nameOf, objectOf } from "../admission/metadata.ts";
import type { Pack } from "../builder/pack.ts";
import { sourcesOf } from "../builder/pack-scope.ts";
import { InputError } from "../errors.ts";
import { FIXTURE, namespaceNamedBy, type Submission } from "./fixture-request.ts";

/** Puts a fixture's param where the pack's bindings look for it: those of its name, or else the first. */
export function withParamsPlaced(submission: Submission, { name: pack, params }: Pack): Submission {
  const placed = submission.params?.map((param) => {
    if (params === undefined) throw new InputError(FIXTURE, `pack ${pack} has no params`, "Leave out `params`.");
    const { group, kind, scope } = params.kind;
    const given = kindOf(param);
    if (given.group !== group || given.kind !== kind)
      throw new InputError(FIXTURE, `the param is a ${given.kind}`, `Give a ${kind}, as pack ${pack} declares.`);
    const sources = sourcesOf(params);
    const source = sources.find(({ name }) => name === nameOf(param)) ?? sources[0];
    const namespace =
      scope === "Cluster" ? undefined : (source?.namespace ?? (namespaceNamedBy(submission) || "default"));
    return { ...param, metadata: { ...objectOf(param.metadata), name: source?.name, namespace } };
  });
  return { ...submission, params: placed };
}
