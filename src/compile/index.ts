import { InputError } from "../errors.ts";
import type { JsonObject } from "../json.ts";
import type { Pack } from "../rules/pack.ts";
import type { ExpressionRule, Rule, Severity, ShapeRule } from "../rules/rule.ts";
import { distinctKinds, kindKey } from "../rules/target.ts";
import type { Kind } from "../schema/shape.ts";
import { FALSE } from "../terms/build.ts";
import { NOTHING } from "../terms/plan.ts";
import { STAND_DOWN_VARIABLE, assemble, assembleNotice, type Assembled, type Draft } from "./assemble.ts";
import type { PlannedRule } from "./groups.ts";
import { exemptionOf, planOfRule } from "./instantiate.ts";
import type { CompileOptions, CompiledPack, CompiledPolicy } from "./policy.ts";
import { checkPack, checkPlan } from "./refuse.ts";
import { planForScale } from "./scale.ts";
import { byKinds, shares, weightOfRule } from "./shares.ts";
import { Walker } from "./walker/index.ts";

export type { CompileOptions, CompiledPack, CompiledPolicy };

/** Two thirds of the 256 KiB that client-side apply can keep of an object, less room for labels and a name prefix. */
const MOST_BYTES = 172_000;
const BYTES_OF_A_POLICY = 30_000;
const LEAST_BYTES_OF_A_RULE = 700;
/** The server parses no expression of over 100,000 code points. */
const LONGEST_EXPRESSION = 98_000;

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
  const notice = assembleNotice(pack, `${name}-size`, noticed, kindsOfRules(rules));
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
    const [first] = rules;
    if (first === undefined) return [];
    const shapes = rules.filter((rule) => rule.type === "shape");
    const others = rules.filter((rule) => rule.type === "expression");
    const walkers = walkersOf(shapes);
    const apart = shapes.length > 0 && others.length > 0 ? this.fit(`${name}-shape`, severity, shapes) : [];
    const leastBytes = apart.reduce(
      (sum, { policy }) => sum + appliedBytes(policy.resource),
      LEAST_BYTES_OF_A_RULE * others.length,
    );
    const kinds = kindsOfRules(rules);

    const isHopeless = apart.length > 0 && leastBytes > MOST_BYTES;
    const whole = isHopeless
      ? undefined
      : assemble(this.pack, { name, severity, kinds, planned: this.plan(others, kinds), walkers, defersTo });
    if (whole !== undefined && fitsServer(whole.policy.resource)) return [whole];
    if (whole === undefined || apart.length > 0) {
      return [
        ...apart,
        ...this.fit(name, severity, others, severity === "deny" ? walkers.filter((walker) => walker.reportsAll) : []),
      ];
    }
    const units: (readonly Rule[])[] =
      others.length > 0 ? byKinds(others).map((rule) => [rule]) : walkers.map((walker) => walker.rules);
    if (units.length === 1) {
      throw new InputError(
        first.site.toString(),
        `rule ${first.id} alone is too large for a policy`,
        "Split it into several rules, or check less of the shape.",
      );
    }
    // What each policy holds once, whatever its rules, leaves less room for them.
    const fixed = BYTES_OF_A_POLICY + appliedBytesOf(whole, STAND_DOWN_VARIABLE);
    const bytes = appliedBytes(whole.policy.resource) - fixed;
    const weights = new Map(
      units.map((unit) => [
        unit,
        this.plan(
          unit.filter((rule) => rule.type === "expression"),
          kinds,
        ).reduce((sum, planned) => sum + weightOfRule(planned), 1),
      ]),
    );
    for (let count = Math.max(2, Math.ceil(bytes / (MOST_BYTES - fixed))); ; count++) {
      const parts = this.share(
        name,
        { ...whole.draft, planned: [], walkers: [] },
        units,
        weights,
        Math.min(count, units.length),
      );
      if (parts !== undefined) return parts;
      if (count >= units.length)
        return units.flatMap((unit, index) => this.fit(`${name}-${index + 1}`, severity, unit, defersTo));
    }
  }

  /** `count` policies that fit, if shares of equal weight do; a share that is too large counts for more in the next try. */
  private share(
    name: string,
    draft: Draft,
    units: readonly (readonly Rule[])[],
    weights: Map<readonly Rule[], number>,
    count: number,
  ): Assembled[] | undefined {
    for (let attempt = 0; attempt < 3; attempt++) {
      const runs = shares(units, (unit) => weights.get(unit) ?? 0, count);
      const parts = runs.map((run, index) => {
        const rules = run.flat();
        const kinds = kindsOfRules(rules);
        const planned = this.plan(
          rules.filter((rule) => rule.type === "expression"),
          kinds,
        );
        return assemble(this.pack, {
          ...draft,
          name: `${name}-${index + 1}`,
          kinds,
          planned,
          walkers: walkersOf(rules.filter((rule) => rule.type === "shape")),
        });
      });
      if (parts.every(({ policy }) => fitsServer(policy.resource))) return parts;
      const sizes = parts.map(({ policy }) => appliedBytes(policy.resource));
      runs.forEach((run, index) => {
        const total = run.reduce((sum, unit) => sum + (weights.get(unit) ?? 0), 0);
        for (const unit of run)
          weights.set(unit, ((weights.get(unit) ?? 0) / total) * ((sizes[index] ?? 0) - BYTES_OF_A_POLICY));
      });
      if (sizes.reduce((sum, size) => sum + size) > count * MOST_BYTES) break;
    }
    return undefined;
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

function appliedBytesOf({ policy }: Assembled, variable: string): number {
  const { variables } = policy.resource.spec as { variables: JsonObject[] };
  return appliedBytes(variables.find(({ name }) => name === variable) ?? {});
}

/** Rules from one call of `shapeRules` share their shapes, and one walk. */
function walkersOf(rules: readonly ShapeRule[]): Walker[] {
  return rules
    .filter((rule) => rules.find(({ shapes }) => shapes === rule.shapes) === rule)
    .map((first) => new Walker([first, ...rules.filter((rule) => rule !== first && rule.shapes === first.shapes)]));
}

/** The size of an object as kubectl records it, with Go's escapes for `<`, `>` and `&`. */
export function appliedBytes(resource: JsonObject): number {
  const text = JSON.stringify(resource);
  return Buffer.byteLength(text) + 5 * (text.match(/[<>&]/g)?.length ?? 0);
}

function fitsServer(resource: JsonObject): boolean {
  const { matchConditions, variables } = resource.spec as Record<string, { expression: string }[] | undefined>;
  const expressions = [...(matchConditions ?? []), ...(variables ?? [])];
  return (
    appliedBytes(resource) <= MOST_BYTES &&
    expressions.every(({ expression }) => expression.length <= LONGEST_EXPRESSION)
  );
}
