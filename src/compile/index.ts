import { skipsForSize, type Pack } from "../builder/pack.ts";
import type { Rule, Severity } from "../builder/rule.ts";
import { distinctKinds, kindKey } from "../builder/target.ts";
import { groupBy } from "../group-by.ts";
import type { Kind } from "../schema/shape.ts";
import { FALSE } from "../terms/build.ts";
import { NOTHING } from "../terms/plan.ts";
import { appliedBytes, fitsServer } from "./emit/bytes.ts";
import type { Draft } from "./emit/draft.ts";
import { noticeOf } from "./emit/notice.ts";
import { policyOf } from "./emit/rules-policy.ts";
import { exemptionOf } from "./plan/instantiate.ts";
import { planRule, withoutGivingUp, type PlannedRule } from "./plan/planned-rule.ts";
import { withLastFileApart } from "./plan/overflow.ts";
import { checkPack } from "./plan/refuse.ts";
import { planForScale } from "./plan/scale.ts";
import type { CompileOptions, CompiledPack, CompiledPolicy } from "./policy.ts";
import { walkersOf } from "./shape/walker.ts";

export { appliedBytes };
export type { CompileOptions, CompiledPack, CompiledPolicy };

const SEVERITIES = ["deny", "warn"] as const;

/**
 * The policies of a pack: for each topic one that denies and one that warns, the same for each kind whose `/scale` the
 * rules cover, and the notice of what was not checked.
 */
export function compilePack(pack: Pack, options: CompileOptions = {}): CompiledPack {
  checkPack(pack);
  const compiled = compileTopics(pack, options);
  const oversized = compiled.policies.find(({ resource }) => !fitsServer(resource));
  return oversized === undefined ? compiled : { ...compilePack(withLastFileApart(pack, oversized), options), pack };
}

function compileTopics(pack: Pack, options: CompileOptions): CompiledPack {
  const rules = pack.rules.flatMap((rule): Rule[] => {
    const severity = options.severities?.[rule.id] ?? rule.severity;
    return severity === "off" ? [] : [severity === rule.severity ? rule : { ...rule, severity }];
  });
  const plan = (some: readonly Rule[], kinds: readonly Kind[]): PlannedRule[] =>
    some.flatMap((rule) => (rule.type === "expression" ? [planRule(pack, rule, kinds, options)] : []));

  const topics = SEVERITIES.flatMap((severity) =>
    [...groupBy(ofSeverity(rules, severity), ({ topic }) => topic)].map(([topic, own]): Draft => {
      const kinds = kindsOfRules(own);
      return {
        name: nameOf(pack, severity, topic),
        severity,
        kinds,
        planned: plan(own, kinds),
        walkers: walkersOf(own),
      };
    }),
  );
  const scales = SEVERITIES.flatMap((severity) => scaleDrafts(pack, severity, ofSeverity(rules, severity), plan));
  const policies = [...topics, ...scales].map((draft) => {
    const planned = skipsForSize(pack) ? draft.planned.map(withoutGivingUp) : draft.planned;
    const rivals = topics.filter(({ severity }) => severity === "deny" && draft.severity === "deny");
    const causes = draft.subresource ? [] : rivals.flatMap((other) => (other === draft ? [] : other.walkers));
    return policyOf(pack, { ...draft, planned }, causes);
  });
  if (skipsForSize(pack) && rules.length > 0) {
    const kinds = kindsOfRules(rules);
    const name = `vapsmith-${pack.name}-size`;
    policies.push(
      noticeOf(pack, { name, severity: "warn", kinds, planned: plan(rules, kinds), walkers: walkersOf(rules) }),
    );
  }
  return { pack, rules, policies };
}

const ofSeverity = (rules: readonly Rule[], severity: Severity): Rule[] =>
  rules.filter((rule) => rule.severity === severity);

const kindsOfRules = (rules: readonly Rule[]): Kind[] => distinctKinds(rules.flatMap(({ kinds }) => kinds));

const nameOf = ({ name }: Pack, severity: Severity, topic?: string): string =>
  ["vapsmith", name, topic, severity === "warn" && "warnings"].filter(Boolean).join("-");

function scaleDrafts(
  pack: Pack,
  severity: Severity,
  rules: readonly Rule[],
  plan: (rules: readonly Rule[], kinds: readonly Kind[]) => PlannedRule[],
): Draft[] {
  // A Scale does not show whether its parent is exempt.
  const scalable = kindsOfRules(pack.rules).filter(
    (kind) => kind.scalePath !== undefined && exemptionOf(pack, [kind]) === FALSE,
  );
  return scalable.flatMap((kind): Draft[] => {
    const own = rules.filter((rule) => rule.kinds.some((other) => kindKey(other) === kindKey(kind)));
    const planned = plan(own, [kind])
      .map(({ rule, findings }) => ({ rule, findings: planForScale(findings, kind) }))
      .flatMap(({ rule, findings }) => (findings === NOTHING ? [] : [{ rule, findings, screen: findings }]));
    const name = nameOf(pack, severity, "scale") + (scalable.length > 1 ? `-${kind.plural}` : "");
    return planned.length === 0 ? [] : [{ name, severity, kinds: [kind], subresource: "scale", planned, walkers: [] }];
  });
}
