import { print } from "../cel/print.ts";
import { chain, negate, snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import type { Pack } from "../builder/pack.ts";
import { distinctKinds } from "../builder/target.ts";
import type { Assembled } from "./assemble.ts";
import { POLICY_BUDGET } from "./budget.ts";
import { countIn, isWithin, number, textOfParts } from "./cost/totals.ts";
import { SIZE_LIMIT_RULE } from "./finding.ts";
import type { CompiledPolicy } from "./policy.ts";
import { judged, resourceOf, type Draft } from "./resource.ts";
import { Variables } from "./variables.ts";

const NOTICE = `(object): so large that some rules were skipped; \`vapsmith check --no-limits\` runs them all [${SIZE_LIMIT_RULE}]`;

/** Most objects are this small, and working out their prices would take longer than checking them. */
const TINY = { text: 2500, values: 150 };

const isTiny = (text: Node): Node =>
  chain(
    "&&",
    (["text", "values"] as const).map((unit) => snippet`${countIn(text, unit, true)} <= ${number(TINY[unit])}`),
  );

/**
 * The policy that warns when the others skip a rule, as one binding cannot both deny and warn. No policy sees what another
 * does, so it works out their prices again.
 */
export function assembleNotice(pack: Pack, name: string, all: readonly Assembled[]): CompiledPolicy | undefined {
  // Shape rules go last: they reach furthest, and are dear to price.
  const others = all
    .filter(({ search }) => search.isGranted.kind !== "literal")
    .sort((a, b) => a.draft.walkers.length - b.draft.walkers.length);
  if (others.length === 0) return undefined;
  const searches = others.map(({ search }) => search);
  const drafts = others.map(({ draft }) => draft);
  const draft: Draft = {
    name,
    severity: "warn",
    kinds: distinctKinds(drafts.flatMap(({ kinds }) => kinds)),
    planned: drafts.flatMap(({ planned }) => planned),
    walkers: drafts.flatMap(({ walkers }) => walkers),
    defersTo: [],
  };
  const text = textOfParts([
    ...new Map(searches.flatMap(({ parts }) => parts).map((part) => [print(part), part])).values(),
  ]);
  const unpriced = searches.map(({ bound }) => bound).reduce((a, b) => a.max(b));
  const isLarge = negate(
    snippet`[${text}].all(text, ${isTiny(snippet`text`)} || ${isWithin(unpriced, snippet`text`)})`,
  );

  const variables = new Variables();
  // Pricing a policy takes no more than its budget, and this one has two, as it has no message to work out.
  const tests: Node[] = [];
  let spent: Node[] = [];
  others.forEach(({ search, variables: own }, index) => {
    if (index > 1 && spent.length > 0) {
      spent = [variables.add("spent", chain("+", spent))];
      tests.push(snippet`${chain("+", spent)} <= ${number(POLICY_BUDGET)}`);
    }
    tests.push(variables.adopt(own, search.isGranted));
    if (index < others.length - 1) spent.push(...search.overhead.map((node) => variables.adopt(own, node)));
  });
  const validation = { expression: variables.addKnown("isComplete", chain("&&", tests)), text: NOTICE };
  const gate = { name: "is-large", condition: chain("&&", [judged(pack, draft), isLarge]) };
  return {
    name,
    role: "notice",
    rules: [],
    kinds: draft.kinds,
    resource: resourceOf(pack, draft, [], gate, variables, [validation]),
  };
}
