import type { Activation, CelError, Evaluation } from "../cel/index.ts";
import { BINDING_BUDGET, Evaluator, MATCH_CONDITIONS_BUDGET } from "./evaluator.ts";
import type { Expression, Policy } from "./policy.ts";
import type { Spending } from "./types.ts";

const OUT_OF_BUDGET = "validation failed due to running out of cost budget, no further validation rules will be run";
const MAX_MESSAGE_BYTES = 5 * 1024;
const MAX_ANNOTATION_BYTES = 10 * 1024;

export interface Objection {
  readonly message: string;
  readonly reason: string;
  readonly isError: boolean;
  /** Which validation. */
  readonly index: number;
  /** It denies whatever the binding's actions are. */
  readonly alwaysDenies?: boolean;
}

/** What a policy says of one request with one param, before the binding's actions apply. */
export interface Decision {
  readonly objections: readonly Objection[];
  readonly annotations: readonly (readonly [key: string, value: string])[];
  readonly spending: Omit<Spending, "policy" | "binding">;
  /** For reading variables afterwards. */
  readonly evaluator: Evaluator;
}

export function errorObjection(message: string, index = 0): Objection {
  return { message, reason: "Invalid", isError: true, index };
}

function describeError({ text }: Expression, error: CelError): string {
  return `expression '${text}' resulted in error: ${error.message}`;
}

/** Errors are always among the objections: it is for the caller to apply `failurePolicy`. */
export function decide(policy: Policy, activation: Activation, unlimited: boolean): Decision {
  // The server gives match conditions no namespace.
  const matcher = new Evaluator(policy, { ...activation, namespaceObject: null }, unlimited);
  const evaluator = new Evaluator(policy, activation, unlimited);
  const conditions = matcher.phase(policy.matchConditions, MATCH_CONDITIONS_BUDGET, true);
  const stop = stopAtConditions(policy, conditions.results);
  if (stop) {
    const spending = { matchConditions: conditions.cost, total: 0, dearest: matcher.dearest };
    return { objections: stop, annotations: [], spending, evaluator };
  }

  evaluator.dearest = matcher.dearest;
  const { objections, cost } = validate(policy, evaluator);
  const audit = objections && annotate(policy, evaluator);
  return {
    objections: audit ? [...objections, ...audit.objections] : [errorObjection(OUT_OF_BUDGET)],
    annotations: audit?.annotations ?? [],
    spending: { matchConditions: conditions.cost, total: cost, dearest: evaluator.dearest },
    evaluator,
  };
}

/** Undefined if the policy applies. A false condition outranks another's error. */
function stopAtConditions(policy: Policy, results: readonly Evaluation[] | undefined): Objection[] | undefined {
  if (!results) return [errorObjection(OUT_OF_BUDGET)];
  if (results.some(({ value }) => value === false)) return [];
  const errors = new Set<string>();
  policy.matchConditions.forEach((condition, index) => {
    const error = results[index]?.error;
    if (error) errors.add(describeError(condition, error));
  });
  const joined = [...errors].join(", ");
  return errors.size === 0 ? undefined : [errorObjection(errors.size === 1 ? joined : `[${joined}]`)];
}

/** No objections at all if the validations ran out of budget. */
function validate(policy: Policy, evaluator: Evaluator): { objections?: Objection[]; cost: number } {
  const tests = evaluator.phase(
    policy.validations.map(({ test }) => test),
    BINDING_BUDGET,
    true,
  );
  if (!tests.results) return { cost: tests.cost };
  // Every message is evaluated and charged, also that of a validation which holds.
  const worded = policy.validations.flatMap(({ words }) => words ?? []);
  const messages = evaluator.phase(worded, BINDING_BUDGET - tests.cost, false);

  const objections = policy.validations.flatMap(({ test, words, message, reason = "Invalid" }, index) => {
    const result = tests.results?.[index];
    if (result?.error) return errorObjection(describeError(test, result.error), index);
    if (!messages.results) return errorObjection(`failed messageExpression: ${OUT_OF_BUDGET}`, index);
    if (result?.value === true) return [];
    const computed = usableMessage(words && messages.results[worded.indexOf(words)]);
    const text = computed || trimSpace(message ?? "") || `failed expression: ${trimSpace(test.text)}`;
    return { message: text, reason, isError: false, index };
  });
  return { objections, cost: tests.cost + messages.cost };
}

function usableMessage(result: Evaluation | undefined): string {
  const message = typeof result?.value === "string" ? trimSpace(result.value) : "";
  return message.includes("\n") || Buffer.byteLength(message) > MAX_MESSAGE_BYTES ? "" : message;
}

/** Undefined if the annotations ran out of their own budget. */
function annotate(policy: Policy, evaluator: Evaluator): Pick<Decision, "objections" | "annotations"> | undefined {
  const { results } = evaluator.phase(
    policy.auditAnnotations.map(({ value }) => value),
    BINDING_BUDGET,
    false,
  );
  if (!results) return undefined;
  const objections: Objection[] = [];
  const annotations: [string, string][] = [];
  policy.auditAnnotations.forEach(({ key, value: expression }, index) => {
    const { value, error } = results[index] ?? {};
    if (error) objections.push({ ...errorObjection(describeError(expression, error)), alwaysDenies: true });
    const text = typeof value === "string" ? trimSpace(value) : "";
    if (text !== "") annotations.push([key, Buffer.from(text).toString("utf8", 0, MAX_ANNOTATION_BYTES)]);
  });
  return { objections, annotations };
}

/** Go's idea of white space has U+0085 and lacks U+FEFF. */
function trimSpace(text: string): string {
  const isSpace = (index: number): boolean => /\p{White_Space}/u.test(text.charAt(index));
  let [start, end] = [0, text.length];
  while (start < end && isSpace(start)) start++;
  while (start < end && isSpace(end - 1)) end--;
  return text.slice(start, end);
}
