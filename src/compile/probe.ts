import { CelError, toJson, type Activation, type Value } from "../cel/index.ts";
import { print } from "../cel/print.ts";
import { identifier } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import { skipsForSize, type Pack } from "../builder/pack.ts";
import type { ExpressionRule } from "../builder/rule.ts";
import type { Position } from "../builder/site.ts";
import { mark, root } from "../terms/build.ts";
import { passes } from "../terms/plan.ts";
import { Variables } from "./emit/variables.ts";
import { shownFindings } from "./finding.ts";
import { declareFindings } from "./findings/collect.ts";
import { declareNewFindings } from "./findings/ratchet.ts";
import { declareRules } from "./findings/rule-variables.ts";
import { evaluatorOf } from "./local-variables.ts";
import { Lowering } from "./lower/lower.ts";
import { Scope } from "./lower/scope.ts";
import { optimise } from "./optimise/arrange.ts";
import { requestsOf } from "./plan/drafts.ts";
import { planOfRule } from "./plan/instantiate.ts";
import { judgedIn, planningOf, withoutGivingUp, type Requests } from "./plan/planned-rule.ts";

/** A test that is made of no other tests, such as a comparison or `has`. */
export interface Condition {
  /** The same for the same test in a helper that several rules call. */
  readonly key: string;
  readonly position: Position;
}

/** Sees each outcome of a condition, and returns the outcome to go on with. */
export type Observer = (condition: Condition, outcome: boolean) => boolean;

export interface ProbeRequest extends Omit<Activation, "variable"> {
  readonly siteLists?: Readonly<Record<string, readonly string[]>>;
}

/** One rule on its own, for coverage and mutants. It is compiled once, and an observer can change its course. */
export interface Probe {
  readonly conditions: readonly Condition[];
  /** The rule's new findings, each as `path: message`; undefined if the evaluation fails. */
  run(request: ProbeRequest, observer?: Observer): string[] | undefined;
}

export function compileProbe(pack: Pack, rule: ExpressionRule): Probe {
  const conditions: Condition[] = [];
  const probes = requestsOf(rule).map((requests) => ({ requests, ...probeFor(pack, rule, requests, conditions) }));
  return {
    conditions: conditions.filter((condition) => probes.some((probe) => probe.conditions.includes(condition))),
    run: (request, observer) =>
      probes.find(({ requests }) => (requests === "delete") === !request.object)?.run(request, observer),
  };
}

/** Adds the conditions that it meets to those known. */
function probeFor(pack: Pack, rule: ExpressionRule, requests: Requests, conditions: Condition[]): Probe {
  const plan = planOfRule(rule, rule.kinds, {
    ...planningOf(pack, rule, requests),
    intercept(condition, site) {
      const [position] = site.positions();
      if (position === undefined) return condition;
      const key = `${position.file}:${position.line}:${position.column}`;
      const known = conditions.findIndex((other) => other.key === key);
      return mark(condition, known >= 0 ? known : conditions.push({ key, position }) - 1);
    },
  });
  const lowering = new Lowering("size");
  const variables = new Variables(judgedIn(pack, requests));
  const planned = { rule, findings: plan, screen: plan };
  const found = declareRules(variables, [skipsForSize(pack) ? withoutGivingUp(planned) : planned], {
    isAsWritten: true,
    lowering,
  });
  const { findings, areFew } = declareFindings(variables, [{ name: "ruleFindings", found: found.flat() }]);
  const newFindings = declareNewFindings(variables, findings, { areFew });
  const conditionAt = (node: Node): Condition | undefined => conditions[lowering.marks.get(node) ?? -1];

  let observer: Observer | undefined;
  const observe = (node: Node): ((value: Value | CelError) => Value | CelError) | undefined => {
    const condition = conditionAt(node);
    return condition && ((value) => (typeof value === "boolean" && observer ? observer(condition, value) : value));
  };
  const evaluate = evaluatorOf(variables, newFindings, observe);
  const used = new Set([...lowering.marks.keys()].map(conditionAt));
  return {
    conditions: conditions.filter((condition) => used.has(condition)),
    run({ siteLists = {}, ...request }, given) {
      observer = given;
      const records = evaluate(request, {
        ...Object.fromEntries(pack.siteLists.map(({ name }) => [name, []])),
        ...siteLists,
      });
      return records instanceof CelError
        ? undefined
        : shownFindings(toJson(records)).map(({ path, message }) => `${path}: ${message}`);
    },
  };
}

/** The rule as one condition that valid objects meet, for people to read. */
export function celOfRule(pack: Pack, rule: ExpressionRule): string {
  const isDeletion = requestsOf(rule).every((requests) => requests === "delete");
  const plan = planOfRule(rule, rule.kinds, { purpose: "screen", paramKind: pack.params?.kind, isDeletion });
  const names = new Map(isDeletion ? [[root("object"), identifier("oldObject")]] : []);
  return print(new Lowering("speed").lower(passes(optimise(plan)), Scope.of(names)));
}
