import { and, constant, operator, or, rebuild, size } from "../terms/build.ts";
import { isSubset, replacer, subterms } from "../terms/rewrite.ts";
import { arg, type Term } from "../terms/term.ts";
import { extentOf } from "./cost/extent.ts";

const MOST_PIECES = 12;

/**
 * A condition that implies this one, and that is false where a string falls into many pieces. By its length alone a
 * string could have a piece for every character, which would make the bound on the gate's cost useless.
 */
export function withFewPieces(condition: Term): Term {
  const isCutFine = (subject: Term): boolean =>
    subject.op === "call" &&
    (subject.name === "findAll" || subject.name === "split") &&
    !subject.needsGuard &&
    extentOf("values", subject).monomials.some(({ factors }) => factors.some(({ unit }) => unit === "text"));
  // Outer cuts first, while those within them are still as they were found.
  return [...subterms(condition)]
    .filter(isCutFine)
    .sort((a, b) => b.id - a.id)
    .reduce(limit, condition);
}

function limit(condition: Term, pieces: Term): Term {
  const few = rebuild(pieces, [...pieces.args, constant(MOST_PIECES + 1)]);
  const toFew = replacer(new Map([[pieces, few]]));
  const areFew = operator(size(few), "<=", constant(MOST_PIECES));
  const users = new Set([pieces]);
  for (const subject of [...subterms(condition)].sort((a, b) => a.id - b.id))
    if (subject.args.some((inner) => users.has(inner))) users.add(subject);
  const uses = (subject: Term): boolean => users.has(subject);

  // The test goes as far in as it can while its failure still makes the whole false.
  const within = (subject: Term): Term => {
    const using = subject.args.map(uses);
    const first = using.indexOf(true);
    const isAtHand = isSubset(pieces.free, subject.free);
    const isAlone = first === using.lastIndexOf(true);
    if (first < 0) return subject;
    if (subject.op === "or" && first > 0)
      return or(...subject.args.slice(0, first), within(or(...subject.args.slice(first))));
    const isMonotonic = (index: number): boolean =>
      subject.op === "and" ||
      subject.op === "or" ||
      (subject.op === "loop" && subject.macro !== "map" && index === 3) ||
      (subject.op === "choose" && index > 0);
    if (isAtHand && !(isAlone && isMonotonic(first) && arg(subject, first).op !== "cel"))
      return and(areFew, toFew(subject));
    return rebuild(
      subject,
      subject.args.map((inner, index) => (using[index] && isMonotonic(index) ? within(inner) : inner)),
    );
  };
  return within(condition);
}
