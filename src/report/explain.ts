import type { Json } from "../json.ts";
import { writeYaml } from "../output/write-yaml.ts";
import { type Explanation, explainRule } from "../commands/explain/explain-rule.ts";
import { findConfig, loadBundledProject, loadProject } from "../commands/project/load.ts";
import { textOfFinding } from "../testing/expectation.ts";
import type { CaseResult } from "../testing/gate.ts";
import { joinParagraphs } from "./fixtures.ts";
import { formatSize, formatUsage } from "./headroom.ts";
import { print } from "../commands/print.ts";
import { oneLine, printable } from "./printable.ts";
import { formatTable } from "./table.ts";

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
    "One pass up to": headroom.policy.reach && formatSize(headroom.policy.reach.onePass),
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

/** Outside a project, the rule is looked up in the packs that come with vapsmith. */
export function printExplanation(name: string, { config }: { readonly config?: string }): Promise<number> {
  return print(async () => {
    const project = (config ?? findConfig()) ? await loadProject(config) : await loadBundledProject();
    return { text: formatExplanation(explainRule(project, name)), status: 0 };
  });
}
