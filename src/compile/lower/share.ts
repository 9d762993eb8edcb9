import { nameOf } from "../../terms/names.ts";
import { arg, type Term } from "../../terms/term.ts";
import type { Scope } from "./scope.ts";

/** Naming a value takes a list and a loop, which cost about this much. */
const COST_OF_NAMING = 18;
/** A long path is named if that saves this many characters. */
const TEXT_OF_NAMING = 120;
const SEVERAL = -1;

interface Use {
  count: number;
  /** The operand that it stands in, or SEVERAL. */
  operand: number;
  firstOperand: number;
}

export interface Shared {
  /** Each comes after those that it is made of. */
  readonly terms: readonly Term[];
  /** The first operand that needs any of them. */
  readonly firstOperand: number;
}

/**
 * The terms to compute once before these operands: those that several of them hold, and those that `repeated` operands,
 * the body of a loop, would compute in every round. Whatever only one operand holds is left to it, so that a term is
 * named as late as can be.
 */
export function sharedTerms(
  operands: readonly Term[],
  scope: Scope,
  { repeated = [], isTerse = false }: { repeated?: readonly number[]; isTerse?: boolean } = {},
): Shared {
  const uses = new Map<Term, Use>();
  const note = (subject: Term, { count, operand, firstOperand }: Use): void => {
    const use = uses.get(subject);
    if (use === undefined) return void uses.set(subject, { count, operand, firstOperand });
    use.count += count;
    use.operand = use.operand === operand ? operand : SEVERAL;
    use.firstOperand = Math.min(use.firstOperand, firstOperand);
  };
  operands.forEach((subject, index) => note(subject, { count: 1, operand: index, firstOperand: index }));

  const chosen: Term[] = [];
  let firstOperand = operands.length;
  // A term's id is higher than those of its arguments, so each is reached after all that hold it.
  for (const subject of reachable(operands, scope).sort((a, b) => b.id - a.id)) {
    let use = uses.get(subject);
    if (use === undefined) continue;
    const { count, operand } = use;
    const isWorthIt = (): boolean => {
      if (subject.op === "field")
        return (
          operand === SEVERAL &&
          scope.typeAt(subject) === "map" &&
          count * (lengthOf(subject, scope) - lengthOfKey(subject)) >= TEXT_OF_NAMING
        );
      const saving = weightIn(subject, scope) - 1;
      return operand === SEVERAL
        ? (count - 1) * saving >= COST_OF_NAMING * (isTerse ? 0.6 : 1)
        : saving >= COST_OF_NAMING;
    };
    if ((operand === SEVERAL || repeated.includes(operand)) && isMovable(subject, scope) && isWorthIt()) {
      chosen.unshift(subject);
      firstOperand = Math.min(firstOperand, use.firstOperand);
      use = { count: 1, operand: operands.length + chosen.length, firstOperand: use.firstOperand };
    }
    for (const inner of partsOf(subject, scope)) note(inner, use);
    // A guarded read names its starting point up to three times.
    if (subject.op === "read" || subject.op === "is") note(baseOf(arg(subject, 0)), { ...use, count: 2 * use.count });
  }
  return { terms: chosen, firstOperand };
}

export function baseOf(location: Term): Term {
  return location.op === "field" ? baseOf(arg(location, 0)) : location;
}

const lengthOfKey = (location: Term): number => nameOf(location).length + 1;

function lengthOf(location: Term, scope: Scope): number {
  if (location.op === "root") return 24;
  return location.op === "field" && !scope.nodeOf(location)
    ? lengthOf(arg(location, 0), scope) + lengthOfKey(location)
    : 10;
}

function isMovable(subject: Term, scope: Scope): boolean {
  return (
    subject.op !== "mark" &&
    subject.op !== "constant" &&
    !subject.needsGuard &&
    scope.covers(subject) &&
    !scope.nodeOf(subject)
  );
}

function partsOf(subject: Term, scope: Scope): readonly Term[] {
  if (scope.nodeOf(subject) || (subject.op === "mark" && typeof subject.mark === "string")) return [];
  // A bound limits the cost only while the work stays under its condition.
  if (subject.op === "choose" && subject.purpose === "bound") return [arg(subject, 0), arg(subject, 2)];
  // Within a loop that binds a variable anew, the same term means another value.
  return subject.op === "loop" && scope.nodeOf(arg(subject, 1)) ? [arg(subject, 0)] : subject.args;
}

function reachable(operands: readonly Term[], scope: Scope): Term[] {
  const found = new Set(operands);
  for (const subject of found) for (const inner of partsOf(subject, scope)) found.add(inner);
  return [...found];
}

const weights = new WeakMap<Term, number>();
const DEAR_CALLS = ["matches", "find", "findAll", "format", "split", "replace", "join", "indexOf", "lastIndexOf"];

function weightIn(subject: Term, scope: Scope): number {
  const isSettled = (subject.op === "read" || subject.op === "is") && scope.typeAt(arg(subject, 0)) === subject.type;
  return isSettled
    ? 1
    : weightOf(subject, (inner) => (scope.nodeOf(inner) || scope.nodeOf(baseOf(inner)) ? 1 : undefined));
}

/** Roughly what a term costs each time. `known` may price an argument otherwise. */
function weightOf(subject: Term, known?: (inner: Term) => number | undefined): number {
  const cached = known === undefined ? weights.get(subject) : undefined;
  if (cached !== undefined) return cached;
  const own = {
    constant: 0,
    root: 1,
    variable: 1,
    field: 1,
    is: 3,
    read: 5,
    list: 10,
    loop: 30,
    item: 3,
    fieldOr: 1,
    cel: 10,
  }[subject.op as string];
  const call = subject.op === "call" && DEAR_CALLS.includes(subject.name) ? 12 : 1;
  const weight = Math.min(
    1000,
    subject.args.reduce((sum, inner) => sum + (known?.(inner) ?? weightOf(inner)), own ?? call),
  );
  if (known === undefined) weights.set(subject, weight);
  return weight;
}
