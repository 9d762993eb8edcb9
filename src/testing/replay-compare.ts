import { reachesClientAsWarning } from "../admission/dispatch.ts";
import { objectOf, textOf } from "../admission/metadata.ts";
import type { AdmissionResult, Failure } from "../admission/types.ts";
import { findingsOf, parseFindings } from "../compile/finding.ts";
import type { JsonObject } from "../json.ts";
import { lineOfFinding } from "./expectation.ts";

const DENIAL = /ValidatingAdmissionPolicy '([^']*)' (?:with binding '[^']*' )?denied request: (.*)$/s;
const WARNING = /^Validation failed for ValidatingAdmissionPolicy '([^']*)' with binding '[^']*': (.*)$/s;
/** Past this in total, the server cuts each warning short and drops the later ones. */
const WARNING_BUDGET = 4096;
const MAX_SHOWN = 600;

export interface ServerReply {
  readonly ok: boolean;
  readonly message: string;
  readonly warnings: readonly string[];
}

interface Said {
  readonly policy: string;
  readonly message: string;
}

function parsed(pattern: RegExp, text: string): Said[] {
  const [, policy, message = ""] = pattern.exec(text) ?? [];
  return policy === undefined ? [] : [{ policy, message }];
}

export const isDenial = (message: string): boolean => DENIAL.test(message);

/** The server refused the object for a cause of its own, so no policy saw it. */
export function isRefusal({ ok, message }: ServerReply): boolean {
  return !ok && !isDenial(message);
}

/** Lines that say how the server's reply differs from the local answer; none if they agree. */
export function differenceOfReply(reply: ServerReply, local: AdmissionResult, object: JsonObject): string[] {
  const mask = maskOfGeneratedName(object);
  const agrees = (failure: Failure, said: Said): boolean =>
    failure.policy === said.policy && saysTheSame(failure, said, mask);
  const shown = (side: string, what: string, { policy, message }: Said): string =>
    `${side} ${what}  ${policy}: ${message.length > MAX_SHOWN ? `${message.slice(0, MAX_SHOWN)}…` : message}`;

  // Of several policies that deny, the server reports any one.
  const denials = local.failures.filter(({ actions }) => actions.includes("Deny"));
  const denied = reply.ok ? [] : parsed(DENIAL, reply.message);
  const deniesAlike = denied[0] ? denials.some((failure) => agrees(failure, denied[0] as Said)) : denials.length === 0;
  const lines = deniesAlike
    ? []
    : [
        ...(denials.length > 0 ? denials.map((each) => shown("- local ", "denies", each)) : ["- local  admits"]),
        ...(denied[0] ? [shown("+ server", "denies", denied[0])] : ["+ server admits"]),
      ];

  const warnings = local.failures.filter(reachesClientAsWarning);
  const warned = reply.warnings.flatMap((warning) => parsed(WARNING, warning));
  const mayBeCut = warnings.reduce((sum, each) => sum + fullLength(each), 0) > WARNING_BUDGET;
  const isCut = (failure: Failure, { policy }: Said): boolean => mayBeCut && failure.policy === policy;
  const pairs = (failure: Failure, said: Said): boolean => agrees(failure, said) || isCut(failure, said);
  return [
    ...lines,
    ...warnings
      .filter((each) => !warned.some((said) => pairs(each, said)))
      .map((each) => shown("- local ", "warns", each)),
    ...warned
      .filter((said) => !warnings.some((each) => pairs(each, said)))
      .map((said) => shown("+ server", "warns", said)),
  ];
}

function fullLength({ policy, binding, message }: Failure): number {
  return [...`Validation failed for ValidatingAdmissionPolicy '${policy}' with binding '${binding}': ${message}`]
    .length;
}

/** The server goes through maps in any order, so its findings may be in another, and others may be those that fit. */
function saysTheSame(failure: Failure, { policy, message }: Said, mask: (text: string) => string): boolean {
  if (mask(failure.message) === mask(message)) return true;
  const severity = failure.actions.includes("Deny") ? "deny" : "warn";
  const linesOf = (text: string): string[] => parseFindings(policy, severity, text).map(lineOfFinding).map(mask);
  const [ours, theirs] = [linesOf(failure.message), linesOf(message)];
  const all = findingsOf(failure).map(lineOfFinding).map(mask);
  if (failure.isError || theirs.length === 0) return false;
  return all.length > ours.length
    ? theirs.length < all.length && theirs.every((line) => all.includes(line))
    : ours.sort().join("\n") === theirs.sort().join("\n");
}

function maskOfGeneratedName({ metadata }: JsonObject): (text: string) => string {
  const { name, generateName } = objectOf(metadata);
  const prefix = name === undefined ? textOf(generateName).slice(0, 58) : "";
  const generated = new RegExp(`${prefix.replace(/\W/g, "\\$&")}[a-z0-9]{5}`, "g");
  return (text) => (prefix === "" ? text : text.replace(generated, "(generated name)"));
}
