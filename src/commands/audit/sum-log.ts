import { objectOf, textOf } from "../../admission/metadata.ts";
import type { Finding } from "../../compile/finding.ts";
import { InputError } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { describeFinding, ruleOf } from "../../report/describe.ts";
import type { Counts, LogReport } from "../../report/log-report.ts";
import { findingsIn } from "./log-event.ts";
import { readLog } from "./read-log.ts";

const COLUMNS = { deny: "denied", warn: "warned", audit: "audited" } as const;

type Tally = Record<keyof Counts, number>;
type Party = Tally & { readonly rules: Map<string, number> };
type Rule = Tally & { time: string; example: string };

const none = (): Tally => ({ denied: 0, warned: 0, audited: 0 });

/**
 * Counts the requests in API servers' audit logs at which a policy failed. A file that cannot be read is among the
 * report's errors.
 *
 * @example const { rules } = await sumLogs(["audit.log"]);
 */
export async function sumLogs(
  files: readonly string[],
  { namespace, onProgress }: { readonly namespace?: string; readonly onProgress?: (events: number) => void } = {},
): Promise<LogReport> {
  const sums = new Sums(namespace);
  const notes: string[] = [];
  const errors: InputError[] = [];
  for (const file of files) {
    try {
      const own = await readLog(file, (event) => {
        sums.add(event);
        onProgress?.(sums.events);
      });
      notes.push(...own);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.push(error);
    }
  }
  return { ...sums.report(), notes, errors };
}

class Sums {
  events = 0;
  #from?: string;
  #to?: string;
  readonly #counted = new Set<string>();
  readonly #total = none();
  readonly #rules = new Map<string, Rule>();
  readonly #namespaces = new Map<string, Party>();
  readonly #users = new Map<string, Party>();

  constructor(private readonly onlyNamespace?: string) {}

  add(event: JsonObject): void {
    this.events++;
    // The server writes times in UTC and at one width, so they sort as text.
    const time = textOf(event.requestReceivedTimestamp);
    if (!this.#from || (time !== "" && time < this.#from)) this.#from = time;
    if (!this.#to || time > this.#to) this.#to = time;

    const target = objectOf(event.objectRef);
    const namespace = textOf(target.namespace);
    if (this.onlyNamespace !== undefined && namespace !== this.onlyNamespace) return;
    const findings = findingsIn(event);
    const [gravest] = findings;
    // A request is logged at each of its stages. Its id alone would not do, since a client may choose that.
    if (!gravest || this.#counted.size === this.#counted.add([textOf(event.auditID), time].join(" ")).size) return;

    const column = COLUMNS[gravest.severity];
    this.#total[column]++;
    const user = textOf(objectOf(event.impersonatedUser ?? event.user).username);
    for (const party of [partyIn(this.#namespaces, namespace), partyIn(this.#users, user)]) {
      party[column]++;
      for (const rule of findings.map(ruleOf)) party.rules.set(rule, (party.rules.get(rule) ?? 0) + 1);
    }
    const object = `${textOf(target.resource)} ${[namespace, textOf(target.name)].filter(Boolean).join("/")}`.trim();
    for (const finding of findings) this.#addToRule(finding, object, time);
  }

  report(): Omit<LogReport, "notes" | "errors"> {
    const parties = (sums: Map<string, Party>): LogReport["users"] =>
      mostFirst(sums).map(([name, { rules, ...counts }]) => ({
        name,
        ...counts,
        rules: [...rules].sort(([, a], [, b]) => b - a).map(([name, requests]) => ({ name, requests })),
      }));
    return {
      summary: { events: this.events, from: this.#from, to: this.#to, ...this.#total },
      rules: mostFirst(this.#rules).map(([name, { time, example, ...counts }]) => ({
        name,
        ...counts,
        last: time,
        example,
      })),
      namespaces: parties(this.#namespaces),
      users: parties(this.#users),
    };
  }

  #addToRule(finding: Finding, object: string, time: string): void {
    const rule = this.#rules.get(ruleOf(finding)) ?? { ...none(), time: "", example: "" };
    this.#rules.set(ruleOf(finding), rule);
    rule[COLUMNS[finding.severity]]++;
    if (time >= rule.time) [rule.time, rule.example] = [time, `${object}: ${describeFinding(finding)}`];
  }
}

function partyIn(parties: Map<string, Party>, name: string): Party {
  const party = parties.get(name) ?? { ...none(), rules: new Map<string, number>() };
  parties.set(name, party);
  return party;
}

function mostFirst<Row extends Counts>(rows: Map<string, Row>): [string, Row][] {
  const all = ({ denied, warned, audited }: Counts): number => denied + warned + audited;
  return [...rows].sort(([a, first], [b, second]) => all(second) - all(first) || (a < b ? -1 : 1));
}
