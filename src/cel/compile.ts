import { check } from "./check/check.ts";
import { Context } from "./check/context.ts";
import type { Term } from "./check/term.ts";
import { CompileError } from "./compile-error.ts";
import { environmentOf } from "./environment.ts";
import { type Activation, Frame, type Observer } from "./run/frame.ts";
import { type Part, read } from "./run/part.ts";
import { plan } from "./run/plan.ts";
import { parse } from "./syntax/parse.ts";
import type { Node } from "./tree.ts";
import { BOOL, type Fields, formatType, NULL, runtimeName, STRING, type Type } from "./types.ts";
import { Abort, CelError, type Result, type Value } from "./values/value.ts";
import { LARGE_BUDGET, resetWork } from "./values/work.ts";
import { minorOf, NEWEST_KUBERNETES } from "./versions.ts";

/** The server's limit for one expression or variable. */
export const COST_LIMIT: number = 1_000_000;

/** Where in a policy an expression stands. It fixes the result type; a variable may have any. */
export type Slot = "validation" | "matchCondition" | "messageExpression" | "auditAnnotation" | "variable";

export interface CompileOptions {
  /** A minor version such as "1.30". By default the newest that is known. */
  readonly kubernetes?: string;
  /** By default "variable". */
  readonly slot?: Slot;
  /** Whether `params` is declared. By default it is not. */
  readonly hasParams?: boolean;
  /** Whether `authorizer` is declared. By default it is, except in a messageExpression. */
  readonly hasAuthorizer?: boolean;
  /** The earlier variables, each with its Program's `type`. Read only during the call, unless `defersChecks`. */
  readonly variables?: Fields;
  /**
   * For an expression that is known to compile. The later operands of `&&` and `||`, and the conditions of `?:`,
   * `all`, `exists` and filters, are checked when an evaluation first reaches them, and it is `evaluate` that throws the
   * CompileError for a fault there.
   */
  readonly defersChecks?: boolean;
  /**
   * Asked once for each node, before the first evaluation. The function it returns sees each result of that node, and
   * may return a replacement. Parts of a constant, and the `a.b` within `a.b.c`, have no result of their own.
   */
  readonly observe?: (node: Node) => Observer | undefined;
}

/** Exactly one of `value` and `error` is set. */
export type Evaluation =
  | { readonly value: Value; readonly error?: undefined; readonly cost: number }
  | { readonly value?: undefined; readonly error: CelError; readonly cost: number };

export interface Program {
  readonly type: Type;
  /** `costLimit` is by default the server's COST_LIMIT, and may be Infinity. Returns a failure rather than throwing it; may be re-entered. */
  evaluate(activation: Activation, options?: { readonly costLimit?: number }): Evaluation;
}

const RESULT_TYPES: Readonly<Record<Slot, readonly Type[]>> = {
  validation: [BOOL],
  matchCondition: [BOOL],
  messageExpression: [STRING],
  auditAnnotation: [STRING, NULL],
  variable: [],
};

const NO_VARIABLES = new Map<string, Type>();

/**
 * Checks an expression as the server does when a policy is created. Throws a CompileError if it would be refused.
 * @example compile("object.spec.replicas <= 5").evaluate({ object: { spec: { replicas: 3 } } }) // { value: true, cost: 4 }
 */
export function compile(source: string | Node, options: CompileOptions = {}): Program {
  const { kubernetes = NEWEST_KUBERNETES, slot = "variable" } = options;
  const environment = environmentOf(minorOf(kubernetes));
  const declarations = {
    hasParams: options.hasParams ?? false,
    hasAuthorizer: options.hasAuthorizer ?? slot !== "messageExpression",
    variables: slot === "matchCondition" ? undefined : (options.variables ?? NO_VARIABLES),
  };
  const text = typeof source === "string" ? source : undefined;
  const context = new Context(environment, declarations, text, options.defersChecks ?? false);
  const outerWork = resetWork();
  try {
    const term = check(typeof source === "string" ? parse(source, kubernetes) : source, context);
    context.settle();
    const type = context.inference.final(term.type);
    requireType(type, RESULT_TYPES[slot], environment.minor);
    context.throwIfFaulty("loading");
    return new LazyProgram(type, term, context, options.observe);
  } catch (error) {
    throw error instanceof Abort || error instanceof RangeError ? new CompileError(interruption(error)) : error;
  } finally {
    resetWork(outerWork);
  }
}

function requireType(type: Type, allowed: readonly Type[], minor: number): void {
  if (allowed.length === 0 || allowed.includes(type)) return;
  const names = allowed.map(formatType).join(" ");
  const wanted = allowed.length === 1 ? names : `one of [${names}]`;
  throw new CompileError(`must evaluate to ${wanted}${minor >= 32 ? ` but got ${formatType(type)}` : ""}`);
}

/** A RangeError is the engine running out of stack or of room for a string. */
function interruption(error: Abort | RangeError): string {
  return error instanceof Abort ? error.message : "operation interrupted: a value is too large or too deeply nested";
}

/** Most variables of a large policy are never read for a given object, so planning waits for the first evaluation. */
class LazyProgram implements Program {
  private root: Part | undefined;

  constructor(
    readonly type: Type,
    private readonly term: Term,
    private readonly context: Pick<Context, "slots" | "environment">,
    private readonly observe: CompileOptions["observe"],
  ) {}

  evaluate(activation: Activation, options?: { readonly costLimit?: number }): Evaluation {
    const { slots, environment } = this.context;
    const frame = new Frame(activation, options?.costLimit ?? COST_LIMIT, slots, environment.minor < 37);
    const outerWork = options?.costLimit === Infinity ? resetWork(LARGE_BUDGET) : resetWork();
    let result: Result;
    try {
      result = read(frame, (this.root ??= plan(this.term, environment, this.observe)));
    } catch (error) {
      if (!(error instanceof Abort || error instanceof RangeError)) throw error;
      result = new CelError(interruption(error));
    } finally {
      resetWork(outerWork);
    }
    if (!(result instanceof CelError)) return { value: result, cost: frame.cost };
    return { error: new CelError(runtimeName(result.message, environment.minor)), cost: frame.cost };
  }
}
