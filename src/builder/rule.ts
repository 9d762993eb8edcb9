import { InputError } from "../errors.ts";
import type { Kind, Shape } from "../schema/shape.ts";
import type { Checks } from "./check.ts";
import type { Context } from "./context.ts";
import { SEVERITIES, type Severity } from "../severity.ts";
import type { Fixture } from "./fixture.ts";
import { Site } from "./site.ts";
import { kindsOf, targetsOf, type On, type Subject } from "./target.ts";

const OPERATIONS = ["CREATE", "UPDATE", "DELETE", "CONNECT"] as const;
export type Operation = (typeof OPERATIONS)[number];

export interface RuleDefinition<T, Given = On<T>> {
  /** Lower-case words joined by hyphens. Users name it in configs and annotations, so it should not change. */
  readonly id: string;
  /** One sentence that says what holds for a valid object, and what goes wrong otherwise. */
  readonly description: string;
  /** "deny" if left out. */
  readonly severity?: Severity;
  /** Where the rule comes from, such as the function of the operator that would refuse the object. */
  readonly source?: string;
  readonly on: Given;
  /**
   * CREATE and UPDATE if left out, or UPDATE alone for a rule that reads `context.old`. In a DELETE, the subject is the
   * stored object.
   */
  readonly operations?: readonly Operation[];
  /** The rule judges writes to `/status`, and no others. It can block a controller. */
  readonly subresource?: "status";
  /** It is cheap and linear, and so runs on far larger objects than an advisory pack's other rules. */
  readonly essential?: boolean;
  readonly check: (subject: T, context: Context<T>) => Checks;
  readonly fixtures: readonly Fixture[];
}

interface RuleBase {
  readonly id: string;
  readonly description: string;
  readonly severity: Severity;
  readonly source?: string;
  readonly kinds: readonly Kind[];
  readonly fixtures: readonly Fixture[];
  /** Names the policy that holds the rule, if not the pack's main one. */
  readonly topic?: string;
  /** Where the rule is declared. */
  readonly site: Site;
}

export interface ExpressionRule extends RuleBase {
  readonly type: "expression";
  readonly definition: RuleDefinition<unknown>;
}

export type ShapeFault = "unknown" | "type" | "retired";

export interface ShapeRule extends RuleBase {
  readonly type: "shape";
  readonly fault: ShapeFault;
  /** For each of `kinds`, its shape with everything that is not checked left open. */
  readonly shapes: readonly Shape[];
}

export type Rule = ExpressionRule | ShapeRule;

export const operationsOf = ({ definition }: ExpressionRule): readonly Operation[] =>
  definition.operations ?? ["CREATE", "UPDATE"];

export const IDENTIFIER = /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/;

/**
 * Declares a rule.
 *
 * @example
 * rule({
 *   id: "cron-name-length",
 *   description: "A CronWorkflow's name has at most 52 characters, or it never runs.",
 *   on: CronWorkflow,
 *   check: ({ metadata: { name } }) => check(name.size().lte(52), msg`has ${name.size()} characters; the limit is 52`),
 *   fixtures: [flags("53 characters", cron("a".repeat(53)), "has 53"), passes("52 characters", cron("a".repeat(52)))],
 * });
 */
export function rule<T, Given extends On<T> = On<T>>(definition: RuleDefinition<Subject<Given>, Given>): Rule {
  const site = new Site();
  const fault = faultIn(definition) ?? faultInRequests(definition);
  if (fault !== undefined) throw new InputError(site.toString(), ...fault);
  const {
    id,
    description,
    severity = "deny",
    source,
    fixtures = [],
  } = definition as Partial<typeof definition> & RuleBase;
  return {
    type: "expression",
    id,
    description,
    severity,
    source,
    kinds: kindsOf(targetsOf<T>(definition.on)),
    fixtures,
    site,
    definition: definition as unknown as RuleDefinition<unknown>,
  };
}

