import { createRequire } from "node:module";
import { isIPv4, isIPv6 } from "node:net";
import type { Ajv, ErrorObject, Options, ValidateFunction } from "ajv";
import { CelError } from "../../cel/index.ts";
import { fitsFormat } from "../../cel/libraries/named-formats.ts";
import { compileRegex } from "../../cel/regex/regex.ts";
import { InputError } from "../../errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json.ts";
import type { FieldPath } from "../policy-error.ts";
import { quoted, type Refusal } from "./refusal.ts";

const BOUNDS = ["Length", "Items", "Properties"].flatMap((size) => [`min${size}`, `max${size}`]);
const PLAIN_KEYWORDS = ["required", "enum", "pattern", "multipleOf", ...BOUNDS];
const JUNCTIONS = ["allOf", "anyOf", "oneOf"];

/** Go's parser allows leading zeros. */
const isAddress = (text: string): boolean => isIPv4(text.replace(/\b0+(?=\d)/g, ""));

const FORMATS: Readonly<Record<string, (text: string) => boolean>> = {
  ...Object.fromEntries(["uri", "uuid", "byte", "date", "datetime"].map((name) => [name, fitsFormat(name)])),
  "date-time": fitsFormat("datetime"),
  ipv4: (text) => isAddress(text) || (isIPv6(text) && text.includes(".")),
  ipv6: isIPv6,
  cidr: (text) => {
    const [, address = "", bits] = /^(.*)\/(\d+)$/.exec(text) ?? [];
    return isAddress(address) ? Number(bits) <= 32 : isIPv6(address) && Number(bits) <= 128;
  },
};

function goRegExp(pattern: string): { test(text: string): boolean; toString(): string } {
  const regex = compileRegex(pattern);
  if (regex instanceof CelError) throw new Error(regex.message);
  // Ajv tells patterns apart by their text.
  return { test: (text) => regex.test(text), toString: () => pattern };
}

const OPTIONS: Options = {
  allErrors: true,
  strict: false,
  meta: false,
  validateSchema: false,
  ownProperties: true,
  multipleOfPrecision: 9,
  formats: FORMATS,
  code: { regExp: Object.assign(goRegExp, { code: "" }) },
};

/** The keywords that judge a value itself, as today's JSON Schema. Only within a junction do they reach its parts. */
function keywordsOf(schema: Json | undefined, isNested = false): JsonObject {
  if (!isJsonObject(schema)) return {};
  const nested = (each: Json | undefined): JsonObject => keywordsOf(each, true);
  const entries = Object.entries(schema).flatMap(([keyword, value = null]): [string, Json][] => {
    if (value === null) return [];
    if (PLAIN_KEYWORDS.includes(keyword)) return [[keyword, value]];
    if (keyword === "format" && typeof value === "string" && Object.hasOwn(FORMATS, value)) return [[keyword, value]];
    if (keyword === "minimum" || keyword === "maximum") {
      const exclusive = `exclusiveM${keyword.slice(1)}`;
      return [[schema[exclusive] === true ? exclusive : keyword, Number(value)]];
    }
    if (JUNCTIONS.includes(keyword) && Array.isArray(value)) return [[keyword, value.map(nested)]];
    if (keyword === "not" || (isNested && keyword === "items")) return [[keyword, nested(value)]];
    if (isNested && keyword === "type") return [[keyword, value]];
    if (!isNested || keyword !== "properties" || !isJsonObject(value)) return [];
    return [[keyword, Object.fromEntries(Object.entries(value).map(([name, each]) => [name, nested(each)]))]];
  });
  return Object.fromEntries(entries);
}

/** Applies a schema one value at a time. A whole CRD takes seconds to compile, and an object reaches little of it. */
export class SchemaKeywords {
  private ajv?: Ajv;
  private readonly bySchema = new WeakMap<JsonObject, ValidateFunction | null>();
  private readonly byText = new Map<string, ValidateFunction>();

  refusals(value: Json, schema: JsonObject, at: FieldPath): Refusal[] {
    let validate = this.bySchema.get(schema);
    if (validate === undefined) this.bySchema.set(schema, (validate = this.compile(keywordsOf(schema), at)));
    if (!validate || validate(typeof value === "bigint" ? Number(value) : value)) return [];
    return (validate.errors ?? [])
      .filter(({ schemaPath }) => !/\/(anyOf|oneOf)\/\d/.test(schemaPath))
      .map((error) => ({ rule: "crd-schema", segments: at, message: describe(error, value) }));
  }

  private compile(keywords: JsonObject, at: FieldPath): ValidateFunction | null {
    if (Object.keys(keywords).length === 0) return null;
    const text = JSON.stringify(keywords, (_, each: unknown) => (typeof each === "bigint" ? Number(each) : each));
    // Most runs have no CRD, and the library is slow to load.
    this.ajv ??= new (createRequire(import.meta.url)("ajv") as { Ajv: typeof Ajv }).Ajv(OPTIONS);
    try {
      const validate = this.byText.get(text) ?? this.ajv.compile(JSON.parse(text) as object);
      this.byText.set(text, validate);
      return validate;
    } catch (error) {
      throw new InputError(at.join("."), `the CRD's schema of this field is not valid: ${(error as Error).message}`);
    }
  }
}

function describe({ keyword, params, instancePath, message = "" }: ErrorObject, value: Json): string {
  const part = instancePath === "" ? "" : `${instancePath.slice(1).replaceAll("/", ".")} `;
  if (keyword === "required") return `${part}${part && "is incomplete: "}${quoted(params.missingProperty)} is required`;
  const subject = part || (typeof value === "object" ? "" : `${quoted(value)} `);
  if (keyword !== "enum") return subject + message.replace("NOT", "not");
  return `${subject}must be one of ${(params.allowedValues as Json[]).map(quoted).join(", ")}`;
}
