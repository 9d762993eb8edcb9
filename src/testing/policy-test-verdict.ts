import { reachesClientAsWarning } from "../admission/dispatch.ts";
import type { AdmissionResult, Failure } from "../admission/types.ts";
import { lineOfError, unmatched } from "./expectation.ts";
import type { Expectation } from "./policy-test-format.ts";

const ACTIONS = { deny: "Deny", warn: "Warn", allow: "Audit", unmatched: undefined } as const;

/** A binding that finds no param and allows that has asked its policy nothing. */
function verdictOf({ verdict, spending, failures, ignored }: AdmissionResult): Expectation["verdict"] {
  return spending.length + failures.length + ignored.length === 0 ? "unmatched" : verdict;
}

/** Lines that say how an answer differs from what a test expects; none if they agree. */
export function differenceOfAnswer(expected: Expectation, answer: AdmissionResult): string[] {
  const { failures } = answer;
  const errors = [...failures.filter(({ isError }) => isError), ...answer.ignored];
  const unforeseen = errors.filter(({ message }) => expected.error === undefined || !message.includes(expected.error));
  const action = ACTIONS[expected.verdict];
  const said = failures.filter(({ actions }) => action && actions.includes(action)).map(({ message }) => message);
  const warnings = [...new Set(failures.filter(reachesClientAsWarning).map(({ message }) => message))];
  const over = unmatched(expected.warnings ?? [], expected.warnings ? warnings : []);
  const verdict = verdictOf(answer);
  const lacking = [
    ...(verdict === expected.verdict ? [] : [expected.verdict]),
    ...(expected.message ?? []).flatMap((part) => (said.some((each) => each.includes(part)) ? [] : `message: ${part}`)),
    ...over.parts.map((part) => `warning: ${part}`),
    ...(over.parts.length === 0 && over.texts.length > 0 ? [`no more than ${expected.warnings?.length} warnings`] : []),
    ...(expected.error === undefined || errors.length > unforeseen.length ? [] : [`error: ${expected.error}`]),
  ];
  const found = failures.filter(({ isError }) => !isError).map(lineOfFailure);
  return [
    ...lacking.map((wish) => `- expected  ${wish}`),
    ...(lacking.length === 0 ? [] : (found.length > 0 ? found : [verdict]).map((line) => `+ found     ${line}`)),
    ...(lacking.length > 0 && verdict === "unmatched" ? [whyUnmatched(answer)] : []),
    ...unforeseen.map(({ policy, message }) => lineOfError(`${policy}: ${message}`)),
    ...(unforeseen.length > 0 ? ["  Mend the policy, or expect this with `error`."] : []),
    ...differenceOfAnnotations(expected.auditAnnotations ?? {}, answer.auditAnnotations),
  ];
}

function lineOfFailure({ actions, message, policy }: Failure): string {
  return `${actions.join(", ").toLowerCase()}: ${message} [${policy}]`;
}

function whyUnmatched({ matched }: AdmissionResult): string {
  return matched
    ? "  A binding covers the request, but finds no param."
    : "  No policy with a binding covers the request. Compare it with the resource rules and the selectors.";
}

/** The server puts the policy's name before a key, which a test may leave out. */
function differenceOfAnnotations(
  expected: NonNullable<Expectation["auditAnnotations"]>,
  found: AdmissionResult["auditAnnotations"],
): string[] {
  return Object.entries(expected).flatMap(([key, part]) => {
    const named = Object.entries(found).filter(([name]) => name === key || name.endsWith(`/${key}`));
    if (part === null ? named.length === 0 : named.some(([, value]) => value.includes(part))) return [];
    const shown = (named.length > 0 ? named : Object.entries(found)).map(([name, value]) => `${name}: ${value}`);
    return [
      `- expected  ${part === null ? `no audit annotation ${key}` : `audit annotation ${key}: ${part}`}`,
      ...(shown.length > 0 ? shown : ["no audit annotation"]).map((line) => `+ found     ${line}`),
    ];
  });
}
