import { isPolicy } from "../../admission/index.ts";
import type { Client } from "../../cluster/client.ts";
import { discover, type Discovery, knownKindOf } from "../../cluster/discover.ts";
import { InputError } from "../../errors.ts";
import type { PolicySet } from "../../input/policy-set.ts";
import { createJudge, type Judge, type JudgeOptions } from "../check/index.ts";
import { type ClusterPolicies, installedPolicies, withParams } from "./cluster-policies.ts";
import { missingLists, siteListsIn } from "./site-lists.ts";
import type { Voice } from "./voice.ts";

export interface BasisOptions extends JudgeOptions, Voice {
  /** Judge by the cluster's policies. Those given then only say where kinds keep their pod templates. */
  readonly installed?: boolean;
  /** Leave out what the cluster's policies find too. */
  readonly newOnly?: boolean;
  readonly namespace?: string;
  readonly dryRunPods?: boolean;
}

/** What an audit judges by, and the kinds that this covers. */
export interface Basis extends Discovery {
  readonly policies: PolicySet;
  readonly judge: Judge;
  /** The installed policies, where only new findings are wanted. */
  readonly baseline?: Judge;
}

export async function basisOf(client: Client, given: PolicySet, options: BasisOptions): Promise<Basis> {
  const installed = options.installed || options.newOnly ? await installedPolicies(client, options) : undefined;
  if (installed && !installed.resources.some(isPolicy)) {
    const problem = "it has no bound ValidatingAdmissionPolicy to judge by";
    if (!options.newOnly) throw new InputError(client.server, problem, "Leave out --installed.");
    options.onNote?.("no policy is installed, so every finding is new");
  }
  const chosen = options.newOnly ? await withParams(client, given.resources, options) : installed;
  const policies = { ...given, resources: (chosen ?? given).resources };
  const discovery = await discover(client, policies, { pods: options.dryRunPods });
  const served = discovery.served.map(knownKindOf);
  const own = { ...options, served, showsAudited: true };
  if (!chosen) return { ...discovery, policies, judge: createJudge(given, own) };

  // A prediction holds what the server would say, and no more.
  const asServer = ({ resources, paramKinds }: ClusterPolicies): Judge =>
    createJudge(
      { resources, kinds: [], pods: [] },
      { ...own, served: [...served, ...paramKinds], shapeWarnings: false, anySize: false },
    );
  if (!options.newOnly || !installed) return { ...discovery, policies, judge: asServer(chosen) };
  tellOfDroppedLists(chosen, installed, options);
  return { ...discovery, policies, judge: asServer(chosen), baseline: asServer(installed) };
}

function tellOfDroppedLists(next: ClusterPolicies, installed: ClusterPolicies, { onMissingLists }: Voice): void {
  const before = siteListsIn(installed.resources);
  for (const [pack, lists] of siteListsIn(next.resources)) {
    const missing = missingLists(pack, lists, before.get(pack) ?? {});
    if (missing)
      onMissingLists?.({
        ...missing,
        cause: "The installed policies have these, so some findings may be new only for their lack",
      });
  }
}
