import { binary, chain, listOf, snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import type { Unit } from "./cost/extent.ts";
import { LONGEST_COUNTED, VARIABLE_BUDGET, costOfCounting, countIn, nameOfTotal, number } from "./cost/totals.ts";
import { SIDES, type Variables } from "./variables.ts";

/** The server allows a binding 10,000,000, and evaluates its variables twice: for the verdict and for the message. */
export const POLICY_BUDGET = 4_000_000;

/** For each side. */
const MODERATE = { text: 200_000, items: 2000 };

/** Long loops and searches of long lists take more time than they are charged for, so large objects get less. */
const TEXT_THAT_HALVES_THE_BUDGET = 1_200_000;

/**
 * Decides at admission which pieces of work a large object can afford. Each piece is asked for in turn, with what it
 * would cost at most, and is granted if that is within both its own limit and what is left.
 */
export class Budget {
  private readonly totals = new Map<Unit, Node>();
  /** What a grant cannot be without. */
  private readonly implied = new Map<Node, ReadonlySet<Node>>();
  private readonly parts = new Map<Node, readonly Node[]>();
  private left: Node;
  /** The object is not so large that only essential work is done. */
  readonly isModerate: Node;

  constructor(
    private readonly variables: Variables,
    private readonly text: Node,
    units: readonly Unit[],
  ) {
    const counted = new Set<Unit>(["text", "values", "items", ...units]);
    for (const unit of counted) {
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
    const rate = [...counted].reduce((sum, unit) => sum + costOfCounting(unit), 0);
    this.left = variables.add(
      "budget",
      snippet`${number(POLICY_BUDGET)} / (1.0 + ${share} * ${share}) - (${this.isCountable} ? ${number(rate)} * ${this.total("text")} : 0.0)`,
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
    const condition = this.allOf(needs);
    const price = condition.kind === "literal" ? listOf([cost]) : snippet`${condition} ? [${cost}] : []`;
    this.left = this.variables.add(
      "budget",
      snippet`${before} - ${price}.filter(cost, cost <= [${number(limit)}, ${before}].min()).sum()`,
    );
    return this.implying(binary(this.left, "<", before), needs);
  }

  /** True if all these grants are, in as few words as can be. */
  allOf(grants: readonly Node[]): Node {
    const open = [...new Set(grants.flatMap((grant) => this.parts.get(grant) ?? [grant]))];
    const needed = open.filter((grant) => !open.some((other) => this.implied.get(other)?.has(grant)));
    const all = chain("&&", needed);
    if (needed.length !== 1) this.parts.set(all, needed);
    return all;
  }

  /** As `allOf`, but with the quickest way to fail first. */
  allOfQuickly(grants: readonly Node[]): Node {
    const isForModerate = grants
      .flatMap((grant) => this.parts.get(grant) ?? [grant])
      .some((grant) => this.implied.get(grant)?.has(this.isModerate));
    return isForModerate ? binary(this.isModerate, "&&", this.allOf(grants)) : this.allOf(grants);
  }

  /** What these grants took of the budget. */
  spentOn(grants: readonly Node[]): Node[] {
    return [...new Set(grants)].flatMap((grant) =>
      this.implied.has(grant) && grant.kind === "binary" ? [binary(grant.right, "-", grant.left)] : [],
    );
  }

  private implying(grant: Node, needs: readonly Node[]): Node {
    const direct = needs.flatMap((need) => this.parts.get(need) ?? [need]);
    this.implied.set(grant, new Set(direct.flatMap((need) => [need, ...(this.implied.get(need) ?? [])])));
    return grant;
  }
}
