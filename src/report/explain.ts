import type { Pack } from "../builder/pack.ts";
import type { Rule } from "../builder/rule.ts";
import type { Json } from "../json.ts";
import { writeYaml } from "../output/write-yaml.ts";
import { textOfFinding } from "../testing/expectation.ts";
import type { CaseResult } from "../testing/gate.ts";
import type { Headroom } from "../testing/headroom.ts";
import { joinParagraphs } from "./outcomes.ts";
import { formatUsage } from "./headroom.ts";
import { oneLine, printable } from "./printable.ts";
import { formatTable } from "./table.ts";

export interface Explanation {
  readonly pack: Pack;
  /** With the severity that the config gives it. */
  readonly rule: Rule;
  /** The other packs that have a rule of this id. */
  readonly alsoIn: readonly string[];
  readonly flagged?: CaseResult;
  readonly passed?: CaseResult;
  /** A condition that valid objects meet. Absent for a shape rule, which is a walk over tables. */
  readonly cel?: string;
  /** Of a policy that has this rule alone, on the rule's fixtures. */
  readonly headroom?: Headroom;
}

const indented = (text: string): string[] =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => `  ${printable(line)}`);

function formatExample(title: string, result: CaseResult | undefined): string[] {
  if (result?.submission === undefined) return [`${title}: no such fixture holds`];
  const { object, old, subresource, namespaceLabels, user, siteLists } = result.submission;
  const circumstances = Object.entries({ subresource, namespaceLabels, user, siteLists })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `# ${name}: ${JSON.stringify(value)}\n`);
  const yaml = (comment: string, value: Json): string => comment + writeYaml(value);
  const objects = old ? `${yaml("# stored\n", old)}---\n${yaml("# updated\n", object)}` : yaml("", object);
  return [
    `${title}: ${oneLine(result.fixture.name)}`,
    ...indented(circumstances.join("") + objects),
    ...(result.answer?.findings ?? []).map((finding) => `  => ${oneLine(textOfFinding(finding))}`),
  ];
}

export function formatExplanation({ pack, rule, alsoIn, flagged, passed, cel, headroom }: Explanation): string {
  const facts = {
    Severity: rule.severity,
    Kinds: rule.kinds.map(({ kind }) => kind).join(", "),
    Declared: rule.site.toString(),
    Source: rule.source,
    "To skip it": pack.skippable ? `annotate the object with vapsmith/skip: ${rule.id}` : undefined,
    Also: alsoIn.length > 0 ? alsoIn.map((name) => `${name}/${rule.id}`).join(", ") : undefined,
  };
  const rowsOf = (record: Record<string, string | undefined>): string[] =>
    formatTable(Object.entries(record).flatMap(([name, value]) => (value ? [[`  ${name}`, oneLine(value)]] : [])));
  const cost = headroom && {
    "Dearest expression": formatUsage(headroom.expression),
    "Match conditions": formatUsage(headroom.matchConditions),
    Validations: formatUsage(headroom.total),
  };
  return joinParagraphs([
    [`${pack.name}/${rule.id}`, `  ${oneLine(rule.description)}`],
    rowsOf(facts),
    formatExample("Flags", flagged),
    formatExample("Passes", passed),
    cel === undefined
      ? ["CEL: a walk over tables of the kinds' fields; see the pack's policy file"]
      : ["CEL that a valid object meets", ...indented(cel)],
    cost ? ["Cost in a policy of its own, at most on its fixtures, with the share of the limit", ...rowsOf(cost)] : [],
  ]);
}
