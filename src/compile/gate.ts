import { chain, data, negate, snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import type { Kind } from "../schema/shape.ts";
import { isTextSearch, needleOf } from "../terms/search.ts";
import { FALSE, and, constant, is, method, not, rebuild, root } from "../terms/build.ts";
import { all, mapTerms, passes, termsOf } from "../terms/plan.ts";
import { approximate, replacer, subterms } from "../terms/rewrite.ts";
import { arg, type Term } from "../terms/term.ts";
import { costOf } from "./cost/cost-of.ts";
import { extentOf, inTotals } from "./cost/extent.ts";
import { Polynomial } from "./cost/polynomial.ts";
import {
  VALUES,
  extentOfCost,
  isWithin,
  longestText,
  partsOf,
  textOfParts,
  typical,
  withFewTotals,
} from "./cost/totals.ts";
import { withFewPieces } from "./few-pieces.ts";
import type { PlannedRule } from "./groups.ts";
import { Lowering } from "./lower/lower.ts";
import { Scope } from "./lower/scope.ts";
import { isAboutKind, optimize } from "./optimize.ts";
import { WALK_COST, type Walker } from "./walker/index.ts";

// The server evaluates a policy's variables for the verdict and again for the message, even of a valid object. So a match
// condition, which is evaluated once, turns away every object that one pass of booleans can show to be valid.

/** A match condition can read neither variables nor the Namespace. */
const UNKNOWN_IN_GATE = [root("options"), root("namespaceObject")];

const { name: TEXT, scope: SCOPE } = Scope.of(new Map()).name(root("objectText"), "objectText");

/** True if the object surely has no fault. False if it may have one, or is too large to tell in one expression. */
export function isSurelyValid(
  planned: readonly PlannedRule[],
  walkers: readonly Walker[],
): { node: Node; longestText: number } {
  const plan = mapTerms(all(planned.map(({ gate }) => gate)), replacer(new Map([[root("isOld"), FALSE]])));
  const exact = withFewPieces(approximate(passes(optimize(plan)), UNKNOWN_IN_GATE, false));
  if (exact === FALSE) return { node: data(false), longestText: 0 };
  const holds = and(...specsIn(exact).map((spec) => is(spec, "map")), searchingObjectText(exact));
  const lowering = new Lowering();
  const rules = lowering.lower(holds, SCOPE);
  const extent = extentOfCost(costOf(rules, lowering.origins));
  const walks = Polynomial.of(WALK_COST.perValueInGate * walkers.length, VALUES);
  const bound = withFewTotals(inTotals(extent).plus(walks));
  const searched = [...subterms(exact)].filter(isTextSearch).map((search) => extentOf("text", arg(search, 0)));
  const sides = readsBelow(holds, root("oldObject")) ? ["object", "oldObject"] : ["object"];
  const parts = partsOf(
    [extent, ...searched],
    walkers.flatMap(({ fields }) => fields),
    sides,
  );
  const isSmall = isWithin(bound, TEXT);
  const tests = [isSmall, ...walkers.map((walker) => walker.surelyFits), rules];
  const node = chain(
    "&&",
    tests.filter((test) => test.kind !== "literal" || !test.value),
  );
  return {
    node: isSmall.kind === "literal" ? node : snippet`[${textOfParts(parts)}].all(${TEXT}, ${node})`,
    longestText: longestText(bound, typical),
  };
}

/** Nearly every object has a spec, so the others are left to the slower way. */
function specsIn(condition: Term): Term[] {
  const parents = [...subterms(condition)].flatMap(({ op, args: [parent] }) =>
    op === "field" && parent?.op === "read" ? [arg(parent, 0)] : [],
  );
  const isOfKind = (spec: Term): boolean => spec.op !== "choose" || isAboutKind(arg(spec, 0));
  return [...new Set(parents)]
    .filter((spec) => [...spec.free].every((free) => free === root("object")) && isOfKind(spec))
    .sort((a, b) => a.id - b.id);
}

/** A condition that implies this one: what the object's text lacks, no part has. That text is at hand in a gate. */
function searchingObjectText(condition: Term): Term {
  const needle = condition.op === "not" ? needleOf(arg(condition, 0)) : undefined;
  if (needle !== undefined) return not(method(root("objectText"), "contains", constant(needle)));
  const isMonotonic = (index: number): boolean =>
    condition.op === "and" || condition.op === "or" || (condition.op === "loop" && index === 3);
  return rebuild(
    condition,
    condition.args.map((inner, index) => (isMonotonic(index) ? searchingObjectText(inner) : inner)),
  );
}

const readsBelow = (subject: Term, parent: Term): boolean =>
  [...subterms(subject)].some((inner) => inner.op === "field" && arg(inner, 0) === parent);

/** What the server or a controller writes as a matter of course, or what cannot change. */
const NO_CHANGE = ["status", "kind", "apiVersion"];
const CHANGING_METADATA = ["labels", "annotations", "ownerReferences"];

/** True for a new object that is not exempt, and for an update of one that touches what the rules read. */
export function isJudged(
  planned: readonly PlannedRule[],
  walkers: readonly Walker[],
  kinds: readonly Kind[],
  exempt: Term,
): Node {
  const terms = [...subterms(...planned.flatMap(({ findings }) => termsOf(findings)))];
  const keysBelow = (isParent: (parent: Term) => boolean, every: readonly string[]): string[] =>
    terms.flatMap((inner) => {
      const [parent, key] = inner.args;
      if (parent === undefined || !isParent(parent) || inner.op === "is") return [];
      return inner.op === "field" && key?.op === "constant" ? [key.value as string] : every;
    });
  const isObject = (parent: Term): boolean => parent === root("object") || parent === root("oldObject");
  const isMetadata = ({ op, args: [parent, key] }: Term): boolean =>
    op === "field" && parent !== undefined && isObject(parent) && key?.op === "constant" && key.value === "metadata";
  const fields = new Set([
    ...walkers.flatMap(({ fields: checked }) => checked),
    ...keysBelow(
      isObject,
      kinds.flatMap(({ shape }) => [...shape.fields.keys()]),
    ),
  ]);
  const metadata = new Set(keysBelow(isMetadata, CHANGING_METADATA));
  const changes = [
    ...[...fields]
      .filter((name) => name !== "metadata" && !NO_CHANGE.includes(name))
      .map((name) => snippet`object[?${name}] != oldObject[?${name}]`),
    ...CHANGING_METADATA.filter((name) => metadata.has(name)).map(
      (name) => snippet`object.metadata[?${name}] != oldObject.metadata[?${name}]`,
    ),
  ];
  const isChanged = chain("||", [snippet`oldObject == null`, ...changes]);
  return exempt === FALSE
    ? isChanged
    : chain("&&", [isChanged, negate(new Lowering().lower(approximate(exempt, UNKNOWN_IN_GATE, false), SCOPE))]);
}
