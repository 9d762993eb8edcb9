import { createRequire } from "node:module";
import type * as Yaml from "yaml";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { inMebibytes, READ_LIMITS } from "./limits.ts";
import { readScalar } from "./read-scalar.ts";

/** A fault at an offset of one document's text. */
export class YamlFault extends Error {
  constructor(
    readonly offset: number,
    message: string,
  ) {
    super(message);
  }
}

/** Where a path leads. It may stop short, at the deepest value that exists. */
export interface Span {
  /** Offset of the field's name, if the value has one. */
  readonly key?: number;
  readonly value: number;
  /** The value as written, for a scalar. */
  readonly scalar?: { readonly end: number; readonly isBlock: boolean };
}

export type Path = readonly (string | number)[];

let library: typeof Yaml | undefined;
/** Loaded on first use: many runs never need it, and it takes longer to load than they take. */
const yaml = (): typeof Yaml => (library ??= createRequire(import.meta.url)("yaml") as typeof Yaml);

/** The commonest mistakes, which the library describes in the terms of the YAML standard. */
const PLAINER: Partial<Record<Yaml.ErrorCode, string>> = {
  MULTILINE_IMPLICIT_KEY: 'expected "key: value" on this line',
  BLOCK_AS_IMPLICIT_KEY: 'this value has ": " and needs quotes, or the next line is indented too far',
};

const CORE_TAG = "tag:yaml.org,2002:";
const offsetOf = (node: unknown): number => (node as Yaml.Node | null)?.range?.[0] ?? 0;

/** The syntax tree of one document, which gives its value as kubectl reads it and the place of each part. */
export class YamlTree {
  private readonly document: Yaml.Document.Parsed;
  private readonly anchors = new Map<string, { node: unknown; value?: Json; size: number; height: number }>();
  private readonly targets = new Map<unknown, unknown>();
  private size = 0;
  private deepest = 0;
  private expansion = 0;

  constructor(text: string) {
    // Scalars stay text here, since no schema of the library resolves them as kubectl does.
    const options = { schema: "failsafe", uniqueKeys: false, resolveKnownTags: false } as const;
    const [first, second] = new (yaml().Composer)(options).compose(tokensOf(text), true, text.length);
    if (second) throw new YamlFault(second.range[0], 'a new document must start with "---"');
    this.document = first as Yaml.Document.Parsed;
  }

  value(): Json {
    const [error] = this.document.errors;
    if (!error) return this.convert(this.document.contents, 0);
    const message = PLAINER[error.code] ?? error.message.replace(/^[A-Z](?=[a-z ])/, (first) => first.toLowerCase());
    throw new YamlFault(error.pos[0], message);
  }

  /** Lets `span` follow aliases. */
  withAliases(): this {
    this.convert(this.document.contents, 0);
    return this;
  }

  span(path: Path): Span {
    let node: unknown = this.document.contents;
    let key: unknown;
    for (const step of path) {
      const parent = this.targets.get(node) ?? node;
      const child = yaml().isSeq(parent)
        ? { key: undefined, value: parent.items[Number(step)] }
        : this.pair(parent, step);
      if (child?.value === undefined) break;
      ({ key, value: node } = child);
    }
    const scalar = yaml().isScalar(node)
      ? { end: node.range?.[1] ?? 0, isBlock: node.type?.startsWith("BLOCK") === true }
      : undefined;
    return { key: key === undefined ? undefined : offsetOf(key), value: offsetOf(node ?? key), scalar };
  }

  private pair(map: unknown, name: string | number): Yaml.Pair | undefined {
    if (!yaml().isMap(map)) return undefined;
    for (const pair of map.items.toReversed()) {
      if (!isMerge(pair.key)) {
        const key = this.targets.get(pair.key) ?? pair.key;
        if (yaml().isScalar(key) && keyText(scalarValue(key)) === name) return pair;
        continue;
      }
      for (const source of yaml().isSeq(pair.value) ? pair.value.items : [pair.value]) {
        const merged = this.pair(this.targets.get(source) ?? source, name);
        if (merged) return merged;
      }
    }
    return undefined;
  }

  private convert(node: unknown, depth: number): Json {
    if (node === null || node === undefined) return null;
    if (yaml().isAlias(node)) return this.expand(node, depth);
    if (depth > READ_LIMITS.depth) throw tooDeep(offsetOf(node));
    this.deepest = Math.max(this.deepest, depth);
    const { anchor } = node as Yaml.Node;
    if (anchor === undefined) return this.build(node, depth);
    const [sizeBefore, deepestBefore] = [this.size, this.deepest];
    const entry = { node, value: undefined as Json | undefined, size: 0, height: 0 };
    this.anchors.set(anchor, entry);
    this.deepest = depth;
    entry.value = this.build(node, depth);
    entry.size = this.size - sizeBefore;
    entry.height = this.deepest - depth;
    this.deepest = Math.max(this.deepest, deepestBefore);
    return entry.value;
  }

