import { activationOf, attributesOf } from "../../admission/attributes.ts";
import { Kinds } from "../../admission/kinds.ts";
import {
  type Activation,
  compile,
  CompileError,
  isSupported,
  VERSION_REMEDY,
  parseJsonValue,
  toJson,
  typeName,
  type Value,
} from "../../cel/index.ts";
import { InputError } from "../../errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json.ts";
import { readStream, readText } from "../../input/files.ts";
import { STANDARD_INPUT } from "../../input/objects.ts";
import { readYaml } from "../../input/read-yaml.ts";
import type { ExpressionOutcome } from "../../report/evaluation.ts";

export interface ExpressionInputs {
  /** Paths, or "-". */
  readonly object?: string;
  readonly old?: string;
  readonly params?: string;
  readonly kubernetes?: string;
}

/** A document as admission reads it, and with its numbers typed as they are written. */
interface Input {
  readonly json: Json;
  readonly value: Value;
}

/**
 * Evaluates one expression on objects from files, exactly as they are written.
 *
 * @example await evaluateExpression("object.kind", { object: "pod.yaml" }) // { value: "Pod", type: "string", cost: 2 }
 */
export async function evaluateExpression(expression: string, inputs: ExpressionInputs): Promise<ExpressionOutcome> {
  const { kubernetes } = inputs;
  if (kubernetes !== undefined && !isSupported(kubernetes)) {
    throw new InputError("--kubernetes", `version ${JSON.stringify(kubernetes)} is not known`, VERSION_REMEDY);
  }
  const paths = [inputs.object, inputs.old, inputs.params];
  if ([expression, ...paths].filter((path) => path === "-").length > 1) {
    throw new InputError("-", "standard input can be read only once", "Save the other input to a file.");
  }
  const text = expression === "-" ? await readStream(process.stdin, STANDARD_INPUT) : expression;
  const [object, old, params] = await Promise.all(paths.map(readInput));
  const activation = {
    ...surroundingsOf(object?.json, old?.json),
    object: object?.value,
    oldObject: old?.value,
    params: params?.value,
  };
  try {
    const { value, error, cost } = compile(text, { kubernetes, hasParams: params !== undefined }).evaluate(activation);
    return error ? { error: error.message } : { value: written(value), type: typeName(value), cost };
  } catch (error) {
    if (error instanceof CompileError) return { compile: error.message };
    throw error;
  }
}

function written(value: Value): Json {
  try {
    return toJson(value);
  } catch {
    throw new InputError("expression", "its value is too large to print", "Ask for a part of it, or for its size.");
  }
}

async function readInput(path: string | undefined): Promise<Input | undefined> {
  if (path === undefined) return undefined;
  const name = path === "-" ? STANDARD_INPUT : path;
  const text = path === "-" ? await readStream(process.stdin, name) : readText(path);
  const documents = readYaml(text, name);
  const [json] = documents;
  if (json === undefined || documents.length > 1) {
    throw new InputError(name, `it holds ${documents.length} documents`, "Give a file with exactly one.");
  }
  return { json, value: isJsonText(text) ? parseJsonValue(text) : json };
}

function isJsonText(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const asResource = (json: Json | undefined): JsonObject | undefined =>
  isJsonObject(json) && typeof json.apiVersion === "string" && typeof json.kind === "string" ? json : undefined;

/** `request` and `namespaceObject` as `vapsmith check` would have them. Both are null without a Kubernetes object. */
function surroundingsOf(object: Json | undefined, old: Json | undefined): Activation {
  const request = { object: asResource(object), oldObject: asResource(old) };
  if (!request.object && !request.oldObject) return {};
  const attributes = attributesOf(request, new Kinds([], [], []));
  const name = attributes.isNamespace ? "" : attributes.namespace;
  return {
    ...activationOf(attributes, attributes.resource.version),
    namespaceObject: name === "" ? null : { metadata: { name, labels: { "kubernetes.io/metadata.name": name } } },
  };
}
