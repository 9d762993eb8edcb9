import { compile, CompileError, DYN, type Program, type Value } from "../../cel/index.ts";
import { NONE, Optional } from "../../cel/values/collections.ts";
import { WholeDouble } from "../../cel/values/numbers.ts";
import { parseDuration, parseTimestamp } from "../../cel/values/time.ts";
import { Bytes } from "../../cel/values/value.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json.ts";
import { objectOf, textOf } from "../metadata.ts";
import type { FieldPath } from "../policy-error.ts";
import { schemaOfField } from "../prune.ts";
import { identityOfItem } from "./list-items.ts";
import type { Refusal } from "./refusal.ts";

const RESERVED =
  /^(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;
const ESCAPES: Readonly<Record<string, string>> = { __: "underscores", ".": "dot", "-": "dash", "/": "slash" };
const VARIABLES = new Map([
  ["self", DYN],
  ["oldSelf", DYN],
]);

/** A value at one place of an object, with the stored one if that is known to be the same place. */
export interface Visit {
  readonly value: Json;
  readonly old: Json | undefined;
  readonly schema: JsonObject;
  readonly at: FieldPath;
  /** The server lets an unchanged value keep its faults. */
  readonly isUnchanged: boolean;
}

/** Evaluates `x-kubernetes-validations`. */
export class SchemaRules {
  private readonly programs = new Map<string, Program | CompileError>();

  constructor(private readonly kubernetes?: string) {}

  refusals(visit: Visit): Refusal[] {
    const rules = visit.schema["x-kubernetes-validations"];
    return Array.isArray(rules) ? rules.flatMap((rule) => this.refusal(objectOf(rule), visit) ?? []) : [];
  }

  private refusal(validation: JsonObject, { value, old, schema, at, isUnchanged }: Visit): Refusal | undefined {
    const rule = textOf(validation.rule).trim();
    const isTransition = /(?<![\w.'"])oldSelf\b/.test(rule);
    const isOptional = validation.optionalOldSelf === true;
    if (isTransition ? (old ?? null) === null && !isOptional : isUnchanged) return undefined;
    const self = asCel(value, schema, isTransition);
    const stored = old === undefined || old === null ? undefined : asCel(old, schema, isTransition);
    const oldSelf = isOptional ? (stored === undefined ? NONE : new Optional(stored)) : (stored ?? null);
    const activation = { variable: (name: string): Value => (name === "self" ? self : oldSelf) };

    const program = this.compile(rule);
    if (program instanceof CompileError) {
      const message = `the rule was not checked, as it does not compile here (${program.problem}): ${rule}`;
      return { rule: "crd-validation", segments: at, message, isUnsure: true };
    }
    const { value: holds, error } = program.evaluate(activation);
    if (holds === true) return undefined;
    const stated = textOf(validation.message).trim();
    if (error)
      return { rule: "crd-validation", segments: at, message: `${error.message} evaluating rule: ${stated || rule}` };
    const wording = this.compile(textOf(validation.messageExpression) || "''");
    const worded = wording instanceof CompileError ? undefined : wording.evaluate(activation).value;
    const field = Array.from(
      textOf(validation.fieldPath).matchAll(/\.([^.[]+)|\['(.*?)'\]/g),
      (m) => m[1] ?? m[2] ?? "",
    );
    const message = (typeof worded === "string" && worded.trim()) || stated || `failed rule: ${rule}`;
    return { rule: "crd-validation", segments: [...at, ...field], message };
  }

  /** The evaluator knows the names of a policy, so the two of a rule are bound around it. */
  private compile(expression: string): Program | CompileError {
    let program = this.programs.get(expression);
    if (program) return program;
    const bound = `[variables.self].map(self, [variables.oldSelf].map(oldSelf, ${expression}\n)[0])[0]`;
    try {
      program = compile(bound, { kubernetes: this.kubernetes, variables: VARIABLES, hasAuthorizer: false });
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      program = error;
    }
    this.programs.set(expression, program);
    return program;
  }
}

/** A rule sees values in the types of their schema. `sorted` lets sets and keyed lists be equal in any order. */
function asCel(value: Json, schema: JsonObject, sorted: boolean): Value {
  if (typeof value === "string") return textAsCel(value, schema.format) ?? value;
  if (schema.type === "number" && Number.isInteger(value)) return new WholeDouble(Number(value));
  if (Array.isArray(value)) {
    const identity = (item: Json): string => identityOfItem(item, schema) ?? "";
    const items = sorted ? value.toSorted((a, b) => identity(a).localeCompare(identity(b))) : value;
    return items.map((item) => asCel(item, objectOf(schema.items), sorted));
  }
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, item = null]) => {
      const converted = asCel(item, schemaOfField(schema, name) ?? {}, sorted);
      if (schema.properties === undefined) return [[name, converted]];
      const escaped = name.replace(/__|[./-]/g, (text) => `__${ESCAPES[text]}__`);
      const names = item === null ? [] : RESERVED.test(name) ? [name, `__${name}__`] : [escaped];
      return names.map((each) => [each, converted]);
    }),
  );
}

function textAsCel(text: string, format: Json | undefined): Value | undefined {
  if (format === "duration") return parseDuration(text);
  if (format === "date-time") return parseTimestamp(text);
  if (format === "date") return parseTimestamp(`${text}T00:00:00Z`);
  return format === "byte" ? new Bytes(Buffer.from(text, "base64")) : undefined;
}
