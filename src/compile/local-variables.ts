import {
  type CelError,
  DYN,
  compile,
  type Activation,
  type CompileOptions,
  type Program,
  type Type,
  type Value,
} from "../cel/index.ts";
import type { Node } from "../cel/tree.ts";
import type { Variables } from "./emit/variables.ts";
import { KNOWN } from "./finding.ts";

type Result = Value | CelError;

export type Evaluator = (request: Omit<Activation, "variable">, options: Value) => Result;

/** Evaluates one expression over a policy's variables, with no limit on its cost. Nothing is compiled before the first call. */
export function evaluatorOf(variables: Variables, expression: Node, observe?: CompileOptions["observe"]): Evaluator {
  const programs = new Map<string, Program>();
  let whole: Program | undefined;
  const compileAll = (): Program => {
    const types = new Map<string, Type>([[KNOWN.options, DYN]]);
    for (const { name, value } of variables.neededBy([expression])) {
      const program = compile(value, { variables: types, hasParams: true, observe });
      programs.set(name, program);
      types.set(name, program.type);
    }
    return compile(expression, { variables: types });
  };
  return (request, options) => {
    const values = new Map<string, Result>([[KNOWN.options, options]]);
    const run = (program: Program): Result => {
      const { value, error } = program.evaluate({ ...request, variable: valueOf }, { costLimit: Infinity });
      return error ?? value;
    };
    const valueOf = (name: string): Result => {
      const program = programs.get(name);
      if (program !== undefined && !values.has(name)) values.set(name, run(program));
      return values.get(name) ?? null;
    };
    return run((whole ??= compileAll()));
  };
}
