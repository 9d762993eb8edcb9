import { CelError, compile, CompileError, type CompileOptions, DYN, type Program, type Type } from "../cel/index.ts";
import type { JsonObject } from "../json.ts";
import { decodePolicy } from "./decode.ts";
import { type FieldFault, type FieldPath, PolicyError } from "./policy-error.ts";
import type { PolicySpec, Validation } from "./resources.ts";
import type { AdmissionOptions, PolicyExpression } from "./types.ts";
import { policyFaults } from "./validate.ts";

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
  private readonly declared: readonly (readonly [string, Expression])[];
  private readonly compiled = new Map<Expression, Program | CompileError>();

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
    this.declared = variables.map(({ name = "", expression }, index) => [
      name,
      add("variable", `variables.${name}`, ["variables", index, "expression"], expression, index),
    ]);
    this.variables = new Map(this.declared);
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

  /** Throws a `PolicyError` with all the faults of the policy if this expression has one. */
  program(expression: Expression): Program {
    const program = this.compile(expression);
    if (program instanceof CompileError) throw new PolicyError(this.resource, this.allFaults());
    return program;
  }

  /** Compiles every expression. */
  allFaults(): FieldFault[] {
    const compileFaults = this.expressions.flatMap((expression) => {
      const program = expression.text.trim() === "" ? undefined : this.compile(expression);
      return program instanceof CompileError ? [compileFault(expression, program)] : [];
    });
    return [...this.faults, ...compileFaults];
  }

  private compile(expression: Expression): Program | CompileError {
    let program = this.compiled.get(expression);
    if (program) return program;
    // In the order of declaration, so that a long chain of variables does not become deep recursion.
    for (const variable of this.uncompiledBelow(expression)) this.compiled.set(variable, this.compileAlone(variable));
    program = this.compileAlone(expression);
    this.compiled.set(expression, program);
    return program;
  }

  private uncompiledBelow(expression: Expression): Expression[] {
    const found = new Set([expression]);
    for (const reader of found) {
      for (const [, variable] of this.mentionedBy(reader)) if (!this.compiled.has(variable)) found.add(variable);
    }
    found.delete(expression);
    return [...found].sort((a, b) => a.visibleVariables - b.visibleVariables);
  }

  /** The variables whose names occur in an expression, which include all that it reads. */
  private mentionedBy({ text, slot, visibleVariables }: Expression): (readonly [string, Expression])[] {
    if (slot === "matchCondition" || !text.includes("variables")) return [];
    const words = new Set(text.match(/\w+/g));
    return this.declared.filter(([name], index) => index < visibleVariables && words.has(name));
  }

  private compileAlone(expression: Expression): Program | CompileError {
    const types = new Map<string, Type>();
    for (const [name, variable] of this.mentionedBy(expression)) {
      const program = this.compiled.get(variable);
      types.set(name, program && !(program instanceof CompileError) ? program.type : DYN);
    }
    try {
      return compile(expression.text, {
        kubernetes: this.options.kubernetes,
        slot: expression.slot,
        hasParams: this.spec.paramKind !== undefined,
        variables: expression.slot === "matchCondition" || this.declared.length === 0 ? undefined : types,
        observe: this.observer(expression),
      });
    } catch (error) {
      if (error instanceof CompileError) return error;
      throw error;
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