/**
 * Puts rules in a policy of their own, named after the topic. That is for a pack too large for one.
 *
 * @example rules: [...specRules, ...inTopic("pods", podRules)]
 */
export function inTopic(topic: string, rules: readonly Rule[]): Rule[] {
  if (!IDENTIFIER.test(topic) || topic.length > 40 || /(^|-)(warnings|audit|size|scale|\d+)(-|$)/.test(topic)) {
    throw new InputError(
      new Site().toString(),
      `${JSON.stringify(topic)} is no topic`,
      'Use up to 40 characters of lower-case words joined by hyphens, other than "warnings", "audit", "size" and "scale".',
    );
  }
  return rules.map((each) => ({ ...each, topic }));
}

const KEYS = [
  "id",
  "description",
  "severity",
  "source",
  "on",
  "operations",
  "subresource",
  "essential",
  "check",
  "fixtures",
];

// Loaders of TypeScript do not check types, so the declaration is checked here too.
function faultIn(definition: unknown): [problem: string, remedy: string] | undefined {
  if (typeof definition !== "object" || definition === null) {
    return ["rule() takes one object", "Write rule({ id, description, on, check, fixtures })."];
  }
  const { id, description, severity, operations, check, fixtures } = definition as Record<string, unknown>;
  if (typeof id !== "string" || !IDENTIFIER.test(id)) {
    return [`${JSON.stringify(id)} is no rule id`, 'Use lower-case words joined by hyphens, such as "name-length".'];
  }
  const stray = Object.keys(definition).find((key) => !KEYS.includes(key));
  if (stray !== undefined) return [`rule ${id} has the unknown key "${stray}"`, `Its keys are ${KEYS.join(", ")}.`];
  if (typeof description !== "string" || description === "") {
    return [`rule ${id} has no description`, "Say in one sentence what holds for a valid object."];
  }
  if (severity !== undefined && !SEVERITIES.includes(severity as Severity)) {
    return [`rule ${id} has the severity ${JSON.stringify(severity)}`, 'Use "deny", "warn" or "audit".'];
  }
  const isOperation = (item: unknown): boolean => OPERATIONS.includes(item as Operation);
  if (
    operations !== undefined &&
    !(Array.isArray(operations) && operations.length > 0 && operations.every(isOperation))
  ) {
    return [`rule ${id} has the operations ${JSON.stringify(operations)}`, `List some of ${OPERATIONS.join(", ")}.`];
  }
  if (typeof check !== "function")
    return [`rule ${id} has no check`, "Add check: (object) => check(condition, message)."];
  if (fixtures !== undefined && !Array.isArray(fixtures)) {
    return [`the fixtures of rule ${id} are no list`, "Write fixtures: [flags(…), passes(…)]."];
  }
  return undefined;
}

/** A rule about requests that its kinds never get would never fire. */
function faultInRequests<T>({
  id,
  on,
  operations,
  subresource,
}: Omit<RuleDefinition<T>, "check">): ReturnType<typeof faultIn> {
  const kinds = kindsOf(targetsOf(on));
  if (new Set(kinds.map(({ sentTo }) => sentTo === undefined)).size > 1)
    return [`rule ${id} is about both stored objects and what is sent to a subresource`, "Make two rules of it."];
  for (const { kind, sentTo, hasStatusSubresource } of kinds) {
    if (subresource !== undefined && ((subresource as string) !== "status" || !hasStatusSubresource)) {
      return [
        `rule ${id} cannot judge the subresource ${JSON.stringify(subresource)} of ${kind}`,
        "Leave it out: scale, resize and ephemeralcontainers are covered unasked, and exec has the kind PodExec.",
      ];
    }
    const possible = sentTo ? [sentTo.operation] : subresource ? ["UPDATE"] : ["CREATE", "UPDATE", "DELETE"];
    const stray = operations?.find((operation) => !possible.includes(operation));
    if (stray !== undefined)
      return [`rule ${id} never meets a ${stray} of ${kind}`, `List only ${possible.join(", ")}.`];
  }
  return undefined;
}
