import type { InputError } from "../errors.ts";
import { listed } from "../listed.ts";
import { counted } from "./describe.ts";
import { oneLine, printable, printableJson } from "./printable.ts";
import { formatTable } from "./table.ts";

/** Requests, by what a policy did to them. */
export interface Counts {
  readonly denied: number;
  readonly warned: number;
  /** The client was told nothing. */
  readonly audited: number;
}

interface Row extends Counts {
  readonly name: string;
}

/** A namespace, which is "" for cluster-scoped objects, or a user. */
interface Party extends Row {
  readonly rules: readonly { readonly name: string; readonly requests: number }[];
}

/** The sums of an audit log. In each list the row with most requests is first. */
export interface LogReport {
  readonly summary: Counts & { readonly events: number; readonly from?: string; readonly to?: string };
  /** A policy that has no rules stands for itself. The example is of the last request. */
  readonly rules: readonly (Row & { readonly last: string; readonly example: string })[];
  readonly namespaces: readonly Party[];
  readonly users: readonly Party[];
  readonly notes: readonly string[];
  readonly errors: readonly InputError[];
}

const LONGEST_EXAMPLE = 160;

export function formatLogText({ summary, rules, namespaces, users, errors }: LogReport): string {
  const { events, from, to, denied, warned, audited } = summary;
  if (events === 0 && errors.length > 0) return "";
  const rulesOf = (party: Party): string => listed(party.rules.map(({ name, requests }) => `${name} (${requests})`));
  const period = from && to ? ` from ${toSeconds(from)} to ${toSeconds(to)}` : "";
  return [
    ...table("RULE", rules, "LAST FINDING", ({ example }) => shortened(example)),
    ...table("NAMESPACE", namespaces, "RULES", rulesOf),
    ...table("USER", users, "RULES", rulesOf),
    printable(
      `${counted(events, "event")}${period}: ${counted(denied, "request")} denied, ${warned} warned, ${audited} only audited`,
    ),
    "",
  ].join("\n");
}

export function formatLogJson({ notes, errors, ...sums }: LogReport): string {
  return printableJson({
    format: 1,
    ...sums,
    errors:
      errors.length > 0
        ? errors.map(({ place, problem, remedy }) => ({ file: place, message: problem, remedy }))
        : undefined,
    notes: notes.length > 0 ? notes : undefined,
  });
}

function table<Each extends Row>(
  title: string,
  rows: readonly Each[],
  more: string,
  moreOf: (row: Each) => string,
): string[] {
  if (rows.length === 0) return [];
  const cells = rows.map(({ name, denied, warned, audited }) => [
    printable(name || "(none)"),
    ...[denied, warned, audited].map(String),
  ]);
  const last = [more, ...rows.map((row) => oneLine(moreOf(row)))];
  const lines = formatTable([[title, "DENIED", "WARNED", "AUDITED"], ...cells], 1);
  return [...lines.map((line, index) => `${line}  ${last[index]}`), ""];
}

const toSeconds = (time: string): string => time.replace(/\.\d+/, "");

const shortened = (text: string): string =>
  text.length > LONGEST_EXAMPLE ? `${text.slice(0, LONGEST_EXAMPLE)}…` : text;
