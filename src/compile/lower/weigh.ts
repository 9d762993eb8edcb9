import { print } from "../../cel/print.ts";
import { operationOf } from "../../terms/operations.ts";
import type { JsonType, Term } from "../../terms/term.ts";
import type { Scope } from "./scope.ts";

/** Roughly how many steps the server takes to evaluate a term once, and how many characters it is written in. */
export interface Weight {
  readonly steps: number;
  readonly text: number;
  /** Macros, and calls that go through a whole string or list. */
  readonly loops: number;
}

const NAME: Weight = { steps: 1, text: 8, loops: 0 };
const ROUNDS = 2;
const MOST = 10_000;
const SCAN: Weight = { steps: 4, text: 0, loops: 1 };

const sum = (steps: number, text: number, ...parts: readonly Weight[]): Weight => ({
  steps: Math.min(
    MOST,
    parts.reduce((total, part) => total + part.steps, steps),
  ),
  text: Math.min(
    MOST,
    parts.reduce((total, part) => total + part.text, text),
  ),
  loops: Math.min(
    MOST,
    parts.reduce((total, part) => total + part.loops, 0),
  ),
});

/** Weighs terms as they would be written in a scope, if `named` had names too. */
export class Scales {
  private readonly weights = new Map<Term, Weight>();

  constructor(
    private readonly scope: Scope,
    private readonly named: ReadonlySet<Term> = new Set(),
  ) {}

  /** What it takes to compute the term itself, even if it is one of `named`. */
  weigh(subject: Term): Weight {
    const weight = this.weights.get(subject) ?? this.weighForm(subject);
    this.weights.set(subject, weight);
    return weight;
  }

  private use(subject: Term): Weight {
    const node = this.scope.nodeOf(subject);
    if (node !== undefined) return { ...NAME, text: print(node).length };
    return this.named.has(subject) ? NAME : this.weigh(subject);
  }

  private weighForm(subject: Term): Weight {
    const parts = (): Weight[] => subject.args.map((inner) => this.use(inner));
    switch (subject.op) {
      case "constant":
        return sum(1, JSON.stringify(subject.value).length);
      case "root":
      case "variable":
        return NAME;
      case "field":
        return sum(0, -1, this.use(this.scope.parentOf(subject)), this.use(subject.key));
      case "is":
        return this.guard(subject.location, subject.type);
      case "read":
        if (this.scope.holds(subject.location, subject.type)) return sum(0, 0, ...parts());
        if (this.scope.isProved(subject.location, subject.type)) return sum(3, 14, ...parts());
        return sum(1, 4, this.guard(subject.location, subject.type), ...parts());
      case "loop": {
        const round = sum(5, 10, this.use(subject.condition), this.use(subject.body));
        return sum(5, 0, this.use(subject.source), { ...round, steps: ROUNDS * round.steps, loops: round.loops + 1 });
      }
      case "call":
        return sum(
          1,
          subject.name === "[]" ? 2 : subject.name.length + 3,
          ...parts(),
          ...(operationOf(subject.name).scans ? [SCAN] : []),
        );
      case "item":
      case "fieldOr":
        return sum(3, 16, ...parts());
      case "flat":
        return sum(50, 150 * subject.depth, SCAN, ...parts());
      case "cel":
        return sum(10, subject.text.length, SCAN, ...parts());
      case "not":
      case "typed":
      case "mark":
        return sum(0, 0, ...parts());
      default:
        return sum(1, 4 * subject.args.length, ...parts());
    }
  }

  private guard(location: Term, type: JsonType | "any"): Weight {
    if (this.scope.holds(location, type)) return sum(0, 0);
    const own = this.use(location);
    if (location.op !== "field") return sum(3, 14, own);
    if (this.scope.isProved(location, type)) return sum(1, 5, own);
    const parent = this.scope.parentOf(location);
    const ofParent = parent.op === "variable" ? 0 : this.guard(parent, "map").text;
    return sum(4, 28 + 0.7 * ofParent, own);
  }
}
