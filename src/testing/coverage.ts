import { activationOf, attributesOf } from "../admission/attributes.ts";
import { Kinds } from "../admission/kinds.ts";
import { objectOf } from "../admission/metadata.ts";
import { Store } from "../admission/store.ts";
import { SKIP_ANNOTATION } from "../compile/finding.ts";
import { compileProbe, type Condition, type Observer, type ProbeRequest } from "../compile/probe.ts";
import type { Pack } from "../builder/pack.ts";
import type { ExpressionRule } from "../builder/rule.ts";
import { kindKey } from "../builder/target.ts";
import { unmatched } from "./expectation.ts";
import { requestOf, type Submission } from "./fixture-request.ts";
import type { GateResult } from "./gate.ts";

/** One fixture on its own rule. */
interface Trial {
  /** Whether the fixture holds while the observer steers the rule's conditions. */
  holds(observer: Observer): boolean;
}

/** A test in some source file, with the requests that made it true and those that made it false. */
export interface Coverable extends Pick<Condition, "position"> {
  /** Its own text, where that is known. */
  readonly source?: string;
  /** What it is a part of. */
  readonly rules: readonly string[];
  readonly trueIn: readonly unknown[];
  readonly falseIn: readonly unknown[];
}

/** A condition in the source, which several rules may share through a function. */
export interface CoveredCondition extends Condition, Coverable {
  readonly rules: string[];
  /** The fixtures in which it was true at least once, and those in which it was false. */
  readonly trueIn: Trial[];
  readonly falseIn: Trial[];
}

export interface Mutant {
  readonly condition: CoveredCondition;
  readonly change: "flipped" | "always true" | "always false";
  /** Some fixture fails with the change. */
  readonly isKilled: boolean;
}

export const isCovered = ({ trueIn, falseIn }: Coverable): boolean => trueIn.length > 0 && falseIn.length > 0;

/** The conditions of the rules that the gate ran, in the order of the source, with how their own fixtures drove them. */
export function coverageOf({ built, rules, cases }: GateResult): CoveredCondition[] {
  const kinds = new Kinds([], built.kinds, [], built.settings.kubernetes.newest);
  const conditions = new Map<string, CoveredCondition>();
  for (const rule of rules.filter((rule) => rule.type === "expression")) {
    const probe = compileProbe(built.pack, rule);
    for (const condition of probe.conditions) {
      if (!conditions.has(condition.key))
        conditions.set(condition.key, { ...condition, rules: [], trueIn: [], falseIn: [] });
      conditions.get(condition.key)?.rules.push(rule.id);
    }
    for (const { fixture, submission, difference } of cases.filter((each) => each.rule === rule)) {
      if (submission === undefined || difference.length > 0 || !reaches(rule, submission, built.pack)) continue;
      if (!rule.kinds.some((kind) => kindKey(kind) === kindKey(submission.kind))) continue;
      const request = probeRequestOf(submission, kinds);
      const trial: Trial = {
        holds(observer) {
          const findings = probe.run(request, observer);
          const over = findings && unmatched(fixture.findings, findings);
          return over !== undefined && over.parts.length + over.texts.length === 0;
        },
      };
      const seen = { trueIn: new Set<string>(), falseIn: new Set<string>() };
      // A fixture that holds only by the pack's exemptions fails here, and shows nothing about the rule.
      if (!trial.holds(({ key }, outcome) => (seen[outcome ? "trueIn" : "falseIn"].add(key), outcome))) continue;
      for (const side of ["trueIn", "falseIn"] as const) {
        for (const key of seen[side]) conditions.get(key)?.[side].push(trial);
      }
    }
  }
  return [...conditions.values()].sort(
    ({ position: a }, { position: b }) => a.file.localeCompare(b.file, "en") || a.line - b.line || a.column - b.column,
  );
}

/** Three for each condition. A fixture is run again only if the change alters an outcome that it saw. */
export function mutantsOf(conditions: readonly CoveredCondition[]): Mutant[] {
  return conditions.flatMap((condition) => {
    const { trueIn, falseIn } = condition;
    const mutant = (
      change: Mutant["change"],
      trials: Iterable<Trial>,
      steer: (outcome: boolean) => boolean,
    ): Mutant => {
      const observer: Observer = ({ key }, outcome) => (key === condition.key ? steer(outcome) : outcome);
      return { condition, change, isKilled: [...trials].some((trial) => !trial.holds(observer)) };
    };
    return [
      mutant("flipped", new Set([...trueIn, ...falseIn]), (outcome) => !outcome),
      mutant("always true", falseIn, () => true),
      mutant("always false", trueIn, () => false),
    ];
  });
}

function reaches(
  rule: ExpressionRule,
  { kind, object, old, subresource }: Submission,
  { createOnly = [], skippable }: Pack,
): boolean {
  const isSkipping = skippable === true && SKIP_ANNOTATION in objectOf(objectOf(object.metadata).annotations);
  const isUnjudged = old !== undefined && createOnly.some((other) => kindKey(other) === kindKey(kind));
  return (subresource === "status") === (rule.definition.subresource === "status") && !isSkipping && !isUnjudged;
}

/** A rule is written for whole objects, so a change through `/scale` is put to it as a plain update. */
function probeRequestOf(submission: Submission, kinds: Kinds): ProbeRequest {
  const request = requestOf(
    submission.subresource === "scale" ? { ...submission, subresource: undefined } : submission,
  );
  const attributes = attributesOf(request, kinds);
  const namespace = request.namespaceObject ?? { metadata: { name: attributes.namespace } };
  return {
    ...activationOf(attributes, attributes.resource.version),
    namespaceObject: submission.kind.scope === "Namespaced" ? new Store([], kinds).asNamespace(namespace) : null,
    params: submission.params?.[0],
    siteLists: submission.siteLists,
  };
}
