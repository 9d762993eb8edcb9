import { skipsForSize, type Pack } from "../../builder/pack.ts";
import type { Params } from "../../builder/pack-scope.ts";
import { chain, data, identifier, listOf, negate, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { KNOWN, SKIP_ANNOTATION } from "../finding.ts";
import { declareFindings, type Found } from "../findings/collect.ts";
import { auditAnnotationOf, messageOf } from "../findings/message.ts";
import { declareNewFindings } from "../findings/ratchet.ts";
import { declareRules } from "../findings/rule-variables.ts";
import { judgedIn } from "../plan/planned-rule.ts";
import type { CompiledPolicy } from "../policy.ts";
import type { Walker } from "../shape/walker.ts";
import type { Draft } from "./draft.ts";
import { fieldsReadBy, isJudged } from "./judged.ts";
import { resourceOf } from "./resource.ts";
import { isSurelyValid, scopeOf, surely } from "./screen.ts";
import { ALL_RULES, ESSENTIAL_RULES, isWithin, type Size } from "./size.ts";
import { OBJECTS, Variables } from "./variables.ts";

/** `causes` are the walkers of other policies that deny. */
export function policyOf(pack: Pack, draft: Draft, causes: readonly Walker[], params?: Params): CompiledPolicy {
  const { name, severity, kinds, requests, planned, walkers } = draft;
  const isBounded = skipsForSize(pack) && requests === "write";
  const judged = judgedIn(pack, requests);
  const variables = new Variables(judged);
  const fits = (variable: "fitsAllRules" | "fitsEssentialRules", size: Size): Node | undefined =>
    isBounded
      ? variables.addReserved(variable, snippet`${OBJECTS}.all(subject, ${isWithin(size, pack, snippet`subject`)})`)
      : undefined;
  const [fitsAll, fitsEssential] = [
    fits(KNOWN.fitsAllRules, ALL_RULES),
    fits(KNOWN.fitsEssentialRules, ESSENTIAL_RULES),
  ];

  const found = declareRules(variables, planned);
  const isEssential = (_: Found[], index: number): boolean =>
    isBounded && planned[index]?.rule.definition.essential === true;
  const { findings, hasNone, areFew } = declareFindings(variables, [
    { name: "shapeFindings", found: walkers.map((walker) => walker.declare(variables, !isBounded)), runsIf: fitsAll },
    {
      name: "essentialFindings",
      found: found.filter(isEssential).flat(),
      runsIf: fitsAll && snippet`${fitsAll} || ${fitsEssential ?? fitsAll}`,
    },
    { name: "ruleFindings", found: found.filter((each, index) => !isEssential(each, index)).flat(), runsIf: fitsAll },
  ]);
  const subject = identifier(judged === "both" ? "object" : judged);
  const skipped =
    pack.skippable && requests !== "subresources"
      ? variables.add(
          "skippedRules",
          snippet`dyn(${subject}).metadata.?annotations[?${SKIP_ANNOTATION}].orValue('').findAll('[a-z0-9-]+', 500)`,
        )
      : undefined;
  const newFindings = declareNewFindings(variables, findings, { skipped, areFew, isBounded });
  const isPlainCreate = chain("&&", [snippet`oldObject == null`, ...(skipped ? [snippet`${skipped} == []`] : [])]);
  const isClean =
    hasNone && judged === "both"
      ? snippet`${isPlainCreate} ? ${hasNone} : ${newFindings} == []`
      : snippet`${newFindings} == []`;
  const standsDown = standingDown(variables, draft, causes, skipped, fitsAll);
  const validation = {
    expression: chain("||", [isClean, ...standsDown]),
    message: messageOf(variables, newFindings, severity, areFew),
    text: `breaks rules of the pack ${pack.name}; see \`vapsmith check\``,
  };

  const mayBeFaulty = pack.screen === false ? [] : [negate(isSurelyValid(pack, draft, isBounded))];
  const match = {
    name: mayBeFaulty.length > 0 ? "may-have-faults" : "changed",
    condition: chain("&&", [...isJudged(pack, draft), ...mayBeFaulty, ...hasAnswers(draft)]),
  };
  const rules = [...walkers.flatMap((walker) => walker.rules), ...planned.map(({ rule }) => rule)];
  const auditAnnotations = rules
    .filter(() => severity === "audit")
    .map(({ id }) => ({ key: id, value: auditAnnotationOf(newFindings, id) }));
  const parts = { rules, params, match, variables, validations: [validation], auditAnnotations };
  return { name, role: severity, rules, kinds, resource: resourceOf(pack, draft, parts) };
}

/** It goes last, as the authorizer may be a call to another server. */
function hasAnswers(draft: Draft): Node[] {
  const { questions = [], cases = [] } = draft.answers ?? {};
  const asked = questions.map((question) => surely(question, scopeOf(draft)));
  const [only, ...others] = cases;
  if (only === undefined) return [];
  return others.length > 0
    ? [snippet`${listOf(asked)} in ${data(cases)}`]
    : asked.map((question, index) => (only[index] ? question : negate(question)));
}

/**
 * True if another policy denies a new shape fault in a field that these rules read. Of several denials the server
 * reports one at random, and the one that names the typo is the useful one.
 */
function standingDown(
  variables: Variables,
  draft: Draft,
  causes: readonly Walker[],
  skipped?: Node,
  fits?: Node,
): Node[] {
  return causes
    .filter((walker) => walker.reportsAll)
    .map((walker) => {
      const isSkipped = walker.rules.flatMap(({ id }) => (skipped ? [snippet`${id} in ${skipped}`] : []));
      const isNew = walker
        .limitedTo(fieldsReadBy(draft))
        .fits(OBJECTS, (holds) => snippet`${holds} == (subject != object)`);
      return variables.add("hasNewShapeFault", chain("&&", [...(fits ? [fits] : []), ...isSkipped.map(negate), isNew]));
    });
}
