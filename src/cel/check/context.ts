import { CompileError } from "../compile-error.ts";
import type { Environment } from "../environment.ts";
import type { Overload } from "../libraries/library.ts";
import type { Node } from "../tree.ts";
import { BOOL, describeType, DYN, ERROR, sameType, type Type } from "../types.ts";
import { resetWork } from "../values/work.ts";
import type { Declarations } from "./declarations.ts";
import { Inference } from "./inference.ts";
import type { Binder, Term } from "./term.ts";

/** The server stops after the first of these stages that finds a fault. */
export type Stage = "macros" | "types" | "literals" | "loading";

export interface Resolution {
  readonly type: Type;
  readonly overloads: readonly Overload[];
}

/** A policy makes the same few calls again and again, so their outcomes are kept, by version, name and types. */
interface Memo {
  resolution: Resolution | undefined;
  readonly next: Map<unknown, Memo>;
}

const RESOLVED: Memo = { resolution: undefined, next: new Map() };

function entry({ next }: Memo, key: unknown): Memo {
  let memo = next.get(key);
  if (!memo) next.set(key, (memo = { resolution: undefined, next: new Map() }));
  return memo;
}

/** The variables of the macros around a node, innermost first. */
interface Scope {
  readonly binder: Binder;
  readonly outer: Scope | undefined;
  /** Whether the type of any of them is still being inferred. */
  readonly isOpen: boolean;
}

/** The state of checking one expression. */
export class Context {
  readonly inference: Inference = new Inference();
  /** Checks that need the final types. */
  readonly later: (() => void)[] = [];
  scope: Scope | undefined = undefined;
  /** The nodes whose type was not fully known when they were checked, such as `[]`. */
  readonly untyped: Pick<Term, "node" | "type">[] = [];
  slots: number = 0;
  depth: number = 0;
  /** Whether a literal here may mix types, as in the arguments of `format`. */
  mayMix: boolean = false;
  private readonly memo: Memo;
  private readonly faults = new Map<Stage, { problem: string; offset: number | undefined }>();

  constructor(
    readonly environment: Environment,
    readonly declarations: Declarations,
    private readonly text: string | undefined,
    private readonly defers: boolean,
  ) {
    this.memo = entry(RESOLVED, environment);
  }

  bind(binder: Binder): void {
    this.scope = { binder, outer: this.scope, isOpen: binder.type.isOpen || this.scope?.isOpen === true };
  }

  binderOf(name: string): Binder | undefined {
    let { scope } = this;
    while (scope && scope.binder.name !== name) scope = scope.outer;
    return scope?.binder;
  }

  /**
   * Checks a condition that an evaluation may never reach, or puts that off. It is taken for a bool in any case, so it
   * can affect other types only through a variable whose own is not yet known.
   */
  condition(node: Node, check: (node: Node, context: Context) => Term): Term {
    const { scope, depth, mayMix } = this;
    if (!this.defers || scope?.isOpen) return check(node, this);
    const resume = (): Term => {
      this.scope = scope;
      this.depth = depth;
      this.mayMix = mayMix;
      const outerWork = resetWork();
      try {
        const term = check(node, this);
        if (!this.inference.isAssignable(term.type, BOOL)) this.mismatch("types", node, BOOL, term.type);
        this.settle();
        this.throwIfFaulty("loading");
        return term;
      } finally {
        resetWork(outerWork);
      }
    };
    return { kind: "deferred", node, type: BOOL, check: resume };
  }

  /** Ends the stages before loading, and throws the fault that the server would report of them. */
  settle(): void {
    if (this.faults.size === 0 && this.later.length === 0) return;
    this.throwIfFaulty("macros", "types");
    for (const validate of this.later.splice(0)) validate();
    this.throwIfFaulty("literals");
  }

  /** Keeps the first fault in the text. */
  report(stage: Stage, node: Node, problem: string): void {
    const known = this.faults.get(stage);
    if (!known || (node.offset ?? 0) < (known.offset ?? 0)) this.faults.set(stage, { problem, offset: node.offset });
  }

  /** For a fault on which the server gives up the request, whatever else is wrong. */
  fail(node: Node, problem: string): never {
    throw new CompileError(problem, this.text, node.offset);
  }

  throwIfFaulty(...stages: Stage[]): void {
    for (const stage of stages) {
      const fault = this.faults.get(stage);
      if (!fault) continue;
      const prefix = stage === "loading" ? "program instantiation failed: " : "";
      throw new CompileError(prefix + fault.problem, this.text, fault.offset);
    }
  }

  describe(type: Type): string {
    return describeType(this.inference.final(type), this.environment.minor);
  }

  mismatch(stage: Stage, node: Node, expected: Type, found: Type): void {
    this.report(stage, node, `expected type '${this.describe(expected)}' but found '${this.describe(found)}'`);
  }

  undeclared(node: Node, name: string): Term {
    this.report("types", node, `undeclared reference to '${name}' (in container '')`);
    return { kind: "constant", node, type: ERROR };
  }

  /** Finds the overloads that fit. If they disagree on the result, it is dyn. */
  resolve(node: Node, name: string, args: readonly Type[], isMethod: boolean = false): Resolution {
    let memo = entry(entry(this.memo, isMethod), name);
    for (const { key } of args) {
      if (key === undefined) return this.search(node, name, args, isMethod);
      memo = entry(memo, key);
    }
    const resolution = memo.resolution ?? this.search(node, name, args, isMethod);
    if (resolution.overloads.length > 0 && !resolution.type.isOpen) memo.resolution = resolution;
    return resolution;
  }

  private search(node: Node, name: string, args: readonly Type[], isMethod: boolean): Resolution {
    const overloads: Overload[] = [];
    let type: Type | undefined;
    for (const overload of this.environment.functions.get(name) ?? []) {
      const result = overload.isMethod === isMethod ? this.inference.apply(overload, args) : undefined;
      if (!result) continue;
      overloads.push(overload);
      type = !type || sameType(type, result) ? result : DYN;
    }
    if (type) return { type, overloads };
    const names = args.map((arg) => this.describe(arg));
    const receiver = isMethod ? `${names.shift() ?? ""}.` : "";
    this.report(
      "types",
      node,
      `found no matching overload for '${name}' applied to '${receiver}(${names.join(", ")})'`,
    );
    return { type: ERROR, overloads };
  }
}
