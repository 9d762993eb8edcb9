import { EMPTY_LIST, EMPTY_TEXT } from "../../terms/build.ts";
import { arg, type Term } from "../../terms/term.ts";
import type { Scope } from "./scope.ts";
import { Scales, type Weight } from "./weigh.ts";

/** What a name is to save: time on the objects that most people write, or text and the time of the largest ones. */
export type Aim = "speed" | "size";

/** What it takes to give a value a name, and to use the name. */
export interface Naming {
  readonly aim: Aim;
  readonly declaration: Omit<Weight, "loops">;
  readonly use: Omit<Weight, "loops">;
}

/** A list of one value, and a loop over it. */
export const localNaming = (aim: Aim): Naming => ({
  aim,
  declaration: { steps: 14, text: 26 },
  use: { steps: 1, text: 8 },
});

/** Even for speed, so much text is not written twice. */
const MOST_REPEATED_TEXT = 400;
const SELDOM = 0.2;
const SEVERAL = -1;

interface Use {
  /** How often the term is written. */
  count: number;
  /** How often it is evaluated, at a guess. */
  runs: number;
  /** The operand that it stands in, or SEVERAL. */
  operand: number;
  first: number;
  last: number;
}

export interface Shared {
  readonly subject: Term;
  /** The first and the last argument that need it. */
  readonly first: number;
  readonly last: number;
}

/**
 * The terms to compute once before the arguments of `parent`: those that several of them hold, and those that the body
 * of a loop would compute in every round. Whatever only one argument holds is left to it, so that a term is named as
 * late as can be. Each comes after those that it is made of.
 */
export function sharedTerms(parent: Term, scope: Scope, naming: Naming): Shared[] {
  const uses = new Map<Term, Use>();
  const note = (subject: Term, added: Use): void => {
    const use = uses.get(subject);
    if (use === undefined) return void uses.set(subject, added);
    use.count += added.count;
    use.runs += added.runs;
    use.operand = use.operand === added.operand ? use.operand : SEVERAL;
    use.first = Math.min(use.first, added.first);
    use.last = Math.max(use.last, added.last);
  };
  for (const index of movableArguments(parent, scope))
    note(arg(parent, index), { count: 1, runs: chanceOf(parent, index), operand: index, first: index, last: index });

  const isShort = parent.op === "loop" && isWrittenOut(arg(parent, 0));
  const isRepeated = ({ operand }: Use): boolean => parent.op === "loop" && (operand > 0 || operand === SEVERAL);
  const isWorthIt = (subject: Term, use: Use, scales: Scales): boolean => {
    const { steps, text, loops } = scales.weigh(subject);
    const { aim, declaration, use: name } = naming;
    const savedText = use.count * (text - name.text) - text - declaration.text;
    const savedSteps = (runs: number): number => runs * (steps - name.steps) - steps - declaration.steps;
    if (subject.op === "field") return savedText > (aim === "size" ? 0 : MOST_REPEATED_TEXT / 2);
    // A loop within a loop takes quadratic time, so it stays only where it is hardly ever reached.
    const isNested = isRepeated(use) && loops > 0 && !isShort;
    if (aim === "speed")
      return savedSteps(use.runs) > 0 || savedText > MOST_REPEATED_TEXT || (isNested && use.runs >= SELDOM);
    return savedText > 0 || isNested || ((isRepeated(use) || use.count > 1) && savedSteps(2) > 0);
  };

  const chosen: Term[] = [];
  const scales = new Scales(scope);
  // A term's id is higher than those of its arguments, so each is reached after all that hold it.
  for (const subject of reachable([...uses.keys()], scope).sort((a, b) => b.id - a.id)) {
    let use = uses.get(subject);
    if (use === undefined) continue;
    if ((use.operand === SEVERAL || isRepeated(use)) && isMovable(subject, scope) && isWorthIt(subject, use, scales)) {
      chosen.unshift(subject);
      use = { ...use, count: 1, runs: 1, operand: SEVERAL - chosen.length };
    }
    for (const index of movableArguments(subject, scope))
      note(arg(subject, index), { ...use, runs: use.runs * chanceOf(subject, index) });
    // A guarded read names its starting point up to three times.
    if (subject.op === "read" || subject.op === "is") note(baseOf(arg(subject, 0)), { ...use });
  }
  // What is made of named parts may have become too light to need a name of its own.
  const lighter = new Scales(scope, new Set(chosen));
  return chosen.flatMap((subject) => {
    const use = uses.get(subject);
    return use && isWorthIt(subject, use, lighter) ? [{ subject, first: use.first, last: use.last }] : [];
  });
}

/** How often an argument is evaluated when the term is. The rules of a gate hold, and their exceptions seldom apply. */
function chanceOf({ op, args }: Term, index: number): number {
  if (op === "loop") return index === 0 || args.slice(0, 1).every(isWrittenOut) ? 1 : 2;
  if (op === "choose") return index === 0 ? 1 : 0.5;
  const isOfItem = (test: Term): boolean =>
    test.op === "not" && arg(test, 0).op === "is" && arg(arg(test, 0), 0).op !== "field";
  return op === "or" ? Math.max(0.25, 0.5 ** args.slice(0, index).filter((test) => !isOfItem(test)).length) : 1;
}

/** A list of a few fields. */
function isWrittenOut(list: Term): boolean {
  if (list.op === "choose") return list.args.slice(1).every(isWrittenOut);
  return list.op === "call" && list.name === "+"
    ? list.args.every(isWrittenOut)
    : list.op === "list" || list === EMPTY_LIST;
}

export function baseOf(location: Term): Term {
  return location.op === "field" ? baseOf(arg(location, 0)) : location;
}

function isMovable(subject: Term, scope: Scope): boolean {
  if (subject.op === "mark" || subject.needsGuard || !scope.covers(subject) || scope.nodeOf(subject)) return false;
  // The server prepares a pattern, or a list that is searched, only where it is written out.
  if (subject.op === "constant") return typeof subject.value === "object" && !Array.isArray(subject.value);
  return subject.op !== "field" || scope.typeAt(subject) === "map";
}

/** The positions of the arguments out of which terms can be moved. */
function movableArguments(subject: Term, scope: Scope): number[] {
  if (scope.nodeOf(subject) || (subject.op === "mark" && typeof subject.mark === "string")) return [];
  // A bound limits the cost only while the work stays under its condition.
  if (subject.op === "choose" && subject.purpose === "bound" && arg(subject, 2) !== EMPTY_TEXT) return [0, 2];
  // Within a loop that binds a variable anew, the same term means another value.
  return subject.op === "loop" && scope.nodeOf(arg(subject, 1)) ? [0] : subject.args.map((_, index) => index);
}

function reachable(operands: readonly Term[], scope: Scope): Term[] {
  const found = new Set(operands);
  for (const subject of found) for (const index of movableArguments(subject, scope)) found.add(arg(subject, index));
  return [...found];
}
