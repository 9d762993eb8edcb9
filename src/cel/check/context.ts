import { CompileError } from "../compile-error.ts";
import type { Environment } from "../environment.ts";
import type { Overload } from "../libraries/library.ts";
import type { Node } from "../tree.ts";
import { describeType, DYN, ERROR, sameType, type Type } from "../types.ts";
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

/** The state of checking one expression. */
export class Context {
  readonly inference: Inference = new Inference();
  /** Checks that need the final types. */
  readonly later: (() => void)[] = [];
  readonly scope: Binder[] = [];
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
  ) {
    this.memo = entry(RESOLVED, environment);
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
