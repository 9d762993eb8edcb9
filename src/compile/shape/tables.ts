import { data, identifier, listOf, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import type { Shape } from "../../schema/shape.ts";

// A shape as tables of numbers, which the server builds once, when it compiles the policy.
//
// A type id is `row * 100 + code`, plus 50 if the value is a list of such values. The code says which CEL types are
// allowed. A row maps each field's name to a type id, and '' to the id for any other name. Row 0 has nothing to look into.

export const ROW = 100;
export const LIST = 50;

/** What each code allows besides null, and how a finding words that. */
const CODES = {
  unknown: { types: [], words: "" },
  string: { types: ["string"], words: "a string" },
  integer: { types: ["int"], words: "an integer" },
  number: { types: ["int", "double"], words: "a number" },
  boolean: { types: ["bool"], words: "a boolean" },
  "int-or-string": { types: ["string", "int"], words: "an integer or a string" },
  quantity: { types: ["string", "int", "double"], words: "a quantity" },
  scalar: { types: ["string", "int", "double", "bool"], words: "a string, number or boolean" },
  any: { types: ["string", "map", "list", "int", "double", "bool"], words: "" },
  object: { types: ["map"], words: "an object" },
  map: { types: ["map"], words: "a map" },
  /** An inner list of a list of lists. The walker wraps it in a map, as the field ''. */
  wrapped: { types: ["map"], words: "" },
  /** Stands in for the id of a list where the value is none. */
  list: { types: [], words: "a list" },
  /** The first of a run of codes, one for each phrase that says which version has the field. */
  retired: { types: [], words: "" },
} as const;

export const codeOf = (name: keyof typeof CODES): number => Object.keys(CODES).indexOf(name);

/** The ids that allow a string. */
export const STRING_IDS: Node = data(
  Object.values(CODES).flatMap(({ types }, code) => ((types as readonly string[]).includes("string") ? [code] : [])),
);
export const EXPECTED_WORDS: Node = data(Object.values(CODES).map(({ words }) => words));

type Row = Record<string, number>;

export class Tables {
  private readonly rows: Row[] = [{ "": codeOf("any") }];
  private readonly rowsByText = new Map<string, number>();
  private readonly rowsByShape = new Map<Shape, number>();
  private readonly open = new Map<Shape, { row?: number }>();
  readonly phrases: string[] = [];

  idOf(shape: Shape): number {
    if (shape.kind === "object" || shape.kind === "map") return this.rowOf(shape) * ROW + codeOf(shape.kind);
    if (shape.kind !== "list") return codeOf(shape.kind);
    return LIST + (shape.items.kind === "list" ? this.rowOf(shape) * ROW + codeOf("wrapped") : this.idOf(shape.items));
  }

  get node(): Node {
    return data(this.rows);
  }

  /** For each code, its CEL types. Null counts as absent, but rules that trust a strict walk cannot tell. */
  allowedTypes(isStrict: boolean): Node {
    const codes = [...Object.values(CODES), ...this.phrases.slice(1).map(() => CODES.retired)];
    const namesOf = (code: (typeof codes)[number]): string[] =>
      isStrict && code !== CODES.any ? [...code.types] : [...code.types, "null_type"];
    // No value is of the type `type`, and an empty list would not have the type of the others.
    const filled = codes.map(namesOf).map((names) => (names.length > 0 ? names : ["type"]));
    return listOf(filled.map((names) => listOf(names.map((name) => snippet`dyn(${identifier(name)})`))));
  }

  get hasListsOfLists(): boolean {
    return this.rows.some((row) => Object.values(row).some((id) => id % LIST === codeOf("wrapped")));
  }

  /** How many maps deep the walk from these ids can go, up to `limit`. */
  depthFrom(ids: readonly number[], limit: number): number {
    let depth = 0;
    for (let level = new Set(ids); depth < limit; depth++) {
      const rows = [...level].filter((id) => id >= ROW).map((id) => this.rows[Math.floor(id / ROW)] ?? {});
      if (rows.length === 0) break;
      level = new Set(rows.flatMap((row) => Object.values(row)));
    }
    return depth;
  }

  private rowOf(shape: Shape): number {
    const known = this.rowsByShape.get(shape);
    if (known !== undefined) return known;
    const cycle = this.open.get(shape);
    // A shape that holds itself needs its number before its row is complete.
    if (cycle !== undefined) return (cycle.row ??= this.rows.push({}) - 1);
    const reserved: { row?: number } = {};
    this.open.set(shape, reserved);
    const row = this.fieldsOf(shape);
    this.open.delete(shape);
    const text = JSON.stringify(row);
    const isFree = text === JSON.stringify(this.rows[0]);
    const number = reserved.row ?? (isFree ? 0 : (this.rowsByText.get(text) ?? this.rows.length));
    this.rows[number] = row;
    this.rowsByText.set(text, number);
    this.rowsByShape.set(shape, number);
    return number;
  }

  private fieldsOf(shape: Shape): Row {
    if (shape.kind === "map") return { "": this.idOf(shape.values) };
    if (shape.kind === "list") return { "": this.idOf(shape.items) };
    if (shape.kind !== "object") return {};
    const retired = [...(shape.retired ?? [])].map(([name, phrase]): [string, number] => {
      if (!this.phrases.includes(phrase)) this.phrases.push(phrase);
      return [name, this.phrases.indexOf(phrase) + codeOf("retired")];
    });
    const fields = [...shape.fields].map(([name, field]): [string, number] => [name, this.idOf(field)]);
    return Object.fromEntries([["", codeOf(shape.open ? "any" : "unknown")], ...fields, ...retired]);
  }
}
