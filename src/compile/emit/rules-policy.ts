import { skipsForSize, type Pack } from "../../builder/pack.ts";
import { chain, negate, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { KNOWN, SKIP_ANNOTATION } from "../finding.ts";
import { declareFindings, type Found } from "../findings/collect.ts";
import { messageOf } from "../findings/message.ts";
import { declareNewFindings } from "../findings/ratchet.ts";
import { declareRules } from "../findings/rule-variables.ts";
import type { CompiledPolicy } from "../policy.ts";
import type { Walker } from "../shape/walker.ts";
import type { Draft } from "./draft.ts";
import { fieldsReadBy, isJudged } from "./judged.ts";
import { resourceOf } from "./resource.ts";
import { isSurelyValid } from "./screen.ts";
import { ALL_RULES, ESSENTIAL_RULES, isWithin, type Size } from "./size.ts";
import { OBJECTS, Variables } from "./variables.ts";

/** `causes` are the walkers of other policies that deny. */
export function policyOf(pack: Pack, draft: Draft, causes: readonly Walker[]): CompiledPolicy {
  const { name, severity, kinds, planned, walkers } = draft;
  const isBounded = skipsForSize(pack) && draft.subresource === undefined;
  const variables = new Variables();
  const fits = (variable: "fitsAllRules" | "fitsEssentialRules", size: Size): Node | undefined =>
    isBounded
      ? variables.addReserved(variable, snippet`${OBJECTS}.all(subject, ${isWithin(size, pack, snippet`subject`)})`)
      : undefined;
  const [fitsAll, fitsEssential] = [
    fits(KNOWN.fitsAllRules, ALL_RULES),
    fits(KNOWN.fitsEssentialRules, ESSENTIAL_RULES),
  ];

  const found = declareRules(variables, planned);
  const isEssential = (_: Found, index: number): boolean =>
    isBounded && planned[index]?.rule.definition.essential === true;
  const { findings, hasNone, areFew } = declareFindings(variables, [
    { name: "shapeFindings", found: walkers.map((walker) => walker.declare(variables, !isBounded)), runsIf: fitsAll },
    {
      name: "essentialFindings",
      found: found.filter(isEssential),
      runsIf: fitsAll && snippet`${fitsAll} || ${fitsEssential ?? fitsAll}`,
    },
    { name: "ruleFindings", found: found.filter((each, index) => !isEssential(each, index)), runsIf: fitsAll },
  ]);
  const skipped = pack.skippable
    ? variables.add(
        "skippedRules",
        snippet`dyn(object).metadata.?annotations[?${SKIP_ANNOTATION}].orValue('').findAll('[a-z0-9-]+', 500)`,
      )
    : undefined;
  const newFindings = declareNewFindings(variables, findings, { skipped, areFew, isBounded });
  const isPlainCreate = chain("&&", [snippet`oldObject == null`, ...(skipped ? [snippet`${skipped} == []`] : [])]);
  const isClean = hasNone
    ? snippet`${isPlainCreate} ? ${hasNone} : ${newFindings} == []`
    : snippet`${newFindings} == []`;
  const standsDown = standingDown(variables, draft, causes, skipped, fitsAll);
  const validation = {
    expression: chain("||", [isClean, ...standsDown]),
    message: messageOf(variables, newFindings, severity, areFew),
    text: `breaks rules of the pack ${pack.name}; \`vapsmith check\` lists the findings`,
  };

  const mayBeFaulty = pack.screen === false ? [] : [negate(isSurelyValid(pack, draft, isBounded))];
  const match = {
    name: mayBeFaulty.length > 0 ? "may-have-faults" : "changed",
    condition: chain("&&", [isJudged(pack, draft), ...mayBeFaulty]),
  };
  const rules = [...walkers.flatMap((walker) => walker.rules), ...planned.map(({ rule }) => rule)];
  return {
    name,
    role: severity,
    rules,
    kinds,
    resource: resourceOf(pack, draft, rules, match, variables, [validation]),
  };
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
