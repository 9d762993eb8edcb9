import {
  CelError,
  compile,
  CompileError,
  type CompileOptions,
  DYN,
  type Program,
  type Type,
  type Activation,
  type Evaluation,
} from "../cel/index.ts";
import type { JsonObject } from "../json.ts";
import { decodePolicy } from "./decode.ts";
import { type FieldFault, type FieldPath, PolicyError } from "./policy-error.ts";
import type { PolicySpec, Validation } from "./resources.ts";
import type { AdmissionOptions, PolicyExpression } from "./types.ts";
import { policyFaults } from "./validate.ts";

/** How many variables may wait for each other's types, on the stack. */
const DEEPEST_COMPILATION = 5;

export interface Expression extends PolicyExpression {
  readonly path: FieldPath;
  /** How many of the policy's variables it can see. */
  readonly visibleVariables: number;
}

/** A policy whose expressions are compiled when they are first needed. */
export class Policy {
  readonly name: string;
  readonly annotations: Readonly<Record<string, string>>;
  readonly spec: PolicySpec;
  readonly matchConditions: readonly Expression[];
  /** Of two variables with one name, the later counts. */
  readonly variables: ReadonlyMap<string, Expression>;
  readonly validations: readonly (Validation & { readonly test: Expression; readonly words?: Expression })[];
  readonly auditAnnotations: readonly { readonly key: string; readonly value: Expression }[];
  readonly usesAuthorizer: boolean;
  /** What is wrong with it, short of compiling. */
  readonly faults: readonly FieldFault[];
  /** Messages and audit annotations run without an authorizer, and so do the variables that they read. */
  hasAuthorizer = true;

  private readonly expressions: Expression[] = [];
  /** The variables of each name, in order. */
  private readonly declared = new Map<string, Expression[]>();
  private readonly compiled = new Map<Expression, Program | CompileError>();
  private readonly isSound: boolean;
  private compiling = 0;

  constructor(
    readonly resource: JsonObject,
    private readonly options: AdmissionOptions,
  ) {
    const decoded = decodePolicy(resource);
    const { matchConditions = [], variables = [], validations = [], auditAnnotations = [] } = decoded.spec;
    this.name = decoded.name;
    this.annotations = decoded.metadata.annotations ?? {};
    this.spec = decoded.spec;
    this.faults = policyFaults(decoded);
    this.isSound = options.isSound?.(resource) ?? false;

    const add = (
      slot: Expression["slot"],
      name: string,
      path: FieldPath,
      text = "",
      visible = variables.length,
    ): Expression => {
      const expression = { policy: this.name, slot, name, text, path: ["spec", ...path], visibleVariables: visible };
      this.expressions.push(expression);
      return expression;
    };
    this.matchConditions = matchConditions.map(({ name = "", expression }, index) =>
      add("matchCondition", `matchConditions.${name}`, ["matchConditions", index, "expression"], expression),
    );
    const named = variables.map(({ name = "", expression }, index): [string, Expression] => [
      name,
      add("variable", `variables.${name}`, ["variables", index, "expression"], expression, index),
    ]);
    for (const [name, variable] of named) this.declared.set(name, [...(this.declared.get(name) ?? []), variable]);
    this.variables = new Map(named);
    this.validations = validations.map((validation, index) => {
      const [name, path] = [`validations[${index}]`, ["validations", index]];
      const { expression, messageExpression } = validation;
      return {
        ...validation,
        test: add("validation", name, [...path, "expression"], expression),
        words: messageExpression
          ? add("messageExpression", `${name}.messageExpression`, [...path, "messageExpression"], messageExpression)
          : undefined,
      };
    });
    this.auditAnnotations = auditAnnotations.map(({ key = "", valueExpression }, index) => ({
      key,
      value: add(
        "auditAnnotation",
        `auditAnnotations.${key}`,
        ["auditAnnotations", index, "valueExpression"],
        valueExpression,
      ),
    }));
    this.usesAuthorizer = this.expressions.some(mentionsAuthorizer);
  }

