import { CompileError, KUBERNETES_VERSIONS, NEWEST_KUBERNETES, compile } from "../../cel/index.ts";
import { snippet, splice } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { InputError } from "../../errors.ts";
import { checkTraitsOf, type Pack } from "../../builder/pack.ts";
import { sourcesOf } from "../../builder/pack-scope.ts";
import type { Rule } from "../../builder/rule.ts";
import { termsOf, type Plan } from "../../terms/plan.ts";
import { subterms } from "../../terms/rewrite.ts";
import type { Draft } from "../emit/draft.ts";
import { SIZE_LIMIT_RULE } from "../finding.ts";

// Mistakes in a pack that are best reported at the rule, before they show as a fault of some policy.

export function checkPack(pack: Pack): void {
  checkTraitsOf(pack);
  const { name, rules } = pack;
  for (const rule of rules) {
    const first = rules.find(({ id }) => id === rule.id);
    if (rule.id === SIZE_LIMIT_RULE)
      throw new InputError(rule.site.toString(), `the rule id ${rule.id} is reserved`, "Choose another.");
    if (first === undefined || rules.indexOf(first) === rules.lastIndexOf(rule)) continue;
    throw new InputError(
      rule.site.toString(),
      `pack ${name} has a second rule ${rule.id}; the first is at ${first.site.toString()}`,
      "Give one of them another id.",
    );
  }
}

/** `readers` are the drafts that need the pack's params. */
export function checkDrafts(pack: Pack, drafts: readonly Draft[], readers: readonly Draft[]): void {
  const refuse = (problem: string, remedy: string): never => {
    throw new InputError(pack.site.toString(), `pack ${pack.name} ${problem}`, remedy);
  };
  for (const { name } of drafts.filter((draft) => drafts.find(({ name }) => name === draft.name) !== draft))
    refuse(`would have two policies named ${name}`, "Rename the topic or the rule that it is named after.");
  const sent = drafts.flatMap(({ kinds }) => kinds).find(({ sentTo }) => sentTo);
  if (sent && pack.objectSelector)
    refuse(`has an objectSelector, which no ${sent.kind} can match`, "Give the rules about it a pack of their own.");
  const isLocal = pack.params?.kind.scope === "Namespaced" && sourcesOf(pack.params).some((from) => !from.namespace);
  const global = readers.flatMap(({ kinds }) => kinds).find(({ scope }) => scope === "Cluster");
  if (isLocal && global)
    refuse(`takes params from each object's namespace, and a ${global.kind} has none`, "Give params.from a namespace.");
}

export function checkPlan(pack: Pack, rule: Rule, plan: Plan, oldest = KUBERNETES_VERSIONS[0]): void {
  const refuse = (problem: string, remedy: string): never => {
    throw new InputError(rule.site.toString(), `rule ${rule.id} ${problem}`, remedy);
  };
  for (const subject of subterms(...termsOf(plan))) {
    if (subject.op === "call" && subject.name === "option") {
      const [, list] = subject.args;
      const name = list?.op === "constant" ? (list.value as string) : "";
      if (!pack.siteLists.some((declared) => declared.name === name))
        refuse(`reads the site list ${name}, which pack ${pack.name} lacks`, "Add it to the pack's siteLists.");
    }
    if (subject.op !== "cel" || subject.isTotal) continue;
    const tree = splice(
      subject.tree,
      subject.args.map(() => snippet`dyn(object)`),
    );
    const problem = problemIn(tree, oldest);
    if (problem === undefined) continue;
    if (problemIn(tree, NEWEST_KUBERNETES) !== undefined)
      refuse(`has CEL that does not compile: ${problem}`, "Correct the text of cel`…`.");
    const since = KUBERNETES_VERSIONS.find((version) => problemIn(tree, version) === undefined);
    refuse(
      `has CEL that Kubernetes ${oldest} refuses: ${problem}`,
      `It needs ${since}: raise the oldest version in the config, or do without it.`,
    );
  }
}

function problemIn(tree: Node, kubernetes: string | undefined): string | undefined {
  try {
    compile(tree, { kubernetes });
    return undefined;
  } catch (error) {
    if (error instanceof CompileError) return error.problem;
    throw error;
  }
}
