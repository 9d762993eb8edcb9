import {
  type Activation,
  CelError,
  compile,
  CompileError,
  formatType,
  parseJsonValue,
  type Program,
  type Slot,
  type Type,
  typeName,
  type Value,
} from "../src/cel/index.ts";
import { isMap, keysOf, lookUp, Optional } from "../src/cel/values/collections.ts";
import { textOf } from "../src/cel/values/json.ts";
import { Bytes, isList } from "../src/cel/values/value.ts";

/** A value as the vector files hold it: `{ TYPE: payload }`. */
export type Encoded = Readonly<Record<string, unknown>>;

/** What a server, or the local evaluator, makes of an expression. */
export interface Answer {
  readonly value?: Encoded;
  readonly error?: string;
  /** The first line of the refusal. */
  readonly compile?: string;
  /** The values seen, where the order of a map's keys shows. */
  readonly anyOf?: readonly Encoded[];
  /** The server discarded the result of a messageExpression. */
  readonly fallback?: boolean;
  readonly static?: string;
  readonly cost?: number;
}

export interface Question {
  readonly expr: string;
  readonly variables?: Readonly<Record<string, string>>;
  readonly slot?: Slot;
}

export interface Vector extends Question {
  readonly id: string;
  readonly input: string;
  /** The answer of the newest server at the time of recording. */
  readonly want: Answer;
  /** The answers of other servers, where they differ. */
  readonly on?: Readonly<Record<string, Answer>>;
}

/** Objects are JSON text, which tells `1.0` from `1`. */
export interface VectorFile {
  readonly format: 1;
  readonly servers: Readonly<Record<string, string>>;
  readonly request: string;
  readonly namespaceObject: string;
  readonly inputs: Readonly<Record<string, { readonly object: string }>>;
  readonly vectors: readonly Vector[];
}

/** What the expressions of a file can read. They were recorded as an administrator, who may do anything. */
export function activationOf(file: Pick<VectorFile, "request" | "namespaceObject">, object: string): Activation {
  return {
    object: parseJsonValue(object),
    request: parseJsonValue(file.request),
    namespaceObject: parseJsonValue(file.namespaceObject),
    permissions: [{}],
  };
}

export function encode(value: Value): Encoded {
  if (value === null) return { null: null };
  if (typeof value === "boolean") return { bool: value };
  if (isList(value)) return { list: value.map(encode) };
  if (value instanceof Bytes) return { bytes: value.data.toString("hex") };
  if (value instanceof Optional) return { optional: value.value === undefined ? null : encode(value.value) };
  if (!isMap(value)) return { [typeName(value).replace("google.protobuf.", "").toLowerCase()]: textOf(value) };
  const entries = keysOf(value).map((key) => [encode(key), encode(lookUp(value, key) ?? null)]);
  return { map: sortEntries(entries) };
}

export function sortEntries(entries: readonly unknown[]): unknown[] {
  return entries.toSorted((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
}

/** Compiles and evaluates a question with its variables, as a policy would. */
export function answerLocally(
  { expr, variables = {}, slot }: Question,
  activation: Activation,
  kubernetes: string,
): Answer {
  const programs = new Map<string, Program>();
  const types = new Map<string, Type>();
  let program: Program;
  try {
    for (const [name, text] of Object.entries(variables)) {
      const variable = compile(text, { kubernetes, variables: types });
      programs.set(name, variable);
      types.set(name, variable.type);
    }
    program = compile(expr, { kubernetes, slot, variables: types });
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const { problem, position } = error;
    const isPlaced = position && !problem.startsWith("program instantiation failed");
    return { compile: `${isPlaced ? `${position.line}:${position.column}: ` : ""}${problem.split("\n")[0]}` };
  }

  const known = new Map<string, Value>();
  const scope: Activation = {
    ...activation,
    variable(name) {
      if (!known.has(name)) {
        const { value = null, error } = programs.get(name)?.evaluate(scope) ?? {};
        known.set(
          name,
          error ? new CelError(`composited variable "${name}" fails to evaluate: ${error.message}`) : value,
        );
      }
      return known.get(name) ?? null;
    },
  };
  const { value, error, cost } = program.evaluate(scope);
  return { static: formatType(program.type), ...(error ? { error: error.message } : { value: encode(value) }), cost };
}