  /** Throws a `PolicyError` with all the faults of the policy if it meets one. */
  evaluate(expression: Expression, activation: Activation, costLimit: number): Evaluation {
    try {
      const program = this.compile(expression);
      if (program instanceof CompileError) throw program;
      return program.evaluate(activation, { costLimit });
    } catch (error) {
      throw error instanceof CompileError ? new PolicyError(this.resource, this.allFaults()) : error;
    }
  }

  /** Compiles every expression in full. */
  allFaults(): FieldFault[] {
    if (this.isSound) return new Policy(this.resource, { kubernetes: this.options.kubernetes }).allFaults();
    const compileFaults = this.expressions.flatMap((expression) => {
      const program = expression.text.trim() === "" ? undefined : this.compile(expression);
      return program instanceof CompileError ? [compileFault(expression, program)] : [];
    });
    return [...this.faults, ...compileFaults];
  }

  private compile(expression: Expression): Program | CompileError {
    let program = this.compiled.get(expression);
    if (program) return program;
    // A sound policy compiles a variable when its type is asked for. Otherwise they go in the order of declaration, so
    // that a long chain does not become deep recursion.
    const isOnDemand = this.isSound && this.compiling < DEEPEST_COMPILATION;
    for (const variable of isOnDemand ? [] : this.uncompiledBelow(expression)) {
      this.compiled.set(variable, this.compileAlone(variable));
    }
    program = this.compileAlone(expression);
    this.compiled.set(expression, program);
    return program;
  }

  /** Goes by the words in each text, which include the names of all the variables that it reads. */
  private uncompiledBelow(expression: Expression): Expression[] {
    const found = new Set([expression]);
    for (const reader of found) {
      for (const word of new Set(reader.text.match(/\w+/g))) {
        const variable = this.visibleTo(reader, word);
        if (variable && !this.compiled.has(variable)) found.add(variable);
      }
    }
    found.delete(expression);
    return [...found].sort((a, b) => a.visibleVariables - b.visibleVariables);
  }

  private visibleTo(reader: Expression, name: string): Expression | undefined {
    return this.declared.get(name)?.findLast(({ visibleVariables }) => visibleVariables < reader.visibleVariables);
  }

  private compileAlone(expression: Expression): Program | CompileError {
    const typeOf = (name: string): Type | undefined => {
      const variable = this.visibleTo(expression, name);
      const program = variable && this.compile(variable);
      return program instanceof CompileError ? DYN : program?.type;
    };
    this.compiling++;
    try {
      return compile(expression.text, {
        kubernetes: this.options.kubernetes,
        slot: expression.slot,
        hasParams: this.spec.paramKind !== undefined,
        variables: { get: typeOf },
        defersChecks: this.isSound,
        observe: this.observer(expression),
      });
    } catch (error) {
      if (error instanceof CompileError) return error;
      throw error;
    } finally {
      this.compiling--;
    }
  }

  private observer(expression: Expression): CompileOptions["observe"] {
    const observe = this.options.observe?.(expression);
    const mayLackAuthorizer = expression.slot === "variable" || expression.slot === "auditAnnotation";
    if (!mayLackAuthorizer || !mentionsAuthorizer(expression)) return observe;
    return (node) => {
      const root = node.kind === "select" ? node.operand : node;
      if (root.kind !== "identifier" || root.name !== "authorizer") return observe?.(node);
      const name = node.kind === "select" ? `authorizer.${node.field}` : "authorizer";
      return (value) => (this.hasAuthorizer ? value : new CelError(`no such attribute(s): ${name}`));
    };
  }
}

function mentionsAuthorizer({ text }: Expression): boolean {
  return text.includes("authorizer");
}

function compileFault({ path, text }: Expression, error: CompileError): FieldFault {
  if (!error.position) return { path, problem: error.message };
  const lines = text.split("\n").slice(0, error.position.line);
  const before = [...(lines.pop() ?? "")].slice(0, error.position.column - 1).join("");
  const offset = [...lines, before].join("\n").length;
  const problem = error.message.startsWith("ERROR") ? `compilation failed: ${error.message}` : error.message;
  return { path, problem, within: { text, offset, problem: error.problem } };
}
