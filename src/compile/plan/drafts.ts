import type { Pack } from "../../builder/pack.ts";
import { operationsOf, type ExpressionRule, type Rule } from "../../builder/rule.ts";
import { SEVERITIES, type Severity } from "../../severity.ts";
import { distinctKinds, kindKey } from "../../builder/target.ts";
import { groupBy } from "../../group-by.ts";
import type { Kind } from "../../schema/shape.ts";
import { FALSE, root } from "../../terms/build.ts";
import { NOTHING, termsOf } from "../../terms/plan.ts";
import type { Draft } from "../emit/draft.ts";
import { walkersOf } from "../shape/walker.ts";
import { exemptionOf } from "./instantiate.ts";
import { planRule, type PlannedRule, type Requests } from "./planned-rule.ts";
import { answered, questionsIn } from "./questions.ts";
import { planForScale } from "./scale.ts";

const SUFFIXES: Readonly<Record<Severity, string>> = { deny: "", warn: "warnings", audit: "audit" };

export const kindsOfRules = (rules: readonly Rule[]): Kind[] => distinctKinds(rules.flatMap(({ kinds }) => kinds));

/** The requests that a rule asks to judge. It also covers `/scale`, where it has something to say. */
export function requestsOf(rule: Rule): Requests[] {
  if (rule.type === "shape") return ["write"];
  if (rule.kinds.some(({ sentTo }) => sentTo)) return ["subresources"];
  if (rule.definition.subresource !== undefined) return [rule.definition.subresource];
  return [...new Set(operationsOf(rule).map((operation) => (operation === "DELETE" ? "delete" : "write")))];
}

/** Rules that would share a policy, were it not for params and the authorizer. */
interface Group extends Pick<Draft, "requests" | "severity"> {
  readonly words: readonly (string | undefined)[];
  readonly rules: readonly Rule[];
  /** By default those of the rules. */
  readonly kinds?: readonly Kind[];
}

/** Sorts rules into policies. */
export function draftsOf(pack: Pack, rules: readonly Rule[], oldestKubernetes?: string): Draft[] {
  const ofSeverity = (severity: Severity, requests: Requests): Rule[] =>
    rules.filter((rule) => rule.severity === severity && requestsOf(rule).includes(requests));
  const topics = (["write", "status", "delete", "subresources"] as const).flatMap((requests) =>
    SEVERITIES.flatMap((severity) =>
      [...groupBy(ofSeverity(severity, requests), ({ topic }) => topic)].map(([topic, own]): Group => {
        return { requests, severity, words: [topic, requests === "write" ? undefined : requests], rules: own };
      }),
    ),
  );
  const scalable = scalableKindsOf(pack);
  const scales = SEVERITIES.flatMap((severity) =>
    scalable.map((kind): Group => {
      const own = ofSeverity(severity, "write").filter(
        (rule) => rule.type === "expression" && rule.kinds.some((other) => kindKey(other) === kindKey(kind)),
      );
      const words = ["scale", scalable.length > 1 ? kind.plural : undefined];
      return { requests: "scale", severity, words, rules: own, kinds: [kind] };
    }),
  );
  return [...topics, ...scales].flatMap((group) => draftsOfGroup(pack, group, oldestKubernetes));
}

/** A Scale shows neither its parent's labels nor whether that is exempt. */
function scalableKindsOf(pack: Pack): Kind[] {
  return kindsOfRules(pack.objectSelector ? [] : pack.rules).filter(
    (kind) => kind.scalePath !== undefined && exemptionOf(pack, [kind]) === FALSE,
  );
}

function draftsOfGroup(pack: Pack, group: Group, oldestKubernetes?: string): Draft[] {
  const { requests, severity, words } = group;
  const plan = (rules: readonly Rule[]): { kinds: readonly Kind[]; planned: PlannedRule[] } => {
    const { kinds = kindsOfRules(rules) } = group;
    const planned = rules
      .filter((rule) => rule.type === "expression")
      .map((rule) => planRule(pack, rule, kinds, requests, oldestKubernetes));
    return { kinds, planned: requests === "scale" ? planned.flatMap((each) => forScale(each, kinds)) : planned };
  };
  const draft = (rules: readonly Rule[], parts: ReturnType<typeof plan>, ...more: string[]): Draft[] => {
    const name = ["vapsmith", pack.name, ...words, ...more, SUFFIXES[severity]].filter(Boolean).join("-");
    const walkers = walkersOf(rules);
    return parts.planned.length + walkers.length === 0 ? [] : [{ name, severity, requests, ...parts, walkers }];
  };
  const asking = (rule: ExpressionRule): Draft[] => {
    const { kinds, planned } = plan([rule]);
    return planned
      .flatMap(({ findings }) => answered(rule, findings))
      .flatMap(({ answers, plan: left }, _, all) => {
        const told = all.length > 1 ? (answers.cases[0] ?? []).map((answer) => (answer ? "can" : "cannot")) : [];
        const parts = { kinds, planned: [{ rule, findings: left, screen: left }] };
        return draft([rule], parts, rule.id, ...told).map((each) => ({ ...each, answers }));
      });
  };

  const { planned } = plan(group.rules);
  const askers = planned.filter(({ findings }) => questionsIn(findings).length > 0).map(({ rule }) => rule);
  // A missing param must not silence the rules that do without it.
  const readers: Rule[] = planned.filter((each) => readsParams(each) && !askers.includes(each.rule)).map((r) => r.rule);
  const others = group.rules.filter((rule) => !readers.includes(rule) && !askers.some((other) => other === rule));
  return [...draft(others, plan(others)), ...draft(readers, plan(readers), "params"), ...askers.flatMap(asking)];
}

const readsParams = ({ findings }: PlannedRule): boolean =>
  termsOf(findings).some(({ free }) => free.has(root("params")));

export const needsParams = ({ planned, answers }: Draft): boolean =>
  planned.some(readsParams) || (answers?.questions ?? []).some(({ free }) => free.has(root("params")));

function forScale({ rule, findings: whole }: PlannedRule, [kind]: readonly Kind[]): PlannedRule[] {
  const findings = kind ? planForScale(whole, kind) : NOTHING;
  return findings === NOTHING ? [] : [{ rule, findings, screen: findings }];
}
