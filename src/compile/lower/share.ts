import { EMPTY_LIST, read } from "../../terms/build.ts";
import type { Term } from "../../terms/term.ts";
import type { Scope } from "./scope.ts";
import { Scales, type Weight } from "./weigh.ts";

/** What a name is to save: time on the objects that most people write, or text and the time of the largest ones. */
export type Aim = "speed" | "size";

/** What it takes to give a value a name, and to use the name. */
export interface Naming {
  readonly aim: Aim;
  /** The value is worked out only when it is read. */
  readonly isLazy?: true;
  readonly declaration: Omit<Weight, "loops">;
  readonly use: Omit<Weight, "loops">;
}

/** A list of one value, and a loop over it. */
export const localNaming = (aim: Aim): Naming => ({
  aim,
  declaration: { steps: 20, text: 12 },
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
  const scales = new Scales(scope);
  const note = (subject: Term, added: Use): void => {
    // A scan for a finding must not draw the same scan out from under the test that limits it elsewhere.
    if (added.runs === 0 && !naming.isLazy && scales.weigh(subject).loops > 0) {
      for (const [, inner] of movableArguments(subject, scope)) note(inner, { ...added });
      return;
    }
    const use = uses.get(subject);
    if (use === undefined) return void uses.set(subject, added);
    use.count += added.count;
    use.runs += added.runs;
    use.operand = use.operand === added.operand ? use.operand : SEVERAL;
    use.first = Math.min(use.first, added.first);
    use.last = Math.max(use.last, added.last);
  };
  for (const [index, inner] of movableArguments(parent, scope))
    note(inner, {
      count: 1,
      runs: parent.op === "finding" ? 1 : chanceOf(parent, index),
      operand: index,
      first: index,
      last: index,
    });

  const isShort = parent.op === "loop" && isWrittenOut(parent.source);
  const isRepeated = ({ operand }: Use): boolean => parent.op === "loop" && (operand > 0 || operand === SEVERAL);
  // Behind its own test, a value is read without a guard.
  const tested = scope.given(parent.op === "choose" ? parent.condition : parent, parent.op !== "or");
  const isTested = (subject: Term): boolean =>
    subject.op === "read" &&
    tested.holds(subject.location, subject.type) &&
    !scope.holds(subject.location, subject.type);
  const isWorthIt = (subject: Term, use: Use, scales: Scales): boolean => {
    const { steps, text, loops } = scales.weigh(subject);
    const { aim, declaration, use: name, isLazy } = naming;
    if ((use.runs === 0 && !isLazy) || isTested(subject)) return false;
    const savedText = use.count * (text - name.text) - text - declaration.text;
    const savedSteps = (runs: number): number => runs * (steps - name.steps) - steps - declaration.steps;
    if (subject.op === "field") return savedText > (aim === "size" ? 0 : MOST_REPEATED_TEXT / 2);
    // A loop within a loop takes quadratic time, so it is moved out however seldom it is reached.
    const isNested = isRepeated(use) && loops > 0 && !isShort;
    if (aim === "speed")
      return (
        savedSteps(use.runs) > 0 ||
        isNested ||
        ((use.runs >= SELDOM || !isRepeated(use)) && savedText > MOST_REPEATED_TEXT)
      );
    return savedText > 0 || isNested || ((isRepeated(use) || use.count > 1) && savedSteps(2) > 0);
  };

  const chosen: Term[] = [];
  for (const subject of reachable([...uses.keys()], scope).sort((a, b) => rankOf(b) - rankOf(a))) {
    let use = uses.get(subject);
    if (use === undefined) continue;
    if ((use.operand === SEVERAL || isRepeated(use)) && isMovable(subject, scope) && isWorthIt(subject, use, scales)) {
      chosen.unshift(subject);
      use = { ...use, count: 1, runs: 1, operand: SEVERAL - chosen.length };
    }
    for (const [index, inner] of movableArguments(subject, scope))
      note(inner, { ...use, runs: use.runs * chanceOf(subject, index) });
    // A guarded read names its starting point up to three times.
    if (subject.op === "read" || subject.op === "is") note(baseOf(subject.location), { ...use });
  }
  // What is made of named parts may have become too light to need a name of its own.
  const lighter = new Scales(scope, new Set(chosen));
  return chosen.flatMap((subject) => {
    const use = uses.get(subject);
    return use && isWorthIt(subject, use, lighter) ? [{ subject, first: use.first, last: use.last }] : [];
  });
}

/** Higher than that of each argument, also where a field's parent is read as a map. */
const rankOf = (subject: Term): number => (subject.op === "read" ? subject.location.id + 0.5 : subject.id);

/** How often an argument is evaluated when the term is. The rules of a screen hold, and their exceptions seldom apply. */
function chanceOf({ op, args }: Term, index: number): number {
  if (op === "loop") return index === 0 || args.slice(0, 1).every(isWrittenOut) ? 1 : 2;
  if (op === "choose") return index === 0 ? 1 : 0.5;
  if (op === "finding") return 0;
  const isOfItem = (test: Term): boolean =>
    test.op === "not" && test.operand.op === "is" && test.operand.location.op !== "field";
  return op === "or" ? 0.55 ** args.slice(0, index).filter((test) => !isOfItem(test)).length : 1;
}

/** A list of a few fields. */
function isWrittenOut(list: Term): boolean {
  if (list.op === "choose") return list.args.slice(1).every(isWrittenOut);
  return list.op === "call" && list.name === "+"
    ? list.args.every(isWrittenOut)
    : list.op === "list" || list === EMPTY_LIST;
}

export function baseOf(location: Term): Term {
  return location.op === "field" ? baseOf(location.parent) : location;
}

/** A finding, or a list of them, stays in its rule. */
const holdsMark = (subject: Term): boolean =>
  subject.op === "mark" || subject.op === "finding" || (subject.op === "list" && subject.args.some(holdsMark));

function isMovable(subject: Term, scope: Scope): boolean {
  if (holdsMark(subject) || subject.needsGuard || !scope.covers(subject) || scope.nodeOf(subject)) return false;
  // A condition and its opposite share one name.
  if (subject.op === "not") return false;
  // The server prepares a pattern, or a list that is searched, only where it is written out.
  if (subject.op === "constant") return typeof subject.value === "object" && !Array.isArray(subject.value);
  return subject.op !== "field" || scope.typeAt(subject) === "map";
}

/** The arguments out of which terms can be moved, with their positions. */
function movableArguments(subject: Term, scope: Scope): [number, Term][] {
  if (scope.nodeOf(subject)) return [];
  // A parent that is named as a map, empty if need be, spares each read below it the tests of its parents.
  if (
    subject.op === "field" &&
    ["field", "choose"].includes(subject.parent.op) &&
    scope.typeAt(subject.parent) !== "map"
  )
    return [
      [0, read(subject.parent, "map")],
      [1, subject.key],
    ];
  // Within a loop that binds a variable anew, the same term means another value.
  return subject.op === "loop" && scope.nodeOf(subject.variable) ? [[0, subject.source]] : [...subject.args.entries()];
}

function reachable(operands: readonly Term[], scope: Scope): Term[] {
  const found = new Set(operands);
  for (const subject of found) for (const [, inner] of movableArguments(subject, scope)) found.add(inner);
  return [...found];
}
