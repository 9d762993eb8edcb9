import { chain, negate, snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import type { Pack } from "../builder/pack.ts";
import type { Rule } from "../builder/rule.ts";
import { termsOf } from "../terms/plan.ts";
import { subterms } from "../terms/rewrite.ts";
import { arg } from "../terms/term.ts";
import { SIZE_LIMIT_RULE } from "./finding.ts";
import { isSurelyValid } from "./gate.ts";
import { groupsOf, type PlannedRule } from "./groups.ts";
import { evaluatorOf } from "./local-variables.ts";
import type { CompiledPolicy } from "./policy.ts";
import { judged, resourceOf, type Draft } from "./resource.ts";
import { declareSearch, type Search } from "./search.ts";
import { Variables } from "./variables.ts";
import { declareSkipped, declareVerdict } from "./verdict.ts";
import type { Walker } from "./walker/index.ts";

export interface Assembled {
  readonly draft: Draft;
  readonly policy: CompiledPolicy;
  readonly search: Search;
  readonly variables: Variables;
}

const SIZE_DENIAL = `(object): too large for this policy to check; make it smaller [${SIZE_LIMIT_RULE}]`;

export function assemble(pack: Pack, draft: Draft): Assembled {
  const { name, severity, kinds, planned, walkers } = draft;
  const variables = new Variables();
  const search = declareSearch(variables, groupsOf(planned), walkers);
  const skipped = pack.skippable ? declareSkipped(variables) : undefined;
  const standsDown =
    draft.defersTo.length > 0
      ? variables.add(
          "hasNewShapeFault",
          hasNewShapeFault(
            draft.defersTo.map((walker) => walker.limitedTo(fieldsReadBy(planned))),
            skipped,
          ),
        )
      : undefined;
  const verdict = declareVerdict(variables, {
    sources: search.sources,
    hint: search.hint,
    severity,
    skipped,
    standsDown,
  });
  const gate = isSurelyValid(planned, walkers);
  const rules: Rule[] = [...walkers.flatMap((walker) => walker.rules), ...planned.map(({ rule }) => rule)];
  const refusesOversize = pack.oversize === "deny" && severity === "deny";
  const validations = [
    { ...verdict, text: `breaks rules of the pack ${pack.name}; \`vapsmith check\` lists the findings` },
    ...(refusesOversize ? [{ expression: search.isComplete, text: SIZE_DENIAL }] : []),
  ];
  const condition = chain("&&", [judged(pack, draft), negate(gate.node)]);
  const isComplete = evaluatorOf(variables, search.isComplete);
  const options = Object.fromEntries(pack.siteLists.map((list) => [list.name, [...list.value]]));
  const policy: CompiledPolicy = {
    name,
    role: severity,
    rules,
    kinds,
    resource: resourceOf(pack, draft, rules, { name: "may-have-faults", condition }, variables, validations),
    reach: {
      onePass: gate.longestText,

      checksAll: (object, oldObject) => isComplete({ object, oldObject }, options) === true,
    },
  };
  return { draft, policy, search, variables };
}

/** The names of the fields that the rules look into. A fault elsewhere cannot be the cause of their findings. */
function fieldsReadBy(planned: readonly PlannedRule[]): Set<string> {
  const locations = [...subterms(...planned.flatMap(({ findings }) => termsOf(findings)))].filter(
    ({ op }) => op === "field",
  );
  return new Set(
    locations
      .map((location) => arg(location, 1))
      .flatMap((key) => (key.op === "constant" ? [key.value as string] : [])),
  );
}

const LONGEST_TEXT_TO_WALK_AGAIN = 20_000;

// Of several denying policies the server reports one at random, and the one that names the typo is the useful one.
function hasNewShapeFault(walkers: readonly Walker[], skipped: Node | undefined): Node {
  const subjects = snippet`oldObject == null ? [dyn(object)] : [dyn(object), dyn(oldObject)]`;
  const tests = walkers.map((walker) => {
    const isSkipped = walker.rules.flatMap(({ id }) => (skipped ? [snippet`${id} in ${skipped}`] : []));
    const isShort = snippet`${subjects}.all(subject, size('%s'.format([${walker.checkedPart(snippet`subject`)}])) <= ${LONGEST_TEXT_TO_WALK_AGAIN})`;
    return chain("&&", [
      ...isSkipped.map(negate),
      isShort,
      walker.fits(subjects, (fits) => snippet`${fits} == (subject != object)`),
    ]);
  });
  return chain("||", tests);
}
