import { and, constant, loop, not, or, rebuild } from "./build.ts";
import type { Term } from "./term.ts";

/** Replaces terms wherever they mean the same thing, and simplifies what is left. */
export function replacer(replacements: ReadonlyMap<Term, Term>): (subject: Term) => Term {
  const done = new Map(replacements);
  const targets = [...replacements.keys()];
  const mayHold = (subject: Term): boolean => targets.some(({ free }) => isSubset(free, subject.free));
  const visit = (subject: Term): Term => {
    let result = done.get(subject);
    if (result !== undefined) return result;
    if (!mayHold(subject)) return subject;
    const variable = subject.op === "loop" ? subject.variable : undefined;
    // A loop that binds a target's variable anew holds other values under that name.
    const visitInner =
      variable !== undefined && targets.some(({ free }) => free.has(variable))
        ? replacer(new Map([...replacements].filter(([{ free }]) => !free.has(variable))))
        : visit;
    result = rebuild(
      subject,
      subject.args.map((inner, index) => (index === 0 ? visit : visitInner)(inner)),
    );
    done.set(subject, result);
    return result;
  };
  return visit;
}

export function isSubset(part: ReadonlySet<Term>, whole: ReadonlySet<Term>): boolean {
  for (const member of part) if (!whole.has(member)) return false;
  return true;
}

/** Each distinct term within these, parents first. */
export function subterms(...subjects: readonly Term[]): Set<Term> {
  const found = new Set(subjects);
  for (const subject of found) for (const inner of subject.args) found.add(inner);
  return found;
}

/**
 * A condition that does without the `unknown` roots. If `assume` is true, it holds whenever the original could;
 * if false, only when the original must.
 */
export function approximate(condition: Term, unknown: readonly Term[], assume: boolean): Term {
  const isKnown = ({ free }: Term): boolean => !unknown.some((name) => free.has(name));
  if (isKnown(condition)) return condition;
  const within = (inner: Term): Term => approximate(inner, unknown, assume);
  switch (condition.op) {
    case "not":
      return not(approximate(condition.operand, unknown, !assume));
    case "and":
      return and(...condition.args.map(within));
    case "or":
      return or(...condition.args.map(within));
    case "mark":
      return within(condition.operand);
    case "choose": {
      const branches = [within(condition.ifTrue), within(condition.ifFalse)];
      if (isKnown(condition.condition)) return rebuild(condition, [condition.condition, ...branches]);
      return condition.isGuard ? constant(assume) : (assume ? or : and)(...branches);
    }
    case "loop":
      return isKnown(condition.source)
        ? loop(condition.macro, condition.source, condition.variable, condition.condition, within(condition.body))
        : constant(assume);
    default:
      return constant(assume);
  }
}
