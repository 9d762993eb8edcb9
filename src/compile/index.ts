import { skipsForSize, type Pack } from "../builder/pack.ts";
import type { Rule } from "../builder/rule.ts";
import { appliedBytes, fitsServer } from "./emit/bytes.ts";
import { noticeOf } from "./emit/notice.ts";
import { paramsRequiredBy } from "./emit/params-required.ts";
import { policyOf } from "./emit/rules-policy.ts";
import { draftsOf, kindsOfRules, needsParams, requestsOf } from "./plan/drafts.ts";
import { planRule, withoutGivingUp } from "./plan/planned-rule.ts";
import { withLastFileApart } from "./plan/overflow.ts";
import { checkDrafts, checkPack } from "./plan/refuse.ts";
import type { CompileOptions, CompiledPack, CompiledPolicy } from "./policy.ts";
import { walkersOf } from "./shape/walker.ts";

export { appliedBytes };
export type { CompileOptions, CompiledPack, CompiledPolicy };

/** The policies of a pack: those of its rules, the demand for its params, and the notice of what was not checked. */
export function compilePack(pack: Pack, options: CompileOptions = {}): CompiledPack {
  checkPack(pack);
  const compiled = compileTopics(pack, options);
  const oversized = compiled.policies.find(({ resource }) => !fitsServer(resource));
  return oversized === undefined ? compiled : { ...compilePack(withLastFileApart(pack, oversized), options), pack };
}

function compileTopics(pack: Pack, { severities, oldestKubernetes }: CompileOptions): CompiledPack {
  const rules = pack.rules.flatMap((rule): Rule[] => {
    const severity = severities?.[rule.id] ?? rule.severity;
    return severity === "off" ? [] : [severity === rule.severity ? rule : { ...rule, severity }];
  });
  const drafts = draftsOf(pack, rules, oldestKubernetes);
  const readers = drafts.filter(needsParams);
  checkDrafts(pack, drafts, readers);

  const rivals = drafts.filter(({ severity, requests }) => severity === "deny" && requests === "write");
  const policies = drafts.map((draft) => {
    const planned = skipsForSize(pack) ? draft.planned.map(withoutGivingUp) : draft.planned;
    const causes = rivals.includes(draft) ? rivals.flatMap((other) => (other === draft ? [] : other.walkers)) : [];
    return policyOf(pack, { ...draft, planned }, causes, readers.includes(draft) ? pack.params : undefined);
  });
  const { params, skippable = false } = pack;
  if (params && (params.required ?? !skippable)) policies.push(...paramsRequiredBy(pack, params, readers));

  const bounded = rules.filter((rule) => skipsForSize(pack) && requestsOf(rule).includes("write"));
  if (bounded.length > 0) {
    const [name, kinds] = [`vapsmith-${pack.name}-size`, kindsOfRules(bounded)];
    const planned = bounded
      .filter((rule) => rule.type === "expression")
      .map((rule) => planRule(pack, rule, kinds, "write", oldestKubernetes));
    const walkers = walkersOf(bounded);
    policies.push(noticeOf(pack, { name, severity: "warn", requests: "write", kinds, planned, walkers }));
  }
  return { pack, rules, policies };
}
