import { binary, chain, listOf, snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import type { Unit } from "./cost/extent.ts";
import { LONGEST_COUNTED, costOfCounting, countIn, nameOfTotal, number } from "./cost/totals.ts";
import { SIDES, type Variables } from "./variables.ts";

/** 80% of what the server allows one expression or variable. */
export const VARIABLE_BUDGET = 800_000;
/** The server allows a binding 10,000,000, and evaluates its variables twice: for the verdict and for the message. */
export const POLICY_BUDGET = 4_000_000;

/** For each side. */
export const MODERATE = { text: 200_000, items: 2000 };

/** Long loops and searches of long lists take more time than they are charged for, so large objects get less. */
const TEXT_THAT_HALVES_THE_BUDGET = 1_200_000;

/**
 * Decides at admission which pieces of work a large object can afford. Each piece is asked for in turn, with what it
 * would cost at most, and is granted if that is within both its own limit and what is left.
 */
export class Budget {
  private readonly totals = new Map<Unit, Node>();

  private left: Node;
  /** The object is not so large that only essential work is done. */
  readonly isModerate: Node;

  constructor(
    private readonly variables: Variables,
    private readonly text: Node,
    units: readonly Unit[],
    amount: number,
  ) {
    for (const unit of new Set<Unit>(["text", ...units])) {
      const count =
        unit === "text"
          ? countIn(this.text, unit)
          : snippet`${this.isCountable} ? ${countIn(this.text, unit)} : ${this.total("text")}`;
      this.totals.set(unit, variables.add(nameOfTotal(unit), count));
    }
    const isWithin = (unit: keyof typeof MODERATE): Node =>
      snippet`${this.total(unit)} <= ${number(MODERATE[unit])} * double(size(${SIDES}))`;
    this.isModerate = variables.add("isModerate", chain("&&", [isWithin("text"), isWithin("items")]));
    const share = snippet`(${this.total("text")} / ${number(TEXT_THAT_HALVES_THE_BUDGET)})`;
    const rate = units.reduce((sum, unit) => sum + costOfCounting(unit), 0);
    this.left = variables.add(
      "budget",
      snippet`${number(amount)} / (1.0 + ${share} * ${share}) - (${this.isCountable} ? ${number(rate)} * ${this.total("text")} : 0.0)`,
    );
  }

  get isCountable(): Node {
    return snippet`size(${this.text}) <= ${LONGEST_COUNTED}`;
  }

  total(unit: Unit): Node {
    const node = this.totals.get(unit);
    if (node === undefined) throw new RangeError(`the total of ${unit} is not counted`);
    return node;
  }

  /** True if the work is granted. Its cost is above 0, and it is not even priced unless all that it `needs` is. */
  grant(cost: Node, needs: readonly Node[] = [], limit = VARIABLE_BUDGET): Node {
    const before = this.left;
    const price = needs.length === 0 ? listOf([cost]) : snippet`${chain("&&", needs)} ? [${cost}] : []`;
    this.left = this.variables.add(
      "budget",
      snippet`${before} - ${price}.filter(cost, cost <= [${number(limit)}, ${before}].min()).sum()`,
    );
    return binary(this.left, "<", before);
  }
}
