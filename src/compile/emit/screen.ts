import type { Pack } from "../../builder/pack.ts";
import { chain, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { FALSE, and, field, formatted, is, read, root } from "../../terms/build.ts";
import { all, mapTerms, passes, type Plan } from "../../terms/plan.ts";
import { approximate, replacer, subterms } from "../../terms/rewrite.ts";
import type { Term } from "../../terms/term.ts";
import { Lowering } from "../lower/lower.ts";
import { Scope, type Proof } from "../lower/scope.ts";
import { isAboutKind, optimise } from "../optimise/arrange.ts";
import { proofOf } from "../shape/proof.ts";
import type { Draft } from "./draft.ts";
import { ALL_RULES, isWithin, measuredFields } from "./size.ts";

// The server evaluates a policy's variables for the verdict and again for the message, even of a valid object. So the
// screen, a match condition, turns away every object that one pass of booleans can show to be valid.

/** A match condition can read neither variables nor the Namespace. */
const UNKNOWN = [root("options"), root("namespaceObject")];

/** CEL for a match condition that is true only if this condition is. */
export const surely = (condition: Term, scope = Scope.of(new Map())): Node =>
  new Lowering("speed").lower(approximate(condition, UNKNOWN, false), scope);

/** In a deletion, the rules are put to the stored object. */
export const scopeOf = ({ requests }: Draft, proof?: Proof): Scope =>
  Scope.of(new Map(requests === "delete" ? [[root("object"), snippet`dyn(oldObject)`]] : []), proof);

/** The scope within `isWithin`, where a rule that searches the text of the spec need not format it again. */
export function scopeWithText(pack: Pack, proof?: Proof): Scope {
  const [only, ...others] = measuredFields(pack);
  const scope = Scope.of(new Map(), proof);
  return only === undefined || others.length > 0
    ? scope
    : scope.name(formatted(read(field(root("object"), only), "any")), "text").scope;
}

/** True if the new object gets no report. */
export const allPass = (plans: readonly Plan[]): Term =>
  passes(optimise(mapTerms(all(plans), replacer(new Map([[root("isOld"), FALSE]])))));

/** True only if the object has no fault. The walks go first, so the rules need not test the types that those prove. */
export function isSurelyValid(pack: Pack, draft: Draft, isBounded: boolean): Node {
  const { planned, walkers, kinds } = draft;
  const proof = proofOf(walkers, kinds);
  const scope = isBounded ? scopeWithText(pack, proof) : scopeOf(draft, proof);
  const holds = approximate(allPass(planned.map(({ screen }) => screen)), UNKNOWN, false);
  const rules = surely(and(...specsIn(holds).map((spec) => is(spec, "map")), holds), scope);
  const tests = [...walkers.map((walker) => walker.surelyFits), rules].filter(
    (test) => test.kind !== "literal" || !test.value,
  );
  return isBounded ? isWithin(ALL_RULES, pack, snippet`dyn(object)`, tests) : chain("&&", tests);
}

/** Nearly every object has a spec, so the others are left to the slower way. */
function specsIn(condition: Term): Term[] {
  const parents = [...subterms(condition)].flatMap((inner) => (inner.op === "field" ? [inner.parent] : []));
  const isSpec = (parent: Term): boolean =>
    parent.op === "choose" ? isAboutKind(parent.condition) : parent === field(root("object"), "spec");
  return [...new Set(parents)]
    .filter((parent) => [...parent.free].every((free) => free === root("object")) && isSpec(parent))
    .sort((a, b) => a.id - b.id);
}
