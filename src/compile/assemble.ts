import { print } from "../cel/print.ts";
import { chain, negate, snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import type { JsonObject } from "../json.ts";
import type { Pack } from "../rules/pack.ts";
import type { Rule, Severity } from "../rules/rule.ts";
import { kindKey } from "../rules/target.ts";
import type { Kind } from "../schema/shape.ts";
import { FALSE } from "../terms/build.ts";
import { termsOf } from "../terms/plan.ts";
import { subterms } from "../terms/rewrite.ts";
import { arg } from "../terms/term.ts";
import { POLICY_BUDGET } from "./budget.ts";
import { countIn, isWithin, number, textOfParts } from "./cost/totals.ts";
import { RULES_ANNOTATION, SIZE_LIMIT_RULE } from "./finding.ts";
import { isJudged, isSurelyValid } from "./gate.ts";
import { groupsOf, type PlannedRule } from "./groups.ts";
import { exemptionOf } from "./instantiate.ts";
import { OPTIONS_VARIABLE, optionsExpression } from "./options.ts";
import type { CompiledPolicy } from "./policy.ts";
import { declareSearch, type Search } from "./search.ts";
import { SMALL_VARIABLE } from "./size-guard.ts";
import { Variables } from "./variables.ts";
import { declareSkipped, declareVerdict } from "./verdict.ts";
import type { Walker } from "./walker/index.ts";

/** What goes into one policy. */
export interface Draft {
  readonly name: string;
  readonly severity: Severity;
  readonly kinds: readonly Kind[];
  readonly subresource?: "scale";
  readonly planned: readonly PlannedRule[];
  readonly walkers: readonly Walker[];
  /** Walkers in another policy, whose faults are the likely cause of this one's. */
  readonly defersTo: readonly Walker[];
}

export interface Assembled {
  readonly draft: Draft;
  readonly policy: CompiledPolicy;
  readonly search: Search;
}

export const STAND_DOWN_VARIABLE = "hasNewShapeFault";

const SIZE_NOTICE = `(object): so large that some rules may have been skipped; \`vapsmith check --no-limits\` runs them all [${SIZE_LIMIT_RULE}]`;
const SIZE_DENIAL = `(object): too large for this policy to check; make it smaller [${SIZE_LIMIT_RULE}]`;

export function assemble(pack: Pack, draft: Draft): Assembled {
  const { name, severity, kinds, planned, walkers } = draft;
  const variables = new Variables();
  const search = declareSearch(variables, groupsOf(planned), walkers, POLICY_BUDGET);
  const skipped = pack.skippable ? declareSkipped(variables) : undefined;
  const standsDown =
    draft.defersTo.length > 0
      ? variables.add(
          STAND_DOWN_VARIABLE,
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
  const policy: CompiledPolicy = {
    name,
    role: severity,
    rules,
    kinds,
    resource: resourceOf(pack, draft, rules, { name: "may-have-faults", condition }, variables, validations),
    reach: `one pass up to about ${kilobytes(gate.longestText)}`,
  };
  return { draft, policy, search };
}

/**
 * Only the policies themselves know what they skip, and working that out again would double their size. So the notice
 * goes by the size of the object, from where the dearer rules of the shipped packs begin to be skipped.
 */
const NOTICED_FROM = { characters: 50_000, items: 500 };

/** The policy that warns of an object for which the others may skip rules, as one binding cannot both deny and warn. */
export function assembleNotice(
  pack: Pack,
  name: string,
  others: readonly Assembled[],
  kinds: readonly Kind[],
): CompiledPolicy | undefined {
  const limits = others.flatMap(({ search }) => search.limits);
  const parts = [...new Map(others.flatMap(({ search }) => search.parts).map((part) => [print(part), part])).values()];
  const isSmall = isWithin(limits, textOfParts(parts));
  if (isSmall.kind === "literal") return undefined;
  const drafts = others.map(({ draft }) => draft);
  const draft: Draft = {
    name,
    severity: "warn",
    kinds,
    planned: drafts.flatMap(({ planned }) => planned),
    walkers: drafts.flatMap(({ walkers }) => walkers),
    defersTo: [],
  };
  const { characters, items } = NOTICED_FROM;
  const isLarge = snippet`[${textOfParts(parts)}].all(text, size(text) > ${characters} * (oldObject == null ? 1 : 2) ||
    size(text) > ${items} * 4 && ${countIn(snippet`text`, "items")} > ${number(items)} * (oldObject == null ? 1.0 : 2.0))`;
  const condition = chain("&&", [judged(pack, draft), isLarge]);
  const variables = new Variables();
  const validation = { expression: variables.add(SMALL_VARIABLE, isSmall), text: SIZE_NOTICE };
  const resource = resourceOf(pack, draft, [], { name: "is-large", condition }, variables, [validation]);
  return {
    name,
    role: "notice",
    rules: [],
    kinds,
    resource,
    reach: `warns from ${kilobytes(characters)} or ${items} list items`,
  };
}

function judged(pack: Pack, { planned, walkers, kinds, subresource }: Draft): Node {
  return isJudged(planned, walkers, kinds, subresource ? FALSE : exemptionOf(pack, kinds));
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

const kilobytes = (characters: number): string =>
  characters < 10_000 ? `${(characters / 1000).toFixed(1)} KB` : `${Math.floor(characters / 1000)} KB`;

function resourceOf(
  pack: Pack,
  { name, kinds, subresource }: Draft,
  rules: readonly Rule[],
  gate: { name: string; condition: Node },
  variables: Variables,
  validations: readonly { expression: Node; message?: Node; text: string }[],
): JsonObject {
  const lists = Object.fromEntries(pack.siteLists.map((list) => [list.name, list.value]));
  const options = pack.siteLists.length > 0 ? [{ name: OPTIONS_VARIABLE, expression: optionsExpression(lists) }] : [];
  const needed = variables.neededBy(
    validations.flatMap(({ expression, message }) => (message ? [expression, message] : [expression])),
  );
  const isCreateOnly = (kind: Kind): boolean =>
    (pack.createOnly ?? []).some((other) => kindKey(other) === kindKey(kind));
  return {
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingAdmissionPolicy",
    metadata: { name, annotations: { [RULES_ANNOTATION]: rules.map(({ id }) => id).join(", ") || SIZE_LIMIT_RULE } },
    spec: {
      failurePolicy: "Fail",
      matchConstraints: {
        resourceRules: kinds.map((kind) => ({
          apiGroups: [kind.group],
          apiVersions: [kind.version],
          operations: subresource ? ["UPDATE"] : isCreateOnly(kind) ? ["CREATE"] : ["CREATE", "UPDATE"],
          resources: [subresource ? `${kind.plural}/${subresource}` : kind.plural],
        })),
      },
      matchConditions: [{ name: gate.name, expression: print(gate.condition) }],
      variables: [
        ...options,
        ...needed.map((variable) => ({ name: variable.name, expression: print(variable.value) })),
      ],
      validations: validations.map(({ expression, message, text }) => ({
        expression: print(expression),
        ...(message && { messageExpression: print(message) }),
        message: text,
        reason: pack.reason ?? "Forbidden",
      })),
    },
  };
}