  /** An alias shares its anchor's value, so a bomb is found by counting and never built. */
  private expand(alias: Yaml.Alias, depth: number): Json {
    const anchored = this.anchors.get(alias.source);
    if (!anchored) throw new YamlFault(offsetOf(alias), `no anchor named "${alias.source}" comes before this alias`);
    if (anchored.value === undefined) throw new YamlFault(offsetOf(alias), `anchor "${alias.source}" contains itself`);
    this.targets.set(alias, anchored.node);
    this.size += anchored.size;
    this.expansion += anchored.size;
    this.deepest = Math.max(this.deepest, depth + anchored.height);
    if (this.deepest > READ_LIMITS.depth) throw tooDeep(offsetOf(alias));
    if (this.expansion > READ_LIMITS.aliasExpansion) {
      throw new YamlFault(offsetOf(alias), `aliases expand to more than ${inMebibytes(READ_LIMITS.aliasExpansion)}`);
    }
    return anchored.value;
  }

  private build(node: unknown, depth: number): Json {
    this.size += 1;
    if (yaml().isSeq(node)) return node.items.map((item) => this.convert(item, depth + 1));
    if (yaml().isMap(node)) return this.buildMap(node, depth);
    const scalar = node as Yaml.Scalar;
    this.size += scalar.source?.length ?? 0;
    const value = scalarValue(scalar);
    if (typeof value === "number" && !Number.isFinite(value)) {
      throw new YamlFault(offsetOf(node), `${scalar.source} is not a number that JSON can hold; quote it`);
    }
    return value;
  }

  /** In kubectl the later of two entries wins, also when it is a merge. */
  private buildMap(map: Yaml.YAMLMap, depth: number): JsonObject {
    const entries: [string, Json | undefined][] = [];
    for (const pair of map.items) {
      const key = this.convert(pair.key, depth + 1);
      const value = this.convert(pair.value, depth + 1);
      if (isMerge(pair.key)) {
        const sources = Array.isArray(value) && !yaml().isAlias(pair.value) ? value.toReversed() : [value];
        if (!sources.every(isJsonObject)) throw new YamlFault(offsetOf(pair.key), '"<<" needs a map or a list of maps');
        for (const source of sources) for (const entry of Object.entries(source)) entries.push(entry);
      } else {
        const name = keyText(key);
        if (name === undefined) throw new YamlFault(offsetOf(pair.key ?? map), "a key must be a string");
        entries.push([name, value]);
      }
    }
    return Object.fromEntries(entries);
  }
}

/** Stops as soon as the nesting is far too deep, rather than after the whole text is parsed. */
function* tokensOf(text: string): Generator<Yaml.CST.Token> {
  const parser = new (yaml().Parser)();
  for (const lexeme of new (yaml().Lexer)().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > 2 * READ_LIMITS.depth) throw tooDeep(parser.offset);
  }
  yield* parser.end();
}

export function tooDeep(offset: number): YamlFault {
  return new YamlFault(offset, `nested more than ${READ_LIMITS.depth} levels deep`);
}

function isMerge(key: unknown): boolean {
  return yaml().isScalar(key) && key.type === "PLAIN" && key.source === "<<";
}

function keyText(key: Json): string | undefined {
  return typeof key === "object" ? undefined : String(key);
}

function scalarValue(node: Yaml.Scalar): Json {
  const text = node.source ?? "";
  if (node.tag === undefined) return node.type === "PLAIN" || node.type === undefined ? readScalar(text) : text;
  const tag = node.tag.startsWith(CORE_TAG) ? node.tag.slice(CORE_TAG.length) : "";
  if (tag === "binary") return Buffer.from(text, "base64").toString();
  if (!["int", "float", "bool", "null"].includes(tag)) return text;
  const value = readScalar(text);
  const fits = {
    int: typeof value === "bigint" || Number.isInteger(value),
    float: typeof value === "bigint" || typeof value === "number",
    bool: typeof value === "boolean",
    null: value === null,
  }[tag];
  if (fits !== true) throw new YamlFault(offsetOf(node), `cannot read ${JSON.stringify(text)} as !!${tag}`);
  return value;
}
