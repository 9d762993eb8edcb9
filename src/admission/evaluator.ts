import { type Activation, CelError, COST_LIMIT, type Evaluation, type Value } from "../cel/index.ts";
import type { Expression, Policy } from "./policy.ts";

/** The server's budget for a policy's validations and messages under one binding, and again for its annotations. */
export const BINDING_BUDGET = 10_000_000;
export const MATCH_CONDITIONS_BUDGET = 2_500_000;
const LONGEST_CHAIN = 50;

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
  /** The variables that are being evaluated. */
  private readonly open = new Set<Expression>();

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
      cost += this.note(expression, evaluation) + this.charge(reads, charged);
      if (cost > budget && !this.unlimited) return { results: undefined, cost };
      results.push(evaluation);
    }
    return { results, cost };
  }

  variable(expression: Expression): Evaluation {
    const known = this.variables.get(expression);
    if (known) return known.evaluation;
    this.open.add(expression);
    // Working upwards from the first keeps a long chain off the stack. Only what is read is ever charged.
    if (this.open.size === LONGEST_CHAIN) {
      for (const earlier of this.policy.variables.values()) {
        if (earlier.visibleVariables < expression.visibleVariables && !this.open.has(earlier)) this.variable(earlier);
      }
    }
    const traced = this.evaluate(expression);
    this.open.delete(expression);
    this.variables.set(expression, traced);
    return traced.evaluation;
  }

  /** One for the same request with no cost limits. It keeps the values so far, unless a limit may have shaped them. */
  withoutLimits(): Evaluator {
    const evaluator = new Evaluator(this.policy, this.activation, true);
    if (!this.policy.usesAuthorizer && [...this.variables.values()].every(({ evaluation }) => !evaluation.error)) {
      this.variables.forEach((traced, variable) => evaluator.variables.set(variable, traced));
    }
    return evaluator;
  }

  private note({ name }: Expression, { cost }: Evaluation): number {
    if (cost > this.dearest.cost) this.dearest = { name, cost };
    return cost;
  }

  private charge(reads: ReadonlySet<Expression>, charged: Set<Expression>): number {
    let cost = 0;
    const pending = [...reads];
    for (const variable of pending) {
      const traced = this.variables.get(variable);
      if (charged.has(variable) || !traced) continue;
      charged.add(variable);
      cost += this.note(variable, traced.evaluation);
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
      if (this.open.has(read)) return new CelError(`variable "${name}" reads itself`);
      reads.add(read);
      const { value, error } = this.variable(read);
      return error ? new CelError(`composited variable "${name}" fails to evaluate: ${error.message}`) : value;
    };
    const costLimit = this.unlimited ? Infinity : COST_LIMIT;
    // Spreading is many times slower.
    const { object, oldObject, params, request, namespaceObject, permissions } = this.activation;
    const activation = { object, oldObject, params, request, namespaceObject, permissions, variable };
    const evaluation = this.policy.evaluate(expression, activation, costLimit);
    return { evaluation, reads };
  }
}
