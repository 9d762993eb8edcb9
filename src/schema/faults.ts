import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import type { ObjectShape, Shape } from "./shape.ts";
import { closestName } from "./suggest.ts";

/** A field that a shape does not have, or a value of the wrong type. */
export interface ShapeFault {
  readonly rule: "unknown-field" | "field-types";
  /** The keys and list positions that lead to it. */
  readonly segments: readonly (string | number)[];
  /** Such as `spec.templates[build].container.imagee`: a list item goes by its name, or else by its position. */
  readonly path: string;
  readonly message: string;
  /** The field belongs to another version than the one that the shape is pinned to. */
  readonly isRetired?: boolean;
}

const EXPECTED: Record<Exclude<Shape["kind"], "any">, string> = {
  string: "a string",
  integer: "an integer",
  number: "a number",
  boolean: "a boolean",
  "int-or-string": "an integer or a string",
  quantity: "a quantity",
  scalar: "a string, number or boolean",
  list: "a list",
  map: "a map",
  object: "an object",
};

const LONGEST_TEXT = 60;

/**
 * The unknown fields and wrong types in a value, in the order of its text. Null counts as absent.
 *
 * @example
 * findShapeFaults({ spec: { entrypont: "main" } }, Workflow.shape)[0].message;
 * // unknown field, did you mean "entrypoint"?
 */
export function findShapeFaults(value: Json | undefined, shape: Shape): ShapeFault[] {
  const faults: ShapeFault[] = [];
  const segments: (string | number)[] = [];
  const report = (rule: ShapeFault["rule"], message: string, isRetired?: true): void => {
    faults.push({ rule, segments: [...segments], path: pathOf(value, segments), message, isRetired });
  };

  function visit(node: Json | undefined, expected: Shape, holder: ObjectShape | undefined): void {
    if (node === null || node === undefined || expected.kind === "any") return;
    if (!fits(node, expected)) return report("field-types", wrongType(node, expected.kind));
    if (expected.kind === "list") {
      (node as Json[]).forEach((item, index) => within(index, () => visit(item, expected.items, holder)));
    } else if (expected.kind === "map" || expected.kind === "object") {
      for (const [key, item] of Object.entries(node as JsonObject)) {
        if (item === null || item === undefined) continue;
        within(key, () => {
          if (expected.kind === "map") return visit(item, expected.values, holder);
          const field = expected.fields.get(key);
          if (field !== undefined) visit(item, field, expected);
          else if (!expected.open)
            report("unknown-field", unknownField(key, expected, holder), expected.retired?.has(key) || undefined);
        });
      }
    }
  }

  function within(segment: string | number, action: () => void): void {
    segments.push(segment);
    action();
    segments.pop();
  }

  visit(value, shape, undefined);
  return faults;
}

/** The path that findings use for the value at some keys and positions. */
export function pathOf(root: Json | undefined, segments: readonly (string | number)[]): string {
  let node = root;
  let path = "";
  for (const segment of segments) {
    if (typeof segment === "string") {
      node = isJsonObject(node) ? node[segment] : undefined;
      path += `${path === "" ? "" : "."}${shown(segment)}`;
    } else {
      node = Array.isArray(node) ? node[segment] : undefined;
      const name = isJsonObject(node) ? node.name : undefined;
      path += `[${typeof name === "string" && name !== "" ? shown(name) : segment}]`;
    }
  }
  return path;
}

function fits(value: Json, { kind }: Shape): boolean {
  const isInteger = typeof value === "bigint" || Number.isInteger(value);
  const isNumber = typeof value === "bigint" || typeof value === "number";
  switch (kind) {
    case "string":
    case "boolean":
      return typeof value === kind;
    case "integer":
      return isInteger;
    case "number":
      return isNumber;
    case "int-or-string":
      return isInteger || typeof value === "string";
    case "quantity":
      return isNumber || typeof value === "string";
    case "scalar":
      return typeof value !== "object";
    case "list":
      return Array.isArray(value);
    case "map":
    case "object":
      return isJsonObject(value);
    case "any":
      return true;
  }
}

function wrongType(value: Json, expected: keyof typeof EXPECTED): string {
  const start = `expected ${EXPECTED[expected]}, got`;
  if (typeof value === "object") return `${start} ${Array.isArray(value) ? "a list" : "a map"}`;
  if (typeof value === "string") return `${start} "${shown(value)}"`;
  return `${start} ${value}${expected === "string" ? "; quote it" : ""}`;
}

function unknownField(name: string, shape: ObjectShape, holder: ObjectShape | undefined): string {
  const retired = shape.retired?.get(name);
  if (retired !== undefined) return `unknown field, ${retired}`;
  if (holder?.fields.has(name)) return "unknown field, but valid one level up; the indentation may be wrong";
  const below = [...shape.fields].find(([, field]) => objectWithin(field)?.fields.has(name));
  const closest = closestName(name, shape.fields.keys());
  if (closest !== undefined) return `unknown field, did you mean "${closest}"?`;
  return below ? `unknown field, but valid under "${below[0]}"; the indentation may be wrong` : "unknown field";
}

function objectWithin(shape: Shape): ObjectShape | undefined {
  if (shape.kind === "list") return objectWithin(shape.items);
  return shape.kind === "object" ? shape : undefined;
}

/** A user's text, cut short and without control characters. */
function shown(text: string): string {
  const short = text.length > LONGEST_TEXT ? `${[...text.slice(0, LONGEST_TEXT)].slice(0, -1).join("")}…` : text;
  return short.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, "?");
}
