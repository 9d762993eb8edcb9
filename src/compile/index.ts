import type { Pack } from "../builder/pack.ts";
import type { ExpressionRule, Rule, Severity, ShapeRule } from "../builder/rule.ts";
import { distinctKinds, kindKey } from "../builder/target.ts";
import type { Kind } from "../schema/shape.ts";
import { FALSE } from "../terms/build.ts";
import { NOTHING } from "../terms/plan.ts";
import { assemble, type Assembled } from "./assemble.ts";
import { assembleNotice } from "./notice.ts";
import type { Draft } from "./resource.ts";
import { MOST_BYTES, appliedBytes, fitsServer } from "./bytes.ts";
import type { PlannedRule } from "./groups.ts";
import { exemptionOf, planOfRule } from "./instantiate.ts";
import type { CompileOptions, CompiledPack, CompiledPolicy } from "./policy.ts";
import { checkPack, checkPlan } from "./refuse.ts";
import { planForScale } from "./scale.ts";
import { byKinds, leastBytesOf, shareOut, weightOfRule } from "./shares.ts";
import { Walker } from "./walker/index.ts";

export { appliedBytes };
export type { CompileOptions, CompiledPack, CompiledPolicy };

/**
 * The policies of a pack: one that denies and one that warns, each split if it is too large, one for each kind whose
 * `/scale` the rules cover, and the notice of skipped rules.
 */
export function compilePack(pack: Pack, options: CompileOptions = {}): CompiledPack {
  checkPack(pack);
  const rules = pack.rules.flatMap((rule): Rule[] => {
    const severity = options.severities?.[rule.id] ?? rule.severity;
    return severity === "off" ? [] : [severity === rule.severity ? rule : { ...rule, severity }];
  });
  const compiler = new PackCompiler(pack, options);
  const ofSeverity = (severity: Severity): Rule[] => rules.filter((rule) => rule.severity === severity);
  const name = `vapsmith-${pack.name}`;
  const main = [
    ...compiler.fit(name, "deny", ofSeverity("deny")),
    ...compiler.fit(`${name}-warnings`, "warn", ofSeverity("warn")),
  ];
  const scale = [
    ...compiler.scale(`${name}-scale`, "deny", ofSeverity("deny")),
    ...compiler.scale(`${name}-scale-warnings`, "warn", ofSeverity("warn")),
  ];
  const noticed = main.filter(({ draft }) => draft.severity === "warn" || pack.oversize !== "deny");
  const notice = assembleNotice(pack, `${name}-size`, noticed);
  return { pack, rules, policies: [...main.map(({ policy }) => policy), ...scale, ...(notice ? [notice] : [])] };
}

const kindsOfRules = (rules: readonly Rule[]): Kind[] => distinctKinds(rules.flatMap(({ kinds }) => kinds));

class PackCompiler {
  private readonly plans = new Map<string, PlannedRule>();

  constructor(
    private readonly pack: Pack,
    private readonly options: CompileOptions,
  ) {}

  /** One policy if the rules fit in one. Otherwise the shape rules get their own, and then equal shares of the rest. */
  fit(name: string, severity: Severity, rules: readonly Rule[], defersTo: readonly Walker[] = []): Assembled[] {
    if (rules.length === 0) return [];
    const shapes = rules.filter((rule) => rule.type === "shape");
    const others = rules.filter((rule) => rule.type === "expression");
    const build = (part: readonly Rule[], partName: string): Assembled =>
      this.assemble(partName, severity, part, defersTo);
    if (shapes.length === 0 || others.length === 0) {
      const units =
        others.length > 0 ? byKinds(others).map((rule) => [rule]) : walkersOf(shapes).map((walker) => walker.rules);
      const weightOf = (unit: readonly Rule[]): number => this.weigh(unit, kindsOfRules(rules));
      return shareOut(name, units, weightOf, build);
    }
    const apart = this.fit(`${name}-shape`, severity, shapes);
    const leastBytes = apart.reduce(
      (sum, { policy }) => sum + appliedBytes(policy.resource),
      leastBytesOf([this.weigh(others, kindsOfRules(others))]),
    );
    const whole = leastBytes > MOST_BYTES ? undefined : build(rules, name);
    if (whole !== undefined && fitsServer(whole.policy.resource)) return [whole];
    const causes = severity === "deny" ? walkersOf(shapes).filter((walker) => walker.reportsAll) : [];
    return [...apart, ...this.fit(name, severity, others, causes)];
  }

  private assemble(name: string, severity: Severity, rules: readonly Rule[], defersTo: readonly Walker[]): Assembled {
    const kinds = kindsOfRules(rules);
    const planned = this.plan(
      rules.filter((rule) => rule.type === "expression"),
      kinds,
    );
    const walkers = walkersOf(rules.filter((rule) => rule.type === "shape"));
    return assemble(this.pack, { name, severity, kinds, planned, walkers, defersTo });
  }

  private weigh(rules: readonly Rule[], kinds: readonly Kind[]): number {
    const planned = this.plan(
      rules.filter((rule) => rule.type === "expression"),
      kinds,
    );
    return planned.reduce((sum, entry) => sum + weightOfRule(entry), 1);
  }

  scale(name: string, severity: Severity, rules: readonly Rule[]): CompiledPolicy[] {
    // A Scale does not show whether its parent is exempt.
    const scalable = kindsOfRules(rules).filter(
      (kind) => kind.scalePath !== undefined && exemptionOf(this.pack, [kind]) === FALSE,
    );
    return scalable.flatMap((kind) => {
      const own = rules.filter(
        (rule): rule is ExpressionRule =>
          rule.type === "expression" && rule.kinds.some((other) => kindKey(other) === kindKey(kind)),
      );
      const planned = this.plan(own, [kind])
        .map(({ rule, findings }) => ({ rule, findings: planForScale(findings, kind) }))
        .flatMap(({ rule, findings }) => (findings === NOTHING ? [] : [{ rule, findings, gate: findings }]));
      const draft: Draft = {
        name: scalable.length > 1 ? `${name}-${kind.plural}` : name,
        severity,
        kinds: [kind],
        subresource: "scale",
        planned,
        walkers: [],
        defersTo: [],
      };
      return planned.length === 0 ? [] : [assemble(this.pack, draft).policy];
    });
  }

  private plan(rules: readonly ExpressionRule[], kinds: readonly Kind[]): PlannedRule[] {
    return rules.map((rule) => {
      const key = [rule.id, ...kinds.map(kindKey).sort()].join();
      const known = this.plans.get(key);
      if (known !== undefined) return known;
      const findings = planOfRule(rule, kinds, { purpose: "findings" });
      checkPlan(this.pack, rule, findings, this.options.oldestKubernetes);
      const planned = { rule, findings, gate: planOfRule(rule, kinds, { purpose: "gate" }) };
      this.plans.set(key, planned);
      return planned;
    });
  }
}

/** Rules from one call of `shapeRules` share their shapes, and one walk. */
function walkersOf(rules: readonly ShapeRule[]): Walker[] {
  return rules
    .filter((rule) => rules.find(({ shapes }) => shapes === rule.shapes) === rule)
    .map((first) => new Walker([first, ...rules.filter((rule) => rule !== first && rule.shapes === first.shapes)]));
}
