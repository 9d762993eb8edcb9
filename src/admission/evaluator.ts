import { type Activation, CelError, COST_LIMIT, type Evaluation, type Value } from "../cel/index.ts";
import type { Expression, Policy } from "./policy.ts";

/** The server's budget for a policy's validations and messages under one binding, and again for its annotations. */
export const BINDING_BUDGET = 10_000_000;
export const MATCH_CONDITIONS_BUDGET = 2_500_000;

/** An evaluation, with the variables that it read. */
interface Traced {
  readonly evaluation: Evaluation;
  readonly reads: ReadonlySet<Expression>;
}

export interface Phase {
  /** One for each expression; undefined if the budget ran out. */
  readonly results: readonly Evaluation[] | undefined;
  readonly cost: number;
}

/**
 * Runs a policy's expressions on one request and one param. The server evaluates variables anew for validations, for
 * messages and for annotations. They are charged so here too, but computed only once.
 */
export class Evaluator {
  dearest = { name: "", cost: 0 };
  private readonly variables = new Map<Expression, Traced>();

  constructor(
    private readonly policy: Policy,
    private readonly activation: Activation,
    private readonly unlimited: boolean,
  ) {}

  phase(expressions: readonly Expression[], budget: number, hasAuthorizer: boolean): Phase {
    if (this.policy.usesAuthorizer) this.variables.clear();
    this.policy.hasAuthorizer = hasAuthorizer;
    const charged = new Set<Expression>();
    const results = [];
    let cost = 0;
    for (const expression of expressions) {
      const { evaluation, reads } = this.evaluate(expression);
      cost += evaluation.cost + this.charge(reads, charged);
      if (cost > budget && !this.unlimited) return { results: undefined, cost };
      results.push(evaluation);
    }
    return { results, cost };
  }

  variable(expression: Expression): Evaluation {
    let traced = this.variables.get(expression);
    if (!traced) this.variables.set(expression, (traced = this.evaluate(expression)));
    return traced.evaluation;
  }

  private charge(reads: ReadonlySet<Expression>, charged: Set<Expression>): number {
    let cost = 0;
    const pending = [...reads];
    for (const variable of pending) {
      const traced = this.variables.get(variable);
      if (charged.has(variable) || !traced) continue;
      charged.add(variable);
      cost += traced.evaluation.cost;
      pending.push(...traced.reads);
    }
    return cost;
  }

  private evaluate(expression: Expression): Traced {
    const reads = new Set<Expression>();
    const variable = (name: string): Value | CelError => {
      const read = this.policy.variables.get(name);
      if (!read) return new CelError(`no such key: ${name}`);
      // Only a name that is declared twice can lead back to itself.
      if (read === expression) return new CelError(`variable "${name}" reads itself`);
      reads.add(read);
      const { value, error } = this.variable(read);
      return error ? new CelError(`composited variable "${name}" fails to evaluate: ${error.message}`) : value;
    };
    const costLimit = this.unlimited ? Infinity : COST_LIMIT;
    const evaluation = this.policy.program(expression).evaluate({ ...this.activation, variable }, { costLimit });
    if (evaluation.cost > this.dearest.cost) this.dearest = { name: expression.name, cost: evaluation.cost };
    return { evaluation, reads };
  }
}
