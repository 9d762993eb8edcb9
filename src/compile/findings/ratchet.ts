import { chain, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import type { Variables } from "../emit/variables.ts";
import { KNOWN } from "../finding.ts";

/** Counting how often each finding occurs takes quadratic time. */
const MOST_COUNTED = 200;

interface Ratchet {
  /** The ids of the rules that the object skips, if the pack allows it. */
  readonly skipped?: Node;
  readonly areFew: boolean;
  /** Among very many findings, only a rule and value that the old object lacks is new. */
  readonly isBounded?: boolean;
}

/** A finding is new if its rule and value occur more often than in the old object. */
export function declareNewFindings(
  variables: Variables,
  findings: Node,
  { skipped, areFew, isBounded }: Ratchet,
): Node {
  const keys = variables.add("findingKeys", snippet`${findings}.map(all, all.map(f, f.key))`);
  const isMoreOften = snippet`size(${findings}[0].filter(g, g.key == f.key)) > size(${findings}[1].filter(g, g.key == f.key))`;
  const isCounted = isBounded
    ? snippet`size(${keys}[0]) + size(${keys}[1]) <= ${MOST_COUNTED}`
    : snippet`${keys}[0] != ${keys}[1]`;
  const isNewKey = areFew
    ? isMoreOften
    : snippet`!(f.key in dyn(${keys}[1])) || ${variables.add("areCounted", isCounted)} && ${isMoreOften}`;
  const isNew = snippet`oldObject == null || ${isNewKey}`;
  const tests = [
    ...(skipped ? [snippet`!(f.rule in dyn(${skipped}))`] : []),
    ...(variables.judged === "both" ? [isNew] : []),
  ];
  const kept = tests.length > 0 ? snippet`${findings}[0].filter(f, ${chain("&&", tests)})` : snippet`${findings}[0]`;
  return variables.addReserved(KNOWN.newFindings, kept);
}
